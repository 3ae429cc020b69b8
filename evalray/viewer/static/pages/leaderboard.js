// Standings, paired differences, and what the samples look like behind them. The server does the statistics.

import { NONE, address, go, here, keyOf, remember } from "../address.js";
import { get } from "../api.js";
import { fill, h } from "../dom.js";
import { count, fixed, joined, money, percent, plural, scoreTone, signed, words } from "../format.js";
import { card, chip, empty, findingChip, later, select, table } from "../widgets.js";

const COUNTS = ["planned", "scored", "failed", "degraded", "unsupported", "harness_faults", "pending", "cut_off"];
// The gallery's filter for a count, where it is not the outcome of the same name.
const FILTERS = { planned: {}, harness_faults: { outcome: "harness_fault" } };

const number = (text, title) => h("th.number", { title }, text);
const modelCell = (content) => h("th.name", { scope: "row" }, content);
const gallery = (filters, ...text) => h("a", { href: address("/samples", filters) }, text);

/** An axis that holds all the values, with the heading and the cells of a plot of intervals on it. */
function axis(values, zeroLine = false) {
  const known = values.filter((value) => value !== null);
  const from = Math.floor(Math.min(...known, 80) / 20) * 20;
  const to = Math.max(Math.ceil(Math.max(...known, 0) / 20) * 20, from + 20);
  const at = (value) => (value - from) / (to - from);
  return {
    heading: h(
      "th.plot",
      h(
        "div.ticks",
        [from, (from + to) / 2, to].map((tick) => h("span", fixed(tick, 0))),
      ),
    ),
    cell: (value, low, high, colour = "accent") =>
      h(
        "td.plot",
        h(
          `div.interval.${colour}`,
          zeroLine && h("i.zero", { "--at": at(0) }),
          low !== null && h("i.whisker", { "--low": at(low), "--high": at(high) }),
          value !== null && h("i.dot", { "--at": at(value) }),
        ),
      ),
  };
}

const range = ({ low, high }) => (low === null ? "–" : `${fixed(low)} to ${fixed(high)}`);

function standingsTable(standings, filters, passMark, plot) {
  const some = (read) => standings.some((each) => (read(each) ?? null) !== null);
  const dimensions = [...new Set(standings.flatMap((each) => Object.keys(each.dimensions)))];
  const ks = Object.keys(standings[0].pass_at);
  const costs = ["cost", "judging_cost"].filter((name) => some((each) => each[name]));
  const counts = COUNTS.filter((name) => name !== "pending" || standings.some((each) => each.pending));

  const row = (each) => {
    const own = { ...filters, model: each.model };
    const filterFor = (name) => ({ ...own, ...(FILTERS[name] ?? { outcome: name }) });
    return [
      h("td.number.muted", count(each.rank)),
      modelCell(gallery(own, each.model)),
      h("td.number", h("b", fixed(each.score))),
      plot.cell(each.score, each.low, each.high),
      h("td.number.muted", range(each)),
      dimensions.map((name) => {
        const value = each.dimensions[name] ?? null;
        return h(`td.number.heat.${scoreTone(value)}`, fixed(value, 0));
      }),
      h("td.number", signed(each.z, 2)),
      ks.map((k) => h("td.number", percent(each.pass_at[k]))),
      costs.map((name) => h("td.number", money(each[name]))),
      counts.map((name) => h("td.number.muted", each[name] ? gallery(filterFor(name), count(each[name])) : "0")),
    ];
  };
  const names = [
    number("rank", "One more than the number of models that beat it"),
    "model",
    number("score"),
    plot.heading,
    number("95% interval", "Clustered by task"),
    ...dimensions.map((name) => number(words(name))),
    number("z"),
    ...ks.map((k) => number(`pass@${k}`, `A sample passes with ${passMark} or more`)),
    ...costs.map((name) => number(words(name))),
    ...counts.map((name) => number(words(name.replace("harness_", "")))),
  ];
  return table(names, standings.map(row));
}

function differencesTable(differences, model) {
  const negated = (value) => (value === null ? null : -value);
  const turned = (pair) => ({
    ...pair,
    other: pair.model,
    difference: negated(pair.difference),
    low: negated(pair.high),
    high: negated(pair.low),
  });
  const pairs = differences.flatMap((pair) => (pair.model === model ? pair : pair.other === model ? turned(pair) : []));
  const plot = axis([0, ...pairs.flatMap((pair) => [pair.low, pair.difference, pair.high])], true);
  const row = (pair) => {
    const [verdict, colour] =
      pair.winner === null ? ["ties with", "none"] : pair.winner === model ? ["beats", "good"] : ["loses to", "bad"];
    return [
      modelCell(model),
      h("td", chip(verdict, colour, `p = ${pair.p.toPrecision(2)}, adjusted for all pairs`)),
      modelCell(pair.other),
      h("td.number", h("b", signed(pair.difference))),
      plot.cell(pair.difference, pair.low, pair.high, colour),
      h("td.number.muted", range(pair)),
      h("td.number.muted", count(pair.tasks)),
    ];
  };
  return table(
    [
      "model",
      "verdict",
      "other",
      number("gap", "The model's mean less the other's"),
      plot.heading,
      number("95% interval"),
      number("tasks"),
    ],
    pairs.map(row),
  );
}

function differencesCard({ standings, differences }) {
  const models = standings.filter((each) => each.score !== null).map((each) => each.model);
  const chosen = models.includes(here().model) ? here().model : models[0];
  const box = h("div", differencesTable(differences, chosen));
  const onchange = ({ target }) => {
    remember({ model: target.value });
    fill(box, differencesTable(differences, target.value));
  };
  const choice = select(
    { "aria-label": "Model to compare", onchange },
    models.map((model) => [model, model]),
    chosen,
  );
  const method =
    "On the tasks that both have a score for. A verdict allows for all the pairs tested, and an interval does not.";
  return card("Paired differences", choice, box, h("p.footnote", method));
}

function spreadCard({ rubric, standings }, bins) {
  const row = ({ model }) => {
    const own = bins.filter((bin) => bin.model === model && bin.rubric === rubric);
    const most = Math.max(...own.map((bin) => bin.samples));
    const bar = ({ start, samples }) => {
      const label = `${plural(samples, "sample")} from ${start} to ${start + 10}`;
      const href = address("/samples", {
        model,
        rubric: rubric ?? NONE,
        from: start,
        below: start < 90 ? start + 10 : null,
      });
      return h(`a.${scoreTone(start)}`, {
        href,
        title: label,
        "aria-label": label,
        "--at": start / 10 + 1,
        "--share": samples / most,
      });
    };
    return [modelCell(model), h("td.plot", h("div.histogram", own.map(bar)))];
  };
  return card("Spread of scores", null, table(["model", axis([0, 100]).heading], standings.map(row)));
}

function findingsCard(findings, models) {
  const kinds = [...new Set(findings.map((each) => each.kind))];
  const cell = (model, kind) => {
    const found = findings.find((each) => each.model === model && each.kind === kind);
    if (!found) return h("td.number.muted", "0");
    const withScore = { model, finding: kind, from: "0" };
    return h("td.number.heat.bad", { "--heat": found.share }, gallery(withScore, count(found.samples)));
  };
  const rows = models.map((model) => [modelCell(model), kinds.map((kind) => cell(model, kind))]);
  return card(
    "What went wrong",
    "samples with each finding",
    table(["model", ...kinds.map((kind) => h("th.number.even", words(kind)))], rows),
  );
}

function causesCard(causes) {
  const row = (each) => [
    modelCell(each.model),
    h("td.number", h("b", count(each.apps)), ` of ${count(each.of_apps)}`),
    h("td.prose", findingChip(each.kind), " ", each.cause),
    h(
      "td",
      h("a", { href: address("/sample", { ...keyOf(each), step: each.step }), title: each.detail }, each.task_id),
    ),
  ];
  const names = ["model", number("apps"), "cause", "example"];
  return causes.length > 0 && card("Each model's commonest causes", null, table(names, causes.map(row)));
}

function boards({ tables, bins, findings, pass_mark, notes }, { by }) {
  const remarks =
    notes.length > 0 &&
    card(
      "Across runs",
      null,
      notes.map((note) => h("p.footnote", note)),
    );
  if (!tables.length) return [empty(remarks ? "The models share no task." : "This store has no samples yet."), remarks];
  const all = tables.flatMap((each) => each.standings);
  const extent = all.flatMap((each) => [each.low, each.score, each.high]); // one axis, so that tables can be compared
  const board = (each) => {
    const filters = { rubric: each.rubric ?? NONE, ...(by && { [by]: each.slice ?? NONE }) };
    const title = joined(each.rubric ? `Rubric ${each.rubric}` : "No rubric", by && (each.slice ?? `no ${by}`));
    const hint = each.rubric === null && "tasks that the recipe cannot score";
    const spread = !by && each.standings.some((standing) => standing.score !== null);
    return [
      card(
        title,
        hint,
        standingsTable(each.standings, filters, pass_mark, axis(extent)),
        each.note && h("p.footnote", each.note),
      ),
      h("div.pair", each.differences.length > 0 && differencesCard(each), spread && spreadCard(each, bins)),
    ];
  };
  const models = [...new Set(all.map((each) => each.model))];
  return [
    remarks,
    tables.map(board),
    findings.length > 0 && findingsCard(findings, models),
    later(get("causes").then(causesCard)),
  ];
}

export default async function leaderboard(values) {
  const load = async () => boards(await get("leaderboard", values), values);
  const change = (changed) => go(address("/", { ...here(), ...changed }));
  const slices = ["category", "difficulty", "language"].map((name) => [name, `By ${name}`]);
  const body = h("div.stack", await load());
  const toolbar = h(
    "div.toolbar",
    h("h1", "Leaderboard"),
    select(
      { id: "by", "aria-label": "Split", onchange: ({ target }) => change({ by: target.value }) },
      [["", "All tasks"], ...slices],
      values.by,
    ),
    h(
      "label",
      h("input", {
        id: "zero",
        type: "checkbox",
        checked: Boolean(values.zero),
        onchange: ({ target }) => change({ zero: target.checked ? 1 : null }),
      }),
      "Count the unscored as 0",
    ),
    h("a.button", { href: address("/task") }, "Answers side by side"),
  );
  return { title: "Leaderboard", node: h("div.page", toolbar, body), refresh: async () => fill(body, await load()) };
}
