"""The result cache in a store, which all of a run's workers share."""

import asyncio
import json
import re
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from typing import TypeVar

from evalray.core.keys import content_key, digest
from evalray.pipeline.result_cache import EVIDENCE_BYTES, ResultCache
from evalray.storage.backend import StoreError
from evalray.storage.damage import set_aside
from evalray.storage.folder import Folder
from evalray.storage.packs import Packs
from evalray.storage.store import Store

_T = TypeVar("_T")
_JPEG = b"\xff\xd8"
_CITED = re.compile(rb'"(?:screenshot|dom)":"([0-9a-f]{32})"')
_REFRESH_SECONDS = 2.0
_LONGEST_PAUSE = 120.0
_REFRESH_SHARE = 0.05  # of the time, at most, goes on looking for other workers' results


class StoreCache(ResultCache):
    """After a failure of the store it refuses everything, so no more calls are paid for, and no row is written."""

    def __init__(self, store: Store) -> None:
        self._backend = store.backend
        self._remote = not isinstance(store.backend, Folder)
        super().__init__(EVIDENCE_BYTES if self._remote else 0)
        self._stages, self._blobs = Packs(store.backend, "stages"), Packs(store.backend, "blobs")
        self._apps = Packs(store.backend, "apps")  # apart, because a page can equal its own DOM byte for byte
        self._threads = ThreadPoolExecutor(8, thread_name_prefix="store")
        self._refreshing, self._flushing = asyncio.Lock(), asyncio.Lock()
        self._refresh_at = 0.0
        self._failure: StoreError | None = None
        self._replacing: dict[str, str] = {}  # where a result goes whose stored one cites lost evidence

    @contextmanager
    def _watched(self) -> Iterator[None]:
        if self._failure:
            raise StoreError(str(self._failure))
        try:
            yield
        except StoreError as error:
            self._failure = error
            raise

    async def _in_thread(self, work: Callable[[], _T]) -> _T:
        with self._watched():
            return await asyncio.get_running_loop().run_in_executor(self._threads, work)

    async def _result(self, key: str, *, agreed: bool) -> bytes | None:
        async with self._refreshing:
            if (started := time.monotonic()) >= self._refresh_at:
                first, self._refresh_at = not self._refresh_at, float("inf")
                try:
                    await self._in_thread(self._stages.index.refresh)
                finally:
                    pause = 0 if first else min((time.monotonic() - started) / _REFRESH_SHARE, _LONGEST_PAUSE)
                    self._refresh_at = min(self._refresh_at, time.monotonic() + max(_REFRESH_SECONDS, pause))
        with self._watched():
            if not agreed and not self._stages.may_hold(key):
                return None
        return await self._in_thread(lambda: self._usable(key) or (self._agreed(key) if agreed else None))

    def _usable(self, key: str) -> bytes | None:
        """A key always means the same value, so what replaces a result has a key that follows from that result."""
        at = key
        while (data := self._stages.get(at)) and self._blobs.lacks({name.decode() for name in _CITED.findall(data)}):
            self._replacing[key] = at = content_key(at, digest(data))
        return data

    def refresh(self) -> None:
        """See the stages that other workers have finished, so that none is paid for twice."""
        self._refresh_at = 0.0

    def _agreed(self, key: str, proposal: bytes | None = None) -> bytes | None:
        name = f"_agreed/{key[:2]}/{key}.json"
        with suppress(FileExistsError):
            if proposal:
                self._backend.write(name, proposal)
                return proposal
        with suppress(FileNotFoundError):
            try:
                json.loads(data := self._backend.read(name))
            except ValueError:
                set_aside(self._backend, name)
                return self._agreed(key, proposal)
            return data
        return None

    async def _keep_result(self, key: str, stage: str, data: bytes, *, paid: bool, agreed: bool) -> bytes:
        if agreed:
            first = await self._in_thread(partial(self._agreed, key, data))
            data = first or data
        self._stages.put(self._replacing.pop(key, key), stage, data)
        if paid and not agreed:
            # With all that is unsaved: a request is made from the results before it, and must be the same on resume.
            await self.save()
        return data

    def keep_file(self, data: bytes) -> str:
        self._apps.put(name := digest(data), "file", data)
        return name

    def keep_evidence(self, name: str, blob: bytes) -> None:
        super().keep_evidence(name, blob)
        self._blobs.put(name, "screenshot" if blob.startswith(_JPEG) else "dom", blob)

    def _evidence(self, name: str) -> bytes | None:
        with self._watched():  # another worker may have explored the same app
            return super()._evidence(name) or self._blobs.get(name, insist=True)

    async def recall(self, names: Iterable[str | None]) -> None:
        async def fetch(name: str) -> None:
            if not self._recent.get(name) and (
                blob := await self._in_thread(partial(self._blobs.get, name, insist=True))
            ):
                self._recent.put(name, blob)

        if self._remote:
            await asyncio.gather(*map(fetch, {name for name in names if name}))

    async def save(self) -> None:
        """Evidence goes first, so that no stored stage cites any that is missing."""
        async with self._flushing:  # all that arrives during one write shares the next
            with self._watched():
                for packs, keys in [(packs, packs.unsaved()) for packs in (self._apps, self._blobs, self._stages)]:
                    if keys:
                        await self._in_thread(partial(packs.save, keys))
