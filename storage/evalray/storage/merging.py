"""Many files of rows as one, in bounded memory.

Rows are sorted by sample within each stretch of 48 MB, and row groups are small. So a filter on a task reads one
group of each stretch, and no sort has to hold or spill a whole table.
"""

from collections.abc import Iterable, Iterator
from typing import IO

import pyarrow as pa
import pyarrow.parquet as pq

from evalray.storage.backend import StorageBackend
from evalray.storage.damage import MISSING, damage_error
from evalray.storage.files import opened

_STRETCH_BYTES = 48 << 20
_GROUP_BYTES = 4 << 20
_ORDER = ("task_id", "model", "sample")


def stored_rows(backend: StorageBackend, names: Iterable[str], schema: pa.Schema) -> Iterator[pa.Table]:
    """A column that a file lacks is NULL."""
    for name in names:
        try:
            with opened(backend, name) as file:
                for group in range(file.num_row_groups):
                    rows = file.read_row_group(group, use_threads=False)
                    have = set(rows.column_names)
                    columns = [
                        rows[field.name] if field.name in have else pa.nulls(len(rows), field.type) for field in schema
                    ]
                    yield pa.table(columns, schema=schema)
        except FileNotFoundError:
            raise damage_error(backend, {name: f"{MISSING}, or another run has taken over"}) from None


def _stretches(tables: Iterable[pa.Table]) -> Iterator[pa.Table]:
    held: list[pa.Table] = []
    size = 0
    for table in tables:
        held.append(table)
        size += table.nbytes
        if size >= _STRETCH_BYTES:
            stretch, held, size = pa.concat_tables(held).combine_chunks(), [], 0
            yield stretch
    if size:
        yield pa.concat_tables(held).combine_chunks()


def write_sorted(file: IO[bytes], tables: Iterable[pa.Table], schema: pa.Schema) -> None:
    """The sort is stable, so each sample's rows keep their order."""
    import pyarrow.compute as pc  # only the driver pays for this import

    keys = [name for name in _ORDER if name in schema.names]
    with pq.ParquetWriter(file, schema, compression="zstd", write_page_checksum=True) as writer:
        for stretch in _stretches(tables):
            order = pc.sort_indices(stretch, [(key, "ascending") for key in keys]) if keys else None
            size = max(1, len(stretch) * _GROUP_BYTES // stretch.nbytes)
            for start in range(0, len(stretch), size):
                group = stretch.slice(start, size) if order is None else stretch.take(order.slice(start, size))
                writer.write_table(group)
