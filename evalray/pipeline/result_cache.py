"""What need not be done again: stage results by key, and the evidence and files that they cite."""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable, Iterable
from typing import TypeVar

from evalray.core.keys import content_key, digest
from evalray.core.outcomes import HarnessFault
from evalray.core.record import Record
from evalray.pipeline.cache_backends import CacheBackend, MemoryBackend, StoreBackend
from evalray.storage.store import Store

_R = TypeVar("_R", bound=Record)


class ResultCache:
    """Without a store it keeps the most recent results, up to a few hundred megabytes, and no files."""

    def __init__(self, store: Store | None) -> None:
        self.busy: Counter[str] = Counter()  # how many results of each stage are being made
        self._backend: CacheBackend = StoreBackend(store) if store else MemoryBackend()
        self._running: dict[str, asyncio.Event] = {}

    async def cached(
        self,
        stage: str,
        inputs: object,
        kind: type[_R],
        run: Callable[[], Awaitable[_R]],
        *,
        paid: bool = False,
        agreed: bool = False,
    ) -> _R:
        """A `paid` result is stored before it is returned. Of `agreed` ones, the first to be stored counts."""
        key = content_key(stage, inputs)
        while twin := self._running.get(key):
            await twin.wait()
        self._running[key] = asyncio.Event()
        try:
            if stored := await self._backend.result(key, agreed=agreed):
                return kind.model_validate_json(stored)
            self.busy[stage] += 1
            try:
                value = await run()
            finally:
                self.busy[stage] -= 1
            made = value.model_dump_json().encode()
            kept = await self._backend.keep_result(key, stage, made, paid=paid, agreed=agreed)
            return value if kept == made else kind.model_validate_json(kept)
        finally:
            self._running.pop(key).set()

    def keep_file(self, data: bytes) -> str:
        self._backend.keep_file(name := digest(data), data)
        return name

    def keep_evidence(self, name: str, blob: bytes) -> None:
        self._backend.keep_evidence(name, blob)

    def evidence(self, name: str) -> bytes:
        """This waits for the store, unless the evidence is recent or was recalled."""
        if (blob := self._backend.evidence(name)) is None:
            raise HarnessFault(f"the screenshot or DOM {name} is not among those kept")
        return blob

    async def recall(self, names: Iterable[str | None]) -> None:
        """Fetch evidence that will be asked for, so that the event loop does not wait for it then."""
        await self._backend.recall({name for name in names if name})

    async def save(self) -> None:
        """Once the store has failed, this raises that StoreError, so no row can follow from the failure."""
        await self._backend.save()

    def refresh(self) -> None:
        """See the stages that other workers have finished, so that none is paid for twice."""
        self._backend.refresh()
