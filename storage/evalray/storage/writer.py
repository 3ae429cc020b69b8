"""Rows become visible exactly once: any process writes immutable parts, and the driver alone commits them."""

import json
import threading
import time
import uuid
from collections import defaultdict, deque
from collections.abc import Collection, Sequence
from contextlib import suppress

import pyarrow as pa

from evalray.storage.backend import StoreError
from evalray.storage.files import write_table
from evalray.storage.index import Index
from evalray.storage.merging import stored_rows, write_sorted
from evalray.storage.rows import Rows
from evalray.storage.schemas import PACKED
from evalray.storage.store import Commit, Store, commit_name, part_path, table_of

_MERGED_AT = 24  # parts of one table and generation
_LARGE_BYTES = 8 << 20  # a part of this size is not merged again
_KEPT_COMMITS = 16
_GRACE_SECONDS = 600  # for which a query can go on reading parts that have been merged
_INDEXED_EVERY = 512  # commits


def write_parts(store: Store, run_id: str, rows: Rows) -> list[str]:
    """Write one part for each table that has rows. Returns their names, to be committed."""
    batch = uuid.uuid4().hex
    names = []
    for table, some in rows.items():
        if some:
            schema = store.schema.stored[table]
            if unknown := set(some[0]) - set(schema.names):
                raise ValueError(f"{table} has no column {unknown.pop()}")
            names.append(f"{batch}.{table}.part")
            stamped = pa.Table.from_pylist([{**row, "run_id": run_id} for row in some], schema)
            write_table(store.backend, part_path(run_id, names[-1]), stamped)
    return names


class Committer:
    """It begins with a commit that is never deleted. That is the number an earlier writer needs next, so it is fenced.

    A thread merges small parts as they add up, so commits and queries stay quick however long the run is.
    """

    def __init__(self, store: Store, run_id: str) -> None:
        self.store, self.run_id = store, run_id
        self._lease = store.lease
        self._lock = threading.RLock()
        # Only its own parts, by table and generation: an earlier writer may yet finish compacting the others.
        self._small: dict[tuple[str, int], list[str]] = defaultdict(list)
        self._old_commits: deque[int] = deque()
        self._old_parts: deque[tuple[float, str]] = deque()
        self._upkeep: threading.Thread | None = None
        self._failure: Exception | None = None
        self.last = self._take_over()
        self._indexed = self.last.number

    def _write(self, commit: Commit) -> None:
        if self._lease:
            self._lease.confirm()
        self.store.write_commit(self.run_id, commit)

    def _take_over(self) -> Commit:
        while True:
            last = self.store.last_commit(self.run_id)
            with suppress(FileExistsError):
                self._write(first := Commit(last.number + 1, last.parts))
                if self.store.commit_numbers(self.run_id)[-1] == first.number:
                    return first

    def commit(self, parts: Sequence[str]) -> None:
        with self._lock:
            if self._failure:
                raise self._failure
            self.exchange(parts, ())
            for part in parts:
                self._small[table_of(part), 0].append(part)
            if len(self._old_commits) > 2 * _KEPT_COMMITS and not (self._upkeep and self._upkeep.is_alive()):
                self._upkeep = threading.Thread(target=self._keep_up, name="upkeep", daemon=False)
                self._upkeep.start()

    def exchange(self, added: Sequence[str], dropped: Collection[str]) -> None:
        with self._lock:
            number = self.last.number + 1
            kept = {part: since for part, since in self.last.parts.items() if part not in dropped}
            commit = Commit(number, dict.fromkeys(added, number) | kept)
            try:
                self._write(commit)
            except FileExistsError:
                raise StoreError(f"Another run has taken over {self.store.root}, so this one stops.") from None
            except BaseException:
                # It may have landed even so, as after Ctrl-C, and the next commit must not take that for a rival's.
                with suppress(StoreError, FileNotFoundError):
                    if json.loads(self.store.backend.read(commit_name(self.run_id, number))) == commit.parts and added:
                        self.last = commit
                raise
            self.last = commit
            self._old_commits.append(number)
            self.store.back_up_commit(self.run_id, commit)

    def settle(self) -> None:
        """Wait for the thread. The parts so far will not be merged, so the caller may compact them."""
        with self._lock:
            self._small.clear()
        if self._upkeep:
            self._upkeep.join()
        self._small.clear()

    def prune(self, kept: int = 1) -> None:
        """Delete the commits and the parts that have been replaced."""
        names = [commit_name(self.run_id, self._old_commits.popleft()) for _ in range(len(self._old_commits) - kept)]
        while self._old_parts and self._old_parts[0][0] < time.monotonic() - _GRACE_SECONDS:
            names.append(self._old_parts.popleft()[1])
        self.store.backend.delete(names)

    def _keep_up(self) -> None:
        try:
            with self._lock:
                kinds = sorted(self._small)
            for table, generation in kinds:
                self._merge(table, generation)
            self.prune(_KEPT_COMMITS)
            if self.last.number - self._indexed >= _INDEXED_EVERY:
                self._indexed = self.last.number
                for folder in PACKED:
                    Index(self.store.backend, folder).publish()
        except Exception as error:  # noqa: BLE001 - the next commit raises it
            self._failure = error

    def _merge(self, table: str, generation: int) -> None:
        with self._lock:
            if len(self._small[table, generation]) < _MERGED_AT:
                return
            parts = self._small.pop((table, generation))
        backend, merged = self.store.backend, f"{uuid.uuid4().hex}.{table}.part"
        names = [part_path(self.run_id, part) for part in parts]
        schema = self.store.schema.stored[table]
        with backend.writing(part_path(self.run_id, merged)) as file:
            write_sorted(file, stored_rows(backend, names, schema), schema)
            small = file.tell() < _LARGE_BYTES
        with self._lock:
            self.exchange([merged], set(parts))
            if small:
                self._small[table, generation + 1].append(merged)
        self._old_parts += [(time.monotonic(), name) for name in names]
