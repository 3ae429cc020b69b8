"""A row's cells under our names for them, as the types that we need."""

import ast
import contextlib
import json
import math
import re
import unicodedata
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import lru_cache
from pathlib import Path
from typing import cast

from evalray.core.outcomes import UsageError
from evalray.core.record import well_formed, well_formed_json
from evalray.formats.chat import Turn, is_blocks, is_conversation, read_content, read_turn
from evalray.formats.headers import HEADERS, TASK_COLUMNS, Cells, folded, our_name
from evalray.formats.logs.batches import is_request, request_messages
from evalray.formats.messages import at, did_you_mean, shown
from evalray.formats.prose import summary_category, summary_prompt
from evalray.formats.tables import read_table, table_name

_JSON = re.compile(r"\s*[\[{]")
_PYTHON = re.compile(r"\s*(?:\[\{|[\[{])'")  # pandas writes a list to CSV as Python prints it
_LONGEST_PYTHON = 2**20
_REQUEST_ENVELOPE = ("method", "url", "body", "params", "request", "key")


@dataclass(frozen=True)
class InputRow:
    origin: str
    cells: dict[str, object]  # by our names; a null cell is None and a missing one is absent
    written: Cells  # under the user's headers
    unread: Cells  # those of them that are not among `cells`

    @property
    def headers(self) -> list[str]:
        return [header for header, _ in self.written]

    def require(self, name: str) -> None:
        if name not in self.cells:
            raise UsageError(
                f"there is no {name!r} column among {self.headers[:20]}. "
                f"Say which one holds it with columns.{name}=NAME."
            )

    def text(self, name: str) -> str | None:
        """The cell exactly as written; None when it is missing, null or empty."""
        value = self.cells.get(name)
        if isinstance(value, bytes):
            value = value.decode(errors="replace")
        if isinstance(value, float) and value.is_integer():
            value = int(value)  # one null makes pandas write a column of integers as floats
        if isinstance(value, bool) or not isinstance(value, str | int | float | Decimal | None):
            raise UsageError(f"{name!r} must be text, not {shown(value)}.")
        return None if value is None else well_formed(str(value)) or None

    def label(self, name: str) -> str | None:
        """The cell without the space around it, and with its accents in one form."""
        return unicodedata.normalize("NFC", self.text(name) or "").strip() or None

    def id(self) -> str:
        """7, 7.0 and their spellings in a CSV cell are one id."""
        self.require("id")
        if not (label := (self.text("id") or "").strip()):
            raise UsageError("the id is empty.")
        return label.removesuffix(".0") if label.removesuffix(".0").isdecimal() else label

    def structure(self, name: str) -> object:
        """The cell, decoded if it is a list or an object that was written as text."""
        value = self.cells.get(name)
        if isinstance(value, str) and _JSON.match(value):
            with contextlib.suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                is_python = _PYTHON.match(value) and len(value) <= _LONGEST_PYTHON
                return ast.literal_eval(value.strip()) if is_python else json.loads(value)
        return value

    def mapping(self, name: str) -> dict[str, object] | None:
        """The cell if it is an object."""
        value = self.structure(name)
        return cast(dict[str, object], well_formed_json(value)) if isinstance(value, dict) else None

    def conversation(self, name: str = "messages") -> list[Turn]:
        value = self.structure(name)
        return list(map(read_turn, value)) if isinstance(value, list) and is_conversation(value) else []

    def request(self) -> list[Turn]:
        """What the model is asked: the prompt, which may be a conversation, or else the messages before an answer."""
        if is_blocks(blocks := self.structure("prompt")):
            return [read_content(blocks, "user")]
        turns = self.conversation("prompt")
        if not turns and self.label("prompt"):
            return [Turn("user", self.text("prompt") or "")]
        turns = turns or self.conversation()
        return turns[:-1] if turns and turns[-1].role == "assistant" else turns

    def items(self, name: str) -> list[object]:
        """A list, which a text cell holds as JSON."""
        value = self.structure(name)
        if isinstance(value, str):
            try:
                value = json.loads(value) if value.strip() else None
            except (ValueError, RecursionError) as error:
                raise UsageError(
                    f'{name!r} must be a JSON list, such as ["a", "b"], not {shown(value)} ({error}).'
                ) from None
        if not isinstance(value, list | None):
            raise UsageError(f"{name!r} must be a list, not {shown(value)}.")
        return [well_formed_json(item) for item in value or ()]


class Columns:
    """Finds our columns in rows, given the user's `columns` setting.

    One setting serves tasks and responses, whose files can name a shared column differently. So a
    renamed column must exist, under that name alone, only if it is one of the reader's `own`.
    """

    def __init__(self, renamed: Mapping[str, str], own: Collection[str]) -> None:
        self._headers: dict[str, tuple[str, ...]] = dict(HEADERS)
        self._read = {"id", *TASK_COLUMNS, *own}
        self._renamed: set[str] = set()
        self._unseen: dict[str, str] = {}
        self._seen_headers: list[str] = []
        for key, header in renamed.items():
            if (name := our_name(key)) is None:
                hint = did_you_mean(key, HEADERS) or f" The columns are: {', '.join(HEADERS)}."
                raise UsageError(f"columns.{key}: evalray reads no such column.{hint}")
            self._headers[name] = (header,) if name in own else (header, *HEADERS[name])
            self._renamed.add(name)
            if name in own:
                self._unseen[name] = header
        self._positions = lru_cache(64)(self._find_positions)  # most rows of a file have the same headers

    def is_renamed(self, name: str) -> bool:
        return name in self._renamed

    def rows(self, path: Path, name: str | None = None) -> Iterator[InputRow]:
        """The rows of a table of tasks. `name` is the id of a task that is a whole file, by default the file's."""
        for line, cells in read_table(path):
            origin = well_formed(f"{path}:{line}")
            with at(origin):
                record = dict(cells)
                implied = {"id": record.get("key"), "messages": request_messages(record)} if is_request(record) else {}
                own = [cell for cell in cells if cell[0] not in _REQUEST_ENVELOPE] if implied else cells
                row = self.row(origin, own, name or table_name(path), implied)
            yield row

    def row(self, origin: str, cells: Cells, name: str, implied: Mapping[str, object] = {}) -> InputRow:
        """`implied` has cells under our names, for the columns that `cells` lacks."""
        selected = {key: value for key, value in implied.items() if value is not None} | self.select(cells)
        row = InputRow(origin, selected, cells, self.unread(cells))
        self._seen_headers = row.headers
        self._unseen = {ours: header for ours, header in self._unseen.items() if ours not in row.cells}
        return _summarised(row, well_formed(name)) if row.cells.get("website_summary") else row

    def chosen(self, cells: Cells) -> str:
        """The columns that are read, for people: "id, prompt=question"."""
        headers = self.select(list({folded(header): (header, header) for header, _ in cells}.values()))
        return ", ".join(name if header == name else f"{name}={header}" for name, header in headers.items())

    def excuse(self, name: str) -> None:
        """The file's format says where this column is, whatever the user renamed."""
        self._unseen.pop(name, None)

    def confirm_renames(self, location: str) -> None:
        """Call after the last row: in JSON, any one row may lack an optional column."""
        for name, header in self._unseen.items():
            hint = did_you_mean(header, self._seen_headers)
            raise UsageError(f"{location}: columns.{name}={header}, but no row has that column.{hint}")

    def select(self, cells: Cells) -> dict[str, object]:
        selected = {}
        for name, positions in self._positions(tuple(header for header, _ in cells)).items():
            selected[name] = _null_for_nan(cells[positions[0]][1])
            if any(_null_for_nan(cells[position][1]) != selected[name] for position in positions[1:]):
                raise UsageError(f"two columns are both read as {name!r}, and they differ. Rename one.")
        return selected

    def unread(self, cells: Cells) -> Cells:
        """The cells that `select` leaves, and those that it takes only for a reader of another kind of row."""
        found = self._positions(tuple(header for header, _ in cells))
        read = {position for name, positions in found.items() if name in self._read for position in positions}
        return [cell for position, cell in enumerate(cells) if position not in read]

    def _find_positions(self, headers: tuple[str, ...]) -> dict[str, list[int]]:
        by_header: dict[str, list[int]] = {}
        for position, header in enumerate(headers):
            by_header.setdefault(folded(header), []).append(position)
        return {
            name: positions
            for name, meant in self._headers.items()
            if (positions := next(filter(None, map(by_header.get, map(folded, meant))), None))
        }


def _null_for_nan(value: object) -> object:
    return None if isinstance(value, float) and math.isnan(value) else value  # as pandas writes a null


def _summarised(row: InputRow, name: str) -> InputRow:
    """A WebUIProof task has a summary in place of a prompt and a category, and is named by its file."""
    summary = row.mapping("website_summary") or row.cells["website_summary"]
    if row.label("prompt") and not isinstance(summary, dict):
        return row  # a column of the user's own that happens to have the name
    prompt = summary_prompt(summary, row.items("element_requirement"))
    derived = {"id": name, "prompt": prompt, "category": summary_category(summary)}
    given = {key: value for key, value in row.cells.items() if key not in derived or value not in (None, "")}
    return replace(row, cells={**derived, **given})
