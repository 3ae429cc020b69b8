"""One run of a store, or its latest answers across runs, as the viewer's pages read it."""

import re
import threading
from collections.abc import Callable, Hashable, Mapping
from typing import Any, NamedTuple, Self, TypeVar

from evalray.core.outcomes import UsageError
from evalray.core.resources import resource
from evalray.storage.reader import Reader

Row = dict[str, Any]
Values = Mapping[str, str]  # from a page's address
T = TypeVar("T")


def sql(name: str) -> str:
    """A file may build on the query of another, which it names in braces."""
    return re.sub(r"\{(\w+)\}", lambda named: sql(named[1]), resource(__name__, f"sql/{name}.sql"))


def whole_number(values: Values, name: str, default: int) -> int:
    text = values.get(name) or str(default)
    if not (text.isascii() and text.isdigit() and len(text) < 10):
        raise UsageError(f"{name} must be a whole number, not {text!r}.")
    return int(text)


class SampleKey(NamedTuple):
    model: str
    task_id: str
    sample: int

    @classmethod
    def named_by(cls, values: Values) -> Self:
        return cls(values.get("model", ""), values.get("task", ""), whole_number(values, "sample", 0))

    @classmethod
    def of(cls, row: Row) -> Self:
        return cls(row["model"], row["task_id"], row["sample"])


def row_key(row: Row) -> tuple[str, SampleKey]:
    """Across runs, a sample can be shown once for each rubric."""
    return row["run_id"], SampleKey.of(row)


class RunView:
    def __init__(self, reader: Reader) -> None:
        self.reader = reader
        self._kept: dict[Hashable, tuple[Row, Any]] = {}
        self._locks: dict[Hashable, threading.Lock] = {}

    def rows(self, name: str, *parameters: object) -> list[Row]:
        return self._query(sql(name), *parameters)

    def sample_rows(self, table: str, key: SampleKey) -> list[Row]:
        """`table` is a name of ours, never the user's text."""
        return self._query(f'FROM "{table}" WHERE model = ? AND task_id = ? AND sample = ?', *key)

    def task(self, task_id: str) -> Row:
        if not (found := self._query("FROM tasks WHERE task_id = ?", task_id)):
            raise UsageError(f"This run has no task {task_id!r}.")
        return found[0]

    def progress(self) -> Row:
        return self.rows("progress")[0]

    def kept(self, key: Hashable, work: Callable[[], T]) -> T:
        """The result of `work`, which is done again only once the run has moved on."""
        with self._locks.setdefault(key, threading.Lock()):
            now = self.progress()
            if key not in self._kept or self._kept[key][0] != now:
                self._kept[key] = now, work()
            result: T = self._kept[key][1]
            return result

    def _query(self, text: str, *parameters: object) -> list[Row]:
        rows: list[Row] = self.reader.query(text, parameters).to_pylist()
        return rows
