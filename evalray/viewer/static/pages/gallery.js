// Every sample as a tile, filtered and searched on the server.

import { address, here, remember } from "../address.js";
import { get, latestOnly } from "../api.js";
import { h } from "../dom.js";
import { count, plural, words } from "../format.js";
import { keepOrder } from "../neighbours.js";
import { author, empty, failure, sampleCard, select, settle } from "../widgets.js";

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
  const spell = ["finding", "outcome"].includes(name) ? words : String;
  const options = choices.map((each) => [each.value, `${spell(each.value)} (${count(each.samples)})`]);
  return select({ name, "aria-label": name }, [["", `Any ${name}`], ...options], values[name]);
}

function filterForm(facets, values, changed) {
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
    timer = setTimeout(
      () => form.isConnected && changed(Object.fromEntries(new FormData(form))),
      event.target.matches("input") ? TYPING_MS : 0,
    );
  };
  const form = h(
    "form.toolbar.filters",
    { role: "search", oninput: apply, onsubmit: apply },
    h("input", {
      name: "q",
      type: "search",
      placeholder: "Search tasks, prompts and errors  ( / )",
      "aria-label": "Search",
      value: values.q,
    }),
    FACETS.map((name) => facet(name, facets, values)),
    h("span.group", h("span.muted", "Score"), bound("from", "from"), bound("below", "below")),
    select({ name: "order", "aria-label": "Order" }, ORDERS, values.order),
  );
  return form;
}

function results({ rows, total, page, pages }) {
  keepOrder(rows);
  const clear = h("a", { href: address("/samples") }, "Show all");
  if (!rows.length) return empty("No sample matches. ", clear);
  const turn = (to, text, rel) =>
    to >= 1 && to <= pages && h("a.button", { rel, href: address("/samples", { ...here(), page: to }) }, text);
  const pager = () =>
    h(
      "div.toolbar",
      h("h1", plural(total, "sample")),
      pages > 1 && [
        turn(page - 1, "Previous", "prev"),
        h("span.muted", `Page ${count(page)} of ${count(pages)}`),
        turn(page + 1, "Next", "next"),
      ],
    );
  const tiles = rows.map((row) =>
    sampleCard(
      row,
      row.task_id,
      h("div.cut", author(row), h("span.muted", row.rubric && ` · ${row.rubric}`)),
      Boolean(row.prompt) && h("p.excerpt", row.prompt),
    ),
  );
  return [pager(), h("div.tiles", tiles), pages > 1 && pager()];
}

export default async function gallery(values) {
  const [facets, first] = await Promise.all([get("facets"), get("gallery", values)]);
  const body = h("div.stack", results(first));
  const refresh = latestOnly(
    () => get("gallery", here()),
    (found) => settle(body, results(found)),
    (error) => settle(body, failure(error)),
  );
  const form = filterForm(facets, values, (filters) => {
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
  // Tiles must not move under someone who is walking through them.
  return {
    title: "Samples",
    node: h("div.page", form, body),
    keys,
    refresh: () => body.contains(document.activeElement) || refresh(),
  };
}
