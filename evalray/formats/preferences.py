"""People's choices between two answers to one task."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Literal

from pydantic import ConfigDict, Field

from evalray.core.outcomes import UsageError
from evalray.core.record import Record
from evalray.formats.messages import at
from evalray.formats.tables import TABLE_ENDINGS, is_table, read_table

_NEEDED = ("task_id", "model_a", "model_b", "winner")
_WORDS = {"model_a": "a", "model_b": "b", "tie (bothbad)": "tie"}  # as the arenas publish their votes


class Preference(Record):
    model_config = ConfigDict(extra="ignore", coerce_numbers_to_str=True)

    task_id: str
    model_a: str
    sample_a: int = Field(0, ge=0)
    model_b: str
    sample_b: int = Field(0, ge=0)
    winner: Literal["a", "b", "tie"]
    run_id: str | None = None
    digest_a: str | None = None  # of the app that was shown
    digest_b: str | None = None


def _heading(name: str) -> str:
    return "_".join(name.lower().replace("-", " ").split())


def _side(row: Mapping[str, object]) -> str:
    """The winner may be given by name, but `a` and `b` always mean the sides."""
    winner, named = str(row["winner"]), {str(row["model_a"]): "a", str(row["model_b"]): "b"}
    if winner in named and len(named) == 2 and winner not in ("a", "b"):
        return named[winner]
    return _WORDS.get(winner.lower(), winner.lower())


def read_preferences(location: str) -> Iterator[Preference]:
    path = Path(location).expanduser()
    if not is_table(path):
        raise UsageError(f"{location}: preferences are rows in a file that ends in {TABLE_ENDINGS}.")
    for line, cells in read_table(path):
        tidy = {_heading(name): cell.strip() if isinstance(cell, str) else cell for name, cell in cells}
        row = {name: cell for name, cell in tidy.items() if cell not in (None, "")}
        with at(f"{path}:{line}"):
            if missing := [name for name in _NEEDED if name not in row]:
                raise UsageError(f"{missing[0]!r} is missing. A row needs {', '.join(_NEEDED)}.")
            preference = Preference.model_validate(row | {"winner": _side(row)})
        yield preference
