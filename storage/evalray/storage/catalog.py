"""The store's views in DuckDB. A view is bound to its files only when a query names it, so that a start is quick."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path

import duckdb
import pyarrow as pa

from evalray.core.keys import digest
from evalray.core.resources import resource
from evalray.storage.across import AcrossRuns
from evalray.storage.backend import StorageBackend
from evalray.storage.declarations import built_in, shared_views
from evalray.storage.folder import Folder
from evalray.storage.recorded_views import create_views
from evalray.storage.schemas import PACK, PACK_VIEWS, RUNS, sql_type
from evalray.storage.store import Store, TableFiles, run_of
from evalray.storage.syntax import literal

UNBOUND = "evalray has not bound this view to its files"
_FOLDERS = {"runs": "runs", **PACK_VIEWS}  # by view


def database(backend: StorageBackend) -> duckdb.DuckDBPyConnection:
    """In memory, never downloading an extension, and never taking a variable of ours for a table."""
    db = duckdb.connect(config={"autoinstall_known_extensions": False, "python_enable_replacements": False})
    db.execute("SET enable_progress_bar = false; SET GLOBAL parquet_metadata_cache = true")
    if isinstance(backend, Folder):
        db.execute("SET enable_external_file_cache = false")  # the system has one
    else:
        from evalray.storage.bridge import Bridge

        db.register_filesystem(Bridge(backend))  # type: ignore[arg-type]
    return db


def address(backend: StorageBackend, name: str, version: str | None = None) -> str:
    return (
        f"{backend.root}/{name}" if isinstance(backend, Folder) else f"evalray://{digest(str(version).encode())}/{name}"
    )


def _sql(name: str) -> str:
    return resource(__name__, f"views/{name}.sql")


def _texts(texts: Iterable[str]) -> str:
    return f"([{', '.join(map(literal, texts))}]::VARCHAR[])"


def _nothing(schema: pa.Schema, ending: str = "LIMIT 0") -> str:
    columns = ", ".join(f'NULL::{sql_type(column.type)} AS "{column.name}"' for column in schema)
    return f"(SELECT {columns} {ending})"


def pattern(path: str) -> str:
    return re.sub(r"([*?\[])", r"[\1]", path)


def _read(addresses: Iterable[str], options: str = "") -> str:
    """DuckDB takes a path as a pattern, and "a=b" in one as a column."""
    patterns = ", ".join(literal(pattern(path)) for path in addresses)
    return f"read_parquet([{patterns}], hive_partitioning = false{options})"


def _stored(store: Store, table: str, sources: Sequence[TableFiles]) -> str:
    """A column that the files lack is NULL."""
    backend, empty = store.backend, _nothing(store.schema.stored[table])
    addresses = [
        address(backend, name, None if name in source.parts else source.version)
        for source in sources
        for name in source.names
    ]
    if not addresses:
        return empty
    return f"({empty} UNION ALL BY NAME FROM {_read(addresses, ', union_by_name = true')})"


def past_attempts(store: Store, samples: Sequence[TableFiles]) -> str:
    return _sql("past_attempts").format(rows=_stored(store, "samples", samples))


def select_rows(
    store: Store,
    table: str,
    sources: Sequence[TableFiles],
    past: Collection[str] = (),
    *,
    stored: bool = False,
) -> str:
    """A query for the table's rows in these files, less those of `past` attempts."""
    rows = _stored(store, table, sources)
    if table == "samples" and any(source.parts for source in sources):
        rows = f"({_sql('current_samples').format(rows=rows)})"
    elif past and "sample" in store.schema.columns[table]:
        rows += f" WHERE attempt IS NULL OR attempt NOT IN (SELECT unnest(split({literal(' '.join(past))}, ' ')))"
    columns = ", ".join(f'"{name}"' for name in (store.schema.stored if stored else store.schema.tables)[table].names)
    return f"SELECT {columns} FROM {rows}"


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.lower()))


def _creating(views: Mapping[str, str]) -> str:
    return "".join(f'CREATE OR REPLACE VIEW "{name}" AS {query};\n' for name, query in views.items())


class Catalog:
    def __init__(
        self, store: Store, db: duckdb.DuckDBPyConnection, run_id: str | None, across: AcrossRuns | None = None
    ) -> None:
        self._store, self._db = store, db
        self.schema = store.schema
        self._bound: dict[str, object] = {}
        self._past: dict[str, tuple[TableFiles, list[str]]] = {}  # by run
        # Until it is bound, a view has its columns and fails, so that it can never pass for an empty one.
        failing = f"WHERE error({literal(UNBOUND)})"
        tables = self.schema.tables
        views = {prefix + name: _nothing(tables[name], failing) for prefix in ("", "all_") for name in tables}
        for name in _FOLDERS:
            views[name] = _sql(name).format(rows=_nothing(RUNS if name == "runs" else PACK, failing), order=_texts([]))
        selections = across.views(self.schema.columns) if across else {}
        self.file_views = views.keys() - selections.keys()
        db.execute(_creating(views) + _sql("task_definition") + _creating(selections))
        db.execute(_sql("derived") + _creating(built_in().views))
        ours, recorded = selections | shared_views() | built_in().views, self.schema.recorded_views(run_id)
        self._queries = ours | recorded
        self.view_faults = create_views(db, recorded, {*views, *ours}) if recorded else {}
        for name, fault in self.view_faults.items():
            message = f"The view {name}, which a run recorded, cannot be used: {fault}"
            db.execute(_creating({name: f"SELECT NULL AS unusable_view WHERE error({literal(message)})"}))

    def named_by(self, text: str) -> set[str]:
        """The views over files that a query may read. One too many costs a look at the store."""
        found, fresh = set[str](), _words(text)
        while fresh:
            found |= fresh
            fresh = {word for name in fresh & self._queries.keys() for word in _words(self._queries[name])} - found
        return found & self.file_views

    def bind(
        self, views: Collection[str], run_id: str | None, starts: list[str], unsound: Collection[str]
    ) -> list[TableFiles]:
        """Bring these views up to date, showing that run or the latest. Returns the tables' files.

        The `unsound` packs and starts are left out: the caller has found that the query does not need them.
        """
        store = self._store
        every = store.run_ids(starts)
        shown = [run_id] if run_id else every[-1:]
        runs = {view: every if view.startswith("all_") else shown for view in views if view not in _FOLDERS}
        found = {}
        for run in every:
            if tables := {view.removeprefix("all_") for view, some in runs.items() if run in some}:
                found[run] = store.sources(run, tables | {"samples"})
        for view, some in runs.items():
            table = view.removeprefix("all_")
            sources = [found[run][table] for run in some]
            detail = table != "samples" and "sample" in self.schema.columns[table]
            past = [attempt for run in some if detail for attempt in self._past_attempts(run, found[run]["samples"])]
            if self._bound.get(view) != (sources, past):
                self._replace(view, (sources, past), select_rows(store, table, sources, past))
        for view in _FOLDERS.keys() & views:
            self._bind_folder(view, starts, every, unsound)
        return [sources for tables in found.values() for sources in tables.values()]

    def _past_attempts(self, run: str, samples: TableFiles) -> list[str]:
        if not samples.parts:
            return []
        if run not in self._past or self._past[run][0] != samples:
            found = self._db.execute(past_attempts(self._store, [samples])).fetchall()
            self._past[run] = samples, sorted(attempt for (attempt,) in found)
        return self._past[run][1]

    def _bind_folder(self, view: str, starts: list[str], order: list[str], unsound: Collection[str]) -> None:
        backend, folder = self._store.backend, _FOLDERS[view]
        names = starts if view == "runs" else [f"{folder}/{name}" for name in backend.names(folder)]
        addresses = [
            address(backend, name) for name in names if Path(name).suffix == ".parquet" and name not in unsound
        ]
        unknown = [run_of(start) for start in starts if start in unsound] if view == "runs" else []
        if self._bound.get(view) != (addresses, unknown):
            rows = _read(addresses) if addresses else _nothing(RUNS if view == "runs" else PACK)
            if unknown:  # such a run is listed, with NULL for all but its id
                rows = f"(FROM {rows} UNION ALL BY NAME SELECT unnest({_texts(unknown)}) AS run_id)"
            self._replace(view, (addresses, unknown), _sql(view).format(rows=rows, order=_texts(order)))

    def _replace(self, view: str, bound: object, query: str) -> None:
        self._db.execute(_creating({view: query}))
        self._bound[view] = bound
