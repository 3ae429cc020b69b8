// Why the sample has its score. Each verdict links to the steps and the source behind it.

import { h } from "../dom.js";
import { percent, tone, words } from "../format.js";
import { findingTone, kindNamed } from "../kinds.js";
import { chip, empty, findingChip, meter, zoomable } from "../widgets.js";
import { tellsOf } from "./records.js";

const CITED_STEPS = 6;

const item = (colour, head, ...body) => h(`article.item.${colour}`, h("header", head), body);
const prose = (text) => Boolean(text) && h("p.prose", text);

/** What follows from a finding, folded away under it. */
function consequenceList(consequences, links) {
  const line = ({ kind, element, detail, step }) =>
    h("li", findingChip(kind), " ", h("code", element), ` ${detail} `, links.step(step));
  return h("details", h("summary", `It causes ${consequences.length} more`), h("ul", consequences.map(line)));
}

/** A logic bug as a bug report: the steps, what should have happened and what did, with a picture of each side. */
function bugReport({ detail, reproduction, screenshot_before, screenshot }) {
  const { expected, happened } = JSON.parse(reproduction);
  const steps = detail.slice(detail.lastIndexOf("Steps: 1. ") + "Steps: ".length);
  const facts = Object.entries({ steps, expected, happened }).map(([name, text]) => [
    h("dt.muted", name),
    h("dd.prose", text),
  ]);
  const figures = Object.entries({ Before: screenshot_before, After: screenshot }).map(
    ([label, digest]) => digest && h("figure", zoomable(digest, label), h("figcaption.muted", label)),
  );
  return [h("dl", facts), h("div.figures", figures)];
}

export function findingItem(finding, links, { consequences, logs }) {
  const caused = consequences.filter((each) => each.cause === finding.number);
  const printed = logs
    .find((log) => log.kind === "server" && tellsOf(log, finding))
    ?.text.slice(finding.detail.length + 1);
  const { hint } = kindNamed(finding.kind);
  return item(
    findingTone(finding.kind),
    [
      findingChip(finding.kind),
      h("code.cut", finding.element),
      links.source(finding.file, finding.line),
      links.step(finding.step),
      finding.number !== null && links.spec(finding),
    ],
    finding.reproduction ? bugReport(finding) : prose(finding.detail),
    Boolean(finding.source) && h("pre.text", finding.source),
    Boolean(printed) && h("details", { open: true }, h("summary", "The server's log"), h("pre.text", printed)),
    caused.length > 0 && consequenceList(caused, links),
    Boolean(hint) && h("p.muted", `To repair: ${hint}`),
  );
}

export function checkItem(check, links) {
  const colour = check.passed ? "good" : "bad";
  const facts = ["expected", "found"].map(
    (name) => check[name] !== null && [h("dt.muted", name), h("dd.prose", check[name])],
  );
  return item(
    colour,
    [
      chip(check.passed ? "passes" : "fails", colour),
      h("b.prose", check.name || check.check_id),
      links.step(check.step),
    ],
    !check.passed && h("dl", facts),
  );
}

/** The steps of the written test that a ruling cites, if it cites one. */
function testBehind(ruling, { episodes, steps }, links) {
  const cited = ruling.steps?.[0];
  const run = episodes.find((each) => each.test && each.first_step <= cited && cited <= each.last_step);
  const row = ({ step, action, target, detail }) => [
    h("dt", links.step(step)),
    h("dd.prose", [action, target, detail].filter(Boolean).join(" ")),
  ];
  const own = run ? steps.filter(({ step }) => run.first_step < step && step <= run.last_step) : [];
  return own.length > 0 && h("details", { open: ruling.value !== 1 }, h("summary", "Its test"), h("dl", own.map(row)));
}

function rulingItem(ruling, data, links) {
  const colour = tone(ruling.value);
  const drafted = ruling.model_written && chip("model-written");
  return item(
    colour,
    [
      chip(ruling.value === null ? "no ruling" : percent(ruling.value), colour),
      h("b.prose", ruling.criterion),
      drafted,
    ],
    prose(ruling.reason),
    h("div.chips", ruling.steps?.map(links.step)),
    testBehind(ruling, data, links),
  );
}

function episodeItem(episode, links) {
  const colour = episode.flagged ? "warn" : "none";
  return item(
    colour,
    [chip(words(episode.ended), colour), h("b.prose", episode.episode), links.step(episode.first_step)],
    prose([episode.answer, episode.reason].filter(Boolean).join(": ")),
    h("div.chips", episode.steps?.map(links.step)),
  );
}

/** The steps at which a dimension lost its points. A finding counts under rendering if its own has none to lose. */
function stepsBehind(name, { dimensions, findings, checks, rulings }) {
  const chargedTo = ({ dimension }) =>
    dimensions.some((each) => each.dimension === dimension && each.value !== null) ? dimension : "rendering";
  const unusable = (kind) => name === "usable" && kind.usable < 1;
  const found = findings.filter(({ kind }) => chargedTo(kindNamed(kind)) === name || unusable(kindNamed(kind)));
  const failed = checks.filter((check) => !check.passed && name === "functionality");
  const unmet = rulings.filter((each) => each.value !== 1 && [each.category, "functionality"].includes(name));
  const steps = [...found, ...failed].map((each) => each.step).concat(unmet.flatMap((each) => each.steps ?? []));
  return [...new Set(steps)].sort((a, b) => a - b).slice(0, CITED_STEPS);
}

function dimensionMeter({ dimension, value, note }, data, links) {
  const cited = stepsBehind(dimension, data).map((step) => [" ", links.step(step)]);
  return meter(dimension, value, (note || cited.length > 0) && [note, cited]);
}

/** Whether the verdict's own tables say why the sample has its score. Some recipes keep that in theirs. */
export function explained({ samples: [row], dimensions, checks, rulings }) {
  return row.outcome !== "scored" || [dimensions, checks, rulings].some((rows) => rows.length > 0);
}

export function verdictPanel(data, links) {
  const { dimensions, findings, checks, rulings, episodes } = data;
  const [row] = data.samples;
  const section = (title, rows, render) => rows.length > 0 && [h("h3", title), rows.map((each) => render(each, links))];
  const passed = checks.filter((check) => check.passed);
  return [
    row.outcome !== "scored" &&
      h(`pre.notice.${row.score === null ? "warn" : "bad"}`, row.reason ?? "This sample has not been evaluated yet."),
    dimensions.length > 0 &&
      h(
        "div.gauges.item",
        dimensions.map((each) => dimensionMeter(each, data, links)),
      ),
    section("Findings", findings, (finding) => findingItem(finding, links, data)),
    section(
      `Checks: ${passed.length} of ${checks.length} pass`,
      [...checks.filter((check) => !check.passed), ...passed],
      checkItem,
    ),
    section("Rulings", rulings, (ruling) => rulingItem(ruling, data, links)),
    section(
      "Episodes",
      episodes.filter((episode) => !episode.test),
      episodeItem,
    ),
    !explained(data) && empty("This recipe's verdict is under Data."),
  ];
}
