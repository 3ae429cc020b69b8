"""Apps served to the user's browser, each on an origin of its own that can reach nothing else.

An app lives at SECRET.localhost. Where its text names an outside host that the asset cache can answer for, it gets
HOST.SECRET.localhost instead, so a library's own relative addresses still work.
"""

import asyncio
import hmac
import re
import secrets
import string
import threading
from collections.abc import Mapping
from dataclasses import replace
from functools import cache, lru_cache
from typing import NamedTuple
from urllib.parse import quote, urlsplit

from evalray.analysis.runs import run_settings
from evalray.assets import Assets, AssetSettings, tables
from evalray.assets.asset import content_type_of
from evalray.browser.network import ORIGIN, address_of, file_at
from evalray.browser.serving import HttpRequest, HttpResponse
from evalray.core.outcomes import HarnessFault, UsageError
from evalray.core.samples import App
from evalray.viewer.run import RunView, SampleKey
from evalray.viewer.sample import stored

_APPS_IN_MEMORY = 16
_TEXT = re.compile(r"text/|javascript|json|svg")
_ADDRESS = re.compile(rb"""(?:https?:|(?<=["'`(=]))//(?!www\.w3\.org)([\w.-]+)(?![\w.:@-])""")
# Chromium's name for each kind of request, by its Sec-Fetch-Dest.
_KINDS = {
    "script": "Script",
    "worker": "Script",
    "style": "Stylesheet",
    "image": "Image",
    "font": "Font",
    "audio": "Media",
    "video": "Media",
}
_LIBRARIES = ("Script", "Stylesheet")
_POLICY = (
    "default-src {own} data: blob: 'unsafe-inline' 'unsafe-eval'; form-action {own}; "
    "sandbox allow-scripts allow-same-origin allow-forms allow-modals allow-pointer-lock"
)


class _Listing(NamedTuple):
    run: RunView
    key: SampleKey
    digests: Mapping[str, str]  # by path
    built: bool


class _LiveSite(NamedTuple):
    app: App
    built: bool
    hosts: frozenset[str]
    assets: Assets  # with the run's own settings
    lacking: dict[str, str]  # by address, why a library was not given


class LiveApps:
    def __init__(self) -> None:
        self._key = secrets.token_bytes(32)
        self._known: dict[str, _Listing] = {}  # by secret
        self._site = lru_cache(_APPS_IN_MEMORY)(self._load)
        self._assets = cache(Assets)
        self._loop = asyncio.new_event_loop()
        threading.Thread(target=self._loop.run_forever, daemon=True).start()

    def address(self, run: RunView, key: SampleKey, viewer_host: str) -> str:
        """The address says nothing of the sample, so a blind vote can use it."""
        built = run.sample_rows("built_files", key)
        if not (files := {row["path"]: row["digest"] for row in built or run.sample_rows("files", key)}):
            raise UsageError("This sample has no app to try.")
        secret = hmac.new(self._key, repr((key, sorted(files.items()))).encode(), "sha256").hexdigest()[:32]
        self._known[secret] = _Listing(run, key, files, bool(built))
        return f"http://{secret}.localhost{port_of(viewer_host)}/"

    def __call__(self, request: HttpRequest) -> HttpResponse:
        outside, _, secret = request.host.rpartition(".localhost")[0].rpartition(".")
        own = f"{secret}.localhost{port_of(request.host)}"
        try:
            response = self._answer(request, secret, outside, own)
        except (UsageError, HarnessFault) as error:
            response = HttpResponse.refusal(502, f"This app cannot be tried here: {error}")
        headers = {
            "Content-Security-Policy": _POLICY.format(own=f"http://{own} http://*.{own}"),
            "Access-Control-Allow-Origin": f"http://{own}",
            "Cross-Origin-Resource-Policy": "cross-origin",
            # The policy does not cover WebRTC. This does, in browsers that know it.
            "Connection-Allowlist": f'("http://{own}" "http://*.{own}");redirects=allow',
            "X-DNS-Prefetch-Control": "off",
        }
        return replace(response, headers={**response.headers, **headers})

    def lacking(self, address: str) -> dict[str, str]:
        """The libraries that the app at this address has gone without so far, each with the reason."""
        secret = address.removeprefix("http://").partition(".")[0]
        return dict(self._site(secret).lacking) if secret in self._known else {}

    def close(self) -> None:
        self._loop.call_soon_threadsafe(self._loop.stop)

    def _answer(self, request: HttpRequest, secret: str, outside: str, own: str) -> HttpResponse:
        if secret not in self._known:
            return HttpResponse.refusal(404, "There is no such app. Open it again from the viewer.")
        site = self._site(secret)
        if outside:
            return self._library(request, site, outside, own)
        if request.path == "/" and site.app.entry not in ("", "index.html"):
            return HttpResponse(b"", status=302, headers={"Location": f"/{quote(site.app.entry)}"})
        addresses = [ORIGIN + request.target]
        if site.built and request.purpose == "iframe":  # an exported page, or a route of the app's router
            addresses += [address_of(f"{request.path[1:]}.html"), address_of(site.app.entry)]
        if not (path := next(filter(None, (file_at(site.app, address) for address in addresses)), None)):
            return HttpResponse.refusal(404, "The app has no such file.")
        body = site.app.files[path]
        kind = "text/html; charset=utf-8" if path.lower().endswith((".html", ".htm")) else content_type_of(path)
        return HttpResponse(_redirected(body, site, own) if _TEXT.search(kind) else body, kind)

    def _library(self, request: HttpRequest, site: _LiveSite, host: str, own: str) -> HttpResponse:
        if host not in site.hosts:
            return HttpResponse.refusal(404, "The app has no network.")
        url, kind = f"https://{host}{request.target}", _KINDS.get(request.purpose, "Fetch")
        try:
            asset = asyncio.run_coroutine_threadsafe(site.assets.resolve(url, kind), self._loop).result()
        except HarnessFault as fault:
            site.lacking[url] = str(fault)
            raise
        if asset.source in ("not_found", "unavailable") and kind in _LIBRARIES:
            site.lacking[url] = asset.detail
        else:
            site.lacking.pop(url, None)
        if asset.location:
            moved = quote(_redirected(asset.location.encode(), site, own), safe=string.punctuation)
            return HttpResponse(b"", status=asset.status, headers={"Location": moved})
        # A published file is left as it is, so that an `integrity` attribute holds.
        body = _redirected(asset.body, site, own) if asset.built else asset.body
        return HttpResponse(body, asset.content_type, asset.status)

    def _load(self, secret: str) -> _LiveSite:
        run, key, digests, built = self._known[secret]
        (sample,) = run.sample_rows("samples", key)
        if "server" in (sample["real_time"] or ()):
            raise UsageError("it needs a server of its own, which the viewer does not start.")
        files = {path: stored(run.reader.file(digest), digest) for path, digest in digests.items()}
        requests = run.sample_rows("requests", key)
        pictured = [row["url"] for row in requests if row["source"] == "stand_in"]
        hosts = tables.hosts().cdns.union(urlsplit(url).hostname or "" for url in pictured)
        assets = self._assets(AssetSettings(**run_settings(run.reader).get("assets", {})))
        blocked = {  # the policy stops these in the browser, so we never hear of them
            row["url"]: row["detail"]
            for row in requests
            if row["kind"] in _LIBRARIES
            and row["source"] == "unavailable"
            and urlsplit(row["url"]).hostname not in hosts
        }
        return _LiveSite(App(files=files, entry=sample["entry"] or ""), built, hosts, assets, blocked)


def port_of(host: str) -> str:
    """With its colon, as the browser sees it: a tunnel may have changed it."""
    return found[0] if (found := re.search(r":\d+$", host)) else ""


def _redirected(text: bytes, site: _LiveSite, own: str) -> bytes:
    def local(found: re.Match[bytes]) -> bytes:
        host = found[1].decode().lower()
        return f"http://{host}.{own}".encode() if host in site.hosts else found[0]

    return _ADDRESS.sub(local, text)
