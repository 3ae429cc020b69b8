// Every sample as a tile, filtered and searched on the server.

import { NONE, address, here, remember } from "../address.js";
import { get, latestOnly } from "../api.js";
import { fill, h } from "../dom.js";
import { count, plural, words } from "../format.js";
import { keepOrder } from "../neighbours.js";
import { author, empty, failure, pager, sampleCard, select, settle } from "../widgets.js";

const FACETS = ["model", "finding", "outcome", "rubric", "category", "difficulty", "language"];
const ALWAYS_SHOWN = ["model", "finding", "outcome"];
const ORDERS = [
  ["", "Worst first"],
  ["best", "Best first"],
  ["task", "By task"],
  ["recent", "Newest first"],
];
const TYPING_MS = 250;

function facet(name, facets, values) {
  const choices = facets.filter((each) => each.facet === name);
  if (choices.length < 2 && !values[name] && !ALWAYS_SHOWN.includes(name)) return null;
  const spell = (value) =>
    value === NONE ? `no ${name}` : ["finding", "outcome"].includes(name) ? words(value) : value;
  const lacking = values[name] && !choices.some((each) => each.value === values[name]);
  const options = [...choices, ...(lacking ? [{ value: values[name], samples: 0 }] : [])].map((each) => [
    each.value,
    `${spell(each.value)} (${count(each.samples)})`,
  ]);
  return select({ name, "aria-label": name }, [["", `Any ${name}`], ...options], values[name]);
}

/** Counts each menu's choices anew. The one in use keeps the focus. */
function showFacets(menus, facets, values) {
  const focused = menus.contains(document.activeElement) && document.activeElement.name;
  fill(
    menus,
    FACETS.map((name) => facet(name, facets, values)),
  );
  if (focused) menus.querySelector(`[name=${focused}]`)?.focus();
}

function filterForm(menus, values, changed) {
  const bound = (name, label) =>
    h("input.bound", {
      name,
      type: "number",
      step: "any",
      placeholder: label,
      "aria-label": `Score ${label}`,
      value: values[name],
    });
  let timer;
  const apply = (event) => {
    event.preventDefault();
    clearTimeout(timer);
    const filters = Object.fromEntries(new FormData(form));
    timer = setTimeout(() => form.isConnected && changed(filters), event.target.matches("input") ? TYPING_MS : 0);
  };
  const form = h(
    "form.toolbar.filters",
    { role: "search", oninput: apply, onsubmit: apply },
    h("input", {
      name: "q",
      type: "search",
      placeholder: "Search prompts, findings and checks  ( / )",
      "aria-label": "Search",
      value: values.q,
    }),
    menus,
    h("span.group", h("span.muted", "Score"), bound("from", "from"), bound("below", "below")),
    select({ name: "order", "aria-label": "Order" }, ORDERS, values.order),
  );
  return form;
}

function results({ rows, total, page, pages }) {
  keepOrder(rows);
  const clear = h("a", { href: address("/samples") }, "Show all");
  if (!rows.length) return empty("No sample matches. ", clear);
  const heading = () => pager(plural(total, "sample"), { page, pages });
  const tiles = rows.map((row) =>
    sampleCard(
      row,
      row.task_id,
      h("div.whole", author(row), h("span.muted", row.rubric && ` · ${row.rubric}`)),
      Boolean(row.prompt) && h("p.excerpt", row.prompt),
    ),
  );
  return [heading(), h("div.tiles", tiles), pages > 1 && heading()];
}

export default async function gallery(values) {
  const body = h("div.stack");
  const menus = h("span.menus");
  const load = (filters = here()) => Promise.all([filters, get("facets", filters), get("gallery", filters)]);
  const show = ([filters, facets, found]) => {
    showFacets(menus, facets, filters);
    settle(body, results(found));
  };
  show(await load(values));
  const refresh = latestOnly(load, show, (error) => settle(body, failure(error)));
  const form = filterForm(menus, values, (filters) => {
    remember({ ...filters, page: null });
    body.setAttribute("aria-busy", "true");
    refresh();
  });
  const move = (by) => {
    const tiles = [...body.querySelectorAll(".tile")];
    tiles[Math.max(0, tiles.indexOf(document.activeElement) + by)]?.focus();
  };
  const keys = [
    [["/"], "Search", () => form.elements.q.select()],
    [["j", "ArrowRight"], "Next sample", () => move(1)],
    [["k", "ArrowLeft"], "Previous sample", () => move(-1)],
    [["]"], "Next page", () => body.querySelector("[rel=next]")?.click()],
    [["["], "Previous page", () => body.querySelector("[rel=prev]")?.click()],
  ];
  // Tiles and menus must not move under someone who is walking through them.
  return {
    title: "Samples",
    node: h("div.page", form, body),
    keys,
    refresh: () => [body, menus].some((part) => part.contains(document.activeElement)) || refresh(),
  };
}
