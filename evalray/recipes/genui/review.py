"""After a failed episode: whether the simulated user went wrong, which is not the model's failure.

The reviewer sees neither the reference nor the submission, so a form that sends other values than it shows stays the
model's failure.
"""

from collections.abc import Mapping
from typing import NamedTuple

from pydantic import BaseModel, Field, StrictInt

from evalray.exploring import Trace
from evalray.judging import Evidence, Models, Reason, Task, TraceSummary, blockquote, conversation
from evalray.recipes import prompt
from evalray.recipes.genui.user import situation

_PIECE = 12_000  # characters


class Mistake(NamedTuple):
    round: int
    reason: str


class _Place(BaseModel):
    round: StrictInt
    quote: str = Field(min_length=1)


class _Review(BaseModel):
    reason: Reason
    mistake: _Place | None


def form_record(trace: Trace, evidence: Evidence) -> str:
    """What the user saw and did. The submission is left out: a form can send other values than it shows."""
    summary, episode = TraceSummary(trace, evidence), trace.episodes[0]
    pages = [step.step for step in trace.steps if step.dom]
    # The last step may have put a word of thanks in the form's place.
    shown = (summary.page(step, _PIECE) for step in dict.fromkeys([*pages[:1], *pages[-2:]]))
    ending = "The form was sent." if episode.answer else f"They gave up:\n{blockquote(episode.reason or '', _PIECE)}"
    return "\n\n".join([*shown, summary.log(_PIECE)[0], ending])


def text_record(question: str, answer: str) -> str:
    return f"The agent says:\n{blockquote(question, _PIECE)}\n\nThey answer:\n{blockquote(answer, _PIECE)}"


async def find_mistake(task: Task, records: Mapping[int, str], models: Models) -> Mistake | None:
    """`records` is by round. The reviewer knows what the user knew, and not the reference."""

    def check(review: _Review) -> None:
        if not (place := review.mistake):
            return
        if place.round not in records:
            raise ValueError(f"round must be one of {list(records)}")
        if _folded(place.quote) not in _folded(records[place.round]):
            raise ValueError(f"the record of round {place.round} does not hold that quote. Copy a few words exactly")

    rounds = (f"Round {number}.\n\n{record}" for number, record in records.items())
    messages = conversation(prompt(__name__, "review"), f"They were told:\n\n{situation(task)}", *rounds)
    model = models.role("judge" if models.has("judge") else "agent")
    review = await model.ask(messages, _Review, role="user_reviewer", check=check)
    return Mistake(review.mistake.round, review.reason) if review.mistake else None


def _folded(text: str) -> str:
    return " ".join(text.casefold().split())
