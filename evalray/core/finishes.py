"""The finish reasons that mean a model ended its answer. With any other, a filter or the server ended it."""

from typing import Literal

Finish = Literal["stop", "length", "tool_calls", "refusal"]

_SPELLINGS: dict[Finish, tuple[str, ...]] = {
    "stop": ("stop", "end_turn", "eos", "eos_token", "stop_sequence", "complete"),
    "length": ("length", "max_tokens", "max_output_tokens", "model_length", "model_context_window_exceeded"),
    "tool_calls": ("tool_calls", "tool_call", "tool_use", "function_call"),
    "refusal": ("refusal",),
}
_FINISHES = {spelling: finish for finish, spellings in _SPELLINGS.items() for spelling in spellings}


def model_finish(reason: str | None) -> Finish | None:
    """Our word for a provider's finish reason, or None if it does not say that the model ended.

    "length" means that the answer was cut off at a token limit.
    """
    return _FINISHES.get((reason or "").strip().lower())
