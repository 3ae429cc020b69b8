"""What a recipe asks of a repair stage."""

from typing import Protocol

from evalray.core.attempts import Attempt
from evalray.core.samples import Answer
from evalray.core.stages import Stage
from evalray.core.tasks import Task
from evalray.stages.context import SampleContext


class Evaluate(Protocol):
    async def __call__(self, answer: Answer, task: Task = ...) -> Attempt:
        """The same evaluation that the first answer had; by default on the same task."""


class Repairer(Stage):
    async def __call__(self, task: Task, first: Attempt, evaluate: Evaluate, context: SampleContext) -> Attempt:
        """Return the attempt that stands as the sample's result."""
        raise NotImplementedError
