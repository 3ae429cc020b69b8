// The app's files, with the lines that never ran and the findings where they point.

import { here, remember } from "../address.js";
import { get } from "../api.js";
import { fill, h, reveal } from "../dom.js";
import { count, words } from "../format.js";
import { findingTone } from "../kinds.js";
import { empty, later, select } from "../widgets.js";
import { codeLine } from "./code.js";

const MAX_LINES = 10000;

async function listing(file, { coverage, findings }, chosenLine) {
  const { text, cut } = await get("text", { digest: file.digest, kind: "file" });
  if (text === null) return empty(`${count(file.bytes)} bytes that are not text.`);
  const covered = coverage.find((each) => each.file === file.path);
  const missed = new Set(covered?.lines_not_run);
  const notes = findings.filter((each) => each.file === file.path && each.line !== null);
  const all = text.split(/\r\n|\r|\n/);
  const lines = all.slice(0, MAX_LINES).map((line, at) => codeLine(at + 1, line, missed.has(at + 1) ? "missed" : ""));
  const code = h("div.code", lines);
  for (const note of notes)
    lines[note.line - 1]?.after(h(`div.note.${findingTone(note.kind)}`, h("b", words(note.kind)), " ", note.detail));
  const chosen = lines[(chosenLine ?? notes[0]?.line) - 1];
  chosen?.setAttribute("aria-current", "true");
  requestAnimationFrame(() => {
    if (!chosen?.isConnected) return;
    reveal(chosen, chosen.closest(".panel"));
    // On a phone the page scrolls, not the panel.
    const { top, bottom } = chosen.getBoundingClientRect();
    if (chosenLine && (top < 0 || bottom > innerHeight)) chosen.scrollIntoView({ block: "center" });
  });
  const gaps = lines.filter((_, at) => missed.has(at + 1) && !missed.has(at));
  let visits = 0;
  const nextGap = () => gaps[visits++ % gaps.length].scrollIntoView({ block: "center" });
  const ran =
    covered &&
    `${covered.functions_run} of ${covered.functions} functions and ${covered.statements_run} of ${covered.statements} statements ran.`;
  return [
    h(
      "div.facts.coverage.muted",
      ran ?? "No coverage was measured in this file.",
      gaps.length > 0 &&
        h("button.legend", { onclick: nextGap, title: "Go to the next lines that never ran" }, "never ran ↓"),
    ),
    code,
    (cut || all.length > MAX_LINES) && empty("The rest is too long to show."),
  ];
}

export function sourcePanel(data) {
  const named = (path) => data.files.find((each) => each.path === path);
  const { file, line } = here();
  const first =
    named(file) ?? named(data.findings.find((each) => each.file)?.file) ?? named("index.html") ?? data.files[0];
  const box = h("div", later(listing(first, data, line)));
  const onchange = ({ target }) => {
    remember({ file: target.value, line: null });
    fill(box, later(listing(named(target.value), data)));
  };
  const paths = data.files.map(({ path }) => [path, path]);
  return [paths.length > 1 && h("div.facts", select({ "aria-label": "File", onchange }, paths, first.path)), box];
}
