"""The rows that the recipe adds. columns.yaml says what each column means."""

from collections.abc import Sequence

from pydantic_core import to_json

from evalray.judging import Message
from evalray.recipes import EvidenceDigest, Int32, TableRow


def as_json(value: object) -> str:
    return to_json(value).decode()


class EpisodeRow(TableRow):
    table = "genui_episodes"

    domain: str
    goal: str
    reference: str
    withheld: tuple[str, ...]
    answers: tuple[str, ...]
    actions: str
    success: bool
    lenient: bool
    failure: str | None
    detail: str | None
    difference: str
    lenient_difference: str
    agent_turns: Int32
    dialogue_rounds: Int32


class FormRow(TableRow):
    table = "genui_forms"

    round: Int32
    brief: str
    source: str | None
    screenshot: EvidenceDigest | None
    rung: str
    reward: float | None
    quality: float | None
    defect_share: float | None
    ratings: str | None
    detail: str | None
    submission: str | None


class ConversationRow(TableRow):
    table = "genui_conversations"

    role: str
    round: Int32 | None
    called_model: str
    messages: str


def conversation_row(role: str, model: str, messages: Sequence[Message], round: int | None = None) -> ConversationRow:
    return ConversationRow(role=role, round=round, called_model=model, messages=as_json([m.wire() for m in messages]))
