"""Values by content key, packed into Parquet files. They need no commit: a key always means the same value."""

import threading
import uuid
from collections import defaultdict
from pathlib import Path

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from evalray.storage.files import listed, opened, write_table
from evalray.storage.schemas import PACK

_ROWS_PER_GROUP = 32  # what one look-up has to read
_REMEMBERED = 100_000  # keys that this process wrote, before they move to the index, which is more compact
_SMALL_BYTES = 1 << 20
_MERGED_BYTES = 16 << 20


def _prefix(key: str) -> int:
    return int(key[:16], 16)


def _write(folder: Path, rows: pa.Table) -> Path:
    """The rows are in order of key, so that a query for one key reads one group of them."""
    path = folder / f"{uuid.uuid4().hex}.parquet"
    write_table(path, rows, row_group_size=_ROWS_PER_GROUP, write_statistics=["digest"], use_dictionary=["kind"])
    return path


def merge_small_packs(folder: Path) -> None:
    """Nobody else may be reading the folder. Stopping at any point leaves every value in it at least once."""
    groups: dict[int, list[Path]] = defaultdict(list)
    total = 0
    for path in listed(folder, ".parquet"):
        if (size := path.stat().st_size) < _SMALL_BYTES:
            total += size
            groups[total // _MERGED_BYTES].append(path)
    for paths in (each for each in groups.values() if len(each) > 1):
        _write(folder, pa.concat_tables(opened(path).read() for path in paths).sort_by("digest"))
        for path in paths:
            path.unlink()


class _Index:
    """Where the keys were when it was built, in 16 bytes a key."""

    def __init__(self, folder: Path) -> None:
        self._paths = listed(folder, ".parquet")
        keys = [
            np.fromiter(map(_prefix, opened(path).read(["digest"])["digest"].to_pylist()), np.uint64)
            for path in self._paths
        ]
        self._starts = np.cumsum([0, *map(len, keys)])
        joined: NDArray[np.uint64] = np.concatenate([np.empty(0, np.uint64), *keys])
        self._order = np.argsort(joined)
        self._sorted = joined[self._order]

    def find(self, key: str) -> tuple[Path, int] | None:
        prefix = np.uint64(_prefix(key))
        at = np.searchsorted(self._sorted, prefix)
        if at == len(self._sorted) or self._sorted[at] != prefix:
            return None
        pack = int(np.searchsorted(self._starts, self._order[at], "right")) - 1
        return self._paths[pack], int(self._order[at] - self._starts[pack])


class Packs:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._unsaved: dict[str, tuple[str, bytes]] = {}
        self._written: dict[str, tuple[Path, int]] = {}
        self._saving = threading.Lock()
        self._index: _Index | None = None

    def refresh(self) -> None:
        """See what other processes have saved since the first look-up."""
        self._index = None

    def _find(self, key: str) -> tuple[Path, int] | None:
        if len(self._written) > _REMEMBERED:
            self._written, self._index = {}, None
        self._index = self._index or _Index(self._folder)
        return self._written.get(key) or self._index.find(key)

    def get(self, key: str) -> bytes | None:
        if unsaved := self._unsaved.get(key):
            return unsaved[1]
        if not (place := self._find(key)):
            return None
        group, row = divmod(place[1], _ROWS_PER_GROUP)
        found = opened(place[0]).read_row_group(group).slice(row, 1).to_pylist()[0]
        return bytes(found["data"]) if found["digest"] == key else None

    def put(self, key: str, kind: str, data: bytes) -> None:
        if not self._find(key):
            self._unsaved[key] = (kind, data)

    def unsaved(self) -> list[str]:
        return list(self._unsaved)

    def save(self, keys: list[str]) -> None:
        """Write those of the keys that are still unsaved. May run in a thread while others get and put."""
        with self._saving:
            values = {key: self._unsaved[key] for key in sorted(keys) if key in self._unsaved}
            if not values:
                return
            kinds, data = zip(*values.values(), strict=True)
            path = _write(self._folder, pa.table([list(values), kinds, data], schema=PACK))
            for row, key in enumerate(values):
                self._written[key] = (path, row)
                del self._unsaved[key]
