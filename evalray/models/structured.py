"""The JSON object in a reply, and what to tell a model whose reply has none that fits."""

from typing import TypeVar

from pydantic import BaseModel, ValidationError

from evalray.models.message import Message

_T = TypeVar("_T", bound=BaseModel)


def read_object(reply: str, kind: type[_T]) -> _T:
    """Reasoning, a code fence and words around the object are passed over. Raises ValueError."""
    answer = reply.rpartition("</think>")[2]
    start, end = answer.find("{"), answer.rfind("}")
    return kind.model_validate_json(answer[start : end + 1] if 0 <= start < end else answer)


def complaint(error: ValueError) -> Message:
    problem = (
        "; ".join(f"{'.'.join(map(str, detail['loc']))} {detail['msg']}" for detail in error.errors()[:8])
        if isinstance(error, ValidationError)
        else str(error)
    )
    text = f"That reply cannot be used: {problem.strip()}. Reply with the JSON object alone."
    return Message(role="user", text=text)
