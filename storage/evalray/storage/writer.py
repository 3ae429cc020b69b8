"""Rows become visible exactly once: any process writes immutable parts, and the driver alone commits them."""

import json
import uuid
from collections.abc import Mapping, Sequence

import pyarrow as pa

from evalray.core.outcomes import UsageError
from evalray.storage.files import published, write_table
from evalray.storage.schemas import TABLES
from evalray.storage.store import Store

Row = Mapping[str, object]
Rows = Mapping[str, Sequence[Row]]  # by table


def write_parts(store: Store, run_id: str, rows: Rows) -> list[str]:
    """Write one part for each table that has rows. Returns their names, to be committed."""
    batch = uuid.uuid4().hex
    names = []
    for table, some in rows.items():
        if some:
            if unknown := set(some[0]) - set(TABLES[table].names):
                raise ValueError(f"{table} has no column {unknown.pop()}")
            names.append(f"{batch}.{table}.part")
            stamped = [{**row, "run_id": run_id} for row in some]
            write_table(store.open_folder(run_id) / names[-1], pa.Table.from_pylist(stamped, TABLES[table]))
    return names


class Committer:
    def __init__(self, store: Store, run_id: str) -> None:
        self._folder = store.open_folder(run_id)
        self.last = max([*store.commits(run_id), *(each.through for each in store.sources(run_id).values())])

    def commit(self, parts: Sequence[str]) -> None:
        try:
            with published(self._folder / f"{self.last + 1:09}.json") as draft:
                draft.write_text(json.dumps(list(parts)))
        except FileExistsError:
            raise UsageError(f"Another run has written to {self._folder}. Only one may at a time.") from None
        self.last += 1
