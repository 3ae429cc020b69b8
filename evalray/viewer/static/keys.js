// Keys are lists of [names, meaning, action]. The same lists fill the help.

import { fill, h } from "./dom.js";

const dialog = document.querySelector("#keys");
let bound = [];

export function bindKeys(keys) {
  bound = [...keys, [["?"], "These keys", showKeys]];
}

export function showKeys() {
  const rows = bound.map(([names, meaning]) => [
    h(
      "dt",
      names.map((name) => h("kbd", name.replace("Arrow", ""))),
    ),
    h("dd", meaning),
  ]);
  fill(dialog, h("h2", "Keys"), h("dl", rows), h("button", { onclick: () => dialog.close() }, "Close")).showModal();
}

/** A keydown listener that calls `move` with -1 for the arrow `back`, and with 1 for the arrow `on`. */
export const onArrows = (back, on, move) => (event) => {
  const by = { [`Arrow${back}`]: -1, [`Arrow${on}`]: 1 }[event.key];
  if (!by) return;
  event.preventDefault();
  move(by);
};

addEventListener("keydown", (event) => {
  if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey || dialog.open) return;
  if (event.target.closest("input:not([type=checkbox]), textarea, select")) {
    if (event.key !== "Escape") return;
    event.preventDefault(); // or a search box is emptied while its filter stays on
    event.target.blur();
    return;
  }
  if (document.querySelector("iframe.live")) return; // a key may be meant for the app, even if that has lost the focus
  if (event.key.startsWith("Arrow") && event.target.matches(".scroll")) return;
  const action = bound.find(([names]) => names.includes(event.key))?.[2];
  if (!action) return;
  event.preventDefault();
  action(event);
});
