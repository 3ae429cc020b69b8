"""Run each check as if on a fresh load of its own, with as few loads as that allows.

The page is deterministic, so checks that have done the same things so far can share it. They all take
their reading steps; the first one's next action is then performed, and those that wanted another action
wait for the next load. So do those that would feel a difference: a screenshot and the end of a wait each
run a real frame, and if the page notices that frame, only the checks that asked for it go on.
"""

from collections import deque
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import ClassVar

from pydantic import Field

from evalray.browser.journal import clipped
from evalray.browser.pictures import Screenshot
from evalray.browser.tab import ScriptError, Tab
from evalray.core.checks import Check, Step
from evalray.core.tasks import Task
from evalray.core.traces import CheckResult, Trace
from evalray.interaction.keys import UnknownKey
from evalray.models import Models
from evalray.stages.explore.activity import AFTER_LOAD_MS, Activity, record
from evalray.stages.explore.checks.actions import SETTLE_MS, TIME_LIMIT_MS, perform_step
from evalray.stages.explore.checks.assertions import (
    ASSERTIONS,
    assert_changed,
    assert_not_blank,
    compare_value,
)
from evalray.stages.explore.checks.failure import Failure
from evalray.stages.explore.checks.specs import run_specs

_WEBGL_GAPS = 3  # a screenshot waits for a few frames, and WebGL's are drawn in software


class ScriptedChecks(Activity):
    starts_at_ms: ClassVar[int] = AFTER_LOAD_MS  # the page time of a check's first step
    settle_ms: ClassVar[Mapping[str, int]] = SETTLE_MS  # the page time that follows each action

    share_loads: bool = True  # checks that have done the same things so far share one load of the page
    # Taking a screenshot costs a real clock's page this much time, and HTMLBench's checks rely on it.
    screenshot_gap_ms: int = Field(100, ge=0)  # the least page time between compared screenshots

    def reads(self, task: Task) -> object:
        return (task.checks, task.spec) if task.spec else task.checks

    async def __call__(self, tab: Tab, task: Task, models: Models) -> Trace:
        runner = _Runner(tab, self.screenshot_gap_ms)
        shared = self.share_loads and tab.visit.browser.settings.clock == "virtual"
        while waiting := [check for check in task.checks if check.steps and check.id not in runner.results]:
            await runner.one_load(waiting if shared else waiting[:1])
            if not shared:
                runner.screenshots.clear()
        results = runner.results | {result.check_id: result for result in await run_specs(tab, task)}
        return Trace(checks=tuple(results[check.id] for check in task.checks if check.id in results))


def _program(check: Check, gap_ms: int) -> Iterator[tuple[int, Step]]:
    """The check's steps by position, with every pause spelt out as a wait, and adjacent waits joined."""
    steps = list(check.steps)
    while len(steps) > 1 and steps[-1].action in ("resize", "screenshot"):
        steps.pop()  # tidying up, which cannot fail
    pause, since_screenshot = 0, gap_ms
    for position, step in enumerate(steps, 1):
        if step.action == "wait":
            pause += step.ms
            continue
        if step.action == "assert_screenshot_changed":
            pause = max(pause, gap_ms - since_screenshot)
        if pause:
            yield position, Step(action="wait", ms=pause)
        yield position, step
        since_screenshot = 0 if step.action in ("screenshot", "assert_screenshot_changed") else since_screenshot + pause
        pause = SETTLE_MS.get(step.action, 0)
    if pause:
        yield len(steps), Step(action="wait", ms=pause)


def _given(step: Step) -> str | None:
    return step.text or step.key or step.value or step.expression or (f"{step.ms} ms" if step.ms else None)


def _as_text(step: Step) -> str:
    """Steps are compared as text, because to Python an expected true equals an expected 1."""
    return step.model_dump_json(exclude_defaults=True)


@dataclass
class _CheckRun:
    check: Check
    todo: deque[tuple[int, Step]]
    screenshot: Screenshot | None = None

    @property
    def next(self) -> Step:
        return self.todo[0][1]


class _Runner:
    def __init__(self, tab: Tab, gap_ms: int) -> None:
        self._gap_ms = gap_ms
        self.tab = tab
        self.results: dict[str, CheckResult] = {}
        self.screenshots: dict[tuple[str, ...], Screenshot] = {}
        self._history: tuple[str, ...] = ()  # the actions since the load, which decide the page's state
        self._owner: _CheckRun | None = None  # the one run that can go on, after the page noticed its screenshot

    async def one_load(self, checks: list[Check]) -> None:
        await self.tab.load()
        await self.tab.advance(AFTER_LOAD_MS)
        await self.tab.call("steps.offerCanvases")
        await record(self.tab, checks[0].id, "load")
        self._history, self._owner = (), None
        gap_ms = self._gap_ms * (_WEBGL_GAPS if await self.tab.call("webgl.inUse") else 1)
        runs = [_CheckRun(check, deque(_program(check, gap_ms))) for check in checks]
        while runs := self._unaffected([run for run in runs if await self._read_on(run)]):
            runs = await self._act(runs)

    def _unaffected(self, runs: list[_CheckRun]) -> list[_CheckRun]:
        return [run for run in runs if self._owner is None or self._owner is run]

    async def _read_on(self, run: _CheckRun) -> bool:
        """Take the run's steps up to its next action. Returns False once the check has its verdict."""
        if not self._unaffected([run]):
            return False
        while run.todo:
            try:
                if not await self._read(run, run.next):
                    return True
            except (Failure, ScriptError) as failure:
                await self._fail(run, failure)
                return False
            await self._record(run, run.next)
            run.todo.popleft()
        check = run.check
        step = self.tab.visit.journal.step - 1
        self.results[check.id] = CheckResult(
            check_id=check.id, name=check.name, weight=check.weight, passed=True, step=step
        )
        return False

    async def _read(self, run: _CheckRun, step: Step) -> bool:
        """Take the step if it leaves the page as it is, and say whether it did."""
        if step.action == "assert_js_value":
            if (reply := await self.tab.peek(step.expression)) is None:
                return False
            compare_value(step, reply)
        elif step.action == "assert_screenshot_not_blank":
            assert_not_blank(await self._screenshot(run))
        elif step.action in ("screenshot", "assert_screenshot_changed"):
            before, run.screenshot = run.screenshot, await self._screenshot(run)
            if step.action != "screenshot":
                assert_changed(step, before, run.screenshot)
        elif step.action in ASSERTIONS:
            await ASSERTIONS[step.action](self.tab, step)
        else:
            return False
        return True

    async def _act(self, runs: list[_CheckRun]) -> list[_CheckRun]:
        """Perform the first run's next action. Returns the runs that can go on from the page as it now is."""
        step = runs[0].next
        if step.action == "wait":
            movers = [run for run in runs if run.next.action == "wait"]
            step = min((run.next for run in movers), key=lambda wait: wait.ms)
        else:
            movers = [run for run in runs if _as_text(run.next) == _as_text(step)]
        before, self._history = self._history, (*self._history, _as_text(step))
        try:
            await perform_step(self.tab, step)
            if round(self.tab.now) - AFTER_LOAD_MS > TIME_LIMIT_MS:
                raise Failure(f"the check ends within {TIME_LIMIT_MS} ms", "it took longer")
        except (Failure, ScriptError, UnknownKey) as failure:
            untouched = isinstance(failure, Failure) and failure.untouched
            self._history = before if untouched else self._history
            for run in movers:
                await self._fail(run, failure)
            return [run for run in runs if untouched and run.check.id not in self.results]
        if step.action == "wait" and self.tab.disturbed:
            movers = [run for run in movers if run.next == step]
        await self._record(movers[0], step)
        for run in movers:
            position, wanted = run.todo.popleft()
            if wanted.ms > step.ms:
                run.todo.appendleft((position, Step(action="wait", ms=wanted.ms - step.ms)))
        return movers

    async def _screenshot(self, run: _CheckRun) -> Screenshot:
        if screenshot := self.screenshots.get(self._history):
            return screenshot
        screenshot = await self.tab.screenshot()
        if await self.tab.screenshot_was_noticed():
            self._history, self._owner = (*self._history, "screenshot"), run
        self.screenshots[self._history] = screenshot
        return screenshot

    async def _record(self, run: _CheckRun, step: Step) -> None:
        screenshot = run.screenshot if step.action in ("screenshot", "assert_screenshot_changed") else None
        await record(
            self.tab, run.check.id, step.action, target=step.selector, detail=_given(step), screenshot=screenshot
        )

    async def _fail(self, run: _CheckRun, error: Exception) -> None:
        failure = error if isinstance(error, Failure) else Failure("the step can run", str(error).partition("\n")[0])
        check, (position, step) = run.check, run.todo[0]
        screenshot = await self._screenshot(run)
        recorded = await record(
            self.tab,
            check.id,
            step.action,
            target=step.selector,
            detail=": ".join(filter(None, ("failed", _given(step)))),
            screenshot=screenshot,
            with_dom=True,
        )
        self.results[check.id] = CheckResult(
            check_id=check.id,
            name=check.name,
            weight=check.weight,
            passed=False,
            step=recorded.step,
            failed_at=position,
            action=check.steps[position - 1].action,
            expected=clipped(failure.expected),
            found=clipped(failure.found, 500),
            screenshot=recorded.screenshot,
        )
