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

    @property
    def question(self) -> object:
        """The settings that a verdict's dimensions depend on. While they stay, no model is paid twice."""
        return self.identity

    def weighed(self, task: Task, verdict: Verdict) -> Verdict:
        """A stored verdict, under the settings that `question` leaves out."""
        return verdict
