"""Cause, not coincidence: what a move changed that would not have changed without it.

There are three ways to know. What changes while the clock stands still was caused by the move. So was
whatever changes on a page that had no timer or frame due. Anything else takes a twin: the same page,
loaded again and left alone for as long.
"""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Literal

from evalray.browser.cdp import Json
from evalray.browser.executions import Span
from evalray.browser.tab import Tab
from evalray.core.record import Record
from evalray.interaction.moves import Move, Route, end_of
from evalray.interaction.replay import Aim, make_move, open_app, prepare

SETTLE_MS = 300
_MAX_DELAY_MS = 3000  # for an effect that the move has put on a timer
_FOR_EVER_MS = 1e9  # as in observe.js
TWIN_LOOKS_MS = (507, 2493)  # off the round numbers at which pages have their own events
_REPORTED = {"exit": "address", **{kind: kind for kind in ("dialog", "download", "window", "device", "request")}}

Function = tuple[Span, ...]


class FaintChange(Record):
    """A change to the markup that may amount to nothing."""

    kind: Literal["unstyled", "flourish", "readout"]
    marks: tuple[str, ...] = ()  # the classes and attributes that no rule seems to style, as selectors
    on: str = ""  # the element that has them
    id: str = ""  # of the slider that shows only its own number
    names: tuple[str, ...] = ()  # its classes and its name
    final: bool = False  # no timer or frame was due, so nothing more could come of the move


@dataclass
class MoveResult:
    move: Move
    turn: int
    route: Route
    channels: frozenset[str] | None  # None: only a twin can tell
    ran: list[Function] = field(default_factory=list)  # what the input itself called, where its effect is in doubt
    later: list[Function] = field(default_factory=list)
    notes: Json = field(default_factory=dict)
    listeners: list[str] = field(default_factory=list)
    clues: list[str] | None = None  # if it has no listener of its own: words by which a global one could know it
    unheard: bool = False  # no code that ran could have told it from the rest of the page
    faint: FaintChange | None = None
    futile: str | None = None  # why the change that it made is no effect, once that is proved
    threw: bool = False
    step: int = 0

    @property
    def effect(self) -> str | None:
        return None if self.channels is None else ",".join(sorted(self.channels))

    @property
    def responded(self) -> bool:
        """The browser's own refusal of a form, and a changed address that leads nowhere, are not the app's doing."""
        nowhere = self.notes.get("dangling") or (self.move.control and self.notes.get("unhandled"))
        ignored = {"validation", "address"} if nowhere else {"validation"}
        return self.move.kind != "wait" and bool((self.channels or frozenset()) - ignored)


def _relevant(move: Move, channels: set[str]) -> frozenset[str]:
    """Without what the browser does for any page."""
    control = move.control
    if move.kind in ("scroll", "wheel", "key", "drag", "drop", "fill") or (control and control.href == "#"):
        channels = channels - {"scroll"}
    if move.kind in ("hover", "drag", "drop", "scroll", "wheel", "key", "fill"):
        channels = channels - {"animation"}  # the pointer or the focus passed over something with a transition
    return frozenset(channels)


async def attempt(
    tab: Tab, move: Move, turn: int, route: Route, aim: Aim, perform: Callable[[], Awaitable[None]] | None = None
) -> MoveResult:
    """`perform` takes the place of `make_move`."""
    page, result = tab.page, MoveResult(move, turn, route, None)
    began, reports, errors = tab.now, len(page.reports), len(page.console.errors)
    mark = await tab.call("observe.mark", move.path, aim.hovered) or {}
    still, result.clues = mark.get("still", 0), mark.get("clues") if move.kind == "click" else None
    if mark.get("framed") or aim.hovered or tab.now != end_of(route):
        result.later = await page.profiler.read()  # what ran while getting ready

    async def changes() -> tuple[frozenset[str], float | None]:
        reply = await tab.call("observe.changes") or {"channels": ["address"], "notes": {}}
        result.notes |= reply["notes"]
        left = {_REPORTED[kind] for kind, _ in page.reports[reports:] if kind in _REPORTED}
        if any(kind == "wiped" for kind, _ in page.reports[reports:]):
            result.notes |= {"reloaded": True, "wiped": True, "unhandled": True}
        if reply.get("faint") and not left and not move.is_gesture:
            result.faint = FaintChange(**reply["faint"], final=still >= _FOR_EVER_MS and reply["waiting"] is None)
        return _relevant(move, {*reply["channels"], *left}), reply.get("waiting")

    tab.visit.journal.acting_on = move.control.name if move.control else None
    await (perform() if perform else make_move(tab, move, turn, aim.point))
    channels, waiting = await changes()
    if channels and (tab.now == began or tab.now - began < still):
        result.channels = channels
    if result.clues or result.faint or not result.channels or result.channels <= {"address", "validation"}:
        result.ran = await page.profiler.read()
    await tab.advance(SETTLE_MS)
    if result.channels is None and tab.now - began < still:
        channels, waiting = await changes()
        if not channels and waiting is not None and await _outlast(tab, waiting, began + still):
            channels, waiting = await changes()
        if channels or waiting is None or tab.now - began >= _MAX_DELAY_MS:
            result.channels = channels
    # SvelteKit's router waits for a frame before it follows a link.
    is_link = result.channels is None and move.control and move.control.href
    if is_link and (missing := await tab.call("observe.missingTarget")):
        result.notes["missing"] = missing
    result.later += await page.profiler.read()
    result.threw = len(page.console.errors) > errors
    if (result.faint or not result.channels) and not move.is_gesture:
        result.listeners = await tab.call("controls.listeners", move.path) or []
    return result


async def _outlast(tab: Tab, waiting: float, limit: float) -> bool:
    """Wait for the timers that the move set, if none of the page's own comes first."""
    pause = min(waiting + 1 if waiting else _MAX_DELAY_MS, _MAX_DELAY_MS)
    if tab.now + pause >= limit:
        return False
    await tab.advance(pause)
    return True


class Twins:
    """Runs a move and its absence from the same route, and compares the two at the same page time."""

    def __init__(self, tab: Tab) -> None:
        self._tab = tab
        self._left_alone: dict[tuple[Route, str | None], list[Json]] = {}
        self.loads = 0

    async def compare(self, move: Move, turn: int, route: Route) -> frozenset[str] | None:
        """None if the move cannot be made at the end of this route."""
        tab = self._tab
        await self._open(route)
        before = tab.now, await tab.call("observe.stance")
        if not (aim := await prepare(tab, move, turn)):
            return None
        # Getting ready leaves most pages as they were, and then all moves can share one twin.
        ready = None if before == (tab.now, await tab.call("observe.stance")) else move.key
        began = tab.now
        await make_move(tab, move, turn, aim.point)
        acted = await self._looks(began, 1)
        if (route, ready) not in self._left_alone:
            acted += await self._looks(began, 2, skip=1)
            await self._open(route)
            if ready:
                await prepare(tab, move, turn)
            self._left_alone[route, ready] = await self._looks(began, 2)
        elif not _differences(move, acted, self._left_alone[route, ready]):
            acted += await self._looks(began, 2, skip=1)
        return _differences(move, acted, self._left_alone[route, ready])

    async def _open(self, route: Route) -> None:
        self.loads += 1
        await open_app(self._tab, route)

    async def _looks(self, began: float, count: int, skip: int = 0) -> list[Json]:
        looks = []
        for after in TWIN_LOOKS_MS[skip:count]:
            await self._tab.advance(max(0, began + after - self._tab.now))
            looks.append(await self._tab.call("observe.fingerprint") or {})
        return looks


def _differences(move: Move, acted: list[Json], alone: list[Json]) -> frozenset[str]:
    pairs = zip(acted, alone, strict=False)
    return _relevant(move, {name for ours, theirs in pairs for name in ours if ours[name] != theirs.get(name)})
