"""How a recipe turns an answer into a reward for training, where the shared scale for apps does not fit."""

from dataclasses import dataclass, field
from typing import ClassVar, Protocol

from evalray.core.outcomes import Outcome
from evalray.core.samples import Answer
from evalray.core.tasks import Task
from evalray.stages.context import SampleContext


@dataclass(frozen=True)
class Graded:
    score: float  # from 0 to 1
    outcome: Outcome
    reason: str | None = None
    numbers: dict[str, float | None] = field(default_factory=dict)
    texts: dict[str, str] = field(default_factory=dict)


class RewardScale(Protocol):
    # The keys of `Graded`'s mappings. Trainers average each over a batch, so one that is left out is given as 0 or "".
    numbers: ClassVar[tuple[str, ...]]
    texts: ClassVar[tuple[str, ...]]

    def validate(self, task: Task) -> None:
        """Raises `UsageError` if the task cannot be graded."""

    async def __call__(self, task: Task, answer: Answer, context: SampleContext) -> Graded:
        """Raises `HarnessFault` where the fault is not the answer's."""
