// Two apps for one task. The server keeps their names and scores until the vote is in.

import { address, go, keepInHistory, keyOf, showAgain } from "../address.js";
import { get, post } from "../api.js";
import { fill, h, markCurrent } from "../dom.js";
import { plural } from "../format.js";
import { chip, empty, failure, liveFrame, picture, promptBox, scoreBadge } from "../widgets.js";

const CHOICES = [
  ["a", "a", "A is better"],
  ["tie", "t", "Tie"],
  ["b", "b", "B is better"],
];

function side(letter, { screenshots, live }) {
  const view = h("div.frame");
  const choose = (button, content) => {
    markCurrent([tryIt, ...frames], button);
    fill(view, content);
  };
  const tryIt = h("button", { onclick: () => choose(tryIt, liveFrame(live)) }, "Try it live");
  const frames = screenshots.map((digest, at) => {
    const label = `Screenshot ${at + 1} of ${letter}`;
    return h(
      "button.still",
      { "aria-label": label, onclick: () => choose(frames[at], picture(digest, label)) },
      picture(digest),
    );
  });
  frames[0].click();
  const identity = h("span.group.identity");
  return {
    identity,
    node: h("section.card", h("header", h("h2", letter), identity, tryIt), view, h("div.filmstrip", frames)),
  };
}

/** Takes back this tab's last vote, also from the next pair's page. `undone` is given its ballot's id and the tally. */
function undoButton(undone, failed) {
  const undo = async () => {
    const id = sessionStorage.lastVote;
    keep(null);
    try {
      const { votes } = await (await post("undo", { id })).json();
      sessionStorage[`undone ${id}`] = true;
      undone(id, votes);
    } catch (error) {
      failed(error);
    }
  };
  const button = h("button", { onclick: undo, disabled: !sessionStorage.lastVote }, "Undo last vote ", h("kbd", "u"));
  const keep = (id) => {
    sessionStorage.lastVote = id ?? "";
    button.disabled = !id;
  };
  return { button, keep, key: [["u"], "Undo the last vote", () => button.click()] };
}

function noPairLeft(values, heading) {
  const notice = h("div");
  const undo = undoButton(showAgain, (error) => fill(notice, failure(error)));
  const other = values.task && h("a", { href: address("/vote") }, "Try another task.");
  const none = empty("No pair is left to vote on: a vote needs apps from two models for one task. ", other);
  const node = h("div.page", h("div.toolbar", heading), none, notice, h("div.toolbar.ballot", undo.button));
  return { title: "Vote", node, keys: [undo.key] };
}

/** The vote that was cast on this entry of the history, unless it has been taken back. */
function votedHere() {
  const voted = history.state?.voted;
  return voted && !sessionStorage[`undone ${voted.ballot.id}`] ? voted : null;
}

function identify(sides, result, winner) {
  for (const [letter, { identity }] of Object.entries(sides)) {
    const row = result[letter];
    fill(
      identity,
      h("a.whole", { href: address("/sample", { ...keyOf(row), run: result.run_id }) }, row.model),
      scoreBadge(row),
      winner === letter && chip("your choice", "accent"),
    );
  }
}

export default async function vote(values) {
  const voted = votedHere();
  const ballot = voted?.ballot ?? (await get("ballot", values));
  const tally = h("small");
  const count = (votes) => fill(tally, `${plural(votes, "vote")} in ${ballot.file}`);
  const heading = h("h1", "Which app is better?", count(ballot.votes));
  if (!ballot.id) return noPairLeft(values, heading);
  const sides = { a: side("A", ballot.a), b: side("B", ballot.b) };
  const notice = h("div");
  const failed = (error) => fill(notice, failure(error));
  const next = () => go(address("/vote", values));
  const onward = h("button", { onclick: next }, "Skip ", h("kbd", "n"));
  const enable = (enabled) => buttons.forEach((each) => (each.disabled = !enabled));
  const undo = undoButton((id, votes) => {
    count(votes);
    fill(notice, h("p.muted", { role: "status" }, "Your last vote was taken back."));
    if (id !== ballot.id) return;
    Object.values(sides).forEach(({ identity }) => fill(identity));
    markCurrent(buttons, null);
    enable(true);
  }, failed);
  const reveal = ({ result, winner }) => {
    enable(false);
    identify(sides, result, winner);
    markCurrent(buttons, buttons[CHOICES.findIndex(([choice]) => choice === winner)]);
    fill(notice);
    count(result.votes);
    fill(onward, "Next pair ", h("kbd", "n")).focus();
  };
  const cast = async (winner) => {
    enable(false);
    try {
      const result = await (await post("vote", { id: ballot.id, winner })).json();
      undo.keep(ballot.id);
      sessionStorage.removeItem(`undone ${ballot.id}`);
      keepInHistory({ voted: { ballot, result, winner } });
      reveal({ result, winner });
    } catch (error) {
      failed(error);
      enable(true);
    }
  };
  const buttons = CHOICES.map(([winner, key, text]) =>
    h("button", { onclick: () => cast(winner) }, `${text} `, h("kbd", key)),
  );
  const keys = [
    ...CHOICES.map(([, key, text], at) => [[key], text, () => buttons[at].click()]),
    [["n"], "Next pair", next],
    undo.key,
  ];
  const node = h(
    "div.page",
    h("div.toolbar", heading),
    promptBox(ballot.prompt),
    h("div.pair", sides.a.node, sides.b.node),
    notice,
    h("div.toolbar.ballot", buttons, onward, undo.button),
  );
  return { title: "Vote", node, keys, shown: () => voted && reveal(voted) };
}
