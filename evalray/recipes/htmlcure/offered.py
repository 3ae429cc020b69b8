"""Which elements a visitor is offered at first. The walk alone cannot say, since it skips look-alikes."""

from evalray.exploring import Activity, Script, Tab, Trace
from evalray.judging import Models, Task
from evalray.recipes import Attempt, SampleContext

_SETTLE_MS = 2000  # for what fades in


class Offered(Activity):
    def reads(self, task: Task) -> object:
        return None

    async def __call__(self, tab: Tab, task: Task, models: Models) -> Trace:
        await tab.load()
        await tab.advance(_SETTLE_MS)
        names = await tab.call("offered", script=Script(__name__, "offered.js"))
        return Trace(measurements=dict.fromkeys(names or (), 1))


async def offered(attempt: Attempt, task: Task, context: SampleContext) -> list[str]:
    """The names of those that are visible and enabled. An app that hung is not opened again."""
    if attempt.app is None or attempt.verdict is None:
        return []
    return list((await context.explore(attempt.app, task, [Offered()])).trace.measurements)
