"""Visual design, graded by a vision model over the keyframes."""

import json
import re
from importlib.resources import files

from pydantic import BaseModel, Field, ValidationError

from evalray.core.outcomes import HarnessFault
from evalray.core.samples import ModelCall
from evalray.core.stages import Evidence
from evalray.core.tasks import Task
from evalray.core.traces import Trace, TraceStep
from evalray.models import Chat, Message

_INSTRUCTIONS = (files("evalray.stages.judge") / "visual.md").read_text("utf-8").strip()
_ATTEMPTS = 3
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


def _read(reply: str, shown: int) -> _Grade:
    answer = reply.rpartition("</think>")[2]
    grade = _Grade.model_validate_json(found[0] if (found := re.search(r"\{.*\}", answer, re.S)) else answer)
    if not all(1 <= number <= shown for number in grade.screenshots):
        raise ValueError(f"screenshots must be numbers from 1 to {shown}")
    return grade


async def grade_design(
    task: Task, trace: Trace, evidence: Evidence, model: Chat
) -> tuple[float, str, tuple[ModelCall, ...]]:
    """The grade from 0 to 1, its evidence and the calls made. A judge that gives none is our fault, not the app's."""
    frames = list({step.screenshot: step for step in reversed(trace.steps) if step.keyframe}.values())
    frames.sort(key=lambda step: step.step)
    request = json.dumps(task.prompt[:_MAX_REQUEST], ensure_ascii=False) if task.prompt else "not known"
    captions = "\n".join(_caption(number, step) for number, step in enumerate(frames, 1))
    images = tuple(evidence(step.screenshot) for step in frames if step.screenshot)
    messages = [
        Message(role="system", text=_INSTRUCTIONS),
        Message(role="user", text=f"The request: {request}\n\nThe screenshots, in order:\n{captions}", images=images),
    ]
    calls: list[ModelCall] = []
    for _ in range(_ATTEMPTS):
        calls.append(await model.complete(messages, role="judge", schema=_Grade.model_json_schema()))
        try:
            grade = _read(calls[-1].text, len(frames))
        except ValueError as error:
            problem = (
                "; ".join(f"{'.'.join(map(str, each['loc']))} {each['msg']}" for each in error.errors())
                if isinstance(error, ValidationError)
                else str(error)
            )
            again = f"That reply cannot be used: {problem.strip()}. Reply with the JSON object alone."
            messages += [Message(role="assistant", text=calls[-1].text[:2000]), Message(role="user", text=again)]
        else:
            steps = ", ".join(str(frames[number - 1].step) for number in dict.fromkeys(grade.screenshots))
            return grade.score / _TOP, f"{grade.evidence} (steps {steps})", tuple(calls)
    raise HarnessFault(
        f"the judge {model.name} gave no usable grade in {_ATTEMPTS} replies. The last: {calls[-1].text[:200]!r}"
    )
