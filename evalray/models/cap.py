"""The limit on an answer's tokens that is sent when the user set none, since many servers default to a low one."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from pydantic import JsonValue

CAP_NAMES = ("max_tokens", "max_completion_tokens")
DEFAULT_CAP = 64_000

_USUAL_LIMITS = (32_768, 16_384, 8192, 4096)
_MIN_CAP = 1024  # below this, the server's own default is the better bet
_MARGIN = 16  # servers differ on whether the window may be filled to its last token
_ABOUT_CAP = re.compile(r"max\w*[ _]?tokens|(completion|output) tokens", re.IGNORECASE)
_NUMBER = re.compile(r"(?<![\w.-])\d{4,6}(?![\w-])")
_WINDOW = re.compile(
    r"(?:context (?:length|window)|max_total_tokens|max_model_len|\+ `?max_new_tokens`? must be)\D{1,8}(\d+)",
    re.IGNORECASE,
)
# vLLM's "at least N input tokens" is not the prompt's length: it stops counting there.
_PROMPT = re.compile(r"(?<!at least )\b(\d+) (?:`?inputs?`? tokens|(?:tokens )?(?:in|from) the (?:input|mess|prompt))")


def chosen_cap(parameters: Mapping[str, JsonValue]) -> int | None:
    return next((value for name in CAP_NAMES if isinstance(value := parameters.get(name), int) and value > 0), None)


def is_about_cap(refusal: str) -> bool:
    return _ABOUT_CAP.search(refusal) is not None


@dataclass(frozen=True)
class Capacity:
    """What a server's refusals have shown of its limits, in tokens."""

    answer: int = DEFAULT_CAP
    window: int | None = None  # the prompt and the answer together

    def first_cap(self, prompt: int) -> int:
        # `prompt` is an estimate. For a long one, a refusal with the exact count leaves the answer more room.
        if self.window and prompt < self.window // 8:
            return min(self.answer, self.window - prompt - _MARGIN)
        return self.answer


def stated_window(refusal: str) -> int | None:
    match = _WINDOW.search(refusal)
    return int(match[1]) if match else None


def stated_cap(refusal: str, refused: int, prompt: int) -> int | None:
    """The cap that the refusal says would fit, if it is of use."""
    if window := stated_window(refusal):
        counted = _PROMPT.search(refusal)
        fitting = [window - (int(counted[1]) if counted else prompt) - _MARGIN]
    else:
        fitting = [int(number) for number in _NUMBER.findall(refusal)] if is_about_cap(refusal) else []
    return max((cap for cap in fitting if _MIN_CAP <= cap < refused), default=None)


def usual_cap_below(refused: int) -> int | None:
    return next((cap for cap in _USUAL_LIMITS if cap < refused), None)
