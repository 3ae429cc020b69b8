// The filmstrip, the list of steps, and the stage that shows the chosen one.

import { remember } from "../address.js";
import { get } from "../api.js";
import { fill, h, markCurrent, reveal } from "../dom.js";
import { briefly, joined, seconds, words } from "../format.js";
import { onArrows } from "../keys.js";
import { findingTone } from "../kinds.js";
import { chip, empty, later, picture, zoomable } from "../widgets.js";
import { logLine, tellsOf } from "./records.js";
import { checkItem, findingItem } from "./verdict.js";

/** The colour of each step at which something went wrong. */
function problems({ findings, checks }) {
  const marks = [
    ...findings.map((each) => [each.step, findingTone(each.kind)]),
    ...checks.filter((each) => !each.passed).map((each) => [each.step, "bad"]),
  ];
  return new Map([...marks, ...marks.filter(([, colour]) => colour === "bad")]); // the last entry of a step wins
}

/** The steps, each with the screenshot that a verdict cites if it has none of its own. */
function pictured({ steps, findings, checks }) {
  const cited = new Map(
    [...findings, ...checks].filter((each) => each.screenshot).map((each) => [each.step, each.screenshot]),
  );
  return steps.map((step) => ({ ...step, screenshot: step.screenshot ?? cited.get(step.step) }));
}

function stageContent(step, still, data, { source, spec }) {
  const links = { source, spec, step: () => null };
  const atStep = (rows) => rows.filter((row) => row.step === step.step);
  const dom = () => later(get("text", { digest: step.dom, kind: "dom" }).then(({ text }) => h("pre.text", text)));
  const ontoggle = ({ target }) => target.children.length === 1 && target.append(dom());
  return [
    h(
      "header",
      h("h2", `Step ${step.step}`),
      h("span.cut", h("b", words(step.action)), " ", h("code", step.target)),
      h("span.muted.time", seconds(step.time_ms)),
    ),
    h(
      "div.panel",
      still
        ? zoomable(still.screenshot, `The app at step ${still.step}`)
        : empty("No screenshot was taken up to here."),
      h(
        "div.facts",
        step.effect !== null && (step.effect ? chip(`effect: ${step.effect}`, "accent") : chip("no effect")),
        Boolean(step.detail) && h("span.prose", step.detail),
        still && still !== step && h("span.muted", `The picture is from step ${still.step}: this one has none.`),
        Boolean(still?.redrawn) && h("span.muted", "The picture was drawn by playing the moves again."),
      ),
      atStep(data.findings).map((each) => findingItem(each, links, data)),
      atStep(data.checks).map((each) => checkItem(each, links)),
      atStep(data.logs)
        .filter((log) => !atStep(data.findings).some((each) => tellsOf(log, each)))
        .map((each) => logLine(each, links)),
      step.dom && h("details.item", { ontoggle }, h("summary", "The DOM at this step")),
    ),
  ];
}

/** The step whose picture stands for this one: the latest of this load in the same state, or else any in that state. */
function stillFor(steps, at) {
  const { state } = steps[at];
  const alike = steps.filter((step) => step.screenshot && state !== null && step.state === state);
  for (let index = at; index >= 0; index--) {
    if (steps[index].screenshot) return alike.includes(steps[index]) ? steps[index] : (alike[0] ?? steps[index]);
    if (steps[index].action === "load") return alike[0] ?? (steps[0].screenshot && steps[0]);
  }
  return null;
}

function stepRow(step, colour, onclick) {
  return h(
    `button.step.${colour ?? ""}`,
    { onclick, tabindex: -1, title: joined(step.target, step.detail) },
    h("span.index.number.muted", step.step),
    h("span.cut", h("b", words(step.action)), " ", h("span.muted", briefly(step.target) ?? step.detail)),
    colour && h("span.mark", { role: "img", "aria-label": "has a problem" }),
  );
}

export function trace(data, links) {
  const steps = pictured(data);
  const marks = problems(data);
  let current = 0;
  let follower;
  const show = (at) => {
    current = at;
    const still = stillFor(steps, at);
    const frame = frames.get(still);
    rows.forEach((row, index) => (row.tabIndex = index === at ? 0 : -1));
    markCurrent(rows, rows[at]);
    markCurrent(frames.values(), frame);
    fill(stage, stageContent(steps[at], still, data, links));
    if (list.contains(document.activeElement)) rows[at].focus({ preventScroll: true });
    reveal(rows[at], list);
    if (frame) reveal(frame, filmstrip);
    follower?.(steps[at]);
  };
  const choose = (at) => {
    if (!steps[at]) return;
    show(at);
    remember({ step: steps[at].step });
  };
  const place = (number) => steps.findIndex((step) => `${step.step}` === `${number}`);
  const rows = steps.map((step, at) => stepRow(step, marks.get(step.step), () => choose(at)));
  const frameOf = (step, at) =>
    h(
      `button.still.${marks.get(step.step) ?? ""}`,
      { tabindex: -1, onclick: () => choose(at) },
      picture(step.screenshot),
      h("span.cut", `${step.step} ${words(step.action)}`),
    );
  const frames = new Map(steps.flatMap((step, at) => (step.screenshot ? [[step, frameOf(step, at)]] : [])));
  const filmstrip = h("div.filmstrip", [...frames.values()]);
  const list = h(
    "nav.card.steps",
    { "aria-label": "Steps", onkeydown: onArrows("Up", "Down", (by) => choose(current + by)) },
    steps.map((step, at) => [step.episode !== steps[at - 1]?.episode && h("h3.cut", step.episode), rows[at]]),
  );
  const stage = h("section.card.stage");
  const after = (test) => steps.findIndex((step, at) => at > current && test(step));
  const marked = (step) => marks.has(step.step);
  const keys = [
    [["j"], "Next step", () => choose(current + 1)],
    [["k"], "Previous step", () => choose(current - 1)],
    [["ArrowRight"], "Next screenshot", () => choose(after((step) => step.screenshot))],
    [
      ["ArrowLeft"],
      "Previous screenshot",
      () => choose(steps.findLastIndex((step, at) => at < current && step.screenshot)),
    ],
    [["n"], "Next problem", () => choose(after(marked) < 0 ? steps.findIndex(marked) : after(marked))],
  ];
  const worst = steps.findIndex((step) => marks.get(step.step) === "bad");
  const start = (number) => show(Math.max(0, place(number) < 0 ? worst : place(number)));
  const cite = (number) => {
    choose(place(number));
    stage.scrollIntoView({ block: "nearest" });
  };
  const follow = (listener) => (follower = listener)(steps[current]);
  const addPictures = (digests) => {
    for (const step of steps.filter((each) => each.step in digests && !each.screenshot))
      Object.assign(step, { screenshot: digests[step.step], redrawn: true });
    if (stillFor(steps, current)?.redrawn) show(current);
  };
  return { filmstrip: frames.size > 0 && filmstrip, list, stage, keys, start, cite, follow, addPictures };
}
