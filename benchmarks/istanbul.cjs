// Reads a page and writes it instrumented by Istanbul, with its numbers of functions and statements.
// It finds the scripts with a parser of its own, so that it shares no mistake with evalray.
const { readFileSync } = require("node:fs");
const { createInstrumenter } = require("istanbul-lib-instrument");
const { parse } = require("parse5");

const html = readFileSync(0, "utf8");
const names = new Map(); // by text: like evalray, count equal handlers once
const totals = { f: 0, s: 0 };
const edits = [];

function instrument(text, esModules) {
  const instrumenter = createInstrumenter({ esModules, compact: true });
  const isNew = !names.has(text);
  if (isNew) names.set(text, `script${names.size}.js`);
  const code = instrumenter.instrumentSync(text, names.get(text));
  if (isNew) for (const kind in totals) totals[kind] += Object.keys(instrumenter.lastFileCoverage()[kind]).length;
  return code;
}

function visit(node) {
  const attributes = Object.fromEntries((node.attrs ?? []).map(({ name, value }) => [name, value]));
  for (const [name, value] of Object.entries(attributes)) {
    if (!name.startsWith("on") || !value.trim()) continue;
    const code = `${instrument(`function handler(event) {${value}\n}`, false)}; return handler.call(this, event)`;
    const quoted = code.replaceAll("&", "&amp;").replaceAll('"', "&quot;");
    edits.push({ ...node.sourceCodeLocation.attrs[name], text: `${name}="${quoted}"` });
  }
  if (node.tagName === "script" && !("src" in attributes) && /^$|module|javascript/.test(attributes.type ?? ""))
    for (const { value, sourceCodeLocation } of node.childNodes)
      edits.push({ ...sourceCodeLocation, text: instrument(value, attributes.type === "module") });
  (node.content ?? node).childNodes?.forEach(visit);
}

visit(parse(html, { sourceCodeLocationInfo: true }));
const page = edits
  .sort((a, b) => b.startOffset - a.startOffset)
  .reduce((all, { startOffset, endOffset, text }) => all.slice(0, startOffset) + text + all.slice(endOffset), html);
process.stdout.write(JSON.stringify({ page, totals }));
