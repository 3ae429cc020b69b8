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
from evalray.storage.store import ALL_TABLES, THROUGH, Store, TableFiles
from evalray.storage.writer import Committer


def _queried(place: StorageBackend, query: str) -> Iterator[pa.Table]:
    try:
        with database(place) as db:
            for batch in db.sql(query).to_arrow_reader(20_000):
                yield pa.Table.from_batches([batch])
    except (duckdb.Error, OSError) as error:
        raise StoreError(f"store: the samples in {place.root} cannot be read: {error}") from error


def _rows(store: Store, table: str, sources: TableFiles, past: list[str]) -> Iterator[pa.Table]:
    place, schema = store.place, store.schema.stored[table]
    if table == "samples":
        return (each.cast(schema) for each in _queried(place, select_rows(store, table, [sources], stored=True)))
    tables = stored_rows(place, sources.names, schema)
    if not past or "attempt" not in schema.names:
        return tables
    dropped = pa.array(past)
    return (each.filter(pc.invert(pc.is_in(each["attempt"], dropped))) for each in tables)


def write_compacted(store: Store, table: str, sources: TableFiles, rows: Iterable[pa.Table], through: int) -> None:
    footer = {THROUGH: str(through).encode(), ALL_TABLES: json.dumps(list(store.schema.tables)).encode()}
    try:
        with store.place.writing(sources.compacted, over=sources.version) as file:
            write_sorted(file, rows, store.schema.stored[table].with_metadata(footer))
    except FileExistsError:
        raise StoreError(f"Another run has compacted {store.root} meanwhile. Repeat the command.") from None


def compact(store: Store, run_id: str, committer: Committer | None = None) -> None:
    """The caller is the store's writer. Stopping at any point leaves the store whole."""
    committer = committer or Committer(store, run_id)
    committer.settle()
    place, tables = store.place, store.sources(run_id)
    parts = [f"_open/{run_id}/{each}" for each in place.names(f"_open/{run_id}")]
    committer.exchange((), ())  # no other writer had begun, so none of the versions and parts just seen is another's
    replaced = _queried(place, past_attempts(store, [tables["samples"]])) if tables["samples"].parts else ()
    past = [attempt for each in replaced for attempt in each["attempt"].to_pylist()]
    for table, sources in reversed(tables.items()):  # `samples` last, since it says which attempts are past
        if sources.parts or not sources.version or (past and "sample" in store.schema.columns[table]):
            write_compacted(store, table, sources, _rows(store, table, sources, past), committer.last.number)
    committer.exchange((), committer.last.parts)
    committer.prune()
    place.delete(parts)
    for folder in PACKED:
        tidy(place, folder)
