"""The app threw, and nothing dealt with it. To mute the error, or to catch it and carry on, changes nothing.

Only V8's debugger sees what a `catch` takes, and it slows a page down. So coverage says whether one ran, and only
then are the moves made again under the debugger.
"""

from collections.abc import AsyncIterator
from dataclasses import replace

from evalray.browser.journal import CaughtError, Journal
from evalray.browser.tab import Tab
from evalray.core.findings import Finding, FindingKind
from evalray.core.samples import App
from evalray.core.traces import LogLine, Trace
from evalray.interaction.effects import Function, MoveResult
from evalray.interaction.moves import Played, Route
from evalray.interaction.replay import make_move, open_app, prepare
from evalray.stages.explore.catches import Catches, is_fault_anywhere
from evalray.stages.explore.causes import at_start, declares, follows_failed_start, missing_name
from evalray.stages.explore.detectors import FinishedWalk
from evalray.stages.explore.findings.blank_page import BLANK_PAGE
from evalray.stages.explore.probes.controls import histories, note_effect

UNCAUGHT_ERROR = FindingKind(
    name="uncaught_error",
    explanation=(
        "An exception or a rejection that nothing handled, or a mistake in the code that the page mutes, catches or "
        "only logs"
    ),
    hint="Fix the cause on the cited line. Catching the error only hides it",
    cost=0.4,
    shows_moves=True,
    element_is="target",
    hint_in_prompt=False,
    rank=10,
)

_MAX_REPLAYS = 3
_LAST_MOVE_MS = 3000  # for what it has put on a timer


def in_journal(journal: Journal, app: App) -> list[Finding]:
    exceptions = [log for log in journal.logs.values() if log.kind == "exception"]
    known = {(log.text, log.line) for log in exceptions}
    hidden = [error for error in _faults(journal, app) if (error.text, error.line) not in known]
    errors: list[LogLine | CaughtError] = [*exceptions, *hidden]
    return [UNCAUGHT_ERROR.finding(error.step, error.text, file=error.file, line=error.line) for error in errors]


async def after_walk(walk: FinishedWalk) -> list[Finding]:
    """Adds to the journal, and marks the moves that threw, so that they count as an open error's would."""
    tab, seen = walk.tab, walk.seen
    catches = Catches(tab.visit.app)
    if catches.untraced:
        return await _behind_silent_clicks(walk)
    suspects = [attempt for attempt in seen.attempts if catches.that_ran([*attempt.ran, *attempt.later])]
    if suspects or catches.that_ran(seen.at_load):
        await walk.found(BLANK_PAGE)  # before the reload
        async with tab.debugging():
            for route in _routes(suspects) or [()]:
                await _replay(walk, route, suspects, catches)
    steps = {error.step for error in _faults(tab.visit.journal, tab.visit.app)}
    for attempt in seen.attempts:
        attempt.threw |= attempt.step in steps
    failing = {attempt.move.key for attempt in suspects if attempt.step in steps}
    for attempt in suspects:
        if attempt.move.key in failing and catches.answered([*attempt.ran, *attempt.later]):
            attempt.channels, attempt.threw = frozenset(), True  # "Something went wrong" is not the control's work
            note_effect(tab, attempt)
    return []


async def _behind_silent_clicks(walk: FinishedWalk) -> list[Finding]:
    """Where coverage cannot say whether a `catch` ran, the suspects are the controls that showed nothing."""
    silent = (history.attempts[0] for history in histories(walk.seen) if history.silent and history.measured)
    if not (suspects := [attempt for attempt in silent if attempt.move.kind == "click"]):
        return []
    await walk.found(BLANK_PAGE)  # before the reload
    tab, findings = walk.tab, dict[str, Finding]()
    async with tab.debugging():
        for route in _routes(suspects):
            await open_app(tab)
            tab.page.console.take_thrown_in_page()
            async for attempt in _moves(tab, route, suspects):
                for text in filter(is_fault_anywhere, tab.page.console.take_thrown_in_page()):
                    if attempt:
                        attempt.threw = True
                        findings.setdefault(text, UNCAUGHT_ERROR.finding(attempt.step, text))
    return list(findings.values())


def explains(cause: Finding, other: Finding, trace: Trace, app: App) -> bool:
    ended_the_loop = other.kind == "frozen" and other.step == cause.step and "error" in other.detail
    if ended_the_loop or (at_start(cause, trace) and follows_failed_start(other, trace, app, cause.line)):
        return True
    # Functions in a module or a closure are all out of the reach of inline handlers.
    out_of_reach = [(name := missing_name(finding)) and declares(app, name) for finding in (cause, other)]
    inert = other.kind == "dead_control" and other.element == "body"
    lacks_the_same = missing_name(cause) is not None and missing_name(cause) == missing_name(other)
    return inert or ((lacks_the_same or all(out_of_reach)) and cause.step < other.step)


def _faults(journal: Journal, app: App) -> list[CaughtError]:
    if not journal.caught:
        return []
    catches = Catches(app)
    return [error for error in journal.caught.values() if error.sure or catches.is_fault(error)]


def _routes(suspects: list[MoveResult]) -> list[Route]:
    """The fewest that hold each suspect's first try, since the moves between two loads are one route."""
    firsts = {attempt.move.key: attempt for attempt in reversed(suspects)}.values()
    routes: list[Route] = []
    for attempt in sorted(firsts, key=lambda attempt: -len(attempt.route)):
        if not any(_is_on(attempt, route[: len(attempt.route) + 1]) for route in routes):
            routes.append((*attempt.route, Played(attempt.move, attempt.turn, 0)))
    return routes[:_MAX_REPLAYS]


def _is_on(attempt: MoveResult, route: Route) -> bool:
    """Whether it is the route's last move."""
    return bool(route) and route[:-1] == attempt.route and route[-1].move == attempt.move


async def _replay(walk: FinishedWalk, route: Route, suspects: list[MoveResult], catches: Catches) -> None:
    tab = walk.tab

    def note(step: int, functions: list[Function], thrown: list[CaughtError]) -> None:
        for error in catches.swallowed(thrown, catches.that_ran(functions)):
            tab.visit.journal.add_caught(replace(error, step=step, sure=True))

    await open_app(tab)
    note(walk.first_step, walk.seen.at_load, tab.page.console.take_thrown())
    async for attempt in _moves(tab, route, suspects):
        thrown = tab.page.console.take_thrown()
        if attempt:
            note(attempt.step, [*attempt.ran, *attempt.later], thrown)


async def _moves(tab: Tab, route: Route, suspects: list[MoveResult]) -> AsyncIterator[MoveResult | None]:
    """Makes each move, and then gives the suspect that it is."""
    for count, played in enumerate(route, 1):
        if aim := await prepare(tab, played.move, played.turn):
            await make_move(tab, played.move, played.turn, aim.point)
        await tab.advance(max(0, played.ended_at - tab.now) if played.ended_at else _LAST_MOVE_MS)
        yield next((attempt for attempt in suspects if _is_on(attempt, route[:count])), None)
