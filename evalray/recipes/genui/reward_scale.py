"""The ladder as a reward for training."""

from dataclasses import dataclass
from typing import ClassVar

from evalray.generating import Answer
from evalray.judging import Task
from evalray.recipes import Graded, SampleContext, UsageError
from evalray.recipes.genui.ladder import Ladder


@dataclass(frozen=True)
class FormScale:
    numbers: ClassVar[tuple[str, ...]] = ("quality", "defect_share")
    texts: ClassVar[tuple[str, ...]] = ("rung",)

    ladder: Ladder

    def validate(self, task: Task) -> None:
        if not task.prompt:
            raise UsageError("a form is rated against its brief, and there is no prompt.")

    async def __call__(self, task: Task, answer: Answer, context: SampleContext) -> Graded:
        form = await self.ladder(task.prompt or "", answer, context)
        reward = form.reward
        assert reward.value is not None  # the recipe gives this scale only with a judge
        numbers = {"quality": reward.quality, "defect_share": reward.defect_share}
        return Graded(reward.value, form.attempt.outcome, reward.detail, numbers, {"rung": reward.rung})
