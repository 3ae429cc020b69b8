// Read-only SQL over the store, with example queries to start from.

import { address, go, remember } from "../address.js";
import { get, latestOnly, post } from "../api.js";
import { h } from "../dom.js";
import { count, plural } from "../format.js";
import { card, failure, picture, settle, table } from "../widgets.js";

function resultCard({ names, numeric, rows, more }) {
  const linked = ["model", "task_id", "sample"].every((name) => names.includes(name));
  const row = (cells) => {
    const value = (name) => cells[names.indexOf(name)];
    const cell = (text, at) => {
      if (text === null) return h(numeric[at] ? "td.muted.number" : "td.muted", "NULL");
      if (names[at] === "screenshot" && /^[0-9a-f]{32}$/.test(text)) return h("td.thumbnail", picture(text, text));
      if (names[at] !== "task_id") return h(numeric[at] ? "td.number" : "td.prose", text);
      const key = {
        task: text,
        run: value("run_id"),
        ...(linked && { model: value("model"), sample: value("sample"), step: value("step") }),
      };
      if (!key.run) delete key.run;
      return h("td", h("a", { href: address(linked ? "/sample" : "/task", key) }, text));
    };
    return cells.map(cell);
  };
  const heads = names.map((name, at) => h(numeric[at] ? "th.number" : "th", name));
  const title = more ? `The first ${count(rows.length)} rows` : plural(rows.length, "row");
  return card(title, more && "The CSV has every row.", table(heads, rows.map(row)));
}

async function download(query) {
  const whole = await (await post("csv", { query })).blob().catch(() => {
    throw new Error("The rows broke off midway, so no file was saved. Give the query to `evalray sql` to see why.");
  });
  const href = URL.createObjectURL(whole);
  h("a", { href, download: "evalray.csv" }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

export default async function sql(values) {
  const examples = await get("examples");
  const result = h("div.result");
  const failed = (error) => settle(result, failure(error));
  const ask = latestOnly(
    async (query) => (await post("sql", { query })).json(),
    (answer) => settle(result, resultCard(answer)),
    failed,
  );
  const run = (query = box.value) => {
    box.value = query;
    remember({ q: query });
    result.setAttribute("aria-busy", "true");
    ask(query);
  };
  const onkeydown = (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && run();
  const box = h("textarea", { rows: 9, spellcheck: "false", autocapitalize: "off", "aria-label": "Query", onkeydown });
  const save = async ({ target }) => {
    target.disabled = true;
    await download(box.value).catch(failed);
    target.disabled = false;
  };
  const actions = h(
    "div.toolbar",
    h("button.primary", { onclick: () => run() }, "Run ", h("kbd", "Ctrl+Enter")),
    h("button", { onclick: save }, "Download CSV"),
    h("span.muted", "Read-only DuckDB SQL. SHOW TABLES lists the views, and DESCRIBE their columns."),
  );
  const open = (query) => {
    if (box.value.trim() && !examples.some((each) => each.query === box.value)) sessionStorage.ownQuery = box.value;
    remember({ q: box.value });
    go(address("/sql", { q: query }));
  };
  const own = sessionStorage.ownQuery && { title: "Back to your own query", query: sessionStorage.ownQuery };
  const saved = [...(own && own.query !== values.q ? [own] : []), ...examples].map(({ title, query }) =>
    h("button.quiet", { onclick: () => open(query) }, title),
  );
  const node = h(
    "div.page.workbench",
    h("div.stack", h("h1", "SQL"), box, actions, result),
    card("Examples", null, h("div.menu", saved)),
  );
  return {
    title: "SQL",
    node,
    keys: [[["/"], "Edit the query", () => box.focus()]],
    shown: () => run(values.q ?? examples[0].query),
  };
}
