"""Performing an action on an observed page, and saying what came of it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial

from evalray.browser.journal import clipped
from evalray.browser.network import ORIGIN
from evalray.browser.tab import Tab
from evalray.interaction.actions.base import Action, Pace, Refused, Target, details
from evalray.interaction.effects import attempt
from evalray.interaction.inputs import hover
from evalray.interaction.moves import Control, Move
from evalray.interaction.observation import Line, Observation, quoted
from evalray.interaction.replay import Aim, approach
from evalray.interaction.scripts import HANDLING

SETTLE_MS = 600  # from the action to the look, at least: most transitions are over, and most toasts are not
_MAX_NOTICES = 4
_CHANNELS = {
    "dom": "content or looks",
    "style": "what is shown",
    "canvas": "the canvas",
    "address": "the address",
    "storage": "saved data",
    "database": "saved data",
    "scroll": "the scroll position",
    "window": "a new tab was opened",
    "clipboard": "the clipboard",
    "validation": "the browser refused the form for an invalid field",
}
_NOTICES = {
    "dialog": "A box said {}.",
    "download": "The file {} was downloaded.",
    "window": "A window was opened for {}.",
    "exit": "The page tried to leave for {}.",
}


@dataclass(frozen=True)
class ActionResult:
    action: Action
    line: Line | None
    selector: str | None  # for a saved check
    effect: str | None  # as in a trace's step
    refusal: str | None
    notices: tuple[str, ...]

    @property
    def detail(self) -> str:
        return " ".join(filter(None, [details(self.action), self.refusal and f"refused: {self.refusal}"]))

    @property
    def report(self) -> str:
        target = f"[{self.line.id}] {self.line.name}" if self.line else ""
        done = " ".join(filter(None, [self.action.do, target, clipped(details(self.action), 200)]))
        return " ".join(filter(None, [f"{done}.", self._outcome, *self.notices]))

    @property
    def _outcome(self) -> str:
        if self.refusal:
            return f"It could not be done: {quoted(self.refusal)}."
        if self.effect is None:
            return "The page also changes by itself, so the effect is not known." if self.action.move else ""
        if not self.effect and self.action.move == "hover":
            return "No content changed. A change of looks would show only in a picture."
        if not self.effect:
            return "The field took it, and nothing else changed." if self._enters else "It had no effect."
        return f"Effect: {effect_in_words(self.effect.split(','))}."

    @property
    def _enters(self) -> bool:
        ticks = self.action.move == "click" and self.line is not None and self.line.role in ("checkbox", "radio")
        return ticks or (self.line is not None and self.action.move in ("fill", "select", "slide"))


def effect_in_words(channels: Iterable[str]) -> str:
    return ", ".join(dict.fromkeys(_CHANNELS.get(name, name) for name in channels))


async def act(tab: Tab, action: Action, observation: Observation) -> ActionResult:
    """Perform an action whose `element` is a line of the observation, and give the page time to respond.

    Raises ValueError if the action makes no sense on this page.
    """
    line, page = action.target(observation), tab.page
    node = line.node if line else None
    selector = await tab.call("handling.selector", node, script=HANDLING) if node else None
    began, reports, errors = tab.now, len(page.reports), len(page.console.errors)
    effect, refusal, missing = None, None, None

    async def perform(target: Target) -> None:
        await action.perform(tab, await action.resolve(tab, target, observation), Pace())

    try:
        if action.move:
            move = _move(action, line)
            aim = await _aim(tab, action, move)
            began = tab.now
            result = await attempt(tab, move, 0, (), aim, partial(perform, Target(node, aim.point)))
            effect, missing = result.effect, result.notes.get("missing")
        else:
            await perform(Target(node))
    except Refused as error:
        effect, refusal = "", clipped(str(error), 200)
    waited = tab.now - began
    await tab.advance(max(0, min(began, tab.now) + SETTLE_MS - tab.now))
    if action.move == "click" and waited >= SETTLE_MS:  # its effect came late, and has only begun to show
        await tab.advance(SETTLE_MS)
    notices = list(_notices(tab, reports, errors, missing)) if action.do != "restart" else []
    if action.do == "wait":
        notices.insert(0, f"{max(waited, SETTLE_MS) / 1000:.1f} s passed.")
    return ActionResult(action, line, selector, effect, refusal, tuple(notices))


def _move(action: Action, line: Line | None) -> Move:
    ticks = action.move == "click" and line is not None and line.role in ("checkbox", "radio", "switch")
    href = line.facts.get("to") if line else None
    control = Control(path=line.node, name=line.name, href=href) if line else None
    return Move("toggle" if ticks else action.move or "", control)


async def _aim(tab: Tab, action: Action, move: Move) -> Aim:
    """The focus stays where it is, as for a person: a list of suggestions closes when its field loses it."""
    if action.spot or not move.control or move.kind == "key":
        return Aim(action.spot or (0, 0))
    found = await tab.call("handling.reach", move.path, script=HANDLING) or {}
    if "point" not in found and (place := await tab.call("handling.unseenAt", move.path, script=HANDLING)):
        await hover(tab, (place[0], place[1]))
        await tab.advance(SETTLE_MS)
        found = await tab.call("handling.reach", move.path, script=HANDLING) or {}
    if found.get("disabled") and move.kind != "hover":
        raise Refused("it is disabled")
    if "point" not in found:
        hindered = found.get("hindered")
        raise Refused(f"in the way is {hindered['by']}" if hindered else "a pointer cannot reach it")
    return await approach(tab, move, found) or Aim((found["point"][0], found["point"][1]))


def _notices(tab: Tab, reports: int, errors: int, missing: str | None) -> Iterator[str]:
    left = dict.fromkeys(report for report in tab.page.reports[reports:] if report[0] in _NOTICES)
    for kind, detail in list(left)[:_MAX_NOTICES]:
        # What follows "blob:" differs in every run, and what follows "data:" or "javascript:" is no address.
        shown = detail.partition(":")[0] if detail.startswith(("blob:", "data:", "javascript:")) else detail
        yield _NOTICES[kind].format(quoted(clipped(shown, 300)))
    if missing:
        yield f"The app has no page {quoted(clipped(missing.removeprefix(ORIGIN), 200))}."
    if len(tab.page.console.errors) > errors:
        yield "The page logged an error."  # whose text would show its source
