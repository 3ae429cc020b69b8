"""Files that appear whole or not at all."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

DRAFT = ".draft"


@contextmanager
def published(path: Path, *, replace: bool = False) -> Iterator[Path]:
    """Yield a draft to write to. Unless `replace` is set, an existing `path` is a FileExistsError."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex}{DRAFT}")
    try:
        yield draft
        with draft.open("rb") as written:
            os.fsync(written.fileno())
        if replace:
            draft.replace(path)
        else:
            os.link(draft, path)
    finally:
        draft.unlink(missing_ok=True)


def write_table(path: Path, table: pa.Table, rows_per_group: int | None = None) -> None:
    with published(path) as draft:
        pq.write_table(table, draft, compression="zstd", row_group_size=rows_per_group)


def listed(folder: Path, ending: str) -> list[Path]:
    """A folder's files in order of name, without the hidden ones that file managers leave."""
    return sorted(each for each in folder.glob(f"*{ending}") if not each.name.startswith("."))
