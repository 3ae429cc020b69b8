"""Remove a model's reasoning, whose drafts must never be scored."""

import re
from bisect import bisect

from evalray.core.outcomes import Outcome, Unscorable

_NAME = r"(?:seed:)?(?:think|thinking|thought|reasoning)"
_MARK = re.compile(
    rf"(?=[<\[◁])(?:(?P<open><{_NAME}>|\[THINK\]|◁think▷|<\|begin_of_thought\|>|<\|channel\|>analysis)"
    rf"|</{_NAME}>|\[/THINK\]|◁/think▷|<\|end_of_thought\|>|<\|channel\|>final[ \w<|>]{{0,40}}?<\|message\|>)"
    r"|(?-i:assistantfinal)",
    re.IGNORECASE,
)
# The harmony format, once its special tokens are skipped: only the names of the channels and the role are left.
_HARMONY = re.compile(r"\s*+(?:assistant)?(?:analysis|commentary)(?P<glued>[^\s:.,_-])?")
_FINAL = "assistantfinal"
_ENDLESS = "the reasoning never ends, so there is no answer"
_QUOTE = re.compile(r"""["']|`(?!``)""")
_DOCUMENT = re.compile(r"<(/?)(?:!doctype|html|body)\b", re.IGNORECASE)
_SCRIPT = re.compile(r"<(/?)script\b", re.IGNORECASE)


def has_reasoning_mark(text: str) -> bool:
    return bool(_MARK.search(text))


def without_reasoning(text: str) -> str:
    """Drop each reasoning block. Where the chat template opened one, only its closing mark is in the text."""
    if channel := _HARMONY.match(text):
        if _FINAL in text:
            return text.partition(_FINAL)[2]
        if channel["glued"]:
            raise Unscorable(Outcome.NO_APP, _ENDLESS)
    marks = list(_MARK.finditer(text))
    if not marks:
        return text
    containers = [_Container(_DOCUMENT, text), _Container(_SCRIPT, text)]
    kept: list[str] = []
    position = 0
    opening: re.Match[str] | None = None
    is_certain = False  # an opening mark within a line may be prose about such marks
    for mark in marks:
        starts_line = _starts_line(text, mark.start())
        if not starts_line and _QUOTE.match(text, mark.end()):
            continue
        if not is_certain and any(container.surrounds(mark.start()) for container in containers):
            continue
        if not mark["open"]:
            if opening:
                kept.append(text[position : opening.start()])
            else:
                kept.clear()
            position, opening, is_certain = mark.end(), None, False
        elif not is_certain:
            opening, is_certain = mark, starts_line
    if not (opening and is_certain):
        return "".join([*kept, text[position:]])
    answer = "".join([*kept, text[position : opening.start()]])
    if not answer.strip():
        raise Unscorable(Outcome.NO_APP, _ENDLESS)
    return answer


def _starts_line(text: str, position: int) -> bool:
    before = text[max(0, position - 20) : position].rstrip(" \t\ufeff")
    return not before or before.endswith("\n")


class _Container:
    """Tells a mark that is part of a page, as in a chat app, by the tags on either side of it."""

    def __init__(self, tag: re.Pattern[str], text: str) -> None:
        self._tags = [(match.start(), bool(match[1])) for match in tag.finditer(text)]

    def surrounds(self, position: int) -> bool:
        after = bisect(self._tags, (position, False))
        return 0 < after < len(self._tags) and not self._tags[after - 1][1] and self._tags[after][1]
