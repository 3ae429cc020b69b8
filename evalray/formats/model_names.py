"""Which model an answer belongs to. Two models never merge, and no blank cell makes one up."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from itertools import takewhile
from pathlib import Path
from typing import TypeVar

from evalray.core.outcomes import UsageError
from evalray.core.record import well_formed

_GENERIC = re.compile(
    r"((model|raw|batch)[_-]?)?"
    r"(answer|response|out|output|result|pred|prediction|generation|completion|sample|data|page|app|part|shard|test)s?"
    r"([_.-]?\d+(-of-\d+)?)?|samples_.*",
    re.IGNORECASE,
)
_SUBSET = re.compile(
    r"(easy|medium|hard|train|dev|val|validation|test|en|zh|english|chinese|old|new|retry|rest|"
    r"part|shard|split|batch|chunk|set|run|round|day|week|level|rank|job)?[\d_.T -]*",
    re.IGNORECASE,
)
_MODEL = re.compile(
    r"(?<![a-z])((chat)?gpt|o\d|claude|sonnet|opus|haiku|gemini|gemma|llama|qwen|deepseek|mi[sx]tral|grok|glm|kimi|phi|"
    r"model|\d+b)(?![a-z])",
    re.IGNORECASE,
)

_Key = TypeVar("_Key")


def name_places(places: Sequence[Path], task_ids: Callable[[Path], Iterable[str]]) -> dict[Path, str]:
    """A model's name for each place: a folder of apps, or a table's path without its endings.

    It is the place's own name, unless that fails to tell models apart: alpha/responses.jsonl and beta/responses.jsonl
    are named by their folders.
    """
    names = {place: well_formed(place.name) for place in places}
    by_name, by_folder = _grouped(places, lambda place: place.name), _grouped(places, lambda place: place.parent)
    if len(by_folder) < 2:
        return names
    labels = _distinct_parts(set(by_folder))
    holds_models = cache(lambda folder: len(by_folder[folder]) > 1 and _overlap(map(task_ids, by_folder[folder])))

    def is_one_model(name: str, group: list[Path]) -> bool:
        """Having no task in common is not enough: two models may have answered different ones."""
        folders = _distinct_parts({place.parent for place in group})
        parts = [part for label in folders.values() for part in label.split("/")]
        if len(folders) > 1 and any(map(_MODEL.search, parts)):
            return False
        is_likely = _MODEL.search(name) or all(map(_SUBSET.fullmatch, parts)) or any(map(holds_models, folders))
        return bool(is_likely) and not _overlap(map(task_ids, group))

    unnamed = [
        place
        for name, group in by_name.items()
        if _GENERIC.fullmatch(name) or (len(group) > 1 and not is_one_model(name, group))
        for place in group
    ]
    for folder, group in _grouped(unnamed, lambda place: place.parent).items():
        are_several = len(group) > 1 and (
            any(_MODEL.search(place.name) and not _GENERIC.fullmatch(place.name) for place in group)
            or _overlap(map(task_ids, group))
        )
        if label := labels[folder]:
            names |= {place: well_formed(f"{label}/{place.name}" if are_several else label) for place in group}
    return names


def _grouped(places: Iterable[Path], key: Callable[[Path], _Key]) -> dict[_Key, list[Path]]:
    groups: dict[_Key, list[Path]] = defaultdict(list)
    for place in places:
        groups[key(place)].append(place)
    return groups


def _overlap(groups: Iterable[Iterable[str]]) -> bool:
    earlier: set[str] = set()
    for group in groups:
        own = set()
        for task_id in group:
            if task_id in earlier:
                return True
            own.add(task_id)
        earlier |= own
    return False


def _distinct_parts(folders: set[Path]) -> dict[Path, str]:
    """Each path without the start and the end that all of them share."""
    start = _shared(folder.parts for folder in folders)
    rests = {folder: folder.parts[start:] for folder in folders}
    end = _shared(rest[:0:-1] for rest in rests.values())
    return {folder: "/".join(rest[: len(rest) - end]) for folder, rest in rests.items()}


def _shared(paths: Iterable[Sequence[str]]) -> int:
    return len(list(takewhile(lambda parts: len(set(parts)) == 1, zip(*paths, strict=False))))


class ModelColumn:
    """The names in one table's model column."""

    def __init__(self) -> None:
        self._spellings: dict[str, tuple[str, str]] = {}
        self._blank_at: str | None = None

    def add(self, name: str | None, origin: str) -> None:
        if name is None:
            self._blank_at = self._blank_at or origin
        else:
            key = unicodedata.normalize("NFKC", name).casefold().rstrip(".")
            first, first_at = self._spellings.setdefault(key, (name, origin))
            if first != name:
                raise UsageError(
                    f"{origin}: the model {name!r} looks like {first!r} at {first_at}. "
                    "Spell them alike if they are one model, or further apart if they are two."
                )
        if self._blank_at and self._spellings:
            raise UsageError(
                f"{self._blank_at}: the model is empty, and other rows name one. Fill it in, or remove the row."
            )
