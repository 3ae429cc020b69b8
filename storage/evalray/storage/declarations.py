"""The tables and views that recipes add. A run records those of its recipe, so a store opens without that code."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from importlib import import_module
from pathlib import Path

from evalray.core.resources import resource
from evalray.core.tables import Columns
from evalray.storage.schemas import (
    ARROW_TYPES,
    FIRST_TABLES,
    PACK_VIEWS,
    PACKED,
    SAMPLE_KEY,
    SHARED_TABLES,
    TEXT,
    arrow_schema,
)

SYSTEM_NAME = re.compile(r"(duckdb|sqlite|pg|pragma)_.*")
_NAME = re.compile(r"[a-z][a-z0-9_]{0,62}")
_DEFINITION = re.compile(r"^\s*CREATE\s+(?:VIEW|MACRO)\s+(\w+)(?:\(\))?\s+AS\b", re.IGNORECASE | re.MULTILINE)


@dataclass(frozen=True)
class Declarations:
    tables: dict[str, Columns] = field(default_factory=dict)  # without the columns that name the sample
    views: dict[str, str] = field(default_factory=dict)  # the SELECT of each

    def encode(self) -> bytes:
        return json.dumps(vars(self)).encode()

    @classmethod
    def decode(cls, data: bytes) -> "Declarations":
        """Anyone may have written the store, so what no run could have declared is left out."""
        with suppress(ValueError, TypeError, AttributeError, RecursionError):
            read = cls(**json.loads(data))
            tables = {name: columns for name, columns in read.tables.items() if not table_fault(name, columns)}
            return cls(tables, {name: str(query) for name, query in read.views.items() if not name_fault(name)})
        return cls()


def split_views(sql: str) -> tuple[str, dict[str, str]]:
    """What comes before the first CREATE VIEW, and the query of each."""
    before, *pieces = _DEFINITION.split(re.sub(r"(?m)^\s*--.*", "", sql))
    queries = (query.strip().removesuffix(";") for query in pieces[1::2])
    return before.strip(), dict(zip(pieces[::2], queries, strict=True))


@cache
def shared_views() -> dict[str, str]:
    return split_views(resource(__name__, "views/derived.sql"))[1]


def name_fault(name: str) -> str | None:
    if not _NAME.fullmatch(name):
        return "a name has up to 63 lower-case letters, digits and underscores, and starts with a letter"
    if name in (*SHARED_TABLES, *shared_views(), *PACK_VIEWS, *PACKED, "runs") or name.startswith("all_"):
        return "evalray uses that name"
    return "DuckDB uses that name" if SYSTEM_NAME.fullmatch(name) else None


def table_fault(name: str, columns: Columns) -> str | None:
    for column, column_type in columns.items():
        if column in (*SAMPLE_KEY, "attempt"):
            return f"evalray adds the column {column} itself"
        if not _NAME.fullmatch(column) or column_type not in ARROW_TYPES:
            return f"the column {column!r} needs a name in lower-case letters, digits and underscores"
    return name_fault(name)


def _recipe_files(name: str) -> Iterator[str]:
    """Read as data, because importing a recipe would load the browser and the models."""
    for root in import_module("evalray").__path__:
        yield from (path.read_text("utf-8") for path in sorted(Path(root).glob(f"recipes/*/{name}")))


@cache
def built_in() -> Declarations:
    """Every store has these, whichever recipes ran in it."""
    tables = [json.loads(text)["tables"] for text in _recipe_files("tables.json")]
    views = split_views("\n".join(_recipe_files("views.sql")))[1]
    return Declarations({name: columns for some in tables for name, columns in some.items()}, views)


@cache
def first_tables() -> list[str]:
    """Those that the first release wrote for every run, without listing them."""
    recipes = map(json.loads, _recipe_files("tables.json"))
    return [*FIRST_TABLES, *(name for recipe in recipes if recipe.get("first_release") for name in recipe["tables"])]


class StoreSchema:
    """A table has the columns of all the runs that declare it, and is NULL where a run lacks one."""

    def __init__(self, runs: Mapping[str, Declarations]) -> None:
        self.runs = runs  # the latest last
        self.recipe_tables: dict[str, Columns] = {}
        for declared in (built_in(), *runs.values()):
            for name in (name for name in declared.tables if name not in built_in().views):
                known = self.recipe_tables.get(name, {})
                self.recipe_tables[name] = known | declared.tables[name] | known  # the first order and type hold
        self.columns = SHARED_TABLES | {name: SAMPLE_KEY | columns for name, columns in self.recipe_tables.items()}
        self.tables = {name: arrow_schema(columns) for name, columns in self.columns.items()}
        # The files have one more column. It marks an unfinished attempt's rows, which show until another replaces it.
        self.stored = {
            name: arrow_schema(columns | {"attempt": TEXT}) if "sample" in columns else self.tables[name]
            for name, columns in self.columns.items()
        }

    def recorded_views(self, run_id: str | None) -> dict[str, str]:
        """Where runs define a view differently, this run's definition holds, or else the latest."""
        runs = sorted(self.runs, key=lambda run: run == run_id)
        views = {name: query for run in runs for name, query in self.runs[run].views.items()}
        return {name: query for name, query in views.items() if name not in (*self.tables, *built_in().views)}

    def columns_of_type(self, column_type: str) -> list[tuple[str, str]]:
        """Each as its table and its name."""
        tables = self.columns.items()
        return [(table, name) for table, columns in tables for name in columns if columns[name] == column_type]
