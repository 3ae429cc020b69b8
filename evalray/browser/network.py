"""Answers every request of a tab: the app's own files from memory, other addresses from the asset cache."""

import asyncio
import base64
import mimetypes
import re
from collections import Counter
from collections.abc import Callable, Coroutine, Iterable
from typing import Any, Protocol
from urllib.parse import quote, unquote, urlsplit

from evalray.assets import Asset, Assets
from evalray.browser.cdp import Json
from evalray.browser.journal import Journal
from evalray.browser.relay import Relay
from evalray.core.origins import ORIGIN as ORIGIN
from evalray.core.outcomes import HarnessFault, Unscorable
from evalray.core.samples import App
from evalray.sandbox.exchange import Server

_TYPES = mimetypes.MimeTypes()  # the built-in table alone, not the machine's
_WRONG_DIGEST = re.compile(r"valid digest in the 'integrity' attribute for resource '(.*?)' with computed")
# What the browser, or Next.js ahead of a click on a link, asks for by itself.
_UNASKED = re.compile(r"^/favicon\.ico$|[?&]_rsc=|/_next/data/|/_next/static/chunks/pages/")
_MAX_IMAGE_RETRIES = 20
_NO_PICTURE = b'<svg xmlns="http://www.w3.org/2000/svg" width="1" height="1"/>'


def address_of(path: str) -> str:
    return f"{ORIGIN}/{quote(path)}"


def home_of(app: App) -> str:
    """Where a visit starts. An address that the user gave keeps its query and its fragment."""
    if app.backend and app.backend.address:
        given = urlsplit(app.backend.address.url)
        return ORIGIN + given._replace(scheme="", netloc="", path=given.path or "/").geturl()
    return address_of(app.entry)


def file_at(app: App, url: str) -> str | None:
    """The app's file that an address names."""
    if not url.startswith(f"{ORIGIN}/"):
        return None
    path = unquote(urlsplit(url).path).lstrip("/")
    stem = path.rstrip("/")
    candidates = (path or app.entry, f"{stem}/index.html".lstrip("/"), *([f"{stem}.html"] if app.sources else []))
    return next((each for each in candidates if each in app.files), None)


def is_route(app: App, url: str) -> bool:
    """Whether the app's router or server has something at this address."""
    path = urlsplit(url).path
    return any(re.search(each, unquote(path), re.IGNORECASE) for each in app.routes)


def _is_a_librarys(app: App, url: str, kind: str) -> bool:
    """Whether the app neither names this data file nor puts such names together. p5 asks for its translations so."""
    stem, dot, ending = unquote(urlsplit(url).path).rpartition("/")[2].rpartition(".")
    if kind not in ("Fetch", "XHR") or not dot or not ending.isalpha():
        return False
    named = re.compile(rf"""(?:{re.escape(stem)}|["'`}}])\.{ending}""".encode())
    return not any(map(named.search, app.source.values()))


def _content_type(path: str) -> str:
    kind = _TYPES.guess_type(path)[0] or "application/octet-stream"
    return f"{kind}; charset=utf-8" if kind.startswith("text/") or "javascript" in kind else kind


class Requester(Protocol):
    """What `Network` needs of a session."""

    listeners: dict[str, Callable[[Json], None]]

    def send(self, method: str, **params: object) -> object: ...

    def fail(self, failure: Exception) -> None: ...


class Network:
    def __init__(
        self, session: Requester, app: App, assets: Assets, journal: Journal, server: Server | None = None
    ) -> None:
        self._server = server
        self.relay = Relay(server, app, journal) if server and app.backend and not app.backend.is_next else None
        self._session = session
        self._app = app
        self._assets = assets
        self._journal = journal
        self._lookups: set[asyncio.Task[None]] = set()
        self._answers: dict[str, Asset] = {}  # by outside address
        self._misses: Counter[str] = Counter()  # of images, in this document
        self.requests = 0
        self.on_refusal: Callable[[str], None] = lambda url: None  # of a call to an outside server
        session.listeners |= {"Fetch.requestPaused": self._on_request, "Log.entryAdded": self._on_log}

    @property
    def busy(self) -> bool:
        return bool(self._lookups)

    async def quiet(self) -> None:
        while self._lookups:
            await asyncio.wait(self._lookups)

    def _on_request(self, event: Json) -> None:
        url, kind, request_id = event["request"]["url"], event["resourceType"], event["requestId"]
        self.requests += 1
        if kind == "Document":
            self._misses.clear()
        path = file_at(self._app, url)
        if self._server and self.relay and self._is_for_the_back_end(self._server, event, path):
            self._spawn(self._pass_on(self._server, event))
        elif path:
            self._fulfil(request_id, 200, _content_type(path), self._app.files[path])
        elif not url.startswith(f"{ORIGIN}/"):
            self._spawn(self._look_up(request_id, url, kind))
        elif self._server and not self.relay:
            self._spawn(self._pass_on(self._server, event))
        elif (
            kind == "Document"
            and is_route(self._app, url)
            and (home := file_at(self._app, address_of(self._app.entry)))
        ):
            self._fulfil(request_id, 200, _content_type(home), self._app.files[home])
        else:
            self._note_missing(url, kind)
            self._refuse(request_id, url, kind)

    def _is_for_the_back_end(self, server: Server, event: Json, path: str | None) -> bool:
        """A front end that we serve keeps its files and its client routes."""
        url, app = event["request"]["url"], self._app
        if not url.startswith(f"{ORIGIN}/"):
            return server.takes(url)
        if event["request"]["method"] != "GET" or path in server.relayed:
            return True
        home, launch = file_at(app, address_of(app.entry)), app.backend and app.backend.launch
        proxied = urlsplit(url).path.startswith(tuple(launch.proxies) if launch else ())
        is_view = event["resourceType"] == "Document" and home and home not in server.relayed and is_route(app, url)
        return not path and (proxied or not is_view)

    def _spawn(self, work: Coroutine[Any, Any, None]) -> None:
        lookup = asyncio.create_task(work)
        self._lookups.add(lookup)
        lookup.add_done_callback(self._lookups.discard)

    def _note_missing(self, url: str, kind: str) -> None:
        if not _UNASKED.search(url.removeprefix(ORIGIN)) and not _is_a_librarys(self._app, url, kind):
            self._journal.request(url, kind, 404, "not_found", "the app has no such file")

    async def _pass_on(self, server: Server, event: Json) -> None:
        url, kind = event["request"]["url"], event["resourceType"]
        self._journal.real_time.add("server")
        try:
            reply = await (self.relay.answer(event["request"], kind) if self.relay else server.answer(event["request"]))
        except Exception as error:  # noqa: BLE001 - nobody awaits this task, so the tab must raise it
            ours = not isinstance(error, HarnessFault | Unscorable)
            self._session.fail(HarnessFault(f"{url}: {error!r}") if ours else error)
            return
        if self.relay:
            if reply.status == 404 and kind not in ("Document", "Fetch", "XHR"):
                self._note_missing(url, kind)
                self._refuse(event["requestId"], url, kind)
                return
            if reply.fault and reply.fault.kind == "refused":
                self.on_refusal(url)
        elif reply.status == 404 and not is_route(self._app, url):  # a route may mean "no such record"
            self._note_missing(url, kind)
        elif reply.status == 500 and not reply.body.startswith(b"{"):  # an error that no handler put into words
            self._journal.log("exception", f"the app's server failed on {urlsplit(url).path}")
        self._send(event["requestId"], reply.status, reply.headers, reply.body)

    async def _look_up(self, request_id: str, url: str, kind: str) -> None:
        try:
            asset: Asset = await self._assets.resolve(url, kind)
        except Exception as error:  # noqa: BLE001 - nobody awaits this task, so the tab must raise it
            self._session.fail(error if isinstance(error, HarnessFault) else HarnessFault(f"{url}: {error!r}"))
            return
        supplied = asset.source != "unavailable"
        if asset.source != "not_found" or not _is_a_librarys(self._app, url, kind):
            self._journal.request(url, kind, asset.status if supplied else None, asset.source, asset.detail)
        self._answers[url] = asset
        if asset.source == "not_found":
            self._refuse(request_id, url, kind)
        elif supplied:
            self._fulfil(request_id, asset.status, asset.content_type, asset.body, asset.location)
        else:
            if kind in ("Fetch", "XHR"):
                self.on_refusal(url)
            self._session.send("Fetch.failRequest", requestId=request_id, errorReason="InternetDisconnected")

    def _on_log(self, event: Json) -> None:
        """An `integrity` attribute that fails is the app's mistake only if we gave the host's very bytes."""
        if not (failed := _WRONG_DIGEST.search(event["entry"]["text"])):
            return
        url = failed[1]
        if file_at(self._app, url):
            self._journal.request(url, "Other", 200, "not_found", "it does not match the page's integrity attribute")
            return
        asset = self._answers.get(url)
        while asset and asset.location:
            asset = self._answers.get(url := asset.location)
        if asset and asset.verbatim:
            self._journal.refused(url, "not_found", f"{asset.detail} does not match the page's integrity attribute")
        elif asset:
            self._journal.refused(url, "altered", f"{asset.detail}, so the page's integrity attribute fails")

    def _refuse(self, request: str, url: str, kind: str) -> None:
        """An image whose error handler asks for a missing image would keep the page loading for ever."""
        path = url.partition("?")[0]
        self._misses[path] += kind == "Image"
        if self._misses[path] > _MAX_IMAGE_RETRIES:
            self._fulfil(request, 200, "image/svg+xml", _NO_PICTURE, lasting=False)
        else:
            self._fulfil(request, 404, "text/plain", b"Not found", lasting=False)

    def _fulfil(
        self, request: str, status: int, kind: str, body: bytes, location: str | None = None, *, lasting: bool = True
    ) -> None:
        headers = {
            "Content-Type": kind,
            "Access-Control-Allow-Origin": "*",
            # So that a reload takes a library from memory, already compiled.
            "Cache-Control": "max-age=86400, immutable" if lasting and not kind.startswith("text/html") else "no-store",
            **({"Location": location} if location else {}),
        }
        self._send(request, status, headers.items(), body)

    def _send(self, request: str, status: int, headers: Iterable[tuple[str, str]], body: bytes) -> None:
        self._session.send(
            "Fetch.fulfillRequest",
            requestId=request,
            responseCode=status,
            responseHeaders=[{"name": name, "value": value} for name, value in headers],
            body=base64.b64encode(body).decode(),
        )
