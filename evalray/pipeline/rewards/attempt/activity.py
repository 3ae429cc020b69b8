"""The last activity of a reward's exploration, which sets all that the others saw against the prompt."""

from evalray.browser.tab import Tab
from evalray.core.tasks import Task
from evalray.core.traces import Trace
from evalray.exploring import Activity, Script, record
from evalray.models import Models
from evalray.pipeline.rewards.attempt.conduct import Conduct, Shown
from evalray.pipeline.rewards.attempt.measure import Share, measure_attempt
from evalray.pipeline.rewards.attempt.request import read_prompt

_NAME = "attempt"
_SETTLE_MS = 1200


class MeasureAttempt(Activity):
    def reads(self, task: Task) -> object:
        return task.prompt, task.has_interaction

    async def __call__(self, tab: Tab, task: Task, models: Models) -> Trace:
        if not task.prompt:
            return Trace()
        share = measure_attempt(read_prompt(task.prompt), await observe(tab), has_interaction=task.has_interaction)
        for reason in share.reasons:
            await record(tab, _NAME, _NAME, detail=reason)
        return Trace(measurements={_NAME: share.value})


async def observe(tab: Tab) -> Conduct:
    visit = tab.visit
    await tab.load()
    await tab.advance(_SETTLE_MS)
    shown = Shown.model_validate(await tab.call("shown", script=Script(__name__, "shown.js")) or {})
    await tab.stop_counting()
    threw = any(log.kind == "exception" for log in visit.journal.logs.values())
    return Conduct.of(visit.app, visit.executions, visit.journal.steps, visit.journal.blobs, shown, threw=threw)


def attempt_in(trace: Trace) -> Share:
    """All of an attempt, where it was not measured."""
    reasons = (step.detail or "" for step in trace.steps if step.episode == step.action == _NAME)
    return Share(trace.measurements.get(_NAME, 1), tuple(reasons))
