"""Values by content key, packed into Parquet files. They need no commit: a key always means the same value.

A pack is deleted only when another holds all its values, so whoever misses one looks again.
"""

import re
import threading
import uuid
from collections.abc import Collection, Mapping
from contextlib import suppress
from functools import lru_cache

import pyarrow as pa

from evalray.storage.backend import StorageBackend
from evalray.storage.damage import DamageError
from evalray.storage.files import opened, write_table
from evalray.storage.index import Index, footer_for
from evalray.storage.schemas import PACK

_KEY = re.compile(r"[0-9a-f]{32}")
_ROWS_PER_GROUP = 16  # what one look-up has to read
_SMALL = ".small.parquet"
_FULL_BYTES = 4 << 20
_MERGED_AT = 32  # small packs of one process

_Values = dict[str, tuple[str, bytes]]  # by key: the kind and the data


def _full(values: _Values) -> bool:
    return sum(len(data) + 64 for _, data in values.values()) >= _FULL_BYTES


def _write(backend: StorageBackend, folder: str, values: Mapping[str, tuple[str, bytes]], *, small: bool) -> str:
    """The rows are in order of key, so that a query for one key reads one group of them."""
    name, keys = f"{folder}/{uuid.uuid4().hex}{_SMALL if small else '.parquet'}", sorted(values)
    rows = pa.table([keys, *zip(*map(values.get, keys), strict=True)], schema=PACK.with_metadata(footer_for(keys)))
    write_table(backend, name, rows, row_group_size=_ROWS_PER_GROUP, write_statistics=["digest"], use_dictionary=False)
    return name


def rescue(backend: StorageBackend, pack: str) -> None:
    """Copy what can still be read of a damaged pack into a new one."""
    values: _Values = {}
    with suppress(DamageError), opened(backend, pack) as file:
        for group in range(file.num_row_groups if file.schema_arrow.names == PACK.names else 0):
            with suppress(pa.ArrowException, OSError, UnicodeDecodeError):
                rows = file.read_row_group(group, use_threads=False).to_pylist()
                values |= {row["digest"]: (row["kind"], row["data"]) for row in rows if _KEY.fullmatch(row["digest"])}
    if values:
        _write(backend, pack.partition("/")[0], values, small=not _full(values))


def tidy(backend: StorageBackend, folder: str) -> None:
    """Merge the small packs that workers have left, and publish the index. It may be stopped at any point."""
    index = Index(backend, folder)
    index.load()

    @lru_cache(maxsize=64)
    def keys_in(pack: str) -> set[str]:
        with opened(backend, pack) as file:
            return set(file.read(["digest"], use_threads=False)["digest"].to_pylist())

    def settled(key: str) -> bool:
        """A worker's last merge leaves behind the packs that it replaced."""
        return any(not pack.endswith(_SMALL) and key in keys_in(pack) for pack, _ in index.find(key))

    small = [f"{folder}/{name}" for name in backend.names(folder) if name.endswith(_SMALL)]
    values: _Values = {}
    merged = []
    for name in small if len(small) > 1 else ():
        with suppress(FileNotFoundError), opened(backend, name) as file:
            rows = file.read(use_threads=False).to_pylist()
            values |= {row["digest"]: (row["kind"], row["data"]) for row in rows if not settled(row["digest"])}
            merged.append(name)
        if (full := _full(values)) or name == small[-1]:
            if values:
                index.add(_write(backend, folder, values, small=not full), sorted(values))
            backend.delete(merged)
            values, merged = {}, []
    index.publish()


class Packs:
    """Any thread may use it. `put` and `unsaved` never wait for the store."""

    def __init__(self, backend: StorageBackend, folder: str) -> None:
        self._backend, self._folder = backend, folder
        self.index = Index(backend, folder)
        self._unsaved: _Values = {}
        self._saving = threading.Lock()
        self._small: list[str] = []  # this process's small packs
        self._loose: _Values = {}  # and what they hold
        self._replaced: list[str] = []

    def may_hold(self, key: str) -> bool:
        """Without waiting for the store. If it is false, so is `get`."""
        return key in self._unsaved or not self.index.loaded or bool(self.index.find(key))

    def lacks(self, keys: Collection[str]) -> bool:
        """Whether any of the keys is in no pack, even after a look for new ones."""

        def unknown() -> bool:
            return any(key not in self._unsaved and not self.index.find(key) for key in keys)

        if unknown():
            self.index.refresh()
        return unknown()

    def get(self, key: str, *, insist: bool = False) -> bytes | None:
        """To `insist` is to look for new packs before giving up."""
        if held := self._unsaved.get(key) or self._loose.get(key):
            return held[1]
        if not _KEY.fullmatch(key):
            return None
        self.index.load()
        while True:
            for pack, row in self.index.find(key):
                try:
                    if (data := self._read(pack, row, key)) is not None:
                        return data
                except FileNotFoundError:
                    self.index.forget([pack])
                    insist = True
            if not insist:
                return None
            self.index.refresh()
            insist = False

    def _read(self, pack: str, row: int, key: str) -> bytes | None:
        with opened(self._backend, pack) as file:
            group, at = divmod(row, file.metadata.row_group(0).num_rows)
            rows = file.read_row_group(group, ["digest", "data"], use_threads=False)
        return bytes(rows["data"][at].as_py()) if rows["digest"][at].as_py() == key else None

    def put(self, key: str, kind: str, data: bytes) -> None:
        self._unsaved[key] = (kind, data)

    def unsaved(self) -> list[str]:
        return list(self._unsaved)

    def save(self, keys: list[str]) -> None:
        """Write those of the keys that the store lacks."""
        with self._saving:
            if keys:
                self.index.load()
            values = {key: self._unsaved[key] for key in keys if key in self._unsaved}
            if fresh := {key: value for key, value in values.items() if not self.index.find(key)}:
                self._append(fresh)
            for key in values:
                del self._unsaved[key]

    def _append(self, values: _Values) -> None:
        """Small packs are written at once. Now and then a new one repeats the earlier ones, and replaces them."""
        if _full(values):
            self.index.add(_write(self._backend, self._folder, values, small=False), sorted(values))
            return
        loose = self._loose | values
        full = _full(loose)
        merging = full or len(self._small) >= _MERGED_AT
        written = loose if merging else values
        name = _write(self._backend, self._folder, written, small=not full)
        self.index.add(name, sorted(written))
        if merging:
            # Those of the merge before, so that a listing which is under way cannot miss both the old and the new.
            self._backend.delete(self._replaced)
            self.index.forget(self._small)
            self._replaced, self._small = self._small, []
        self._small, self._loose = ([], {}) if full else ([*self._small, name], loose)
