// The states that the app went through: a row for each distance from the start, and an arrow for each way between two.

import { keyOf } from "../address.js";
import { get } from "../api.js";
import { fill, h, markCurrent, svg } from "../dom.js";
import { briefly, joined, plural, words } from "../format.js";
import { picture, settle } from "../widgets.js";
import { rowsOf } from "./records.js";

const NODE = { width: 128, height: 96 };
const CELL = { width: 144, height: 124 };
const MARGIN = 22;

/** The laws' step has a digest of all that they saw in place of a state. */
export const inGraph = (step) => step.state !== null && step.episode !== "laws";

const move = (edge) => `${words(edge.action)} ${edge.target ?? ""}`;

/** Each state with its first step and its place. A state sits below the one from which it was first reached. */
function laidOut(steps, room) {
  const most = Math.max(1, Math.floor((room - 2 * MARGIN) / CELL.width));
  const states = new Map();
  for (const step of steps.filter(inGraph)) {
    const depth = (states.get(step.previous_state)?.depth ?? -1) + 1;
    if (!states.has(step.state)) states.set(step.state, { first: step, depth });
    states.get(step.state).screenshot ??= step.screenshot;
  }
  const rows = [...Map.groupBy(states.values(), (state) => state.depth).values()].flatMap((layer) =>
    Array.from({ length: Math.ceil(layer.length / most) }, (_, at) => layer.slice(at * most, (at + 1) * most)),
  );
  const columns = Math.max(...rows.map((row) => row.length));
  rows.forEach((row, y) =>
    row.forEach((state, x) =>
      Object.assign(state, { x: MARGIN + (x + (columns - row.length) / 2) * CELL.width, y: MARGIN + y * CELL.height }),
    ),
  );
  return { states, width: 2 * MARGIN + columns * CELL.width, height: MARGIN + rows.length * CELL.height };
}

/** From the foot of one box to the head of a lower one. */
function downwards(from, to) {
  const [x1, y1, x2, y2] = [from.x + NODE.width / 2, from.y + NODE.height, to.x + NODE.width / 2, to.y - 2];
  return `M${x1} ${y1} C${x1} ${y1 + 24} ${x2} ${y2 - 24} ${x2} ${y2}`;
}

/** Round the outer side of the two boxes. */
function backwards(from, to) {
  const [side, bulge] = from.x < to.x ? [-2, -28] : [NODE.width + 2, 28];
  const [x1, y1, x2, y2] = [from.x + side, from.y + NODE.height / 2, to.x + side, to.y + NODE.height / 2];
  return `M${x1} ${y1} C${x1 + bulge} ${y1 - 20} ${x2 + bulge} ${y2} ${x2} ${y2}`;
}

function arrow(from, to, edges) {
  const [selector, curve] = to.y > from.y ? ["path.edge", downwards] : ["path.edge.back", backwards];
  return svg(selector, { d: curve(from, to), "marker-end": "url(#head)" }, svg("title", edges.map(move).join("\n")));
}

/** Fills the boxes that have no picture, and says where those pictures are from. */
function redrawing(missing, { samples: [row] }, links) {
  const note = h("span", { "aria-busy": "true" }, `Playing the moves again for ${plural(missing.length, "picture")}…`);
  const place = (digests) => {
    const drawn = missing.filter(({ first }) => first.step in digests);
    for (const { first, frame } of drawn) fill(frame, picture(digests[first.step]));
    links.redrawn(digests);
    const lost = missing.length - drawn.length;
    return [
      drawn.length > 0 && `${plural(drawn.length, "picture")} came from playing the moves again. `,
      lost > 0 && `Playing them again did not lead to ${plural(lost, "state")}.`,
    ];
  };
  get("redrawn", keyOf(row))
    .then(place, (error) => error.message)
    .then((text) => settle(note, text));
  return note;
}

export async function graphPanel(data, links) {
  const { transitions } = await rowsOf(data, "transitions");
  const { states, width, height } = laidOut(data.steps, document.querySelector(".side .panel")?.clientWidth ?? 0);
  const between = transitions.filter(
    (edge) => edge.previous_state !== edge.state && states.has(edge.previous_state) && states.has(edge.state),
  );
  const arrows = [...Map.groupBy(between, (edge) => `${edge.previous_state} ${edge.state}`).values()].map((edges) =>
    arrow(states.get(edges[0].previous_state), states.get(edges[0].state), edges),
  );
  const troubled = new Set(
    data.findings.map((finding) => data.steps.find((step) => step.step === finding.step)?.state),
  );
  for (const state of states.values()) state.frame = h("span.shot", state.screenshot && picture(state.screenshot));
  const missing = [...states.values()].filter((state) => !state.screenshot);
  const nodes = [...states].map(([id, { first, frame, x, y }]) => {
    const staying = transitions.filter((edge) => edge.previous_state === id && edge.state === id).length;
    const title = joined(move(first), staying > 0 && `${plural(staying, "move")} stayed here`);
    return h(
      troubled.has(id) ? "button.state.bad" : "button.state",
      { title, onclick: () => links.show(first.step), "--x": `${x}px`, "--y": `${y}px` },
      frame,
      h("span.cut", h("b", `${first.step} ${words(first.action)}`), " ", briefly(first.target)),
    );
  });
  links.follow((step) => markCurrent(nodes, nodes[[...states.keys()].indexOf(step.state)]));
  const head = svg(
    "marker",
    { id: "head", viewBox: "0 0 6 6", refX: 5, refY: 3, markerWidth: 6, markerHeight: 6, orient: "auto" },
    svg("path", { d: "M0 0 6 3 0 6z" }),
  );
  return [
    h(
      "p.item.muted",
      `${plural(states.size, "state")}. A box names the step that first reached it, and dashed arrows lead back. `,
      missing.length > 0 && redrawing(missing, data, links),
    ),
    h(
      "div.graph",
      { "--width": `${width}px` },
      svg("svg", { width, height, "aria-hidden": "true" }, head, arrows),
      nodes,
    ),
  ];
}
