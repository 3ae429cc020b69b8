"""An app's own server, in a container. It starts on the first request, and again from the same files after a reset."""

import asyncio
import re
import socket
from collections.abc import Mapping
from contextlib import AsyncExitStack
from dataclasses import replace
from pathlib import Path
from urllib.parse import urlsplit

from evalray.core.keys import content_key
from evalray.core.outcomes import Outcome, Unscorable
from evalray.core.samples import Launch
from evalray.sandbox.container import Container, Idle, LimitPassed, contained
from evalray.sandbox.exchange import BrowserRequest, Server, ServerFault, ServerReply, exchange
from evalray.sandbox.installed import Installed
from evalray.sandbox.server_faults import failure, fault_of, named, server_code

_OWN_HOSTS = ("localhost", "127.0.0.1", "0.0.0.0", "::1")
_FILE = re.compile(r"\.(?:m?js|css|png|jpe?g|gif|svg|webp|ico|woff2?|ttf)$")


class NeverListened(Unscorable):
    def __init__(self, what: str, output: str) -> None:
        super().__init__(Outcome.APP_CRASHED, f"the app's server {what}")
        self.output = output


class BackEnd(Server):
    def __init__(self, launch: Launch, files: Mapping[str, bytes], installed: Installed, folder: Path) -> None:
        self.relayed = set()
        self._launch = launch
        self._layout = installed.layout(launch, files)
        self._code = server_code(files)
        self._socket = folder / "socket"  # out of the server's reach, or it could point us at another
        self._running = AsyncExitStack()
        self._container: Container | None = None
        self._turn = asyncio.Lock()  # requests are answered in order, and what is printed belongs to one of them
        self._unanswered: dict[str, ServerReply] = {}  # so that a replay does not wait again
        self._history = ""  # a key of the writes that it has answered since it started
        self._used = self._closed = False

    def takes(self, url: str) -> bool:
        """On any port: which one the server gets depends on a developer's set-up."""
        return urlsplit(url).hostname in _OWN_HOSTS

    async def reset(self) -> bool:
        """Even a GET can change the data, as a link that deletes does."""
        async with self._turn:
            used, self._used = self._used, False
            if used:
                await self._stop()
        return used

    async def close(self) -> None:
        self._closed = True
        if self._container:
            self._container.kill()
        async with self._turn:
            await self._stop()

    async def _stop(self) -> None:
        self._container, self._history = None, ""
        await self._running.aclose()

    async def answer(self, request: BrowserRequest) -> ServerReply:
        async with self._turn:
            if self._closed:  # a page's last requests can outlast it
                return ServerReply(502, [], b"")
            key = content_key(self._history, request["method"], request["url"], request.get("postDataEntries"))
            if known := self._unanswered.get(key) or self._unanswered.get(named(request)):
                return known
            container = self._container = self._container or await self._start()
            is_file = request["method"] == "GET" and _FILE.search(urlsplit(request["url"]).path)
            self._used |= not is_file
            try:
                reply = await container.within(self._ask(container, request), self._launch.seconds)
                if not is_file or not reply or reply.status >= 400:
                    await container.settle()  # it may print its error, write its data or crash after it has answered
            except Idle:
                return self._give_up(request, key)
            except LimitPassed as passed:
                raise Unscorable(Outcome.APP_HUNG, f"the app's server {passed} on {named(request)}") from None
            if container.passed or container.process.returncode is not None:
                return await self._after_its_end(container, request, reply)
            if request["method"] != "GET":
                self._history = key
            output = container.take_output()
            if reply is None:
                return ServerReply(502, [], b"", failure(request, "got no answer", output))
            return replace(reply, fault=fault_of(request, reply, output, self._code))

    async def _ask(self, container: Container, request: BrowserRequest) -> ServerReply | None:
        """None if the server hangs up. The page's origin is ours, so a list of allowed origins would refuse it."""
        if container.process.returncode is None:
            container.take_output()
        url = urlsplit(request["url"])
        for prefix, rewritten in self._launch.proxies.items() if not self.takes(request["url"]) else ():
            if url.path.startswith(prefix):
                url = url._replace(path="/" + (rewritten + url.path.removeprefix(prefix)).lstrip("/"))
                break
        kept = {name: value for name, value in request["headers"].items() if name.lower() != "origin"}
        try:
            return await exchange(request | {"url": url.geturl(), "headers": kept}, uds=self._socket)
        except (OSError, ValueError):
            return None

    def _give_up(self, request: BrowserRequest, key: str) -> ServerReply:
        """A long poll or a stream of events is meant to wait. Any other route may answer when it gets other data."""
        streams = "text/event-stream" in request["headers"].values()
        waits = request["method"] == "GET" and (streams or b"poll" in self._code.lower())
        reply = ServerReply(
            504, [], b"", ServerFault("refused" if waits else "error", f"{named(request)} is never answered")
        )
        self._unanswered[named(request) if waits else key] = reply
        return reply

    async def _after_its_end(self, ended: Container, request: BrowserRequest, reply: ServerReply | None) -> ServerReply:
        """The next request starts it afresh, so that the rest of the app is still tried."""
        output = ended.take_output()
        await self._stop()
        if ended.passed:
            raise Unscorable(Outcome.APP_CRASHED, f"the app's server {ended.passed} on {named(request)}")
        if not self._closed:
            ended.require_not_killed()
        return replace(reply or ServerReply(502, [], b""), fault=failure(request, "crashed the server", output))

    async def _start(self) -> Container:
        await self._stop()  # of a start that failed
        self._socket.unlink(missing_ok=True)
        launch = self._launch
        with socket.socket(socket.AF_UNIX) as listener:
            listener.bind(str(self._socket))
            listener.listen(128)
            arguments = launch.root, launch.start, str(listener.fileno())
            starting = contained(self._layout, "serve.sh", *arguments, passed=[listener.fileno()])
            container = await self._running.enter_async_context(starting)
        assert container.process.stdout
        try:
            if await container.within(container.process.stdout.read(1), launch.seconds):
                await container.settle()  # it may listen while it is still making its tables
                return container
        except LimitPassed as passed:
            raise NeverListened(f"never listened: it {passed}", container.take_output()) from None
        status = await container.process.wait()
        container.require_not_killed()
        what = container.passed or f"ended with status {status}"
        raise NeverListened(f"never listened: it {what}", container.take_output())
