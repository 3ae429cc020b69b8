"""The answers that one process has at hand."""

import time
from collections import OrderedDict

from evalray.assets.asset import Asset

Request = tuple[str, str]  # the URL and its kind

_OVERHEAD_BYTES = 512


class AssetMemory:
    """Bounded in bytes. What was used least recently goes first, and all goes after `seconds`, as misses must."""

    def __init__(self, capacity: int, seconds: float) -> None:
        self._capacity = self._room = capacity
        self._seconds = seconds
        self._ends = time.monotonic() + seconds
        self._assets: OrderedDict[Request, Asset] = OrderedDict()

    def get(self, request: Request) -> Asset | None:
        if (now := time.monotonic()) >= self._ends:
            self._assets.clear()
            self._room, self._ends = self._capacity, now + self._seconds
        if request in self._assets:
            self._assets.move_to_end(request)
        return self._assets.get(request)

    def put(self, request: Request, asset: Asset) -> None:
        if request in self._assets:
            return
        self._assets[request] = asset
        self._room -= _weight(request, asset)
        while self._room < 0:
            self._room += _weight(*self._assets.popitem(last=False))


def _weight(request: Request, asset: Asset) -> int:
    return len(request[0]) + len(asset.detail) + len(asset.body) + _OVERHEAD_BYTES
