"""Rows as a table, CSV or JSON. Text from pages and models stays text in each."""

import base64
import csv
import json
import math
import re
import sys
from collections.abc import Iterable, Sequence
from decimal import Decimal

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_FORMULA = ("=", "+", "-", "@", "\t", "\r")
_CELL_CHARACTERS = 300
_TABLE_ROWS = 1000
_NUMBER_WIDTH = 8

Rows = Iterable[Sequence[object]]


def console(*, stderr: bool = False) -> Console:
    """Into a pipe, lines are never folded."""
    piped = not (sys.stderr if stderr else sys.stdout).isatty()
    return Console(stderr=stderr, markup=False, highlight=False, emoji=False, width=10_000 if piped else None)


def printable(text: str) -> str:
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)


def _plain(value: object) -> object:
    """As one of JSON's types."""
    if isinstance(value, Decimal):
        return int(value) if value == value.to_integral_value() else float(value)
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, bytes):
        return base64.b64encode(value).decode()
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    return value if value is None or isinstance(value, int | str) else str(value)


def _text(value: object) -> str:
    plain = _plain(value)
    return plain if isinstance(plain, str) else json.dumps(plain, ensure_ascii=False)


def print_json(names: Sequence[str], rows: Rows) -> None:
    # A repeated column name would otherwise overwrite its twin.
    keys = [f"{name}_{seen}" if (seen := names[:at].count(name)) else name for at, name in enumerate(names)]
    print("[", end="")
    for number, row in enumerate(rows):
        print(",\n" * bool(number) + _text(dict(zip(keys, row, strict=True))), end="")
    print("]")


def print_csv(names: Sequence[str], rows: Rows) -> None:
    def cell(value: object) -> str:
        if isinstance(value, str) and value.startswith(_FORMULA):
            return f"'{value}"  # a spreadsheet would run it
        return "" if _plain(value) is None else _text(value)

    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(map(cell, names))
    writer.writerows(map(cell, row) for row in rows)


def _cell(value: object) -> Text:
    if value is None:
        return Text("NULL", style="dim")
    if isinstance(value, bytes):
        return Text(f"{len(value)} bytes", style="dim")
    text = f"{value:.6g}" if isinstance(value, float) and abs(value) < 1e6 else _text(value)
    return Text(printable(text if len(text) <= _CELL_CHARACTERS else text[:_CELL_CHARACTERS] + "…"))


def print_table(names: Sequence[str], rows: Rows) -> None:
    rest = iter(rows)
    shown = [row for _, row in zip(range(_TABLE_ROWS), rest, strict=False)]
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    roomy = len(names) * _NUMBER_WIDTH <= console().width  # then text is folded, and numbers are not
    for at, name in enumerate(names):
        numeric = any(type(row[at]) in (int, float, Decimal) for row in shown)
        table.add_column(
            Text(printable(name)), justify="right" if numeric else "left", overflow="fold", no_wrap=numeric and roomy
        )
    for row in shown:
        table.add_row(*map(_cell, row))
    console().print(table)
    if more := sum(1 for _ in rest):
        console().print(f"… and {more} more rows. --format csv and --format json print them all.")
