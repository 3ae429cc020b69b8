"""Requests that failed. A server's error is not the model's answer, and gets no score."""

from evalray.core.finishes import model_finish
from evalray.core.record import well_formed
from evalray.core.samples import Answer

_LONGEST_ERROR = 400
_NOTHING = ("", "none", "null", "nan", "n/a", "na", "-", "false", "0", "0.0", "{}", "[]", "unknown")


def is_nothing(value: object) -> bool:
    """How tables spell an empty cell."""
    return not value or (isinstance(value, str | float) and str(value).strip().lower() in _NOTHING)


def failed(error: object, status: object = None) -> Answer:
    """`error` is a text, or an error object of any of the APIs."""
    while isinstance(error, dict) and isinstance(error.get("error"), dict):
        error = error["error"]
    if isinstance(error, dict) and error.get("message"):
        error = ": ".join(str(part) for part in (error.get("code") or error.get("type"), error["message"]) if part)
    parts = [f"status {status}"] * bool(status) + [" ".join(str(error)[:_LONGEST_ERROR].split())] * bool(error)
    return Answer(error=well_formed(": ".join(parts)) or "the request failed")


def finished(answer: Answer, reason: object) -> Answer:
    """The answer with its finish reason, and with an error if that says that a filter or the server ended it."""
    if is_nothing(reason):
        return answer
    word = well_formed(str(reason)).strip().removeprefix("FinishReason.")  # as Python prints Gemini's
    error = None if model_finish(word) else f"the answer ended with the finish reason {word[:_LONGEST_ERROR]!r}"
    return answer.model_copy(update={"finish_reason": word, "error": error})
