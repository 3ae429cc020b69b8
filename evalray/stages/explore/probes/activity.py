"""Walk the app, settle the doubtful moves against twins, and draw the findings."""

import re

from pydantic import Field

from evalray.browser.journal import clipped
from evalray.browser.pictures import Screenshot
from evalray.browser.tab import Tab
from evalray.core.tasks import Task
from evalray.core.traces import Finding, Trace
from evalray.stages.explore.activity import Activity, record
from evalray.stages.explore.probes import control_verdicts as controls
from evalray.stages.explore.probes import page_verdicts as page
from evalray.stages.explore.probes.code import Code
from evalray.stages.explore.probes.effects import Attempt, Twins
from evalray.stages.explore.probes.hands import open_app
from evalray.stages.explore.probes.moves import Move, Route
from evalray.stages.explore.probes.walk import Findings, Walk
from evalray.stages.explore.symptoms import mention

_STEERING = ("ArrowUp", "ArrowLeft", "ArrowRight", "ArrowDown", "w", "a", "s", "d")
_GESTURE_TRIALS = 8
_FLAT_VARIANCE = 0.05  # below this, not even one small word is on the screen


class Probes(Activity):
    steps: int = Field(100, ge=1)
    twin_loads: int = Field(16, ge=0)

    def reads(self, task: Task) -> object:
        uses = [page.asks_for_use(task, styles_hover=each) for each in (False, True)]
        return page.asks_for_sign_in(task), page.asks_for_keys(task), uses

    async def __call__(self, tab: Tab, task: Task) -> Trace:
        code, first_step = Code(tab.visit.app), tab.visit.journal.step
        seen = await Walk(tab, code, self.steps).run()
        await self._settle_doubts(tab, seen, code)
        cases = controls.cases(seen)
        responses, uses = sum(map(controls.responded, seen.attempts)), controls.uses(seen)
        blank = await _blank(tab, seen, first_step)
        wall = await _login_wall(tab, seen, task, first_step)
        faults = [
            *(finding for case in cases if (finding := controls.accusation(case, seen, code))),
            *(() if wall else controls.blocked(seen, anything_responds=uses > 0)),
            *(await _dead_keys(tab, seen) if page.asks_for_keys(task) and uses else ()),
        ]
        if not (responses or faults or wall or blank or _may_respond(tab, seen, code)) and page.asks_for_use(
            task, styles_hover=":hover" in code.page
        ):
            detail = "the task asks for interaction, and nothing on the page responds to a pointer or a key"
            faults.append(Finding(kind="dead_control", step=first_step, detail=detail, element="body"))
        whole = (wall, blank, page.frozen(seen, code, first_step))
        findings = [*faults, *page.bad_values(seen, code, first_step), *filter(None, whole)]
        measurements = {
            "moves": len(seen.attempts),
            "states": len({each.state for each in seen.surveys}),
            "loops": any(each.looping for each in seen.surveys),
            "responses": responses,
            "uses": uses,
            "controls_tried": len(cases),
            "controls_working": sum(each.responded or controls.used_later(each, seen, code) for each in cases),
            "controls_failing": len(faults)
            + sum(not case.responded and any(each.threw for each in case.attempts) for case in cases),
        }
        return Trace(findings=tuple(_located(each, tab) for each in findings), measurements=dict(measurements))

    async def _settle_doubts(self, tab: Tab, seen: Findings, code: Code) -> None:
        twins = Twins(tab)
        doubtful = []
        for case in controls.cases(seen):
            last = case.attempts[-1]
            if case.responded or last.channels is not None or last.move.kind == "fill":
                continue
            if last.ran or last.listeners or (last.move.is_field and case.control.path in seen.taken):
                doubtful.append((controls.charge(case, seen, code) is None, last))
            else:
                last.channels = frozenset()  # no code heard of it, so it cannot have caused what came later
                _note_effect(tab, last)
        for innocent, attempt in sorted(doubtful, key=lambda each: each[0]):
            # From the first screen, one twin serves every control. An accusation is tried where it arose.
            for route in ((), attempt.route) if attempt.route and not innocent else ((),):
                if twins.loads < self.twin_loads and not attempt.channels:
                    await _try_twin(tab, twins, attempt, route)
        gestures = [each for each in seen.attempts if each.move.is_gesture and each.move.kind != "wait"]
        promising = sorted((each for each in gestures if each.channels is None), key=_promise)
        # A page that runs from the start needs no route, and then one twin serves every gesture.
        trials: list[tuple[Attempt, Route]] = [
            (each, ()) for each in promising[:_GESTURE_TRIALS] if seen.surveys[0].looping
        ]
        trials += [(each, each.route) for each in promising[: _GESTURE_TRIALS // 2] if each.route or not trials]
        for attempt, route in trials:
            if any(map(controls.responded, seen.attempts)):
                break
            await _try_twin(tab, twins, attempt, route)


def _promise(attempt: Attempt) -> tuple[bool, bool, int]:
    return not attempt.ran, attempt.move.kind not in ("drag", "key"), len(attempt.route)


def _note_effect(tab: Tab, attempt: Attempt) -> None:
    steps = tab.visit.journal.steps
    steps[attempt.step] = steps[attempt.step].model_copy(update={"effect": attempt.effect})


async def _try_twin(tab: Tab, twins: Twins, attempt: Attempt, route: Route) -> None:
    move = attempt.move
    channels = await twins.compare(move, attempt.turn if route else 0, route)
    if channels or (channels is not None and route == attempt.route):
        attempt.channels = channels
        _note_effect(tab, attempt)
    effect = None if channels is None else ",".join(sorted(channels))
    target = move.control.name if move.control else None
    await record(
        tab, "twin", move.kind, target=target, detail=f"step {attempt.step}, against its absence", effect=effect
    )


def _may_respond(tab: Tab, seen: Findings, code: Code) -> bool:
    """The app may be in a frame that we cannot enter, or its canvas may listen at a spot that we missed."""
    clicks = [each for each in seen.attempts if each.move.is_gesture and each.move.kind == "click"]
    return "frame" in tab.visit.journal.real_time or not all(code.inert(each.ran) for each in clicks)


async def _dead_keys(tab: Tab, seen: Findings) -> list[Finding]:
    """For a task that asks for steering. Each key is tried from the moment at which the game had just begun."""
    presses = [each for each in seen.attempts if each.move.kind == "key"]
    running = [each for each in presses if each.channels is None]
    if any(each.channels for each in presses) or not running:
        return []
    twins = Twins(tab)
    starts = [each for each in running if not each.route or each.route[-1].move.kind == "click"] or running
    for key in _STEERING:
        for route in dict.fromkeys((starts[0].route, starts[-1].route)):
            if await twins.compare(Move("key", running[0].move.control, key), 0, route) != frozenset():
                return []
    detail = "the task asks for steering by keys, and neither the arrows nor W, A, S and D change anything"
    return [Finding(kind="dead_control", step=running[0].step, detail=detail, element="keyboard")]


async def _login_wall(tab: Tab, seen: Findings, task: Task, step: int) -> Finding | None:
    if not seen.surveys[0].gated:
        return None
    await open_app(tab)
    return page.login_wall(seen, await tab.call("inspect.access"), task, step)


async def _blank(tab: Tab, seen: Findings, step: int) -> Finding | None:
    """The app has had all the time that it asked for, and every move that it listened for."""
    if not any(each.content for each in seen.surveys):
        return Finding(kind="blank_page", step=step, detail="the page has no text, picture or control")
    if any("canvas" in (each.channels or ()) for each in seen.attempts):
        return None  # an empty sheet to draw on
    journal = tab.visit.journal
    earlier = (Screenshot(journal.blobs[each.screenshot]) for each in journal.steps if each.screenshot)
    if all(each.variance < _FLAT_VARIANCE for each in earlier) and (await tab.screenshot()).variance < _FLAT_VARIANCE:
        return Finding(kind="blank_page", step=step, detail="the screen is one flat colour")
    return None


def _located(finding: Finding, tab: Tab) -> Finding:
    """Point at the line that has the element's id or its words."""
    named = re.match(r'[\w-]+(?:#([^ ]+)|\.[^ ]+)?(?: "(.*)")?', finding.element or "")
    clues = (
        [f'id="{named[1]}"', f"id='{named[1]}'", f">{named[2]}<", named[2] or ""] if named and not finding.line else []
    )
    file, line = next(
        (place for clue in clues if (place := mention(tab.visit.app, clue))[0]), (finding.file, finding.line)
    )
    element = finding.element and clipped(finding.element, 300)
    return finding.model_copy(
        update={"file": file, "line": line, "element": element, "detail": clipped(finding.detail)}
    )
