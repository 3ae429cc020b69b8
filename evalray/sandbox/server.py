"""Gives an app its server. A sandboxed one has no network: the browser's requests reach it through us."""

import asyncio
import signal
import socket
import tempfile
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

import psutil

from evalray.assets import Assets
from evalray.core.outcomes import HarnessFault, Outcome, Unscorable
from evalray.core.samples import App, Backend
from evalray.sandbox.back_end import BackEnd
from evalray.sandbox.exchange import Server, ServerReply, exchange
from evalray.sandbox.installed import reinstall
from evalray.sandbox.limits import process_tree, within_limits
from evalray.sandbox.running_app import RunningApp
from evalray.sandbox.sandbox import sandbox
from evalray.sandbox.silence import Silence

_MEMORY_MB = 2048
_START_SECONDS = 180
_ANSWER_SECONDS = 60  # of CPU time
_WATCH_SECONDS = 0.5
_PORT = "3000"
_READY = b"evalray: listening"


class AppServer(Server):
    """Next.js's. Starts on the first request."""

    def __init__(self, backend: Backend, tree: Path, folder: Path) -> None:
        self._backend = backend
        self._tree = tree
        self._socket = folder / "socket"  # out of the server's reach, or it could point us at another
        self._running = AsyncExitStack()
        self._starting = asyncio.Lock()
        self._ended: asyncio.Task[Exception] | None = None
        self._pid = 0
        self._changed = False
        self._closed = False

    async def reset(self) -> bool:
        """Forget what a visitor did, and return whether there was anything."""
        changed, self._changed = self._changed, False
        if changed:
            await self._stop()
        return changed

    async def close(self) -> None:
        self._closed = True
        await self._stop()

    async def _stop(self) -> None:
        async with self._starting:
            await self._running.aclose()
            self._ended = None

    async def answer(self, request: dict[str, Any]) -> ServerReply:
        """`request` is the DevTools protocol's."""
        async with self._starting:
            if self._closed:  # a page's last requests can outlast it
                return ServerReply(502, [], b"")
            ended = self._ended = self._ended or await self._start()
        self._changed |= request["method"] not in ("GET", "HEAD", "OPTIONS")
        try:
            reply = await self._watched(asyncio.create_task(exchange(request, uds=self._socket)))
        except (OSError, ValueError):
            await asyncio.wait([ended], timeout=1)
            if ended.done() and not ended.cancelled():
                raise ended.result() from None
            return ServerReply(502, [], b"")
        self._changed |= any(name.lower() == "set-cookie" for name, _ in reply.headers)
        return reply

    async def _watched(self, asked: asyncio.Task[ServerReply]) -> ServerReply:
        try:
            if not (await asyncio.wait([asked], timeout=_WATCH_SECONDS))[0]:
                silence = Silence(partial(_cpu_seconds, self._pid))
                while not (await asyncio.wait([asked], timeout=_WATCH_SECONDS))[0]:
                    if silence.worked > _ANSWER_SECONDS:
                        raise Unscorable(Outcome.APP_HUNG, f"the app's server did not answer for {_ANSWER_SECONDS} s")
                    if silence.stalled > _ANSWER_SECONDS:
                        raise HarnessFault(f"the app's server neither answered nor worked for {_ANSWER_SECONDS} s")
            return asked.result()
        finally:
            asked.cancel()

    async def _start(self) -> asyncio.Task[Exception]:
        backend, enter = self._backend, self._running.enter_async_context
        await self._running.aclose()  # of a start that failed
        box = await enter(sandbox(backend.files, self._tree, confined=backend.sandbox))
        self._socket.unlink(missing_ok=True)
        with socket.socket(socket.AF_UNIX) as listener:
            listener.bind(str(self._socket))
            listener.listen(128)
            arguments = str(listener.fileno()), _PORT if backend.sandbox else "0"
            process = await enter(box.running("serve.cjs", *arguments, descriptors=[listener.fileno()]))
        assert process.stdout
        self._pid = process.pid
        try:
            await asyncio.wait_for(process.stdout.readuntil(_READY), _START_SECONDS)
        except (TimeoutError, asyncio.IncompleteReadError, asyncio.LimitOverrunError) as error:
            said = getattr(error, "partial", b"").decode(errors="replace")[-500:]
            raise HarnessFault(f"the app's server did not start: {said}") from error
        ended = asyncio.create_task(_end_of(process, box.folder))
        self._running.callback(ended.cancel)
        return ended


def _cpu_seconds(pid: int) -> float:
    with suppress(psutil.Error):
        return sum(sum(process.cpu_times()[:4]) for process in process_tree(pid))
    return 0.0


async def _end_of(process: asyncio.subprocess.Process, folder: Path) -> Exception:
    """Why the server is gone, once it is."""

    async def drain() -> None:
        while process.stdout and await process.stdout.read(2**16):
            pass
        await process.wait()

    if passed := await within_limits(drain(), process.pid, folder, seconds=None, memory_mb=_MEMORY_MB):
        process.kill()
        return Unscorable(Outcome.APP_CRASHED, f"the app's server {passed}")
    if process.returncode in (-signal.SIGKILL, 128 + signal.SIGKILL):
        return HarnessFault("the machine stopped the app's server")
    return Unscorable(Outcome.APP_CRASHED, f"the app's server ended with status {process.returncode}")


@asynccontextmanager
async def serving(app: App, assets: Assets) -> AsyncIterator[Server | None]:
    """None for an app that is only files."""
    if (backend := app.backend) is None:
        yield None
        return
    with tempfile.TemporaryDirectory(prefix="evalray-") as folder:
        server: Server
        if backend.address:
            server = RunningApp(backend.address)
        elif backend.launch:
            server = BackEnd(backend.launch, backend.files, await reinstall(backend.launch, assets), Path(folder))
        else:
            server = AppServer(backend, (await assets.server_tree(backend)).folder, Path(folder))
        server.relayed = set(backend.relayed)
        try:
            yield server
        finally:
            await server.close()
