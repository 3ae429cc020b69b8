"""The rows of a JSON, JSON Lines, CSV, TSV or Parquet file, streamed."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from evalray.core.outcomes import UsageError
from evalray.formats.delimited import delimited_rows
from evalray.formats.headers import Cells
from evalray.formats.json_rows import json_rows
from evalray.formats.streams import file_ending, open_text, uncompressed

Rows = Iterator[tuple[int, Cells]]

_PARQUET_BATCH = 64
_BUFFER = 1 << 20


def is_table(path: Path) -> bool:
    return file_ending(path) in _READERS


def table_name(path: Path) -> str:
    """The file's name without its endings."""
    return uncompressed(path).stem


def read_table(path: Path) -> Rows:
    """Each row with its first line; in Parquet, with its number."""
    try:
        yield from _READERS[file_ending(path)](path)
    except OSError as error:
        raise UsageError(f"{path}: cannot be read: {error.strerror or error}.") from None


def _json_rows(path: Path) -> Rows:
    with open_text(path, newline=None) as file:
        for line, row in json_rows(file, str(path)):
            yield line, list(row.items())


def _delimited_rows(path: Path, delimiters: str) -> Rows:
    with open_text(path, newline="") as file:
        yield from delimited_rows(file, str(path), delimiters)


def _parquet_rows(path: Path) -> Rows:
    # Imported here, as it takes longer than reading most text files.
    import pyarrow
    import pyarrow.parquet

    try:
        # Without a buffer size, Arrow loads a whole row group, which can be the whole file.
        with path.open("rb") as file:
            table = pyarrow.parquet.ParquetFile(file, buffer_size=_BUFFER, pre_buffer=False)
            batches = table.iter_batches(_PARQUET_BATCH, use_threads=False)
            for number, row in enumerate((row for batch in batches for row in batch.to_pylist()), 1):
                yield number, list(row.items())
    except (pyarrow.ArrowException, UnicodeDecodeError) as error:
        raise UsageError(f"{path}: not a readable Parquet file ({error}).") from None


_READERS: dict[str, Callable[[Path], Rows]] = {
    ".jsonl": _json_rows,
    ".ndjson": _json_rows,
    ".json": _json_rows,
    ".csv": partial(_delimited_rows, delimiters=",;\t"),
    ".tsv": partial(_delimited_rows, delimiters="\t,;"),
    ".parquet": _parquet_rows,
}
TABLE_ENDINGS = ", ".join(_READERS)
