// One sample: its trace on the left, and the verdict with all that backs it on the right.

import { address, here, keyOf, showAgain } from "../address.js";
import { get, specAddress } from "../api.js";
import { h } from "../dom.js";
import { joined, percent } from "../format.js";
import { neighbours } from "../neighbours.js";
import { chip, outcomeChip, promptBox, scoreBadge } from "../widgets.js";
import { graphPanel, inGraph } from "./graph.js";
import { answerPanel, consolePanel, dataPanel, networkPanel } from "./records.js";
import { roundsPanel } from "./rounds.js";
import { sourcePanel } from "./source.js";
import { tabs } from "./tabs.js";
import { trace } from "./trace.js";
import { explained, verdictPanel } from "./verdict.js";

function heading({ samples: [row], files }) {
  const key = keyOf(row);
  const { previous, next } = neighbours(row);
  const turn = (to, rel, text, title) =>
    to && h("a.button", { rel, title, "aria-label": title, href: address("/sample", to) }, text);
  const keepPlace = ({ currentTarget }) => currentTarget.setAttribute("href", address("/live", here()));
  const coverage = row.function_coverage !== null && `${percent(row.function_coverage)} of functions ran`;
  return h(
    "div.toolbar",
    scoreBadge(row),
    h("h1", row.task_id, h("small", joined(row.model, row.sample > 0 && `sample ${row.sample}`, row.rubric, coverage))),
    outcomeChip(row),
    row.degraded && chip("degraded", "warn", "The app wanted a script that could not be supplied"),
    row.cut_off && chip("cut off", "warn", "The answer ended in the middle of the page"),
    row.real_time?.length > 0 && chip("may vary", "warn", `On a real clock: ${row.real_time.join(", ")}`),
    h(
      "span.group",
      turn(previous, "prev", "‹", "Previous sample"),
      turn(next, "next", "›", "Next sample"),
      h("a.button", { href: address("/task", { task: row.task_id }) }, "Side by side"),
      files.length > 0 &&
        row.outcome !== "build_failed" &&
        h("a.button.primary", { href: address("/live", key), onclick: keepPlace }, "Try it live"),
    ),
  );
}

function panels(data, links) {
  const traced = data.steps.length > 0;
  return [
    ["verdict", "Verdict", () => verdictPanel(data, links)],
    data.files.length > 0 && ["source", "Source", () => sourcePanel(data)],
    traced && ["console", "Console", () => consolePanel(data, links), data.logs.length],
    traced && ["network", "Network", () => networkPanel(data, links)],
    data.steps.some(inGraph) && ["states", "States", () => graphPanel(data, links)],
    data.rounds.length > 0 && ["repair", "Repair", () => roundsPanel(data)],
    ["answer", "Answer", () => answerPanel(data)],
    ["data", "Data", () => dataPanel(data, links)],
  ].filter(Boolean);
}

export default async function sample(values) {
  const data = await get("sample", values);
  const [row] = data.samples;
  const link = (text, to, act) => {
    const onclick = (event) => {
      if (event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      act();
    };
    return h("a.cite.cut", { href: address("/sample", { ...keyOf(row), ...to }), onclick }, text);
  };
  const links = {
    show: (step) => steps.cite(step),
    follow: (listener) => steps.follow(listener),
    redrawn: (digests) => steps.addPictures(digests),
    step: (step) => step !== null && link(`step ${step}`, { step }, () => steps.cite(step)),
    spec: ({ number, kind }) =>
      h("a.cite.cut", { href: specAddress(keyOf(row), number), download: `${kind}.spec.js` }, "Playwright test"),
    source: (file, line) =>
      data.files.some((each) => each.path === file) &&
      link(line ? `${file}:${line}` : file, { tab: "source", file, line }, () => side.open("source", { file, line })),
  };
  const steps = data.steps.length > 0 && trace(data, links);
  const side = tabs(panels(data, links));
  const node = h(
    "div.page.full.sample",
    heading(data),
    promptBox(data.task.prompt),
    steps.filmstrip,
    h("div.panes", steps.list, steps.stage, side.node),
  );
  const keys = [
    ...(steps.keys ?? []),
    [["t"], "Next tab", () => side.turn(1)],
    [["]"], "Next sample in the gallery", () => node.querySelector("[rel=next]")?.click()],
    [["["], "Previous sample", () => node.querySelector("[rel=prev]")?.click()],
  ];
  const shown = () => {
    steps.start?.(values.step);
    side.start(values.tab ?? (explained(data) ? "verdict" : "data"));
  };
  const refresh = async () => {
    if (!["pending", "harness_fault"].includes(row.outcome)) return;
    const [now] = (await get("sample", values)).samples;
    if (node.isConnected && now.finished_at !== row.finished_at) showAgain();
  };
  return { title: `${row.task_id} · ${row.model}`, node, keys, shown, refresh };
}
