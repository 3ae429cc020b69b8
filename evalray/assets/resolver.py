"""Resolves an address to its answer. The rest of evalray uses the package through this module."""

import asyncio
import re
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Annotated, TypeVar

from cachetools import TTLCache
from pydantic import AfterValidator

from evalray.assets import files, live, stand_ins
from evalray.assets.access import Access, checked_pattern
from evalray.assets.addresses import AssetAddress, Combined, EsModule, HostedFile, NpmFile, PlayCdn, locate
from evalray.assets.asset import TEXT, Asset, Missing, NotFound, Unavailable
from evalray.assets.bundler import Bundler
from evalray.assets.cache import MISS_SECONDS, Cache, default_root
from evalray.assets.discovery import MAX_LINKS, Link, scan_links
from evalray.assets.lockfiles import Pins, read_pins
from evalray.assets.modules import module
from evalray.assets.npm import Npm
from evalray.assets.packages import Packages
from evalray.assets.pip import Pip
from evalray.assets.specs import Spec
from evalray.assets.tailwind import play_cdn
from evalray.assets.trees import Tree, Trees
from evalray.core import traces
from evalray.core.keys import content_key
from evalray.core.outcomes import HarnessFault
from evalray.core.record import Record
from evalray.core.samples import App, Backend

_MEMORY_BYTES = 128 * 2**20
_ENTRY_BYTES = 1024  # for the address and the objects around a body
# Most of them only wait for npm, and a read from disk should not queue behind those.
_THREADS = 64
_RESERVED_HOST = re.compile(r"(.*\.)?(example\.(com|org|net)|example|invalid|test)")

T = TypeVar("T")
_Key = tuple[str, str]  # the URL and its kind


class AssetSettings(Record):
    fetch_from_cdn: bool = False  # ask the listed CDNs themselves instead of npm
    offline: bool = False  # use the cache alone; a miss is a harness fault
    # The only packages that are fetched with the user's npm login, and from a scope's own registry.
    private_packages: tuple[Annotated[str, AfterValidator(checked_pattern)], ...] = ()


def _size(asset: Asset) -> int:
    return len(asset.body) + len(asset.detail) + _ENTRY_BYTES


class Assets:
    """One per process and event loop. All but a hit in memory happens on threads of its own."""

    def __init__(self, settings: AssetSettings, cache: Cache | None = None) -> None:
        self._settings = settings
        self.cache = cache or Cache(default_root())
        access = Access(settings.private_packages)
        self.npm = Npm(access, offline=settings.offline)
        self.packages = Packages(self.cache, self.npm, access)
        self._trees = Trees(self.cache, self.npm, access)
        self.pip = Pip(self.cache, offline=settings.offline)
        self.bundler = Bundler(self.cache, self.packages)
        self._memory = TTLCache[_Key, Asset](_MEMORY_BYTES, MISS_SECONDS, getsizeof=_size)
        self._pending: dict[_Key, asyncio.Future[Asset]] = {}
        self._threads = ThreadPoolExecutor(_THREADS, thread_name_prefix="assets")

    async def resolve(self, url: str, kind: str) -> Asset:
        """Answer a request, where `kind` is Chromium's resource type.

        Raises `HarnessFault` when the answer cannot be known now, as when the registry is unreachable.
        """
        request = (url, kind)
        if asset := self._memory.get(request):
            return asset
        if request not in self._pending:
            self._pending[request] = self.in_thread(partial(self._answer, url, kind))
            self._pending[request].add_done_callback(partial(self._remember, request))
        # Other tabs may wait for the same answer when this one closes.
        return await asyncio.shield(self._pending[request])

    async def prefetch(self, app: App) -> list[tuple[str, Asset]]:
        """Cache what the app's text shows that it will ask for, and return each address with its answer."""
        found = await self.in_thread(partial(scan_links, app))
        answers: dict[str, Asset] = {}
        seen: set[Link] = set()
        links = found.links
        while fresh := [link for link in dict.fromkeys(links) if link not in seen][: MAX_LINKS - len(seen)]:
            seen.update(fresh)
            assets = await asyncio.gather(*(self.resolve(link.url, link.kind) for link in fresh))
            links = []
            for link, asset in zip(fresh, assets, strict=True):
                links += await self.in_thread(partial(found.follow, link, asset))
                # What is of no known kind and has no answer is a hyperlink or a prefix, not a request.
                if asset.status < 400 or link.kind != "Other":
                    answers.setdefault(link.url, asset)
        return list(answers.items())

    async def fingerprint(self, app: App, requests: Iterable[traces.Request]) -> str:
        """A key of what a trace's outside requests, and the app's server, would be given now. Misses count too."""
        outside = sorted({(request.url, request.kind) for request in requests if request.source != "app"})
        answers = await asyncio.gather(*(self.resolve(url, kind) for url, kind in outside))
        server = (await self.server_tree(app.backend)).key if app.backend and app.backend.is_next else None
        return content_key(outside, [asset.identity for asset in answers], server)

    async def tool(self, package: str, version: str, path: str) -> bytes:
        """A file of a package that evalray itself uses."""
        try:
            return await self.in_thread(lambda: self.packages.tool(Spec(package, version)).read(path))
        except Missing as missing:
            raise HarnessFault(f"evalray needs {package}@{version}/{path}, but {missing}") from missing

    async def tree(self, wanted: Mapping[str, str], pins: Pins | None = None) -> Tree:
        """These packages, installed. Raises `NotFound` or `Unavailable` if they cannot be."""
        return await self.in_thread(partial(self._trees.get, wanted, pins or Pins()))

    async def install(self, wanted: Mapping[str, str]) -> Path:
        """The folder whose node_modules holds packages that evalray itself uses. It is shared, so only read it."""
        return (await self._required_tree(wanted, Pins())).folder

    async def server_tree(self, backend: Backend) -> Tree:
        """The packages that an app's server was built with."""
        return await self._required_tree(backend.packages, await self.in_thread(partial(read_pins, backend.files)))

    async def _required_tree(self, wanted: Mapping[str, str], pins: Pins) -> Tree:
        try:
            return await self.tree(wanted, pins)
        except Missing as missing:
            self._trees.forget(wanted, pins)
            raise HarnessFault(f"evalray needs {', '.join(wanted)}, but {missing}") from missing

    def in_thread(self, work: Callable[[], T]) -> asyncio.Future[T]:
        def guarded() -> T:
            try:
                return work()
            except OSError as error:
                raise HarnessFault(
                    f"cannot use the asset cache: {error}. If it is damaged, delete {self.cache.root}."
                ) from error

        return asyncio.get_running_loop().run_in_executor(self._threads, guarded)

    def _remember(self, request: _Key, answer: asyncio.Future[Asset]) -> None:
        del self._pending[request]
        if not answer.cancelled() and answer.exception() is None:
            with suppress(ValueError):  # larger than the whole cache
                self._memory[request] = answer.result()

    def _answer(self, url: str, kind: str) -> Asset:
        try:
            return self._real_or_stand_in(url, kind)
        except NotFound as reason:
            return Asset(404, TEXT, b"", "not_found", str(reason))
        except Unavailable as reason:
            return Asset(503, TEXT, b"", "unavailable", str(reason))

    def _real_or_stand_in(self, url: str, kind: str) -> Asset:
        address = AssetAddress.parse(url)
        if kind in ("Script", "Stylesheet") and _RESERVED_HOST.fullmatch(address.host):
            raise NotFound(f"{address.host} is a name reserved for examples")
        try:
            return stand_ins.replacement(address) or self._real(url, address)
        except Unavailable:
            if asset := stand_ins.stand_in(address, kind):
                return asset
            raise

    def _real(self, url: str, address: AssetAddress) -> Asset:
        if self._settings.fetch_from_cdn and live.is_listed(address):
            return live.fetch(self.cache, url, offline=self._settings.offline)
        match target := locate(address):
            case NpmFile():
                return files.npm_file(self.packages, target)
            case Combined():
                return files.combined(self.packages, target)
            case HostedFile():
                return files.copy(self.packages, target)
            case EsModule():
                return module(self.packages, self.bundler, target)
            case PlayCdn():
                return play_cdn(self.packages, self.bundler, target)
