"""The SQL box. Its reader is confined, so a query can read the store's views and do nothing else."""

import io
import re
from collections.abc import Generator

import pyarrow as pa

from evalray.core.cells import abridged, plain, tuples, write_csv
from evalray.core.outcomes import UsageError
from evalray.storage.confinement import ROW_LIMIT
from evalray.storage.reader import Reader
from evalray.viewer.run import Row, sql

_CELL_CHARACTERS = 2000


def examples() -> list[Row]:
    """Each query of examples.sql, titled by the comment above it."""
    found = re.findall(r"^-- (.*)\n((?s:.*?));$", sql("examples"), re.MULTILINE)
    return [{"title": title, "query": query} for title, query in found]


def _query(body: Row) -> str:
    if not isinstance(query := body.get("query"), str) or not query.strip():
        raise UsageError("Write a query first.")
    return query


def _cell(value: object) -> str | None:
    """As text, because JavaScript would round a large integer."""
    if plain(value) is None:
        return None
    if isinstance(value, bytes):
        return f"{len(value):,} bytes"
    return abridged(value, _CELL_CHARACTERS)


def shown(reader: Reader, body: Row) -> Row:
    table = reader.query(_query(body), to_print=True)
    numbers = (pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal)
    return {
        "names": table.column_names,
        "numeric": [any(test(kind) for test in numbers) for kind in table.schema.types],
        "rows": [[_cell(value) for value in row] for row in tuples(table)],
        "more": len(table) >= ROW_LIMIT,
    }


def csv(reader: Reader, body: Row) -> Generator[bytes, None, None]:
    """Every row, a piece at a time."""
    for at, batch in enumerate(reader.batches(_query(body), to_print=True)):
        write_csv(file := io.StringIO(), None if at else batch.schema.names, tuples(batch))
        if piece := file.getvalue().encode():
            yield piece
