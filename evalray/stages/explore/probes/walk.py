"""The walk through an app: choose a move, make it, look again, and go back for what was missed."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from evalray.browser.budget import FOR_THE_WALK, over_budget
from evalray.browser.cdp import Json
from evalray.browser.executions import Span
from evalray.browser.tab import Tab
from evalray.core.findings import Finding
from evalray.interaction.effects import Function, MoveResult, attempt
from evalray.interaction.moves import BadValue, Control, Move, Played, Route, Survey, survey_page
from evalray.interaction.observer import PageObserver
from evalray.interaction.replay import open_app, prepare
from evalray.stages.explore.activity import record
from evalray.stages.explore.detectors import detect_on_page
from evalray.stages.explore.probes.agenda import Agenda, moves_on
from evalray.stages.explore.probes.code import Code
from evalray.stages.explore.probes.keyframes import Keyframes

_DECORATION = {"dom", "animation"}
_MIN_MOVES = 8  # however hard the app works
_MAX_RELOADS = 4
_MAX_CLOSINGS = 6
_IDLE_REPEATS = 16  # moves made again, in a row without new code


@dataclass
class Hindrance:
    move: Move
    by: str
    unfair: bool  # nothing that a person can see explains it
    step: int


@dataclass
class WalkRecord:
    """What the walk gathers for the verdicts."""

    attempts: list[MoveResult] = field(default_factory=list)
    hindered: dict[str, Hindrance] = field(default_factory=dict)  # by path, while never reached
    freed: bool = False  # whether a control that was covered has been reached
    reached: set[str] = field(default_factory=set)
    taken: dict[str, list[MoveResult]] = field(default_factory=lambda: defaultdict(list))  # a field's readers
    bad_values: dict[str, tuple[BadValue, int]] = field(default_factory=dict)
    findings: dict[object, Finding] = field(default_factory=dict)  # of `in_state` detectors, each where first seen
    surveys: list[Survey] = field(default_factory=list)
    at_load: list[Function] = field(default_factory=list)
    ran: dict[Span, Function] = field(default_factory=dict)
    loop_deaths: list[int] = field(default_factory=list)  # the steps in which an error ended the loop


class Walk:
    def __init__(self, tab: Tab, code: Code, budget: int, *, snapshots: bool = False) -> None:
        self.seen = WalkRecord()
        self._tab = tab
        self._code = code
        self._keys = code.keys()
        self._unheard = {"wheel", "dblclick", "contextmenu", "key"} - code.gestures()
        self._budget = budget
        self._agenda = Agenda()
        self._observer = PageObserver(tab) if snapshots else None
        self._keyframes = Keyframes(tab)
        self._route: Route = ()
        self._survey = Survey()
        self._covered: dict[Span, int] = defaultdict(int)  # by function: a byte for each character that has run
        self._reloads = self._closings = 0
        self._idle_repeats = 0

    async def run(self) -> WalkRecord:
        await self._open(())
        self.seen.at_load = list(self.seen.ran.values())
        for made in range(self._budget):
            if made >= _MIN_MOVES and over_budget(self._tab, "the walk ended early", FOR_THE_WALK):
                break
            if not (await self._go_on() or await self._go_back() or await self._go_again()):
                break
        return self.seen

    async def _go_on(self) -> bool:
        return await self._play_first(self._agenda.choices()) is not None

    async def _go_back(self) -> bool:
        if self._agenda.choices() and self._closings < _MAX_CLOSINGS:  # they are there, with a dialog in the way
            self._closings += 1
            if await self._play_first(self._agenda.closers()) is not None:
                return True
        while lost := self._agenda.lost():
            lost.searches += 1
            opener = lost.opener
            if lost.searches == 1 and opener and not self._agenda.offers(lost.move) and self._agenda.offers(opener):
                if await self._play_first([opener]) is not None:
                    return True
            elif lost.searches == 2 and self._reloads < _MAX_RELOADS and lost.route != self._route:
                self._reloads += 1
                await self._open(lost.route)
                if await self._play_first([lost.move]) is not None:
                    return True
        return False

    async def _go_again(self) -> bool:
        """Some code needs a second click, a second player or the last page of a quiz."""
        if self._idle_repeats >= _IDLE_REPEATS or not self._unfinished():
            return False
        novel = await self._play_first(self._agenda.repeats())
        self._idle_repeats = 0 if novel else self._idle_repeats + 1
        return novel is not None

    def _unfinished(self) -> bool:
        untaken = any(
            each.move.is_field and not each.channels and each.move.path not in self.seen.taken
            for each in self.seen.attempts
        )
        return untaken or self._has_unrun_code()

    def _may_matter(self, move: Move) -> bool:
        return self._has_unrun_code() if move.is_long_wait else move.kind not in self._unheard

    def _has_unrun_code(self) -> bool:
        return not self._code.all_ran(self.seen.ran)

    async def _open(self, route: Route) -> None:
        await open_app(self._tab, route)
        self._route = route
        self._note_code(await self._tab.page.profiler.read())
        self._survey = Survey()
        await self._look()
        self._offer(None)
        await self._record(
            "load", detail=f"and {len(route)} moves again" if route else None, outline=await self._outline()
        )

    async def _play_first(self, moves: list[Move]) -> bool | None:
        """Make the first move that can be reached. Returns whether it ran new code, or None if there was none."""
        tab = self._tab
        while moves:
            results = await tab.call("reach.first", [move.path for move in moves]) or [{}]
            for move, result in zip(moves, results, strict=False):
                await self._note_reach(move, result)
            move, moves = moves[len(results) - 1], moves[len(results) :]
            turn = self._agenda.entries[move.key].tries
            if "point" not in results[-1]:
                continue
            if aim := await prepare(tab, move, turn):
                return await self._finish(await attempt(tab, move, turn, self._route, aim))
            self._route += (Played(move, turn, tab.now),)
            self._agenda.done(move, novel=False, responded=False, started_loop=False)
        return None

    async def _note_reach(self, move: Move, result: Json) -> None:
        seen, hindered = self.seen, result.get("hindered")
        if move.path and "point" in result:
            seen.reached.add(move.path)
            seen.freed |= seen.hindered.pop(move.path, None) is not None
        elif move.path and hindered and move.path not in seen.reached:
            known = seen.hindered.get(move.path)
            if not known or (hindered["unfair"] and not known.unfair):
                step = self._tab.visit.journal.step - 1
                seen.hindered[move.path] = Hindrance(move, hindered["by"], hindered["unfair"], step)

    async def _finish(self, made: MoveResult) -> bool:
        tab, move, before = self._tab, made.move, self._survey
        self._route += (Played(move, made.turn, tab.now),)
        made.step = tab.visit.journal.step
        self.seen.attempts.append(made)
        made.unheard = made.clues is not None and not made.listeners and not self._code.mention(made.ran, made.clues)
        if (
            made.unheard
            and made.ran
            and made.channels
            and made.channels <= _DECORATION
            and "reworded" not in made.notes
        ):
            made.channels = frozenset()  # a sparkle that a click anywhere would have had
        novel = self._note_code([*made.ran, *made.later])
        fresh = await self._look()
        for path in self._survey.taken:
            self.seen.taken[path].append(made)
        self._agenda.done(
            move, novel=novel, responded=bool(made.channels), started_loop=self._survey.looping and not before.looping
        )
        self._offer(move)
        suspect = (
            not made.channels
            and not move.is_gesture
            and (made.unheard or self._code.inert(made.ran) or bool(made.notes.keys() - {"input"}))
        )
        keyframe = await self._keyframes.consider(
            move, before, self._survey, novel=novel, responded=bool(made.channels)
        )
        outline = await self._outline() if made.effect != "" or move.is_field else None
        entered = await self._observer.field_value(move.path) if self._observer and move.is_field else None
        await self._record(
            move.kind,
            target=move.control.name if move.control else None,
            detail=entered or (str(move.option) if move.kind in ("key", "select", "wait") else None),
            outline=outline,
            effect=None if move.kind == "wait" else made.effect,
            previous_state=before.state,
            screenshot=keyframe
            or (await self._keyframes.evidence() if fresh or (suspect and move.kind != "fill") else None),
            keyframe=keyframe is not None,
        )
        return novel

    def _note_code(self, functions: list[Function]) -> bool:
        """Returns whether any part of a function ran for the first time."""
        novel = False
        for function in functions:
            whole = (*function[0][:2], True)
            marks = bytearray(whole[1] - whole[0])
            for start, end, did_run in function:  # outer spans come first
                marks[start - whole[0] : end - whole[0]] = bytes([did_run]) * (end - start)
            ran = int.from_bytes(marks, "little")
            self.seen.ran.setdefault(whole, function)
            novel |= bool(ran & ~self._covered[whole])
            self._covered[whole] |= ran
        return novel

    def _offer(self, opener: Move | None) -> None:
        self._agenda.see(filter(self._may_matter, moves_on(self._survey, self._keys)), self._route, opener)

    async def _look(self) -> bool:
        """Survey the page. Returns whether it shows a fault that is new."""
        tab, seen = self._tab, self.seen
        survey = await survey_page(tab)
        self._survey = survey.model_copy(update={"controls": tuple(map(self._regrouped, survey.controls))})
        known = len(seen.bad_values) + len(seen.findings)
        is_new = all(earlier.state != survey.state for earlier in seen.surveys)
        for finding in await detect_on_page("in_state" if is_new else "in_known_state", tab, tab.visit.journal.step):
            seen.findings.setdefault((finding.kind, finding.element, finding.detail), finding)
        seen.surveys.append(self._survey.model_copy(update={"controls": ()}))
        for value in self._survey.bad_values:
            seen.bad_values.setdefault(value.element.partition(' "')[0], (value, tab.visit.journal.step))
        if self._survey.loop_died:
            seen.loop_deaths.append(tab.visit.journal.step)
        return len(seen.bad_values) + len(seen.findings) > known

    async def _outline(self) -> str | None:
        return (await self._observer.look()).whole() if self._observer else None

    def _regrouped(self, control: Control) -> Control:
        """A handler that is written out in the source, and not made in a loop, sets its control apart."""
        if control.inline in self._code.handlers:
            return control.model_copy(update={"group": f"{control.group}{control.inline}"})
        return control

    async def _record(self, action: str, **fields: Any) -> None:
        await record(self._tab, "probes", action, state=self._survey.state, **fields)
