"""A grade from evidence that is laid before the judge all at once."""

import asyncio
from collections.abc import Awaitable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from pydantic import BaseModel, Field

from evalray.core.tasks import Task
from evalray.models import Message, Model
from evalray.stages.judge.trace_summary import (
    Cited,
    PromptLimits,
    Reason,
    TraceSummary,
    captions,
    request_of,
    require_shown,
)
from evalray.stages.judge.wording import conversation

_T = TypeVar("_T")


class Grade(BaseModel):
    reason: Reason
    steps: Cited
    score: float = Field(ge=0, strict=True, allow_inf_nan=False)

    @property
    def note(self) -> str:
        return f"{self.reason} (steps {', '.join(map(str, dict.fromkeys(self.steps)))})"


@dataclass(frozen=True)
class JudgeInput:
    """They fill at most four fifths of a request, which leaves room for the question."""

    text: str
    images: tuple[bytes, ...]
    steps: frozenset[int]  # those that can be cited

    def before(self, system: str, *question: str) -> list[Message]:
        return conversation(system, self.text, *question, images=self.images)

    def check(self, grade: Grade, top: float, name: str = "score") -> None:
        require_shown(grade.steps, self.steps)
        if grade.score > top:
            raise ValueError(f"{name} must be from 0 to {top:g}")

    async def grade(self, model: Model, system: str, *question: str, top: float, draw: int = 0) -> Grade:
        check = partial(self.check, top=top)
        return await model.ask(self.before(system, *question), Grade, role="judge", check=check, draw=draw)


def looks(task: Task, summary: TraceSummary, limits: PromptLimits) -> JudgeInput:
    """The request and the screenshots."""
    frames = summary.gallery(max(limits.screenshots, 1))
    tenth = limits.characters // 10
    text = "\n\n".join(filter(None, [request_of(task, tenth), captions(frames)]))
    return JudgeInput(text, tuple(summary.screenshot(each.step) for each in frames), frozenset(e.step for e in frames))


def use(task: Task, summary: TraceSummary, limits: PromptLimits) -> JudgeInput:
    """The request, the first page, the steps, the state graph, the faults and the screenshots."""
    frames = summary.gallery(limits.screenshots)
    tenth = limits.characters // 10
    log, listed = summary.log(4 * tenth)
    faults, accused = summary.faults(tenth // 2)
    first = [summary.first_page] if summary.first_page else []
    pages = (summary.page(each.step, tenth) for each in first)
    pieces = [request_of(task, tenth), *pages, log, summary.graph(tenth // 2), faults, captions(frames)]
    shown = frozenset([*listed, *accused, *(each.step for each in (*frames, *first))])
    return JudgeInput("\n\n".join(filter(None, pieces)), tuple(summary.screenshot(each.step) for each in frames), shown)


async def all_of(calls: Iterable[Awaitable[_T]]) -> list[_T]:
    """If one call fails, the others still end first, so that what was paid for is stored."""
    results = []
    for each in await asyncio.gather(*calls, return_exceptions=True):
        if isinstance(each, BaseException):
            raise each
        results.append(each)
    return results
