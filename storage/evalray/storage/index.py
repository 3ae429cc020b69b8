"""Which pack holds which key, in 16 bytes a key.

Each pack lists its keys in its footer. `_index` lists those of all the packs at some moment, so that a process which
starts need not open each. It is only ever a short cut: the folder's listing says which packs there are.
"""

import base64
import json
import threading
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from evalray.storage.backend import ANY, StorageBackend, StoreError
from evalray.storage.damage import DamageError
from evalray.storage.files import opened, write_table

_KEYS, _PACKS = b"evalray.keys", b"evalray.packs"
_WORTH_PUBLISHING = 32  # packs that the published index lacks
_SHIFT = np.uint64(32)

_Numbers = NDArray[np.uint64]
_Segment = tuple[_Numbers, _Numbers]  # the keys' first 64 bits in order, and for each its pack's number and its row


def _prefixes(keys: Iterable[str]) -> _Numbers:
    return np.fromiter((int(key[:16], 16) for key in keys), np.uint64)


def footer_for(keys: Sequence[str]) -> dict[bytes, bytes]:
    return {_KEYS: base64.b64encode(_prefixes(keys).astype("<u8").tobytes())}


def _listed_in(backend: StorageBackend, pack: str) -> _Numbers | None:
    """None for a pack that is gone or damaged."""
    with suppress(FileNotFoundError, DamageError), opened(backend, pack) as file:
        if listed := (file.metadata.metadata or {}).get(_KEYS):
            return np.frombuffer(base64.b64decode(listed), "<u8")
        return _prefixes(file.read(["digest"], use_threads=False)["digest"].to_pylist())
    return None


class Index:
    """`find` does no I/O and takes no lock."""

    def __init__(self, backend: StorageBackend, folder: str) -> None:
        self._backend, self._folder = backend, folder
        self._packs: list[str | None] = []  # by number; None for one that is gone
        self._numbers: dict[str, int] = {}
        self._segments: list[_Segment] = []  # each under half the size of the one before
        self._changing, self._refreshing = threading.Lock(), threading.Lock()
        self._unpublished = 0  # packs that were added one by one
        self.loaded = False

    def find(self, key: str) -> list[tuple[str, int]]:
        """The packs and rows that may hold the key."""
        prefix, found = np.uint64(int(key[:16], 16)), []
        for prefixes, places in self._segments:
            at = int(prefixes.searchsorted(prefix))
            while at < len(prefixes) and prefixes[at] == prefix:
                number, row = divmod(int(places[at]), 1 << 32)
                if pack := self._packs[number]:
                    found.append((pack, row))
                at += 1
        return found

    def prefixes(self) -> _Numbers:
        """The first 64 bits of every key."""
        held = np.array([pack is not None for pack in self._packs], bool)
        found = (prefixes[held[places >> _SHIFT]] for prefixes, places in self._segments)
        return np.concatenate([np.empty(0, np.uint64), *found])

    def add(self, pack: str, keys: Sequence[str]) -> None:
        self._add({pack: _prefixes(keys)})

    def _add(self, packs: dict[str, _Numbers]) -> None:
        with self._changing:
            fresh = []
            for pack in packs.keys() - self._numbers.keys():
                self._numbers[pack] = number = len(self._packs)
                self._packs.append(pack)
                fresh.append((packs[pack], np.arange(len(packs[pack]), dtype=np.uint64) + np.uint64(number << 32)))
            self._unpublished += len(fresh)
            segments = list(self._segments)
            while segments and len(segments[-1][0]) <= 2 * sum(len(segment[0]) for segment in fresh):
                fresh.append(segments.pop())
            self._segments = [*segments, self._joined(fresh)] if fresh else segments

    def _joined(self, segments: list[_Segment]) -> _Segment:
        prefixes, places = (np.concatenate(arrays) for arrays in zip(*segments, strict=True))
        order = prefixes.argsort(kind="stable")
        if len(order) > len(self._packs):  # or else the look at each pack would cost more than the rows
            order = order[np.array([pack is not None for pack in self._packs])[places >> _SHIFT][order]]
        return prefixes[order], places[order]

    def forget(self, packs: Iterable[str]) -> None:
        with self._changing:
            for pack in self._numbers.keys() & packs:
                self._packs[self._numbers.pop(pack)] = None

    def load(self) -> None:
        if not self.loaded:
            self.refresh()

    def refresh(self) -> None:
        """See what other processes have saved and merged."""
        with self._refreshing:
            if not self.loaded and not self._packs:
                self._read_published()
            missed, gone = set[str](), None
            while gone != missed:  # a pack that went while we looked was merged into one that we may not have seen
                with self._changing:
                    known, gone = set(self._numbers), missed
                there = {f"{self._folder}/{it}" for it in self._backend.names(self._folder) if it.endswith(".parquet")}
                fresh = sorted(there - known)
                with ThreadPoolExecutor(8) as threads:
                    keys = dict(zip(fresh, threads.map(partial(_listed_in, self._backend), fresh), strict=True))
                self._add({pack: found for pack, found in keys.items() if found is not None})
                self.forget(known - there)
                missed = {pack for pack, found in keys.items() if found is None}
            self.loaded = True

    def _read_published(self) -> None:
        with (
            suppress(FileNotFoundError, StoreError, KeyError, ValueError),
            opened(self._backend, f"{self._folder}/_index") as file,
        ):
            rows = file.read(use_threads=False)
            self._packs = json.loads(file.metadata.metadata[_PACKS])
            self._numbers = {pack: number for number, pack in enumerate(self._packs) if pack}
            self._segments = [(rows["prefix"].to_numpy(), rows["place"].to_numpy())]

    def publish(self) -> None:
        self.refresh()
        if self._unpublished >= _WORTH_PUBLISHING:
            prefixes, places = self._joined(self._segments)
            rows = pa.table({"prefix": prefixes, "place": places}, metadata={_PACKS: json.dumps(self._packs)})
            write_table(self._backend, f"{self._folder}/_index", rows, over=ANY, use_dictionary=False)
