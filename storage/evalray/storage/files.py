"""Parquet files in a store."""

from collections.abc import Callable, Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pyarrow as pa
import pyarrow.parquet as pq

from evalray.storage.backend import StorageBackend
from evalray.storage.damage import DAMAGED, MISSING, Damage, DamageError, damage_error

Footers = dict[str, dict[bytes, bytes]]  # by file


def write_table(
    backend: StorageBackend, name: str, table: pa.Table, *, over: str | None = None, **options: object
) -> None:
    with backend.writing(name, over=over) as file:
        pq.write_table(table, file, compression="zstd", write_page_checksum=True, **options)


@contextmanager
def opened(backend: StorageBackend, name: str) -> Iterator[pq.ParquetFile]:
    """Read it without Arrow's threads, which can hang Python's exit when they call a Python file."""
    with backend.reading(name) as file:
        try:
            yield pq.ParquetFile(file, pre_buffer=False, page_checksum_verification=True)
        except (pa.ArrowInvalid, pa.ArrowNotImplementedError, UnicodeDecodeError, OSError) as error:
            if isinstance(error, OSError) and (type(error) is not OSError or error.errno):
                raise  # the system's own; Arrow reports bad bytes as a bare OSError
            raise damage_error(backend, {name: DAMAGED}) from error


def read_footer(backend: StorageBackend, name: str, read_up_to: float = 0) -> dict[bytes, bytes]:
    """The file's metadata. A file that unpacks to `read_up_to` bytes or less is read through, to find damage inside."""
    with opened(backend, name) as file:
        groups = range(file.num_row_groups)
        if read_up_to and sum(file.metadata.row_group(group).total_byte_size for group in groups) <= read_up_to:
            for group in groups:
                file.read_row_group(group, use_threads=False).validate(full=True)
        return dict(file.metadata.metadata or {})


def read_footers(
    backend: StorageBackend, names: Collection[str], depth: Callable[[str], float] = lambda _: 0
) -> tuple[Footers, Damage]:
    """`depth` gives each file's `read_up_to`."""
    footers, damage = {}, {}

    def read(name: str) -> None:
        try:
            footers[name] = read_footer(backend, name, depth(name))
        except FileNotFoundError:
            damage[name] = MISSING
        except DamageError:
            damage[name] = DAMAGED

    with ThreadPoolExecutor(8) as threads:
        list(threads.map(read, names))
    return footers, damage
