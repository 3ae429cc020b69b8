"""An agent that rules on one criterion, opening the parts of a stored trace that it needs."""

from typing import Literal

from pydantic import BaseModel, StrictBool, StrictInt

from evalray.core.criteria import Criterion, Ruling
from evalray.core.outcomes import HarnessFault
from evalray.core.tasks import Task
from evalray.models import Message, Model
from evalray.stages.judge.messages import blockquote, conversation, judge_prompt
from evalray.stages.judge.trace_summary import CitedSteps, PromptLimits, Reason, TraceSummary, request_of, require_shown
from evalray.stages.judge.untested import untested

_AT_ONCE = 4
_PIECES = 10  # the longest piece is this fraction of the limit
_LAST_TURN = "Nothing more can be opened. Rule now."


class _Part(BaseModel):
    what: Literal["step", "page", "screenshot", "log", "graph"]
    step: StrictInt | None = None


class _Decision(BaseModel):
    reason: Reason
    steps: CitedSteps
    met: StrictBool
    untested: StrictBool = False


class _Turn(BaseModel):
    reason: Reason
    open: list[_Part] | None = None
    steps: list[StrictInt] | None = None
    met: StrictBool | None = None
    untested: StrictBool | None = None


class _Inquiry:
    """What one agent has been shown, and how much room it has left."""

    def __init__(self, summary: TraceSummary, limits: PromptLimits) -> None:
        self.opened: set[int] = set()
        self.room = limits.characters
        self.piece = limits.characters // _PIECES
        self._summary = summary
        self._screenshots = limits.screenshots

    def opening(self, task: Task, criterion: Criterion) -> list[Message]:
        """The criterion comes last, so that a server can reuse its work on the rest."""
        summary, piece, first = self._summary, self.piece, self._summary.first_page
        messages = conversation(
            judge_prompt(__name__, "retrieval"),
            request_of(task, piece),
            summary.log(3 * piece)[0],
            summary.faults(piece // 2)[0],
            self._open(
                _Part(what="page", step=first.step)
                if first
                else _Part(what="step", step=min(summary.steps, default=0)),
                [],
            ),
            f"The criterion:\n{blockquote(criterion.text, piece)}",
        )
        self.room = piece * _PIECES - len(messages[-1].text)
        return messages

    def serve(self, parts: list[_Part]) -> tuple[str, tuple[bytes, ...]]:
        images: list[bytes] = []
        texts = []
        for part in parts[:_AT_ONCE]:
            texts.append(self._open(part, images) if self.room >= self.piece else "There is no room for more.")
            self.room -= len(texts[-1])
        return "\n\n".join(texts), tuple(images)

    def check(self, turn: _Turn | _Decision) -> None:
        if isinstance(turn, _Turn) and turn.open:
            return
        if turn.met is None and not turn.untested:
            raise ValueError("either list parts in open, or rule with reason, steps and met")
        if isinstance(turn, _Turn) and (unopened := set(turn.steps or ()) & self._summary.steps.keys() - self.opened):
            raise ValueError(f"a line of the log is not enough: open steps {sorted(unopened)} before you cite them")
        require_shown(turn.steps or (), self.opened)

    def _open(self, part: _Part, images: list[bytes]) -> str:
        summary = self._summary
        if part.what == "graph":
            return summary.graph(self.piece)
        if part.what == "log":
            return summary.log(self.piece, part.step or 0)[0]
        if part.step is None or not (step := summary.steps.get(part.step)):
            return f"There is no step {part.step}."
        if part.what == "screenshot" and not self._screenshots:
            return "No more screenshots can be shown."
        if not {"page": step.dom, "screenshot": step.screenshot}.get(part.what, True):
            return f"No {part.what} was stored after step {step.step}."
        self.opened.add(step.step)
        if part.what == "screenshot":
            self._screenshots -= 1
            images.append(summary.screenshot(step.step))
            return f"Picture {len(images)} of this message is the screen after step {step.step}."
        return (summary.page if part.what == "page" else summary.step)(step.step, self.piece)


async def rule_on(
    criterion: Criterion, task: Task, summary: TraceSummary, model: Model, *, turns: int, limits: PromptLimits
) -> Ruling:
    """Its value is None if the model fails, or keeps citing what it has not seen, or finds that nobody tried it."""
    if summary.blank_at is not None:
        return criterion.ruled(0, "the page is blank", [summary.blank_at])
    summary = summary.for_criterion(criterion.id)
    inquiry = _Inquiry(summary, limits)
    messages = inquiry.opening(task, criterion)
    try:
        for left in reversed(range(turns)):
            turn = await model.ask(messages, _Turn, role="retriever", check=inquiry.check)
            if not turn.open:
                return _ruling(criterion, turn, summary)
            asked = _Turn(reason=turn.reason[:200], open=turn.open[:_AT_ONCE]).model_dump_json(exclude_none=True)
            inquiry.room -= len(asked)
            text, images = inquiry.serve(turn.open)
            last = not left or inquiry.room < inquiry.piece
            text += f"\n\n{_LAST_TURN}" * last
            messages += [Message(role="assistant", text=asked), Message(role="user", text=text, images=images)]
            if last:
                break
        decision = await model.ask(messages, _Decision, role="retriever", check=inquiry.check)
    except HarnessFault as fault:
        return criterion.ruled(None, str(fault))
    return _ruling(criterion, decision, summary)


def _ruling(criterion: Criterion, decision: _Turn | _Decision, summary: TraceSummary) -> Ruling:
    if decision.untested or (summary.broke_down and not decision.met):
        return untested(criterion, decision.reason, decision.steps or ())
    return criterion.ruled(float(bool(decision.met)), decision.reason, decision.steps or ())
