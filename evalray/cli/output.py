"""Rows as a table, CSV or JSON. Text from pages and models stays text in each."""

import re
import sys
from collections.abc import Sequence
from decimal import Decimal
from itertools import islice

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from evalray.core.cells import Rows, abridged, as_text, write_csv

_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_MARKUP = re.compile(r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])")
_CELL_CHARACTERS = 300
_TABLE_ROWS = 1000
_NUMBER_WIDTH = 8


def console(*, stderr: bool = False) -> Console:
    """Into a pipe, lines are never folded."""
    piped = not (sys.stderr if stderr else sys.stdout).isatty()
    return Console(stderr=stderr, markup=False, highlight=False, emoji=False, width=10_000 if piped else None)


def printable(text: str) -> str:
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)


def print_json(names: Sequence[str], rows: Rows) -> None:
    # A repeated column name would otherwise overwrite its twin.
    keys = [f"{name}_{seen}" if (seen := names[:at].count(name)) else name for at, name in enumerate(names)]
    print("[", end="")
    for number, row in enumerate(rows):
        print(",\n" * bool(number) + as_text(dict(zip(keys, row, strict=True))), end="")
    print("]")


def print_csv(names: Sequence[str], rows: Rows) -> None:
    write_csv(sys.stdout, names, rows)


def print_markdown(names: Sequence[str], rows: Rows) -> None:
    for row in (names, ["---"] * len(names), *rows):
        print("|", " | ".join("" if cell is None else markdown(as_text(cell)) for cell in row), "|")


def markdown(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", printable(text).replace("\n", " "))


def _cell(value: object) -> Text:
    if value is None:
        return Text("NULL", style="dim")
    if isinstance(value, bytes):
        return Text(f"{len(value)} bytes", style="dim")
    return Text(printable(abridged(value, _CELL_CHARACTERS)))


def print_table(names: Sequence[str], rows: Rows) -> None:
    rest = iter(rows)
    shown = list(islice(rest, _TABLE_ROWS))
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
