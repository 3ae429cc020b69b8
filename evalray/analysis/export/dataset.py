"""An export's rows, and the two kinds of file that hold them."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from evalray.analysis.export.funnel import Funnel

Row = dict[str, Any]
TURNS = pa.list_(pa.struct({"role": pa.string(), "content": pa.string()}))
WHOSE = {"id": pa.string(), "model": pa.string(), "task_id": pa.string(), "sample": pa.int64()}
_GROUP_BYTES = 16 << 20


@dataclass
class Dataset:
    about: str
    schema: pa.Schema
    funnel: Funnel[Any]
    rows: Iterable[Row]
    notes: list[str]
    sources: Counter[tuple[str, str]]  # rows by model, and by rubric or role


def write_jsonl(path: Path, rows: Iterable[Row], schema: pa.Schema | None = None) -> None:
    with path.open("w", encoding="utf-8", newline="\n") as file:
        for row in rows:
            line = json.dumps(row, ensure_ascii=False, default=str)
            for mark in "\x85\u2028\u2029":  # some readers end a line at these
                line = line.replace(mark, f"\\u{ord(mark):04x}")
            file.write(line + "\n")


def _groups(rows: Iterable[Row], schema: pa.Schema) -> Iterator[pa.Table]:
    held, size = [], 0
    waiting = iter(rows)
    while some := list(islice(waiting, 32)):
        held.append(pa.Table.from_pylist(some, schema))
        if (size := size + held[-1].nbytes) >= _GROUP_BYTES:
            yield pa.concat_tables(held)
            held, size = [], 0
    if held:
        yield pa.concat_tables(held)


def write_parquet(path: Path, rows: Iterable[Row], schema: pa.Schema) -> None:
    with path.open("wb") as file, pq.ParquetWriter(file, schema, compression="zstd") as writer:
        for group in _groups(rows, schema):
            writer.write_table(group)
