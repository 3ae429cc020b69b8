// The panels that list a sample's rows: console, network, the raw answer, and any other table.

import { keyOf } from "../address.js";
import { get } from "../api.js";
import { h } from "../dom.js";
import { count, joined, money, words } from "../format.js";
import { chip, empty, table, zoomable } from "../widgets.js";

const LOG_COLOURS = {
  exception: "bad",
  error: "bad",
  server: "bad",
  no_route: "bad",
  warning: "warn",
  refused: "warn",
};
const SOURCE_COLOURS = { not_found: "bad", unavailable: "warn", altered: "warn" };
const KEY_COLUMNS = ["run_id", "model", "task_id", "sample"];
const LONG_TEXT = 240;
const FEW_COLUMNS = 5;

/** The sample's rows of these tables, which its page did not load. Without names, of all the tables with no panel. */
export const rowsOf = ({ samples: [row] }, ...tables) => get("rows", { ...keyOf(row), tables: tables.join(",") });

/** A server's line starts with its finding's words, and goes on with the traceback. */
export const tellsOf = (log, { detail }) => log.text === detail || log.text.startsWith(`${detail}\n`);

export function logLine(log, links) {
  return h(
    "div.item.log",
    chip(words(log.kind), LOG_COLOURS[log.kind]),
    h("code.prose", log.text),
    links.source(log.file, log.line),
    links.step(log.step),
  );
}

export function consolePanel({ logs }, links) {
  return logs.length ? logs.map((log) => logLine(log, links)) : empty("The console stayed empty.");
}

export async function networkPanel(data, links) {
  const { requests } = await rowsOf(data, "requests");
  const line = (request) =>
    h(
      "div.item",
      h(
        "header",
        chip(words(request.source), SOURCE_COLOURS[request.source]),
        h("code.prose", request.url),
        links.step(request.step),
      ),
      h("p.prose.muted", joined(request.status, request.kind, request.detail)),
    );
  return requests.length ? requests.map(line) : empty("The app asked for nothing but its own files.");
}

const folded = (title, text, open = false) =>
  Boolean(text) && h("details.item", { open }, h("summary", title), h("pre.text", text));

export async function answerPanel(data) {
  const {
    answers: [answer],
    model_calls: calls,
  } = await rowsOf(data, "answers", "model_calls");
  const call = (each) => {
    const tokens = `${count(each.prompt_tokens)} tokens in, ${count(each.completion_tokens)} out`;
    const title = joined(each.role, each.called_model, tokens, each.cost !== null && money(each.cost));
    return folded(title, [each.reasoning, each.text].filter(Boolean).join("\n\n") || "(empty)");
  };
  const content = [
    folded("System prompt", data.task.system_prompt),
    folded("Reasoning", answer?.reasoning),
    folded(joined("The raw answer", answer?.finish_reason), answer?.text, calls.length < 2),
    calls.length > 0 && [h("h3", "Model calls"), calls.map(call)],
  ];
  return content.some(Boolean) ? content : empty(answer ? "The answer has no text." : "There is no answer.");
}

/** Text that is JSON is indented, with each string's own line breaks. */
function readable(text) {
  try {
    return JSON.stringify(JSON.parse(text), null, 2).replace(/\\./g, (escape) => (escape === "\\n" ? "\n" : escape));
  } catch {
    return text;
  }
}

function anyCell(name, value, links) {
  if (value === null) return h("td.muted", "–");
  if (name === "screenshot") return h("td", h("div.evidence", zoomable(value, "Screenshot")));
  if (links && ["step", "steps"].includes(name)) return h("td", [value].flat().map(links.step));
  if (typeof value === "number") return h("td", Number.isInteger(value) ? value : Number(value.toPrecision(6)));
  const text = typeof value === "string" ? value : JSON.stringify(value);
  if (text.length <= LONG_TEXT) return h("td.prose", text);
  return h(
    "td.prose",
    h("details", h("summary", `${text.slice(0, 80).replace(/\s+/g, " ")}…`), h("pre.text", readable(text))),
  );
}

/** Rows with few columns make one table. Otherwise each row is a table of its own. */
function anyRows(rows, links) {
  const filled = (name) => rows.some((row) => row[name] !== null);
  const names = Object.keys(rows[0]).filter((name) => !KEY_COLUMNS.includes(name) && filled(name));
  if (rows.length > 1 && names.length <= FEW_COLUMNS) {
    const cells = (row) => names.map((name) => anyCell(name, row[name], links));
    return table(names, rows.map(cells));
  }
  const fields = (row) =>
    names.map((name) => h("tr", h("th.muted", { scope: "row" }, name), anyCell(name, row[name], links)));
  return rows.map((row) => h("table.record", h("tbody", fields(row))));
}

export async function dataPanel(data, links) {
  const tables = Object.entries({ ...(await rowsOf(data)), samples: data.samples, tasks: [data.task] });
  return tables.map(
    ([title, rows]) => rows.length > 0 && [h("h3", title), anyRows(rows, data.steps.length > 0 && links)],
  );
}
