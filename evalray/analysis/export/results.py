"""A store's current rows as plain Parquet, one file for each table."""

from itertools import chain
from pathlib import Path

import pyarrow.parquet as pq

from evalray.analysis.across import ALL_RUNS
from evalray.analysis.runs import store_folders
from evalray.core.outcomes import UsageError
from evalray.formats.destination import Destination
from evalray.storage.across import AcrossRuns
from evalray.storage.reader import Reader
from evalray.storage.store import Store

_ROWS_AT_ONCE = 10_000
_RUNS = "SELECT * EXCLUDE latest FROM runs SEMI JOIN samples USING (run_id) ORDER BY start_order"


def export_results(store: Store, run: str | None, out: Path) -> dict[str, int]:
    """Without `run`, each model's latest answers across runs. Returns the number of rows in each file."""
    if out.is_file():
        raise UsageError(f"{out} is a file. Give a folder.")
    with Reader(store, AcrossRuns(shared=False) if run in (None, ALL_RUNS) else run) as reader:
        # `datasets` cannot load a file with no rows.
        tables = [name for name in reader.schema.tables if len(reader.query(f'SELECT 1 FROM "{name}" LIMIT 1'))]
        if "samples" not in tables:
            raise UsageError(f"{store.root} holds no samples to export.")
        queries = {f"{name}.parquet": f'FROM "{name}"' for name in ("samples", *tables)} | {"runs.parquet": _RUNS}
        with Destination(out, list(queries), "export results", store_folders(store)).drafted() as draft:
            return {name: _write(reader, query, draft / name) for name, query in queries.items()}


def _write(reader: Reader, query: str, path: Path) -> int:
    batches = reader.batches(query, rows=_ROWS_AT_ONCE)
    first = next(batches)
    with pq.ParquetWriter(path, first.schema, compression="zstd") as writer:
        rows = 0
        for batch in chain([first], batches):
            writer.write_batch(batch)
            rows += len(batch)
    return rows
