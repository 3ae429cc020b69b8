// Runs in the page. As on Tailwind's Play CDN, the styles follow the document's classes, `tailwind.config`
// and <style type="text/tailwindcss">, and sit at the end of <head>.
const postcss = require("postcss");
const compileWith = require("tailwindcss/lib/processTailwindFeatures").default;
const resolveConfig = require("tailwindcss/resolveConfig");

const SOURCES = 'style[type="text/tailwindcss"]';
const LAYERS = "@tailwind base;@tailwind components;@tailwind utilities;";

/** `object`, calling `changed` after an assignment at any depth. */
function watched(object, changed) {
  return new Proxy(object, {
    get(target, key) {
      const value = target[key];
      const plain = value?.constructor === Object || Array.isArray(value);
      return plain && !Object.isFrozen(target) ? watched(value, changed) : value;
    },
    set(target, key, value) {
      changed();
      return Reflect.set(target, key, value);
    },
  });
}

// Compiling uses no timer, so it needs no page time: new classes have their styles before the next task.
// oxlint-disable-next-line no-unused-vars -- the bundle that this file goes into calls it
function start(plugins) {
  const sheet = document.createElement("style");
  const api = {
    config: {},
    colors: require("tailwindcss/colors"),
    defaultConfig: require("tailwindcss/defaultConfig"),
    defaultTheme: require("tailwindcss/defaultTheme"),
    plugin: require("tailwindcss/plugin"),
    resolveConfig,
  };
  const classes = new Set();
  let source = null;
  let context = null; // the compiler's state, which holds all that it has generated so far
  let queue = Promise.resolve();

  async function compile() {
    const custom = [...document.querySelectorAll(SOURCES)].map((style) => style.textContent).join("\n");
    if (custom !== source) [source, context] = [custom, null];
    const known = classes.size;
    for (const element of document.querySelectorAll("[class]")) {
      for (const name of element.classList) classes.add(name);
    }
    if (context && classes.size === known && sheet.isConnected) return;

    const content = { content: [...classes].join(" "), extension: "html" };
    const compiler = compileWith(({ createContext }) => () => {
      const config = { ...api.config, content: [], plugins: [...(api.config.plugins ?? []), ...plugins] };
      context ??= createContext(resolveConfig(config), []);
      context.changedContent.push(content);
      return context;
    });
    sheet.textContent = (await postcss([compiler]).process(LAYERS + source, { from: undefined })).css;
    if (!sheet.isConnected) document.head.append(sheet);
  }

  function refresh() {
    queue = queue.then(compile).catch((error) => console.error(error));
  }

  window.tailwind = watched(api, () => {
    queue = queue.then(() => (context = null));
    refresh();
  });
  const changes = { subtree: true, childList: true, attributeFilter: ["class"] };
  new MutationObserver(() => document.body && refresh()).observe(document.documentElement, changes);
  if (document.body) refresh();
}
