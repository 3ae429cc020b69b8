"""A grade from evidence that is laid before the judge all at once."""

import asyncio
from collections.abc import Awaitable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import Self, TypeVar

from pydantic import BaseModel, Field

from evalray.core.tasks import Task
from evalray.models import Message, Model
from evalray.stages.judge.messages import conversation
from evalray.stages.judge.trace_summary import (
    CitedSteps,
    PromptLimits,
    Reason,
    TraceSummary,
    captions,
    request_of,
    require_shown,
)

_T = TypeVar("_T")


class Grade(BaseModel):
    reason: Reason
    steps: CitedSteps
    score: float = Field(ge=0, strict=True, allow_inf_nan=False)

    @property
    def note(self) -> str:
        return f"{self.reason} (steps {', '.join(map(str, dict.fromkeys(self.steps)))})"


@dataclass(frozen=True)
class JudgeInput:
    """The evidence in one request. It fills at most four fifths, which leaves room for the question."""

    text: str
    images: tuple[bytes, ...]
    steps: frozenset[int]  # those that can be cited

    @classmethod
    def from_screenshots(cls, task: Task, summary: TraceSummary, limits: PromptLimits) -> Self:
        """The request and the screenshots."""
        frames = summary.gallery(max(limits.screenshots, 1))
        tenth = limits.characters // 10
        text = "\n\n".join(filter(None, [request_of(task, tenth), captions(frames)]))
        return cls(
            text, tuple(summary.screenshot(frame.step) for frame in frames), frozenset(frame.step for frame in frames)
        )

    @classmethod
    def from_steps(
        cls, task: Task, summary: TraceSummary, limits: PromptLimits, *, request_limit: int | None = None
    ) -> Self:
        """The request, the first page, the steps, the state graph, the faults and the screenshots."""
        frames = summary.gallery(limits.screenshots)
        tenth = limits.characters // 10
        log, listed = summary.log(4 * tenth)
        faults, faulty = summary.faults(tenth // 2)
        first = [summary.first_page] if summary.first_page else []
        pages = (summary.page(step.step, tenth) for step in first)
        request = request_of(task, request_limit or tenth)
        pieces = [request, *pages, log, summary.graph(tenth // 2), faults, captions(frames)]
        shown = frozenset([*listed, *faulty, *(step.step for step in (*frames, *first))])
        return cls("\n\n".join(filter(None, pieces)), tuple(summary.screenshot(frame.step) for frame in frames), shown)

    def messages(self, system: str, *question: str) -> list[Message]:
        return conversation(system, self.text, *question, images=self.images)

    def check_cited(self, steps: Iterable[int]) -> None:
        """For the `check` of `Model.ask`, which sends the error back to the model."""
        require_shown(steps, self.steps)

    def check(self, grade: Grade, top: float, name: str = "score") -> None:
        self.check_cited(grade.steps)
        if grade.score > top:
            raise ValueError(f"{name} must be from 0 to {top:g}")

    async def grade(self, model: Model, system: str, *question: str, top: float, draw: int = 0) -> Grade:
        check = partial(self.check, top=top)
        return await model.ask(self.messages(system, *question), Grade, role="judge", check=check, draw=draw)


async def gather_all(calls: Iterable[Awaitable[_T]]) -> list[_T]:
    """If one call fails, the others still end first, so that what was paid for is stored."""
    results = []
    for result in await asyncio.gather(*calls, return_exceptions=True):
        if isinstance(result, BaseException):
            raise result
        results.append(result)
    return results
