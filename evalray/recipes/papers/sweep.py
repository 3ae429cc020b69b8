"""Every control of every module, each from a fresh load, by I-WebGenBench's rule and by the causal one."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from pydantic import Field

from evalray.exploring import (
    Activity,
    Control,
    Move,
    PageObserver,
    Played,
    Route,
    Script,
    Tab,
    Trace,
    Twins,
    attempt,
    end_of,
    open_app,
    prepare,
    record,
    survey_page,
)
from evalray.judging import Models, Task
from evalray.recipes.papers.screens import Screen, Screens

_SCRIPT = Script(__name__, "sweep.js")
_SETTLE_MS = 600  # past the window in which a mutation counts
_TURN_MS = 1507  # for one move of a replay, getting ready included
_HELPERS = 3
_INCIDENTAL = {"scroll", "animation", "validation", "focus"}


class ControlSweep(Activity):
    controls: int = Field(60, ge=1)  # the most controls to try, and the most further tries in all

    def reads(self, task: Task) -> object:
        return None

    async def __call__(self, tab: Tab, task: Task, models: Models) -> Trace:
        sweep = _Sweep(tab)
        has_content = await sweep.run(self.controls)
        counted = [each for each in sweep.trials if each.counts]
        measurements = {
            "sweep_content": has_content,
            "sweep_screens": len(sweep.screens.all),
            "sweep_controls": len(counted),
            "sweep_untried": sweep.screens.left,
            "sweep_mutating": sum(each.mutated for each in counted),
            "sweep_responding": sum(each.responded for each in counted),
        }
        return Trace(measurements=dict(measurements))


@dataclass
class _Trial:
    episode: str
    screen: Screen
    move: Move
    reached: bool = False
    mutated: bool = False
    responded: bool = False

    @property
    def counts(self) -> bool:
        """A drawing does not promise to respond, so it is a control only if it does."""
        return self.responded or (self.reached and not self.move.is_gesture)


class _Sweep:
    def __init__(self, tab: Tab) -> None:
        self.screens = Screens()
        self.trials: list[_Trial] = []
        self._tab = tab
        self._observer = PageObserver(tab)
        self._twins = Twins(tab)
        self._headings: set[str] = set()

    async def run(self, limit: int) -> bool:
        """Returns whether the first screen shows anything."""
        await open_app(self._tab)
        survey = await survey_page(self._tab)
        await self._note_screen((), survey.controls)
        for number, (screen, move) in enumerate(islice(self.screens, limit), 1):
            self.trials.append(trial := _Trial(f"control {number}", screen, move))
            await self._try(trial, screen.route)
        # Each unresponsive control gets its second try before any gets a third.
        retries = [(each, self.screens.helpers(each.screen, each.move)) for each in self.trials if each.counts]
        turns = ((trial, helpers[at]) for at in range(_HELPERS) for trial, helpers in retries if at < len(helpers))
        for trial, helper in islice(((trial, helper) for trial, helper in turns if not trial.responded), limit):
            began = end_of(trial.screen.route)
            if trial.move.is_field:
                await self._follow_up(trial, helper, began)
            else:
                await self._try(trial, trial.screen.after(helper, began + _TURN_MS), again=True)
        return survey.content

    async def _follow_up(self, trial: _Trial, helper: Move, began: float) -> None:
        """A field may show its effect only when Run is clicked, or in another module."""
        move, looks = trial.move, []
        for first in (Move("hover", move.control), move):
            route = (*trial.screen.after(first, began + _TURN_MS), Played(helper, 0, began + 3 * _TURN_MS))
            await open_app(self._tab, route)
            looks.append(await self._tab.call("observe.fingerprint") or {})
        if channels := {name for name in looks[1] if looks[0].get(name) != looks[1][name]} - _INCIDENTAL:
            trial.responded = True
            detail = f"and then a click on {_name(helper)}, against that click alone"
            effect = ",".join(sorted(channels))
            await self._record(trial, move.kind, target=_name(move), detail=detail, effect=effect, picture=True)

    async def _try(self, trial: _Trial, route: Route, *, again: bool = False) -> None:
        tab, screen, move = self._tab, trial.screen, trial.move
        await open_app(tab, route)
        if (again and not await self._offered(move)) or not (aim := await prepare(tab, move, 0)):
            return
        trial.reached = True
        before_and_after = move.is_field and not screen.pictured
        screen.pictured |= before_and_after
        way = ", ".join(_name(each.move) for each in route)
        await self._record(trial, "load", detail=way and f"then {way}", picture=before_and_after, key=before_and_after)
        began = tab.now
        await self._call("watch", screen.offered)
        result = await attempt(tab, move, 0, route, aim)
        await tab.advance(max(0, began + _SETTLE_MS - tab.now))
        mutated = bool(await self._call("mutated"))
        reached = (*route, Played(move, 0, tab.now))
        leads_on = not again and await self._note_screen(reached, (await survey_page(tab)).controls)
        key = before_and_after or (leads_on and not move.is_field)
        step = await self._record(trial, move.kind, target=_name(move), picture=not again, key=key)
        if result.channels is None:
            result.channels = await self._twins.compare(move, 0, route)
        trial.responded, trial.mutated = result.responded, trial.mutated or mutated
        if trial.responded and not again:
            (screen.leading_on if leads_on else screen.working).append(move)
        found = {"effect": result.effect if trial.responded else "", "mutated": mutated if trial.counts else None}
        steps = tab.visit.journal.steps
        steps[step] = steps[step].model_copy(update=found)

    async def _offered(self, move: Move) -> bool:
        """After another move, a different control can be in this one's place."""
        controls = (await survey_page(self._tab)).controls
        return any(move.control and control.key == move.control.key for control in controls)

    async def _note_screen(self, route: Route, controls: Sequence[Control]) -> bool:
        """Returns whether it is a module that had not been seen."""
        places = await self._call("places", [control.path for control in controls]) or [None] * len(controls)
        offers_more = self.screens.see(route, controls, places)
        headings = await self._call("headings") or ""
        unseen = headings not in self._headings
        self._headings.add(headings)
        return offers_more or unseen

    async def _call(self, function: str, *arguments: object) -> Any:
        return await self._tab.call(f"sweep.{function}", *arguments, script=_SCRIPT)

    async def _record(self, trial: _Trial, action: str, *, picture: bool, key: bool = False, **fields: Any) -> int:
        fields["outline"] = (await self._observer.look()).whole()
        if trial.move.is_field and "detail" not in fields:
            fields["detail"] = await self._observer.field_value(trial.move.path)
        screenshot = await self._tab.screenshot() if picture else None
        return (await record(self._tab, trial.episode, action, screenshot=screenshot, keyframe=key, **fields)).step


def _name(move: Move) -> str:
    return move.control.name if move.control else move.kind
