"""An app at an address. The page has its usual origin in the browser, and we are the proxy between the two."""

import asyncio
import re
from dataclasses import replace
from urllib.parse import urlsplit

from evalray.core.origins import ORIGIN, origin_of
from evalray.core.outcomes import HarnessFault
from evalray.core.samples import Address
from evalray.sandbox.exchange import BrowserRequest, Headers, Server, ServerReply, exchange
from evalray.sandbox.server_faults import fault_of, named

_ANSWER_SECONDS = 60
_AT_ONCE = 6  # as a browser has connections to one host
_OF_ITS_ORIGIN = ("content-security-policy", "strict-transport-security", "alt-svc")
_COOKIE_DOMAIN = re.compile(r";\s*domain=[^;]*", re.IGNORECASE)


class RunningApp(Server):
    """Nothing is contacted but the origins that the user named, since no redirect is followed here."""

    def __init__(self, address: Address) -> None:
        self.relayed = set()
        self._origin = origin_of(address.url)
        self._origins = {self._origin, *address.allowed}
        self._slots = asyncio.Semaphore(_AT_ONCE)
        self._used = False

    def takes(self, url: str) -> bool:
        return origin_of(url) in self._origins

    async def reset(self) -> bool:
        """The browser can forget its cookies. The app's data is out of our reach."""
        used, self._used = self._used, False
        return used

    async def close(self) -> None:
        """It is not ours to stop."""

    async def answer(self, request: BrowserRequest) -> ServerReply:
        self._used = True
        url = (
            self._origin + request["url"].removeprefix(ORIGIN)
            if origin_of(request["url"]) == ORIGIN
            else request["url"]
        )
        if not self.takes(url):
            raise HarnessFault(f"{url} is not among the addresses that were named")
        headers = {
            name: value.replace(ORIGIN, self._origin, 1) if name.lower() in ("origin", "referer") else value
            for name, value in request["headers"].items()
        }
        try:
            async with self._slots, asyncio.timeout(_ANSWER_SECONDS):
                reply = await exchange(request | {"url": url, "headers": headers}, via=_to_connect(origin_of(url)))
        except (OSError, ValueError) as error:
            why = str(error) or f"no answer in {_ANSWER_SECONDS} s"
            raise HarnessFault(f"{origin_of(url)} did not answer {named(request)}: {why}") from error
        body = self._as_ours(reply.body) if reply.is_html else reply.body
        return replace(reply, headers=self._headers(reply), body=body, fault=fault_of(request, reply, "", None))

    def _as_ours(self, text: bytes) -> bytes:
        """Or a link with the app's full address would seem to leave it."""
        return re.sub(re.escape(self._origin.encode()) + rb"(?![\w.:@-])", ORIGIN.encode(), text)

    def _headers(self, reply: ServerReply) -> Headers:
        headers = []
        for name, value in reply.headers:
            if name.lower() == "location":
                headers.append((name, self._as_ours(value.encode("latin-1")).decode("latin-1")))
            elif name.lower() not in _OF_ITS_ORIGIN:
                headers.append((name, _COOKIE_DOMAIN.sub("", value) if name.lower() == "set-cookie" else value))
        return headers


def _to_connect(origin: str) -> str:
    """Names under .localhost mean this machine, though a name server may say otherwise."""
    parts = urlsplit(origin)
    if parts.scheme == "http" and (parts.hostname or "").endswith(".localhost"):
        return f"http://localhost:{parts.port or 80}"
    return origin
