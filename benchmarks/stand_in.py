"""A STAND-IN for the browser stage, for measuring all the rest. It opens no page, so its scores mean nothing."""

from collections.abc import Sequence
from functools import partial

from evalray.core.attempts import Attempt
from evalray.core.keys import digest
from evalray.core.samples import App, Sample
from evalray.core.tasks import Task
from evalray.core.traces import CheckResult, Trace, TraceStep
from evalray.stages.context import SampleContext
from evalray.stages.explore import Activity
from evalray.stages.explore.explorer import Exploration
from evalray.stages.recipe import Recipe


async def _explore(context: SampleContext, app: App, task: Task, activities: Sequence[Activity]) -> Exploration:
    """Keyed and stored as a real exploration is, but with one step and one row for each check, and no screenshot."""

    async def invent() -> Exploration:
        passed = int(digest(app.files[app.entry]), 16) % 4 > 0
        steps = [
            TraceStep(step=at, episode=each.id, action="stand-in", time_ms=0) for at, each in enumerate(task.checks)
        ]
        checks = [CheckResult(check_id=each.id, name="stand-in", weight=1, passed=passed) for each in task.checks]
        return Exploration(trace=Trace(steps=tuple(steps), checks=tuple(checks)))

    done = [(each.identity, each.reads(task)) for each in activities]
    return await context.cached("explore", ("stand-in", done, app), Exploration, invent)


class StandIn(Recipe):
    async def __call__(self, sample: Sample, context: SampleContext) -> Attempt:
        context.explore = partial(_explore, context)  # type: ignore[method-assign]
        return await super().__call__(sample, context)
