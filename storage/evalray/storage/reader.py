"""The store as DuckDB views: `samples` is the latest run, and `all_samples` is every run."""

import re
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path

import duckdb
import pyarrow as pa

from evalray.core.outcomes import UsageError
from evalray.storage.files import listed
from evalray.storage.schemas import PACK, RUNS, TABLES
from evalray.storage.store import Sources, Store

_ATTEMPTS = 5


def database() -> duckdb.DuckDBPyConnection:
    """In memory, and never downloading an extension."""
    return duckdb.connect(config={"autoinstall_known_extensions": False})


def _sql(name: str) -> str:
    return (files("evalray.storage") / "views" / f"{name}.sql").read_text("utf-8")


def _literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def _scan(db: duckdb.DuckDBPyConnection, name: str, paths: Sequence[Path], schema: pa.Schema) -> str:
    if not paths:
        db.register(f"_no_{name}", schema.empty_table())
        return f"_no_{name}"
    # DuckDB takes a path as a pattern, and "a=b" in one as a column.
    patterns = ", ".join(_literal(re.sub(r"([*?\[])", r"[\1]", str(path))) for path in paths)
    return f"read_parquet([{patterns}], hive_partitioning = false)"


def select_rows(db: duckdb.DuckDBPyConnection, table: str, sources: Sequence[Sources]) -> str:
    """A query for the table's rows in these files."""
    rows = _scan(db, table, [path for each in sources for path in each.paths], TABLES[table])
    if table == "samples" and any(each.parts for each in sources):
        return _sql("current_samples").format(rows=rows)
    return f"SELECT * FROM {rows}"


def _snapshot(store: Store) -> dict[str, dict[str, Sources]]:
    return {run_id: store.sources(run_id) for run_id in store.run_ids()}


def _connect(store: Store, runs: dict[str, dict[str, Sources]]) -> duckdb.DuckDBPyConnection:
    db = database()
    latest = list(runs)[-1:]
    db.execute(f"SET VARIABLE latest_run = {_literal(''.join(latest))}")
    for table in TABLES:
        db.execute(f"CREATE VIEW {table} AS {select_rows(db, table, [runs[each][table] for each in latest])}")
        db.execute(f"CREATE VIEW all_{table} AS {select_rows(db, table, [each[table] for each in runs.values()])}")
    for name, folder, schema in (("_starts", "runs", RUNS), ("_packs", "blobs", PACK)):
        db.execute(f"CREATE VIEW {name} AS FROM {_scan(db, folder, listed(store.root / folder, '.parquet'), schema)}")
    db.execute(_sql("derived"))
    return db


def query(store: Store, text: str, parameters: Sequence[object] = ()) -> pa.Table:
    """Run a query. If a run was compacted meanwhile, its files have moved, and the query is run again."""
    for _ in range(_ATTEMPTS):
        try:
            runs = _snapshot(store)
        except FileNotFoundError:
            continue
        try:
            with _connect(store, runs) as db:
                relation = db.sql(text, params=parameters or None)  # None for a statement with no rows
                answer = pa.table({}) if relation is None else relation.to_arrow_table()
        except duckdb.Error as error:
            if not _compacted_since(store, runs):
                raise UsageError(str(error)) from error
        else:
            if not _compacted_since(store, runs):
                return answer
    raise UsageError(f"{store.root} kept changing while it was read. Try again.")


def _compacted_since(store: Store, runs: dict[str, dict[str, Sources]]) -> bool:
    try:
        return any(
            now.through != then[table].through
            for run_id, then in runs.items()
            for table, now in store.sources(run_id).items()
        )
    except FileNotFoundError:
        return True
