"""The walk through an app: choose a move, make it, look again, and go back for what was missed."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from evalray.browser.budget import FOR_THE_WALK, over_budget
from evalray.browser.cdp import Json
from evalray.browser.executions import Span
from evalray.browser.settings import VIEWPORT
from evalray.browser.tab import Tab
from evalray.core.findings import Finding
from evalray.interaction.effects import SETTLE_MS, Function, MoveResult, attempt
from evalray.interaction.moves import BadValue, Move, Played, Route, Survey, survey_page
from evalray.interaction.observer import PageObserver
from evalray.interaction.replay import make_move, open_app, prepare
from evalray.stages.explore.activity import record
from evalray.stages.explore.detectors import detect_on_page
from evalray.stages.explore.probes.agenda import Agenda, MoveOutcome
from evalray.stages.explore.probes.code import Code
from evalray.stages.explore.probes.guide import Guide, Suggestion
from evalray.stages.explore.probes.keyframes import Keyframes
from evalray.stages.explore.probes.offers import Offers
from evalray.stages.explore.probes.phone import TO_A_PHONE, adapts_to_phones, only_on_a_phone
from evalray.stages.explore.probes.progress import CodeProgress, whole
from evalray.stages.explore.probes.replays import Replays

_DECORATION = {"dom", "animation"}
_MIN_MOVES = 8  # however hard the app works
_MIN_MOVES_FOR_CONTROLS = 12  # while the screen has a control that is untried
_IDLE_REPEATS = 16  # moves made again, in a row without new code
_IDLE_REPEATS_FOR_BLOCKS = 6  # when every function has run, and only branches are left
_PHONE_MOVES = 24
_LONG_WALK = 100  # moves, after which much has been made twice anyway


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
    def __init__(self, tab: Tab, code: Code, steps: int, idle_steps: int, *, snapshots: bool = False) -> None:
        self.seen = WalkRecord()
        self._tab = tab
        self._code = code
        self._steps = steps
        self._offers = Offers(code)
        self._progress = CodeProgress()
        self._agenda = Agenda(idle_steps, self._progress.has_blocks_left)
        self._guide = Guide(self._agenda)
        self._observer = PageObserver(tab) if snapshots else None
        self._keyframes = Keyframes(tab)
        self._replays = Replays()
        self._route: Route = ()
        self._survey = Survey()
        self._idle_repeats = 0
        self._on_the_desktop: set[str] | None = None  # the groups of moves there, once the walk has gone on to a phone

    async def run(self) -> WalkRecord:
        await self._open(())
        self.seen.at_load = list(self.seen.ran.values())
        for made in range(self._steps):
            least = _MIN_MOVES_FOR_CONTROLS if self._agenda.offers_an_untried_control() else _MIN_MOVES
            if made >= least and over_budget(self._tab, "the walk ended early", FOR_THE_WALK):
                break
            if not (await self._go_on() or await self._go_back() or await self._go_again()):
                if adapts_to_phones(self._code):
                    await self._use_on_a_phone(min(self._steps - made, _PHONE_MOVES))
                break
        return self.seen

    async def _use_on_a_phone(self, moves: int) -> None:
        if self._survey.address != self.seen.surveys[0].address or self._survey.layers:
            await self._open(())  # a page for signing in has no menu
        self._on_the_desktop = self._agenda.start_anew()
        tab, size = self._tab, str(TO_A_PHONE.option)
        await make_move(tab, TO_A_PHONE, 0, (0, 0))
        await tab.advance(SETTLE_MS)
        self._route += (Played(TO_A_PHONE, 0, tab.now),)
        self._note_code(await tab.page.profiler.read())
        await self._look()
        self._guide.moved(TO_A_PHONE, MoveOutcome(), self._survey, self._on_offer(), self._route)
        await self._record(
            "resize", detail=size, replay=self._replays.of_move(self._route, tab.visit.journal.step, None)
        )
        for _ in range(moves):
            if not await self._go_on():
                break
        await tab.resize(*VIEWPORT)

    async def _go_on(self) -> bool:
        for suggestion in self._guide.suggestions():
            if await self._play_first(suggestion) is not None:
                # Closing what a repeated move has opened is a part of that repeat's cost.
                self._idle_repeats += self._idle_repeats > 0 and suggestion.closes
                return True
        return False

    async def _go_back(self) -> bool:
        while (route := self._guide.route_to_missed(self._route)) is not None:
            await self._open(route)
            if await self._go_on():
                return True
        return False

    async def _go_again(self) -> bool:
        """Some code needs a second click, a second player or the last page of a quiz."""
        moves, limit = self._agenda.repeats(), _IDLE_REPEATS
        if not self._unfinished():
            moves = [move for move in moves if self._progress.has_blocks_left(move.group)]
            limit = _IDLE_REPEATS_FOR_BLOCKS
        if self._idle_repeats >= (limit if len(self.seen.attempts) < _LONG_WALK else _IDLE_REPEATS_FOR_BLOCKS):
            return False
        novel = await self._play_first(Suggestion(moves))
        self._idle_repeats = 0 if novel else self._idle_repeats + 1
        return novel is not None

    def _unfinished(self) -> bool:
        untaken = any(
            each.move.is_field and not each.channels and each.move.path not in self.seen.taken
            for each in self.seen.attempts
        )
        return untaken or self._has_unrun_code()

    def _has_unrun_code(self) -> bool:
        return not self._code.all_ran(self.seen.ran)

    def _on_offer(self) -> list[Move]:
        moves = self._offers.on(self._survey)
        if self._on_the_desktop is not None:
            return only_on_a_phone(moves, self._on_the_desktop)
        return [move for move in moves if not move.is_long_wait or self._has_unrun_code()]

    async def _open(self, route: Route) -> None:
        await open_app(self._tab, route)
        self._route = route
        self._note_code(await self._tab.page.profiler.read())
        self._survey = Survey()
        fresh = await self._look()
        self._guide.loaded(self._survey, self._on_offer(), route)
        await self._record(
            "load",
            detail=f"and {len(route)} moves again" if route else None,
            outline=await self._outline(),
            replay=self._replays.of_load(route),
            screenshot=await self._keyframes.evidence() if fresh else None,
        )

    async def _play_first(self, suggestion: Suggestion) -> bool | None:
        """Make the first move that can be reached. Returns whether it ran new code, or None if there was none."""
        tab, moves = self._tab, suggestion.moves
        while moves:
            results = await tab.call("reach.first", [move.path for move in moves]) or [{}]
            for move, result in zip(moves, results, strict=False):
                await self._note_reach(move, result)
            move, moves = moves[len(results) - 1], moves[len(results) :]
            turn = self._agenda.tries(move)
            if "point" not in results[-1]:
                continue
            self._guide.followed(suggestion, move)
            if aim := await prepare(tab, move, turn):
                named = await self._observer.name_at(move.path) if self._observer else None
                return await self._finish(await attempt(tab, move, turn, self._route, aim), named)
            self._route += (Played(move, turn, tab.now),)
            self._guide.moved(move, MoveOutcome(), self._survey, self._on_offer(), self._route)
        return None

    async def _note_reach(self, move: Move, result: Json) -> None:
        seen, hindered = self.seen, result.get("hindered")
        if move.path and "point" in result:
            seen.reached.add(move.path)
            seen.freed |= seen.hindered.pop(move.path, None) is not None
        elif move.path and hindered and move.path not in seen.reached and self._on_the_desktop is None:
            known = seen.hindered.get(move.path)
            if not known or (hindered["unfair"] and not known.unfair):
                step = self._tab.visit.journal.step - 1
                seen.hindered[move.path] = Hindrance(move, hindered["by"], hindered["unfair"], step)
                if hindered["unfair"]:
                    await self._picture_last_step()

    async def _picture_last_step(self) -> None:
        """A control that shows only under the pointer is in no earlier screenshot."""
        journal = self._tab.visit.journal
        if not journal.steps[-1].screenshot and (screenshot := await self._keyframes.evidence()):
            journal.steps[-1] = journal.steps[-1].model_copy(update={"screenshot": journal.keep(screenshot.jpeg)})

    async def _finish(self, made: MoveResult, outline_name: str | None) -> bool:
        tab, move, before = self._tab, made.move, self._survey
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
        fresh = await self._look_after(made)
        self._route += (Played(move, made.turn, tab.now),)
        novel = self._note_code([*made.ran, *made.later], move.group)
        outcome = MoveOutcome(novel, bool(made.channels), started_loop=self._survey.looping and not before.looping)
        self._guide.moved(move, outcome, self._survey, self._on_offer(), self._route)
        suspect = (
            not made.channels
            and not move.is_gesture
            and (made.unheard or self._code.inert(made.ran) or bool(made.notes.keys() - {"input"}))
        )
        keyframe = None
        if self._on_the_desktop is None:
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
            outline_name=outline_name,
            replay=self._replays.of_move(self._route, made.step, tab.visit.journal.last_typed),
            effect=None if move.kind == "wait" else made.effect,
            previous_state=before.state,
            screenshot=keyframe
            or (await self._keyframes.evidence() if fresh or (suspect and move.kind != "fill") else None),
            keyframe=keyframe is not None,
        )
        return novel

    def _note_code(self, functions: list[Function], group: str = "") -> bool:
        """Returns whether any part of a function ran for the first time."""
        for function in functions:
            self.seen.ran.setdefault(whole(function), function)
        return self._progress.note(functions, group)

    async def _look_after(self, made: MoveResult) -> bool:
        """Look, and once more if the page was still settling. Returns whether it shows a fault that is new."""
        was_settling = self._survey.settling_ms
        fresh, taken = await self._look(), self._survey.taken
        if self._survey.settling_ms and not was_settling:  # a spinner that never goes is waited for once
            await self._tab.advance(self._survey.settling_ms)
            made.later += await self._tab.page.profiler.read()
            fresh |= await self._look()
            taken += self._survey.taken
        for path in taken:
            self.seen.taken[path].append(made)
        return fresh

    async def _look(self) -> bool:
        """Survey the page. Returns whether it shows a fault that is new."""
        tab, seen = self._tab, self.seen
        survey = self._survey = self._offers.refined(await survey_page(tab))
        known = len(seen.bad_values) + len(seen.findings)
        is_new = all(earlier.state != survey.state for earlier in seen.surveys)
        if self._on_the_desktop is None:  # many apps measure the screen only once, so a resized layout proves nothing
            found = await detect_on_page("in_state" if is_new else "in_known_state", tab, tab.visit.journal.step)
            for finding in found:
                seen.findings.setdefault((finding.kind, finding.element, finding.detail), finding)
        seen.surveys.append(self._survey.model_copy(update={"controls": ()}))
        for value in self._survey.bad_values:
            seen.bad_values.setdefault(value.element.partition(' "')[0], (value, tab.visit.journal.step))
        if self._survey.loop_died:
            seen.loop_deaths.append(tab.visit.journal.step)
        return len(seen.bad_values) + len(seen.findings) > known

    async def _outline(self) -> str | None:
        return (await self._observer.look()).whole() if self._observer else None

    async def _record(self, action: str, **fields: Any) -> None:
        await record(self._tab, "probes", action, state=self._survey.state, **fields)
