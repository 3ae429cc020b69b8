"""What every format's reader is given, and what it returns."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from evalray.core.samples import Answer


@dataclass
class LogSource:
    path: Path
    # Shared by all the files of a location, for tools that write one answer more than once.
    seen: set[object] = field(default_factory=set)

    def is_repeat(self, key: object) -> bool:
        repeated = key in self.seen
        self.seen.add(key)
        return repeated


@dataclass(frozen=True)
class LogEntry:
    """The answers to one request."""

    answers: list[Answer]
    cells: Mapping[str, object]  # the user's own columns, under their headers
    implied: Mapping[str, object]  # what the format says, under our names, for columns that `cells` lacks
