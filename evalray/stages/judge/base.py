"""What the pipeline asks of a judge."""

from evalray.core.stages import Evidence, Stage
from evalray.core.tasks import Task
from evalray.core.traces import Trace, Verdict
from evalray.models import Chat


class Judge(Stage):
    """A judge gets no browser, so any stored trace can be judged again."""

    def rubric(self, task: Task, *, has_model: bool) -> str | None:
        """The name of the scale that this task is scored on, or None if this judge cannot score it."""
        raise NotImplementedError

    async def __call__(self, task: Task, trace: Trace, evidence: Evidence, model: Chat | None) -> Verdict:
        raise NotImplementedError
