"""Which elements a visitor is offered at first. The walk alone cannot say, since it skips look-alikes."""

from evalray.exploring import Activity, Tab, Trace
from evalray.judging import Models, Task
from evalray.recipes import Attempt, SampleContext, resource

_SETTLE_MS = 2000  # for what fades in


class Offered(Activity):
    def reads(self, task: Task) -> object:
        return None

    async def __call__(self, tab: Tab, task: Task, models: Models) -> Trace:
        await tab.load()
        await tab.advance(_SETTLE_MS)
        script = resource(__name__, "offered.js").rstrip().rstrip(";")
        reply = await tab.call("steps.evaluate", script, 5000) or {}
        return Trace(measurements=dict.fromkeys(str(reply.get("value") or "").splitlines(), 1))


async def offered(attempt: Attempt, task: Task, context: SampleContext) -> list[str]:
    """The names of those that are visible and enabled. An app that hung is not opened again."""
    if attempt.app is None or attempt.verdict is None:
        return []
    return list((await context.explore(attempt.app, task, [Offered()])).trace.measurements)
