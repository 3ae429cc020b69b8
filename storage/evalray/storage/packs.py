"""Values by content key, packed into Parquet files. They need no commit: a key always means the same value."""

import threading
import uuid
from functools import cached_property
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from evalray.storage.files import listed, write_table
from evalray.storage.schemas import PACK

_ROWS_PER_GROUP = 32  # what one look-up has to read
_REMEMBERED = 100_000  # of the keys that this process wrote; a forgotten one is merely written again


def _prefix(key: str) -> int:
    return int(key[:16], 16)


class _Index:
    """Where the keys were when it was built, in 16 bytes a key."""

    def __init__(self, folder: Path) -> None:
        self._paths = listed(folder, ".parquet")
        keys = [
            np.fromiter(map(_prefix, pq.ParquetFile(path).read(["digest"])["digest"].to_pylist()), np.uint64)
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

    @cached_property
    def _index(self) -> _Index:
        return _Index(self._folder)

    def _find(self, key: str) -> tuple[Path, int] | None:
        return self._written.get(key) or self._index.find(key)

    def get(self, key: str) -> bytes | None:
        if unsaved := self._unsaved.get(key):
            return unsaved[1]
        if not (place := self._find(key)):
            return None
        group, row = divmod(place[1], _ROWS_PER_GROUP)
        found = pq.ParquetFile(place[0]).read_row_group(group).slice(row, 1).to_pylist()[0]
        return bytes(found["data"]) if found["digest"] == key else None

    def put(self, key: str, kind: str, data: bytes) -> None:
        if not self._find(key):
            self._unsaved[key] = (kind, data)

    def unsaved(self) -> list[str]:
        return list(self._unsaved)

    def save(self, keys: list[str]) -> None:
        """Write those of the keys that are still unsaved. May run in a thread while others get and put."""
        with self._saving:
            values = {key: self._unsaved[key] for key in keys if key in self._unsaved}
            if not values:
                return
            path = self._folder / f"{uuid.uuid4().hex}.parquet"
            kinds, data = zip(*values.values(), strict=True)
            write_table(path, pa.table([list(values), kinds, data], schema=PACK), _ROWS_PER_GROUP)
            if len(self._written) > _REMEMBERED:
                self._written = {}
            for row, key in enumerate(values):
                self._written[key] = (path, row)
                del self._unsaved[key]
