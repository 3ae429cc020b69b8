"""What a recipe asks of a stage that tests the app further, once it has been explored."""

from evalray.core.samples import App
from evalray.core.stages import Stage
from evalray.core.tasks import Task
from evalray.core.traces import Trace
from evalray.stages.context import SampleContext


class Tester(Stage):
    """One among a judge's settings runs before that judge, and adds the evidence that the judge then reads."""

    async def test(self, app: App, task: Task, trace: Trace, context: SampleContext, earlier: Trace | None) -> Trace:
        """Return the longer trace. `earlier` is that of the sample's first answer, if this app is a repair of it."""
        raise NotImplementedError
