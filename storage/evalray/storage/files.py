"""Files that appear whole or not at all."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from evalray.core.outcomes import UsageError

DRAFT = ".draft"


@contextmanager
def published(path: Path, *, replace: bool = False) -> Iterator[Path]:
    """Yield a draft to write to. Unless `replace` is set, an existing `path` is a FileExistsError."""
    draft = path.with_name(f".{uuid.uuid4().hex}{DRAFT}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield draft
        with draft.open("rb") as written:
            os.fsync(written.fileno())
        if replace:
            draft.replace(path)
        else:
            os.link(draft, path)
    except OSError as error:
        if isinstance(error, FileExistsError) and path.exists():
            raise
        raise UsageError(f"store: {path.parent} cannot be written to: {error.strerror or error}.") from error
    finally:
        with suppress(OSError):
            draft.unlink()


def write_table(path: Path, table: pa.Table, **options: object) -> None:
    with published(path) as draft:
        pq.write_table(table, draft, compression="zstd", **options)


def opened(path: Path) -> pq.ParquetFile:
    try:
        return pq.ParquetFile(path)
    except pa.ArrowInvalid as error:
        raise UsageError(f"{path} is damaged, or was not copied whole: {error}") from None


def listed(folder: Path, ending: str) -> list[Path]:
    """A folder's files in order of name, without the hidden ones that file managers leave."""
    return sorted(each for each in folder.glob(f"*{ending}") if not each.name.startswith("."))
