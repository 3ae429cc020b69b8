"""Which model an answer belongs to. Two models never merge, and no blank cell makes one up."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import takewhile
from pathlib import Path

from evalray.core.outcomes import UsageError
from evalray.core.record import well_formed

_GENERIC = re.compile(
    r"((model|raw|batch)[_-]?)?"
    r"(answer|response|out|output|result|pred|prediction|generation|completion|sample|data|page|app|part|shard|test)s?"
    r"([_.-]?\d+(-of-\d+)?)?|samples_.*",
    re.IGNORECASE,
)


def name_places(places: Sequence[Path], task_ids: Callable[[Path], Iterable[str]]) -> dict[Path, str]:
    """A model's name for each place: a folder of apps, or a table's path without its endings.

    It is the place's own name, unless that fails to tell models apart: alpha/responses.jsonl and beta/responses.jsonl
    are named by their folders. easy/alpha.jsonl and hard/alpha.jsonl are one model, unless they answer the same task.
    """
    by_name: dict[str, list[Path]] = defaultdict(list)
    for place in places:
        by_name[place.name].append(place)
    unnamed = [
        place
        for name, group in by_name.items()
        if _GENERIC.fullmatch(name) or (len(group) > 1 and _overlap(map(task_ids, group)))
        for place in group
    ]
    names = {place: place.name for place in places}
    folders = {place.parent for place in places}
    if unnamed and len(folders) > 1:
        labels = _distinct_parts(folders)
        in_folder: dict[Path, list[Path]] = defaultdict(list)
        for place in unnamed:
            in_folder[place.parent].append(place)
        for folder, group in in_folder.items():
            are_several_models = len(group) > 1 and _overlap(map(task_ids, group))
            if label := labels[folder]:
                names |= {place: f"{label}/{place.name}" if are_several_models else label for place in group}
    return {place: well_formed(name) for place, name in names.items()}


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
