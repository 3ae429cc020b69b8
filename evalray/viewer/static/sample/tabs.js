// Tabs from a list of [id, label, make, count]. A panel is made when it is opened, and may be a promise.

import { remember } from "../address.js";
import { fill, h, reveal } from "../dom.js";
import { onArrows } from "../keys.js";
import { later } from "../widgets.js";

export function tabs(panels) {
  const body = h("div.panel", { role: "tabpanel", tabindex: 0 });
  let current = 0;
  const show = (at) => {
    current = at;
    buttons.forEach((button, index) => {
      button.setAttribute("aria-selected", index === at);
      button.tabIndex = index === at ? 0 : -1;
    });
    const content = panels[at][2]();
    fill(body, content instanceof Promise ? later(content) : content).setAttribute("aria-label", panels[at][1]);
    body.scrollTop = 0;
    reveal(buttons[at], list);
  };
  const ids = panels.map(([id]) => id);
  const place = (id) => Math.max(0, ids.indexOf(id));
  const open = (id, values = {}) => {
    remember({ tab: id, ...values });
    show(place(id));
    if (!document.activeElement.closest(".tabs")) body.focus();
  };
  const turn = (by) => open(ids.at((current + by) % ids.length));
  const onkeydown = onArrows("Left", "Right", (by) => {
    turn(by);
    buttons[current].focus();
  });
  const buttons = panels.map(([id, label, , count]) =>
    h("button", { role: "tab", onclick: () => open(id) }, label, count > 0 && h("span.count", count)),
  );
  const list = h("div.tabs", { role: "tablist", onkeydown }, buttons);
  return { node: h("section.card.side", list, body), start: (id) => show(place(id)), open, turn };
}
