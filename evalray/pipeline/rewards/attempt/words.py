"""Text and code as words that can be compared: English stems, and Chinese through a glossary."""

import re
import tomllib
from functools import cache, lru_cache
from typing import Any

from evalray.core.resources import resource

_HAN = r"\u3400-\u9fff"
_TOKEN = re.compile(rf"[{_HAN}]+|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[^\W\d_a-zA-Z{_HAN}]+")
_ENDING = re.compile(r"(?:ations?|ions?|ings?|ed|ers?|ors?|ies|es|[sey]|ly)$")
_STEM = 6


@cache
def vocabulary() -> dict[str, Any]:
    return tomllib.loads(resource(__name__, "words.toml"))


def tokens(text: str) -> list[str]:
    """`startTimer` and `start_timer` are two each. A run of Chinese characters is one."""
    return [token.lower() for token in _TOKEN.findall(text)]


def is_chinese(token: str) -> bool:
    return "\u3400" <= token[0] <= "\u9fff"


@lru_cache(maxsize=1 << 16)
def stem(word: str) -> str:
    for _ in range(2):
        if len(shorter := _ENDING.sub("", word)) >= 3:
            word = shorter
    return (word[:-1] if len(word) > 3 and word[-1] == word[-2] else word)[:_STEM]


@cache
def _common() -> frozenset[str]:
    return frozenset(map(stem, vocabulary()["common"].split()))


@cache
def _glossary() -> tuple[dict[str, str], re.Pattern[str]]:
    meanings = dict(entry.split("=") for entry in vocabulary()["chinese"].split())
    meanings |= dict.fromkeys(vocabulary()["chinese_common"].split(), "")
    return meanings, re.compile(f"({'|'.join(sorted(meanings, key=lambda word: (-len(word), word)))})")


def terms(text: str) -> list[str]:
    """The words that say what a text is about, in order. Unknown Chinese stays, as pairs of characters."""
    found = []
    for token in tokens(text):
        if not is_chinese(token):
            found += [stem(token)] * (len(token) > 2)
            continue
        meanings, known = _glossary()
        for piece in known.split(token):
            if piece in meanings:
                found += map(stem, filter(None, meanings[piece].split("+")))
            else:
                found += (piece[at : at + 2] for at in range(len(piece) - 1))
    return [term for term in found if term not in _common()]
