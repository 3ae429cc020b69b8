// Bundled once with React and Material UI. A compiled form calls `evalrayForm.mount`, and gets its imports from here.
import * as emotion from "@emotion/react";
import * as styled from "@emotion/styled";
import * as material from "@mui/material";
import * as system from "@mui/system";
import * as React from "react";
import * as ReactDOM from "react-dom";
import { createRoot } from "react-dom/client";
import * as runtime from "react/jsx-runtime";

const MAX_SUBMISSION = 100_000;
const ICONS = "@mui/icons-material";
const MODULES = {
  react: React,
  "react/jsx-runtime": runtime,
  "react-dom": ReactDOM,
  "@emotion/react": emotion,
  "@emotion/styled": styled,
  "@mui/material": material,
  "@mui/material/colors": material.colors,
  "@mui/system": system,
};

// No content security policy covers WebRTC.
for (const name of ["RTCPeerConnection", "webkitRTCPeerConnection"]) delete window[name];

// A form may reload itself once it has submitted. A sandboxed frame has no storage, but has told its parent by then.
const storage = parent === window ? sessionStorage : null;
let submission = storage?.getItem("evalray-submission") ?? "";
let failure = "";
let touched = false;
let icons = {};

for (const type of ["pointerdown", "keydown", "click"]) addEventListener(type, (e) => (touched ||= e.isTrusted), true);
addEventListener("submit", (event) => event.preventDefault());

function tell(message) {
  if (parent !== window) parent.postMessage(message, "*");
}

function parsed(text) {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

// A form that answers by itself has not asked anyone.
async function submitData(data) {
  if (submission || !touched) return;
  const text = JSON.stringify(typeof data === "string" ? parsed(data) : data);
  if (!text || text.length > MAX_SUBMISSION)
    throw new Error(`submitData takes JSON of up to ${MAX_SUBMISSION} characters`);
  submission = text;
  storage?.setItem("evalray-submission", text);
  tell({ submission });
}

function fail(error) {
  failure ||= String(error?.message ?? error).slice(0, 1000) || "an error without a message";
  tell({ failure });
}

function lookUp(name) {
  const [, scope, member] = name.match(/^(@mui\/[^/]+)\/(?:.+\/)?([^/]+?)(?:\.js)?$/) ?? [];
  if (name === ICONS) return icons;
  if (scope === ICONS) return { default: icons[member] };
  if (Object.hasOwn(MODULES, name)) return MODULES[name];
  if (!scope || !Object.hasOwn(MODULES, scope)) throw new Error(`${name} cannot be imported`);
  const whole = MODULES[scope];
  return { ...whole, default: member in material.colors ? material.colors[member] : whole[member] };
}

class Boundary extends React.Component {
  state = { failed: false };

  static getDerivedStateFromError(error) {
    fail(error);
    return { failed: true };
  }

  render() {
    return this.state.failed ? `This form has crashed: ${failure}` : this.props.children;
  }
}

function mount(imports, define) {
  try {
    for (const [from, names] of Object.entries(imports)) {
      const unknown = names.find((name) => lookUp(from)[name] === undefined);
      if (unknown) throw new Error(`${from} has no export called ${unknown}`);
    }
    const module = { exports: {} };
    define(module, module.exports, (name) => ({ __esModule: true, ...lookUp(name) }));
    const { createElement: h } = React;
    const page = h(Boundary, null, h(material.CssBaseline), h(module.exports.default, { submitData }));
    ReactDOM.flushSync(() => createRoot(document.getElementById("root")).render(page));
  } catch (error) {
    fail(error);
    throw error;
  }
}

window.submitData = submitData;
Object.defineProperty(window, "evalrayForm", {
  value: Object.freeze({
    mount,
    icons: (make) => void (icons = make(material.createSvgIcon, runtime.jsx, runtime.jsxs, React)),
    submission: () => submission,
    failure: () => failure,
  }),
});
