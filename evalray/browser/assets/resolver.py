"""The way in: from an address to its answer."""

from evalray.browser.assets.asset import Asset
from evalray.core.outcomes import HarnessFault
from evalray.core.record import Record
from evalray.core.samples import App

VERSION = 1


class AssetSettings(Record):
    fetch_from_cdn: bool = False
    offline: bool = False


class Assets:
    def __init__(self, settings: AssetSettings) -> None:
        self._settings = settings

    async def resolve(self, url: str, kind: str) -> Asset:
        return Asset(503, "text/plain", b"", "unavailable", f"no source for {url}")

    async def prefetch(self, app: App) -> list[tuple[str, Asset]]:
        return []

    async def tool(self, package: str, version: str, path: str) -> bytes:
        raise HarnessFault(f"no source for {package}@{version}/{path}")
