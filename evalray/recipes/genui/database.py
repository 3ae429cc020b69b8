"""Tables of JSON rows, of which a private copy costs nothing until a row is used."""

import json
from collections.abc import Iterator, Mapping, MutableMapping
from typing import Any

from pydantic_core import to_json

Row = dict[str, Any]
Tables = Mapping[str, Mapping[str, Row]]
Changes = dict[tuple[str, str], tuple[Row | None, Row | None]]  # by table and id: the row before and after


class Refusal(Exception):
    """The rules forbid a tool call. The agent reads the message, and the database stays as it was."""


class _DatabaseTable(MutableMapping[str, Row]):
    """The shared rows are kept as text, so no tool can change them by accident."""

    def __init__(self, shared: Mapping[str, bytes]) -> None:
        self.shared = shared
        self.own: dict[str, Row | None] = {}  # None: deleted

    def __getitem__(self, key: str) -> Row:
        if key not in self.own:
            self.own[key] = json.loads(self.shared[key])
        if (row := self.own[key]) is None:
            raise KeyError(key)
        return row

    def __setitem__(self, key: str, row: Row) -> None:
        self.own[key] = row

    def __delitem__(self, key: str) -> None:
        if key not in self:
            raise KeyError(key)
        self.own[key] = None

    def __iter__(self) -> Iterator[str]:
        return iter([key for key in {**self.shared, **self.own} if self.own.get(key, {}) is not None])

    def __len__(self) -> int:
        return sum(1 for _ in self)


class Database:
    """`db["orders"]["A1"]` is a row, to read or to change in place. A table behaves like a dict by id."""

    def __init__(self, tables: Tables) -> None:
        self._tables = {
            name: _DatabaseTable({key: to_json(row) for key, row in rows.items()}) for name, rows in tables.items()
        }

    def __getitem__(self, table: str) -> MutableMapping[str, Row]:
        return self._tables[table]

    def find(self, table: str, key: str) -> Row:
        """The row, or a refusal that says that there is none."""
        if key not in self[table]:
            raise Refusal(f"{table} has no {key!r}")
        return self[table][key]

    def copy(self) -> "Database":
        copy = Database({})
        copy._tables = {name: _DatabaseTable(table.shared) for name, table in self._tables.items()}
        for (table, key), (_, row) in self.changes().items():
            copy._tables[table].own[key] = row
        return copy

    def changes(self) -> Changes:
        """The rows that differ from the first data."""
        changes: Changes = {}
        for name, table in self._tables.items():
            for key, row in table.own.items():
                before, after = table.shared.get(key, b"null"), to_json(row)
                if before != after and json.loads(before) != json.loads(after):
                    changes[name, key] = json.loads(before), json.loads(after)
        return changes
