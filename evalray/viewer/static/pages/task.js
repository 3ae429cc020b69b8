// Every answer to one task, side by side.

import { address, keyOf } from "../address.js";
import { get } from "../api.js";
import { h } from "../dom.js";
import { count, fixed, joined, percent, plural } from "../format.js";
import { keepOrder } from "../neighbours.js";
import { author, card, chip, meter, pager, promptBox, sampleCard, table } from "../widgets.js";

const of = (rows, sample) =>
  rows.filter((row) => ["run_id", "model", "sample"].every((name) => row[name] === sample[name]));

function verdictsCard(samples, verdicts) {
  const cell = (sample, id) => {
    const found = of(verdicts, sample).find((each) => each.id === id);
    if (!found || found.value === null) return h("td.muted", "–");
    const [text, colour] = { 0: ["fails", "bad"], 1: ["passes", "good"] }[found.value] ?? [
      percent(found.value),
      "warn",
    ];
    return h("td", h("a", { href: address("/sample", { ...keyOf(sample), step: found.step }) }, chip(text, colour)));
  };
  const asked = new Map(verdicts.map(({ id, name }) => [id, name]));
  const row = ([id, name]) => [h("th.prose", { scope: "row" }, name), samples.map((sample) => cell(sample, id))];
  const names = samples.map((sample) => h("th.name", author(sample)));
  return card("Checks and rulings", "each opens its evidence", table(["asked", ...names], [...asked].map(row)));
}

async function taskList(values) {
  const found = await get("tasks", values);
  const row = (each) => [
    h("th.name", { scope: "row" }, h("a", { href: address("/task", { task: each.task_id }) }, each.task_id)),
    h("td.prose.muted", each.prompt),
    h("td", each.rubric),
    [count(each.samples), fixed(each.lowest), fixed(each.highest)].map((text) => h("td.number", text)),
  ];
  const names = ["task", "prompt", "rubric", ...["samples", "lowest", "highest"].map((name) => h("th.number", name))];
  const list = card("Choose a task", "first those on which the models differ most", table(names, found.rows.map(row)));
  return { title: "Side by side", node: h("div.page", pager("Side by side", found), list) };
}

export default async function sideBySide(values) {
  if (!values.task) return taskList(values);
  const { task, samples, total, dimensions, verdicts } = await get("task", values);
  keepOrder(samples);
  const contenders = new Set(samples.filter((each) => each.screenshot).map((each) => each.model));
  const gauges = (sample) =>
    h(
      "div.gauges",
      of(dimensions, sample).map((each) => meter(each.dimension, each.value)),
    );
  const shown =
    total > samples.length ? `the best ${samples.length} of ${count(total)} samples` : plural(total, "sample");
  const node = h(
    "div.page",
    h(
      "div.toolbar",
      h(
        "h1",
        task.task_id,
        h("small", joined(task.category, task.difficulty, task.language, samples[0]?.rubric, shown)),
      ),
      contenders.size > 1 && h("a.button", { href: address("/vote", { task: task.task_id }) }, "Vote blind"),
    ),
    promptBox(task.prompt),
    h(
      "div.tiles.large",
      samples.map((sample) => sampleCard(sample, author(sample), gauges(sample))),
    ),
    verdicts.length > 0 && verdictsCard(samples, verdicts),
  );
  return { title: task.task_id, node };
}
