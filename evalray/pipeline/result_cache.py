"""What need not be done again: stage results by key, and the evidence and files that they cite."""

import asyncio
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Awaitable, Callable, Iterable
from typing import TypeVar

from cachetools import LRUCache

from evalray.core.keys import content_key, digest
from evalray.core.outcomes import HarnessFault
from evalray.core.record import Record

_R = TypeVar("_R", bound=Record)
EVIDENCE_BYTES = 128 << 20
_RESULT_BYTES = 64 << 20


class _Recent(LRUCache[str, bytes]):
    """Values up to a total size in bytes."""

    def __init__(self, limit: int) -> None:
        super().__init__(limit, getsizeof=len)

    def put(self, key: str, value: bytes) -> None:
        if len(value) <= self.maxsize:
            self[key] = value


class ResultCache(ABC):
    def __init__(self, evidence_bytes: int) -> None:
        self.busy: Counter[str] = Counter()  # how many results of each stage are being made
        self._recent = _Recent(evidence_bytes)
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
            if stored := await self._result(key, agreed=agreed):
                return kind.model_validate_json(stored)
            self.busy[stage] += 1
            try:
                value = await run()
            finally:
                self.busy[stage] -= 1
            made = value.model_dump_json().encode()
            kept = await self._keep_result(key, stage, made, paid=paid, agreed=agreed)
            return value if kept == made else kind.model_validate_json(kept)
        finally:
            self._running.pop(key).set()

    @abstractmethod
    async def _result(self, key: str, *, agreed: bool) -> bytes | None: ...

    @abstractmethod
    async def _keep_result(self, key: str, stage: str, data: bytes, *, paid: bool, agreed: bool) -> bytes:
        """Returns the result that counts."""

    def keep_file(self, data: bytes) -> str:
        return digest(data)

    def keep_evidence(self, name: str, blob: bytes) -> None:
        self._recent.put(name, blob)

    def evidence(self, name: str) -> bytes:
        """This waits for the store, unless the evidence is recent or was recalled."""
        if (blob := self._evidence(name)) is None:
            raise HarnessFault(f"the screenshot or DOM {name} is not among those kept")
        return blob

    def _evidence(self, name: str) -> bytes | None:
        return self._recent.get(name)

    async def recall(self, names: Iterable[str | None]) -> None:  # noqa: B027 - only a store has more to fetch
        """Fetch evidence that will be asked for, so that the event loop does not wait for it then."""

    async def save(self) -> None:  # noqa: B027 - or anything to write
        """Once the store has failed, this raises that StoreError, so no row can follow from the failure."""


class MemoryCache(ResultCache):
    """The most recent results, up to a few hundred megabytes, and no files.

    A result that may cite evidence is dropped well before that evidence is.
    """

    def __init__(self) -> None:
        super().__init__(2 * EVIDENCE_BYTES)
        self._paid, self._free = _Recent(_RESULT_BYTES), _Recent(_RESULT_BYTES)
        self._since = 0  # bytes of evidence since the free results were dropped

    async def _result(self, key: str, *, agreed: bool) -> bytes | None:
        return self._paid.get(key) or self._free.get(key)

    async def _keep_result(self, key: str, stage: str, data: bytes, *, paid: bool, agreed: bool) -> bytes:
        (self._paid if paid or agreed else self._free).put(key, data)
        return data

    def keep_evidence(self, name: str, blob: bytes) -> None:
        super().keep_evidence(name, blob)
        self._since += len(blob)
        if self._since > EVIDENCE_BYTES // 2:
            self._free, self._since = _Recent(_RESULT_BYTES), 0
