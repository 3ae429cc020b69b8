"""Passes a page's requests to its back end, and writes down what goes wrong there."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from email.utils import parsedate_to_datetime
from html import escape
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from evalray.browser.journal import Journal
from evalray.core.origins import ORIGIN, origin_of
from evalray.core.resources import resource
from evalray.core.samples import App
from evalray.sandbox.exchange import BrowserRequest, Headers, Server, ServerFault, ServerReply

_CALLS = ("Fetch", "XHR")
_EXPIRES = re.compile(r";\s*expires=([^;]*)", re.IGNORECASE)
_EPOCH_SECONDS = 1_749_983_445  # the page's date, at which a Node.js server's clock starts
_HTML = [("Content-Type", "text/html; charset=utf-8")]
_DEBUG_PAGE = b"<code>DEBUG = True</code>"
_MAX_COPIES = 500


class _Cookie(NamedTuple):
    pair: str  # as "name=value"
    origin: str  # that set it


def copy_name(url: str, reply: ServerReply) -> str:
    """Its name among the app's files, at which `file_at` finds it."""
    path = unquote(urlsplit(url).path).strip("/")
    return f"{path}/index.html".lstrip("/") if reply.is_html and not path.endswith((".html", ".htm")) else path


class Relay:
    """One for each browser context."""

    def __init__(self, server: Server, app: App, journal: Journal) -> None:
        self.on_call: Callable[[str], None] = lambda url: None
        self.on_error: Callable[[str], None] = lambda text: None
        self._server = server
        self._app = app
        self._journal = journal
        self._cookies: dict[str, dict[str, _Cookie]] = {}  # by server and name
        self._has_shown_a_page = False

    async def answer(self, request: BrowserRequest, kind: str) -> ServerReply:
        """`kind` is Chromium's resource type. A missing picture or script is left for the caller to note."""
        origin = origin_of(request["url"])
        asked = {name.lower(): value for name, value in request["headers"].items()}
        if request["method"] == "OPTIONS" and "access-control-request-method" in asked:
            return ServerReply(204, _permission(asked), b"")
        reply = await self._server.answer(self._with_cookies(request, origin, asked))
        reply = replace(reply, headers=self._headers(reply, origin, asked))
        is_call = kind in _CALLS or (kind == "Document" and request["method"] != "GET")
        if reply.fault and (reply.fault.kind != "no_route" or kind in (*_CALLS, "Document")):
            self._note(reply.fault)
        elif is_call:
            self.on_call(request["url"])
        if kind == "Document" and not 300 <= reply.status < 400:
            reply = self._page(reply)
        if kind in ("Document", "Script", "Stylesheet") and reply.status == 200 and origin == ORIGIN:
            self._keep_copy(copy_name(request["url"], reply), reply.body)
        return reply

    def _jar(self, origin: str) -> dict[str, _Cookie]:
        """An app's own server is one, whether the page calls it by a path or as localhost."""
        return self._cookies.setdefault(ORIGIN if self._app.backend and self._app.backend.launch else origin, {})

    def _with_cookies(self, request: BrowserRequest, origin: str, asked: dict[str, str]) -> BrowserRequest:
        """The browser sends only those of the page's origin. It takes any other for a third party's."""
        kept = {name: cookie.pair for name, cookie in self._jar(origin).items() if {origin, cookie.origin} != {ORIGIN}}
        if not kept:
            return request
        sent = {pair.partition("=")[0]: pair for pair in asked.get("cookie", "").split("; ") if pair}
        headers = {name: value for name, value in request["headers"].items() if name.lower() != "cookie"}
        return request | {"headers": headers | {"Cookie": "; ".join((sent | kept).values())}}

    def _note(self, fault: ServerFault) -> None:
        kind = {"error": "server", "no_route": "no_route", "refused": "refused"}[fault.kind]
        self._journal.log(kind, f"{fault.detail}\n{fault.traceback}".strip(), fault.file, fault.line)
        if fault.kind != "refused":
            self.on_error(fault.detail)

    def _page(self, reply: ServerReply) -> ServerReply:
        """A framework's error page is not the app's to be judged. In place of the home page, nothing is shown."""
        is_first, self._has_shown_a_page = not self._has_shown_a_page, True
        if reply.status < 400 or not (reply.fault or _DEBUG_PAGE in reply.body or not reply.body):
            return reply
        is_home = is_first and self._app.backend and self._app.backend.relayed
        text = "" if is_home else escape(reply.fault.detail if reply.fault else str(reply.status))
        return replace(reply, headers=_HTML, body=resource(__name__, "error.html").format(text=text).encode())

    def _keep_copy(self, name: str, body: bytes) -> None:
        """Errors and coverage are traced through the app's files."""
        relayed = self._server.relayed
        if name in relayed or (name not in self._app.files and len(relayed) < _MAX_COPIES):
            relayed.add(name)
            self._app.files[name] = body

    def _headers(self, reply: ServerReply, origin: str, asked: dict[str, str]) -> Headers:
        headers = []
        for name, value in reply.headers:
            if name.lower() == "set-cookie":
                headers.append((name, _EXPIRES.sub(_unless_still_to_come, value)))
                pair = value.partition(";")[0]
                self._jar(origin)[pair.partition("=")[0]] = _Cookie(pair, origin)
            elif not name.lower().startswith(("access-control-", "cross-origin-resource")):
                headers.append((name, value))
        return headers + _permission(asked) if "origin" in asked else headers


def _permission(asked: dict[str, str]) -> Headers:
    """The server cannot know the origin that we give the page, so its own CORS rules are not applied."""
    return [
        ("Access-Control-Allow-Origin", asked.get("origin", ORIGIN)),
        ("Access-Control-Allow-Credentials", "true"),
        ("Access-Control-Allow-Methods", asked.get("access-control-request-method", "GET")),
        ("Access-Control-Allow-Headers", asked.get("access-control-request-headers", "*")),
    ]


def _unless_still_to_come(expires: re.Match[str]) -> str:
    """The browser keeps cookies by the real date, which is later than the server's."""
    with suppress(ValueError):
        if parsedate_to_datetime(expires[1]).timestamp() > _EPOCH_SECONDS + 60:
            return ""
    return expires[0]
