"""Limits for SQL that arrives from a browser: it reads the store's views, and does nothing else."""

import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import duckdb
import pyarrow as pa

from evalray.core.outcomes import UsageError
from evalray.storage.backend import StorageBackend
from evalray.storage.catalog import address, pattern
from evalray.storage.folder import Folder
from evalray.storage.schemas import PACKED
from evalray.storage.syntax import literal, parse_select

ROW_LIMIT = 1000
_SECONDS = 10.0
_ANSWER_BYTES = 64 << 20
# Others read files, or change settings although they are called from a SELECT.
_TABLE_FUNCTIONS = {"range", "generate_series", "unnest", "json_each", "json_tree", "duckdb_columns", "duckdb_views"}
# It binds any statement that it is given as text, and binding EXPORT DATABASE makes a folder.
_PLANNER = "json_serialize_plan"


def confine(db: duckdb.DuckDBPyConnection, backend: StorageBackend, tables: Iterable[str]) -> None:
    """Only the store's own folders can be read: the user may keep other files beside them."""
    folders = [address(backend, f"{folder}/") for folder in (*tables, *PACKED, "runs", "_open")]
    allowed = ", ".join(
        map(literal, {*folders, *map(pattern, folders)} if isinstance(backend, Folder) else ["evalray://"])
    )
    db.execute(
        f"SET temp_directory = ''; SET memory_limit = '2GB'; SET allowed_directories = [{allowed}];"
        "SET autoload_known_extensions = false; SET enable_external_access = false; SET lock_configuration = true"
    )


def require_harmless(db: duckdb.DuckDBPyConnection, text: str) -> None:
    for node in parse_select(db, text):
        if node.get("type") == "TABLE_FUNCTION" and isinstance(function := node["function"], dict):
            if (name := str(function.get("function_name")).lower()) not in _TABLE_FUNCTIONS:
                raise UsageError(f"{name}() cannot be used here. `evalray sql` takes it.")
        elif str(node.get("function_name")).lower() == _PLANNER:
            raise UsageError(f"{_PLANNER}() cannot be used here. `evalray sql` takes it.")
        elif node.get("type") == "BASE_TABLE" and set("./\\") & set(name := str(node["table_name"])):
            raise UsageError(f"Only the store's views can be read here, and {name!r} is not one.")


@contextmanager
def deadline(db: duckdb.DuckDBPyConnection) -> Iterator[None]:
    ended, late = threading.Event(), threading.Event()

    def watch() -> None:
        pause = _SECONDS
        while not ended.wait(pause):  # again and again, since an interruption between two steps is forgotten
            late.set()
            db.interrupt()
            pause = 0.1

    watcher = threading.Thread(target=watch, name="deadline", daemon=True)
    watcher.start()
    try:
        yield
    except (duckdb.Error, OSError):
        if late.is_set():
            raise UsageError(f"The query was stopped after {_SECONDS:g} s. `evalray sql` has no limit.") from None
        raise
    finally:
        ended.set()
        watcher.join()


def bounded(answer: pa.Table) -> pa.Table:
    if answer.nbytes > _ANSWER_BYTES:
        raise UsageError(f"The answer is over {_ANSWER_BYTES >> 20} MB. Ask for fewer rows or columns.")
    return answer
