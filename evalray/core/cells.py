"""Values as JSON and CSV. Text from pages and models stays text in a spreadsheet."""

import base64
import csv
import json
import math
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from types import SimpleNamespace
from typing import Any, TextIO

_FORMULA = ("=", "+", "-", "@", "\t", "\r")

Rows = Iterable[Sequence[object]]


def tuples(table: Any) -> Iterator[tuple[Any, ...]]:
    """The rows of an Arrow table or batch, even one whose columns share a name."""
    return zip(*(column.to_pylist() for column in table.columns), strict=True)


def plain(value: object) -> object:
    """As one of JSON's types."""
    if isinstance(value, Decimal):
        return int(value) if value == value.to_integral_value() else float(value)
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, bytes):
        return base64.b64encode(value).decode()
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    return value if value is None or isinstance(value, int | str) else str(value)


def as_text(value: object) -> str:
    simple = plain(value)
    return simple if isinstance(simple, str) else json.dumps(simple, ensure_ascii=False)


def abridged(value: object, characters: int) -> str:
    """For a person to read in a table."""
    text = f"{value:.6g}" if isinstance(value, float) and abs(value) < 1e6 else as_text(value)
    return text if len(text) <= characters else f"{text[:characters]}…"


def write_csv(file: TextIO, names: Sequence[str] | None, rows: Rows) -> None:
    """Without `names` there is no heading, as for rows that follow others."""

    def cell(value: object) -> str:
        if isinstance(value, str) and value.startswith(_FORMULA):
            return f"'{value}"  # a spreadsheet would run it
        return "" if plain(value) is None else as_text(value)

    # `csv` quotes a "\r" in a cell only if its own lines end with one. Bare, it would start a row, perhaps a formula.
    writer = csv.writer(SimpleNamespace(write=lambda line: file.write(line.removesuffix("\r\n") + "\n")))
    if names is not None:
        writer.writerow(map(cell, names))
    writer.writerows(map(cell, row) for row in rows)
