"""A task's criteria, its own or drafted ones, and a ruling on each."""

import asyncio
from collections.abc import Sequence
from typing import Annotated, ClassVar, Literal

from pydantic import BaseModel, Field, StringConstraints

from evalray.core.criteria import Criterion, Ruling
from evalray.core.resources import prompt
from evalray.core.stages import Stage
from evalray.core.tasks import Task
from evalray.models import Models
from evalray.stages.judge.messages import conversation
from evalray.stages.judge.retrieval import rule_on
from evalray.stages.judge.trace_summary import PromptLimits, TraceSummary, request_of


class _Drafted(BaseModel):
    category: Literal["functionality", "content", "visual"]
    text: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


class _Draft(BaseModel):
    criteria: list[_Drafted] = Field(min_length=1)


class Requirements(Stage):
    drafting: ClassVar[str] = prompt(__name__, "drafting")

    draft: int = Field(12, ge=0)  # the most criteria to draft for a task that has none. 0 drafts none
    drafter: str | None = None  # the model that drafts them; by default the judge
    turns: int = Field(4, ge=1)  # turns in which evidence can be opened, for each criterion
    limits: PromptLimits = PromptLimits()  # these hold for one criterion's whole conversation

    @property
    def named_models(self) -> tuple[str, ...]:
        return (self.drafter,) if self.drafter else ()

    def source(self, task: Task) -> str | None:
        """Where the task's criteria come from, as a word for the rubric's name."""
        return "criteria" if task.criteria else "drafted" if self.draft and (task.prompt or "").strip() else None

    async def criteria(self, task: Task, models: Models) -> list[Criterion]:
        """A draft is made from the prompt alone, and every sample of the task gets the same one."""
        if task.criteria:
            return [Criterion(id=f"c{number}", text=text) for number, text in enumerate(task.criteria, 1)]
        messages = conversation(
            self.drafting,
            request_of(task, self.limits.characters),
            f"Write at most {self.draft} criteria.",
        )
        model = models.named(self.drafter) if self.drafter else models.role("judge")
        draft = await model.ask(messages, _Draft, role="drafter", agreed=True)
        distinct = list({criterion.text: criterion for criterion in draft.criteria}.values())[: self.draft]
        return [
            Criterion(id=f"c{number}", text=item.text, category=item.category, model_written=True)
            for number, item in enumerate(distinct, 1)
        ]

    async def __call__(
        self, criteria: Sequence[Criterion], task: Task, summary: TraceSummary, models: Models
    ) -> tuple[Ruling, ...]:
        model = models.role("judge")
        inquiries = (
            rule_on(criterion, task, summary, model, turns=self.turns, limits=self.limits) for criterion in criteria
        )
        return tuple(await asyncio.gather(*inquiries))


def share_met(rulings: Sequence[Ruling]) -> float | None:
    """The weighted mean. None if a ruling that has weight is missing, since a mean of the rest is on another scale."""
    rulings = [ruling for ruling in rulings if ruling.weight]
    values = [ruling.weight * ruling.value for ruling in rulings if ruling.value is not None]
    return sum(values) / sum(ruling.weight for ruling in rulings) if rulings and len(values) == len(rulings) else None


def describe_rulings(rulings: Sequence[Ruling]) -> str:
    drafted = "model-written " * any(ruling.model_written for ruling in rulings)
    missing = sum(ruling.value is None for ruling in rulings)
    met = f"{sum(ruling.value == 1 for ruling in rulings)} of {len(rulings)} {drafted}criteria are met"
    return f"{met}, and {missing} have no ruling" if missing else met
