"""One request of the browser's to a server, and its reply."""

import asyncio
import base64
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal
from urllib.parse import urlsplit

from evalray.assets.asset import MAX_BODY_BYTES

BrowserRequest = dict[str, Any]  # as the DevTools protocol has it
Headers = list[tuple[str, str]]

_HOP_BY_HOP = ("host", "connection", "content-length", "transfer-encoding", "accept-encoding", "keep-alive")


@dataclass(frozen=True)
class ServerFault:
    """`refused` is not the app's: the server needed something that evalray withholds."""

    kind: Literal["error", "no_route", "refused"]
    detail: str
    traceback: str = ""
    file: str | None = None
    line: int | None = None


@dataclass(frozen=True)
class ServerReply:
    status: int
    headers: Headers
    body: bytes
    fault: ServerFault | None = None

    def header(self, name: str) -> str:
        return next((value for given, value in self.headers if given.lower() == name), "")

    @property
    def is_html(self) -> bool:
        return "html" in self.header("content-type")


class Server:
    relayed: set[str]  # the app's files that are only copies of its answers

    def takes(self, url: str) -> bool:
        """Whether an address outside the page's origin is this server's."""
        return False

    async def answer(self, request: BrowserRequest) -> ServerReply:
        raise NotImplementedError

    async def reset(self) -> bool:
        """Forget what a visitor did, and return whether there was anything."""
        raise NotImplementedError

    async def close(self) -> None:
        raise NotImplementedError


async def exchange(request: BrowserRequest, *, uds: Path | None = None, via: str | None = None) -> ServerReply:
    """Over the Unix socket `uds`, or to the origin `via`. Raises `ConnectionError` if no reply begins.

    A bare transport adds no header, keeps no cookie, uses no proxy and follows no redirect.
    """
    import httpx2  # few apps have a server, so most workers do not pay for the import

    body = b"".join(base64.b64decode(entry.get("bytes", "")) for entry in request.get("postDataEntries", ()))
    url = urlsplit(request["url"])
    fields = [("Host", url.netloc), *_end_to_end(request["headers"].items())]
    headers = [(name.encode(), value.encode()) for name, value in fields]
    target = f"{url.path}?{url.query}" if url.query else url.path  # given apart, or httpx2 would escape it again
    sent = httpx2.Request(request["method"], via or f"http://{url.netloc}", headers=headers, content=body)
    sent.extensions["target"] = target.encode()
    secure = (via or "").startswith("https:")
    async with httpx2.AsyncHTTPTransport(uds=str(uds) if uds else None, verify=secure, trust_env=secure) as transport:
        try:
            response, received = await transport.handle_async_request(sent), bytearray()
            endless = "text/event-stream" in response.headers.get("content-type", "")
            with suppress(TimeoutError, httpx2.RemoteProtocolError):  # the page gets what came of a cut body
                async with asyncio.timeout(1 if endless else None):
                    async for chunk in response.aiter_raw():
                        received += chunk
                        if len(received) >= MAX_BODY_BYTES:
                            break
        except httpx2.TransportError as error:
            raise ConnectionError(str(error)) from error
    given = ((name.decode("latin-1"), value.decode("latin-1")) for name, value in response.headers.raw)
    return ServerReply(response.status_code, _end_to_end(given), bytes(received))


def _end_to_end(headers: Iterable[tuple[str, str]]) -> Headers:
    return [(name, value) for name, value in headers if name.lower() not in _HOP_BY_HOP]
