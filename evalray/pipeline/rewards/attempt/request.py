"""What a prompt asks for, as far as its words tell."""

import re
import tomllib
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

from evalray.core.record import Record
from evalray.core.resources import resource
from evalray.pipeline.rewards.attempt.words import is_chinese, terms, tokens

_MAX_PROMPT = 20_000
_SHORT = 8  # terms
_ECHO = 5  # words in a row, or twice as many Chinese characters
_PACKAGING = re.compile(
    r"(single|one)[- ](short |self-contained )?(html[- ])?(page|file)|html (page|file|document)|web ?(page|site) that",
    re.IGNORECASE,
)
_SENTENCE_END = re.compile(r"[.:!?](\s|$)|[。\uff1a\uff01\uff1f]")
_AFTER_THE_NOUN = re.compile(r"[,;\uff0c(]| (that|which|where|with|about|for|so|and|in|using) ", re.IGNORECASE)
_QUOTED = re.compile(r"(?<!\w)'[^'\n]{1,200}'|\"[^\"\n]{1,200}\"|“[^”\n]{1,200}”")
_ENGLISH = re.compile(r"\b(the|and|with|that|of|to|for|build|create|make|write|an?(?= [a-z]+( [a-z]+)?\.?$))\b", re.I)


class Ability(Record):
    name: str
    asked: str
    moves: tuple[str, ...] = ()
    effects: tuple[str, ...] = ()
    calls: tuple[str, ...] = ()
    signs: tuple[str, ...] = ()


class Shape(Record):
    name: str
    asked: str = ""
    shown_by: tuple[str, ...] = ()


@dataclass(frozen=True)
class Ask:
    terms: dict[str, str]  # each with a word of the prompt that gives it
    phrases: frozenset[tuple[str, ...]]  # runs of its words, which a page repeats only by copying them
    abilities: tuple[Ability, ...]
    shape: Shape
    is_page: bool  # it can be met by what a page shows
    is_app: bool  # it cannot
    genre: str  # a name that stands for many rules, such as Tetris
    is_trivial: bool
    names_controls: bool
    wants_use: bool
    wants_behaviour: bool  # more than links and hovers
    is_readable: bool  # in English or Chinese

    @property
    def size(self) -> float:
        """Most pairs of Chinese characters are no word."""
        return sum(0.25 if is_chinese(term) else 1 for term in self.terms)

    @property
    def is_short(self) -> bool:
        return self.size <= _SHORT

    def is_echoed_by(self, text: str) -> bool:
        own = phrases(text)
        return 2 * len(own & self.phrases) > len(own)


def phrases(text: str) -> set[tuple[str, ...]]:
    found: set[tuple[str, ...]] = set()
    words = tokens(text)
    characters = [character for word in words if is_chinese(word) for character in word]
    for run, length in (([word for word in words if not is_chinese(word)], _ECHO), (characters, 2 * _ECHO)):
        found.update(zip(*(run[start:] for start in range(length)), strict=False))
    return found


@cache
def _patterns() -> dict[str, Any]:
    return tomllib.loads(resource(__name__, "request.toml"))


def _find(pattern: str, text: str) -> str:
    match = re.search(pattern, text, re.IGNORECASE | re.VERBOSE | re.ASCII)
    return match[0] if match else ""


def _has(pattern: str, text: str) -> bool:
    return bool(_find(pattern, text))


@lru_cache(maxsize=256)
def read_prompt(prompt: str) -> Ask:
    prompt, patterns = prompt[:_MAX_PROMPT].strip(), _patterns()
    text = _PACKAGING.sub(" ", prompt)
    subject = _SENTENCE_END.split(text, maxsplit=1)[0]
    genre = _find(patterns["genre"], subject)
    page, app = _find(patterns["page"], subject), genre or _find(patterns["app"], subject)
    about_an_app = bool(page and _has(patterns["about"], subject))
    genre = "" if about_an_app else genre
    is_app = bool(app) and not about_an_app
    is_page = not is_app and bool(page)
    wants_behaviour = bool(genre) or _has(patterns["behaviour"], text)
    abilities = map(Ability.model_validate, patterns["abilities"])
    return Ask(
        terms={term: word[:20] if not is_chinese(word) else term for word in tokens(text) for term in terms(word)},
        phrases=frozenset(phrases(_QUOTED.sub(" ", prompt))),
        abilities=tuple(ability for ability in abilities if _has(ability.asked, text)),
        shape=_shape(subject),
        is_page=is_page,
        is_app=is_app,
        genre=genre,
        is_trivial=not genre and _has(patterns["trivial"], subject),
        names_controls=_has(patterns["names_controls"], text),
        wants_behaviour=wants_behaviour,
        wants_use=wants_behaviour or _has(patterns["use"], text) or not (is_page or _has(patterns["watched"], subject)),
        is_readable=_is_readable(prompt),
    )


def _shape(subject: str) -> Shape:
    """By what is asked for, and not by its parts: a quiz that keeps the score is no scoreboard."""
    *shapes, other = map(Shape.model_validate, _patterns()["shapes"])
    noun = _AFTER_THE_NOUN.split(subject, maxsplit=1)[0]
    named = noun if terms(noun) else subject  # "an app that rolls a die" says what it is only afterwards
    return next((shape for shape in shapes if _has(shape.asked, named.strip())), other)


def _is_readable(prompt: str) -> bool:
    if re.search(r"[\u3040-\u30ff]", prompt):  # Japanese shares the characters, and not the glossary's words
        return False
    words = tokens(prompt)
    return any(map(is_chinese, words)) or bool(_ENGLISH.search(prompt)) or (len(words) <= 3 and prompt.isascii())
