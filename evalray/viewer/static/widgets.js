// The pieces that several pages share.

import { address, here, keyOf } from "./address.js";
import { get, screenshotAddress } from "./api.js";
import { fill, h } from "./dom.js";
import { count, fixed, percent, plural, scoreTone, tone, words } from "./format.js";
import { findingTone, kindNamed } from "./kinds.js";

export const empty = (...text) => h("p.empty", text);
export const failure = (error) => h("pre.notice.bad", { role: "alert" }, error.message);
export const chip = (text, colour = "none", title = null) => h(`span.chip.${colour}`, { title }, text);

export function scoreBadge({ score }) {
  return h(`span.score.${scoreTone(score)}`, { title: "Score" }, fixed(score));
}

export function outcomeChip({ outcome, score }) {
  return outcome !== "scored" && chip(words(outcome), score === null ? "warn" : "bad");
}

export function picture(digest, alt = "") {
  return h("img.shot", { loading: "lazy", decoding: "async", alt, src: screenshotAddress(digest) });
}

export function zoomable(digest, alt) {
  return h(
    "a.screen",
    { href: screenshotAddress(digest), target: "_blank", title: "Open at full size" },
    picture(digest, alt),
  );
}

export function meter(label, share, note) {
  const bar = h(`span.meter.${tone(share)}`, { "--share": share ?? 0 });
  return h("div.gauge", h("span", words(label)), bar, h("b.number", percent(share)), note && h("small", note));
}

export function card(title, hint, ...body) {
  return h("section.card", h("header", h("h2", title), hint && h("span.muted", hint)), body);
}

/** A column's name is text, or a cell of its own. A row is a list of cells, or an element of its own. */
export function table(names, rows) {
  const head = names.map((name) => (name instanceof Node ? name : h("th", name)));
  const body = rows.map((row) => (row instanceof Node ? row : h("tr", row)));
  return h("div.scroll", { tabindex: 0 }, h("table", h("thead", h("tr", head)), h("tbody", body)));
}

/** `options` are [value, text] pairs. A chosen value that they lack is added, so the control tells the truth. */
export function select(attributes, options, chosen = "") {
  const all = options.some(([value]) => value === chosen) ? options : [...options, [chosen, chosen]];
  return h(
    "select",
    attributes,
    all.map(([value, text]) => h("option", { value, selected: value === chosen }, text)),
  );
}

/** A heading, with the links that turn the pages of the list that is showing. */
export function pager(title, { page, pages }) {
  const turn = (to, text, rel) =>
    to >= 1 && to <= pages && h("a.button", { rel, href: address(location.pathname, { ...here(), page: to }) }, text);
  return h(
    "div.toolbar",
    h("h1", title),
    pages > 1 && [
      turn(page - 1, "Previous", "prev"),
      h("span.muted", `Page ${count(page)} of ${count(pages)}`),
      turn(page + 1, "Next", "next"),
    ],
  );
}

export function promptBox(prompt) {
  return (
    Boolean(prompt) &&
    h("details.prompt", h("summary.cut", h("b", "Prompt"), h("span", prompt.slice(0, 400))), h("pre", prompt))
  );
}

export const settle = (box, content) => fill(box, content).removeAttribute("aria-busy");

/** A box that is filled once `content` resolves. */
export function later(content) {
  const box = h("div", { "aria-busy": "true" }, empty("Loading…"));
  content.catch(failure).then((nodes) => settle(box, nodes));
  return box;
}

export const author = (row) => row.model + (row.sample > 0 ? ` #${row.sample}` : "");

export function sampleCard(row, title, ...more) {
  return h(
    "a.tile",
    { href: address("/sample", keyOf(row)) },
    row.screenshot ? picture(row.screenshot) : h("div.shot.absent", h("p.excerpt", row.reason ?? "No screenshot")),
    h(
      "div.about",
      h("div.heading", h("b.whole", title), scoreBadge(row)),
      more,
      h("div.chips", outcomeChip(row), row.degraded && chip("degraded", "warn"), row.kinds.map(findingChip)),
    ),
  );
}

export const findingChip = (name) => chip(words(name), findingTone(name), kindNamed(name).explanation);

/** Without this, an app that lacks a library looks broken for no reason. */
async function lackingNotice(app) {
  const lacking = Object.entries(await get("lacking", { app }).catch(() => ({}))); // the frame says why there is no app
  const line = ([url, reason]) => h("p.prose", h("code", url), `: ${reason}`);
  const summary = h("summary", `The app runs without ${plural(lacking.length, "file")} that it asked for`);
  return lacking.length > 0 && h("details.notice.warn", { open: true, role: "status" }, summary, lacking.map(line));
}

/** The app's own origin keeps its storage apart, so `allow-same-origin` gives it nothing of the viewer's. */
export function liveFrame(src) {
  const sandbox = "allow-scripts allow-same-origin allow-forms allow-modals allow-pointer-lock";
  const attributes = { sandbox, referrerpolicy: "no-referrer", title: "The live app", src };
  const frame = h("iframe.live", attributes);
  frame.addEventListener("load", () => frame.focus(), { once: true });
  const notice = h("div.lacking");
  frame.addEventListener("load", async () => fill(notice, await lackingNotice(src)));
  return [frame, notice];
}
