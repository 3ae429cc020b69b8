"""Fold a run's parts into one file a table, which any Parquet reader can use."""

import shutil

import pyarrow.parquet as pq

from evalray.storage.files import published
from evalray.storage.reader import database, select_rows
from evalray.storage.schemas import TABLES
from evalray.storage.store import THROUGH, Store
from evalray.storage.writer import Committer

# Few rows where a row holds a whole answer, so that memory stays level.
_ROWS_PER_GROUP = {"answers": 2_000, "model_calls": 2_000, "tasks": 5_000}


def compact(store: Store, run_id: str) -> None:
    """The caller is the store's writer. Stopping at any point leaves the store whole."""
    through = str(Committer(store, run_id).last).encode()
    with database() as db:
        for table, sources in store.sources(run_id).items():
            if sources.compacted and not sources.parts:
                continue
            schema = TABLES[table].with_metadata({THROUGH: through})
            rows = db.sql(select_rows(table, [sources])).to_arrow_reader(_ROWS_PER_GROUP.get(table, 100_000))
            with (
                published(store.root / table / f"{run_id}.parquet", replace=True) as draft,
                pq.ParquetWriter(draft, schema, compression="zstd") as writer,
            ):
                for batch in rows:
                    writer.write_batch(batch.cast(schema))
    shutil.rmtree(store.open_folder(run_id), ignore_errors=True)
