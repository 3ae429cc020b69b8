"""Visual design, graded by a vision model over the keyframes."""

import json

from pydantic import BaseModel, Field

from evalray.core.resources import prompt
from evalray.core.stages import Evidence
from evalray.core.tasks import Task
from evalray.core.traces import Trace, TraceStep
from evalray.models import Message, Model

_MAX_REQUEST = 6000
_TOP = 10


class _Grade(BaseModel):
    evidence: str = Field(min_length=1)
    screenshots: list[int] = Field(min_length=1)
    score: float = Field(ge=0, le=_TOP, strict=True)


def _caption(number: int, step: TraceStep) -> str:
    if step.action == "load":
        return f"{number}. as first seen, on a desktop"
    if step.action == "resize":
        return f"{number}. in a {step.detail} viewport"
    # An element's name holds the page's own words, so it is quoted.
    return f"{number}. on a desktop, after {step.action}" + (f" on {json.dumps(step.target)}" if step.target else "")


async def grade_design(task: Task, trace: Trace, evidence: Evidence, model: Model) -> tuple[float, str]:
    """The grade from 0 to 1, and its evidence. A judge that gives none is our fault, not the app's."""
    frames = list({step.screenshot: step for step in reversed(trace.steps) if step.keyframe}.values())
    frames.sort(key=lambda step: step.step)
    request = json.dumps(task.prompt[:_MAX_REQUEST], ensure_ascii=False) if task.prompt else "not known"
    captions = "\n".join(_caption(number, step) for number, step in enumerate(frames, 1))
    images = tuple(evidence(step.screenshot) for step in frames if step.screenshot)
    messages = [
        Message(role="system", text=prompt(__name__, "visual")),
        Message(role="user", text=f"The request: {request}\n\nThe screenshots, in order:\n{captions}", images=images),
    ]

    def cites_what_was_shown(grade: _Grade) -> None:
        if not all(1 <= number <= len(frames) for number in grade.screenshots):
            raise ValueError(f"screenshots must be numbers from 1 to {len(frames)}")

    grade = await model.ask(messages, _Grade, role="judge", check=cites_what_was_shown)
    steps = ", ".join(str(frames[number - 1].step) for number in dict.fromkeys(grade.screenshots))
    return grade.score / _TOP, f"{grade.evidence} (steps {steps})"
