"""Fold a run's parts into one file a table, which any Parquet reader can use."""

import json
from collections.abc import Iterable, Iterator

import duckdb
import pyarrow as pa
import pyarrow.compute as pc

from evalray.storage.backend import StorageBackend, StoreError
from evalray.storage.catalog import database, past_attempts, select_rows
from evalray.storage.merging import stored_rows, write_sorted
from evalray.storage.packs import tidy
from evalray.storage.schemas import PACKED
from evalray.storage.store import ALL_TABLES, INCLUDED_COMMIT, Store, TableFiles, part_path
from evalray.storage.writer import Committer


def _queried(backend: StorageBackend, query: str) -> Iterator[pa.Table]:
    try:
        with database(backend) as db:
            for batch in db.sql(query).to_arrow_reader(20_000):
                yield pa.Table.from_batches([batch])
    except (duckdb.Error, OSError) as error:
        raise StoreError(f"store: the samples in {backend.root} cannot be read: {error}") from error


def _rows(store: Store, table: str, sources: TableFiles, past: list[str]) -> Iterator[pa.Table]:
    backend, schema = store.backend, store.schema.stored[table]
    if table == "samples":
        return (rows.cast(schema) for rows in _queried(backend, select_rows(store, table, [sources], stored=True)))
    tables = stored_rows(backend, sources.names, schema)
    if not past or "attempt" not in schema.names:
        return tables
    dropped = pa.array(past)
    return (rows.filter(pc.invert(pc.is_in(rows["attempt"], dropped))) for rows in tables)


def write_compacted(store: Store, table: str, sources: TableFiles, rows: Iterable[pa.Table], included: int) -> None:
    footer = {INCLUDED_COMMIT: str(included).encode(), ALL_TABLES: json.dumps(list(store.schema.tables)).encode()}
    try:
        with store.backend.writing(sources.compacted, over=sources.version) as file:
            write_sorted(file, rows, store.schema.stored[table].with_metadata(footer))
    except FileExistsError:
        raise StoreError(f"Another run has compacted {store.root} meanwhile. Repeat the command.") from None


def compact(store: Store, run_id: str, committer: Committer | None = None) -> None:
    """The caller is the store's writer. Stopping at any point leaves the store whole."""
    committer = committer or Committer(store, run_id)
    committer.settle()
    backend, tables = store.backend, store.sources(run_id)
    parts = [part_path(run_id, part) for part in backend.names(f"_open/{run_id}")]
    committer.exchange((), ())  # no other writer had begun, so none of the versions and parts just seen is another's
    replaced = _queried(backend, past_attempts(store, [tables["samples"]])) if tables["samples"].parts else ()
    past = [attempt for rows in replaced for attempt in rows["attempt"].to_pylist()]
    for table, sources in reversed(tables.items()):  # `samples` last, since it says which attempts are past
        if sources.parts or not sources.version or (past and "sample" in store.schema.columns[table]):
            write_compacted(store, table, sources, _rows(store, table, sources, past), committer.last.number)
    committer.exchange((), committer.last.parts)
    committer.prune()
    backend.delete(parts)
    for folder in PACKED:
        tidy(backend, folder)
