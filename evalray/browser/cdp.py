"""The DevTools protocol over Chromium's pipe: NUL-terminated JSON, with no port and no driver in between.

Playwright's driver would be a Node.js process to start, feed and recycle. It also withholds three things that speed and
repeatability rest on: frames that are drawn only on request, the memory cache while requests are intercepted, and V8's
proof that an expression changes nothing.
"""

import asyncio
import itertools
import json
import re
from collections.abc import Callable
from typing import Any

from evalray.core.outcomes import HarnessFault

Json = dict[str, Any]

# As objects, a reply takes about ten times its bytes, and the page decides how long these are.
_MAX_REPLY_BYTES = {"Profiler.takePreciseCoverage": 16 << 20}
_REPLY = re.compile(rb'\{"id":(\d+)')


class ProtocolError(Exception):
    """Chromium answered a command with an error."""


class ReplyTooLarge(ProtocolError):
    """The reply was dropped unread."""


def seen(reply: asyncio.Future[Any]) -> None:
    """A reply that nobody awaits may be an error, which asyncio would otherwise log."""
    if not reply.cancelled():
        reply.exception()


class Session:
    """Commands to, and events from, the browser or one of its targets."""

    def __init__(self, connection: "Connection", session_id: str | None) -> None:
        self._connection = connection
        self.id = session_id
        self.listeners: dict[str, Callable[[Json], None]] = {}
        self.waiting: dict[int, asyncio.Future[Json]] = {}
        self.failure: Exception | None = None

    def send(self, method: str, **params: object) -> asyncio.Future[Json]:
        """Write the command at once, so that several can be in flight before the first is awaited."""
        reply: asyncio.Future[Json] = asyncio.get_running_loop().create_future()
        reply.add_done_callback(seen)
        if self.failure:
            reply.set_exception(self.failure)
        else:
            self.waiting[self._connection.write(self.id, method, params)] = reply
        return reply

    def fail(self, failure: Exception) -> None:
        """End every command in flight, and every later one, with the first failure given."""
        self.failure = self.failure or failure
        for reply in self.waiting.values():
            if not reply.done():
                reply.set_exception(self.failure)
        self.waiting.clear()

    def receive(self, message: Json) -> None:
        if "id" not in message:
            if listener := self.listeners.get(message["method"]):
                listener(message.get("params", {}))
        elif (reply := self.waiting.pop(message["id"], None)) and not reply.done():
            if "error" in message:
                reply.set_exception(ProtocolError(message["error"]["message"]))
            else:
                reply.set_result(message["result"])


class Connection(asyncio.Protocol):
    def __init__(self, writer: asyncio.WriteTransport) -> None:
        self._writer = writer
        self._ids = itertools.count(1)
        self._partial = bytearray()
        self._dropping = False  # the rest of a reply that is too large
        self._bounds: dict[int, int] = {}  # by command
        self.browser = Session(self, None)
        self._sessions: dict[str | None, Session] = {None: self.browser}

    def attach(self, session_id: str) -> Session:
        session = self._sessions.setdefault(session_id, Session(self, session_id))
        if self.browser.failure:
            session.fail(self.browser.failure)
        return session

    def detach(self, session: Session) -> None:
        session.fail(HarnessFault("the tab was closed"))
        self._sessions.pop(session.id, None)

    def write(self, session_id: str | None, method: str, params: Json) -> int:
        number = next(self._ids)
        message = {"id": number, "method": method, "params": params}
        if method in _MAX_REPLY_BYTES:
            self._bounds[number] = _MAX_REPLY_BYTES[method]
        if session_id:
            message["sessionId"] = session_id
        self._writer.write(json.dumps(message).encode() + b"\0")
        return number

    def data_received(self, data: bytes) -> None:
        *ends, rest = data.split(b"\0")
        for end in ends:
            self._append(end)
            whole, self._partial, self._dropping = self._partial, bytearray(), False
            if whole:
                message = json.loads(whole.decode(errors="replace"))
                self._bounds.pop(message.get("id"), None)
                if session := self._sessions.get(message.get("sessionId")):
                    session.receive(message)
        self._append(rest)

    def _append(self, data: bytes) -> None:
        if self._dropping:
            return
        self._partial += data
        number = int(found[1]) if self._bounds and (found := _REPLY.match(self._partial[:32])) else 0
        if number in self._bounds and len(self._partial) > self._bounds[number]:
            self._partial, self._dropping = bytearray(), True
            failure = ReplyTooLarge(f"the reply is over {self._bounds.pop(number)} bytes")
            for session in self._sessions.values():
                if (reply := session.waiting.pop(number, None)) and not reply.done():
                    reply.set_exception(failure)

    def connection_lost(self, exc: Exception | None) -> None:
        self._writer.close()
        for session in self._sessions.values():
            session.fail(HarnessFault("the browser exited"))
