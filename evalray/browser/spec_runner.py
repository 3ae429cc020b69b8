"""@playwright/test and a browser of its own, kept running in the sandbox. All that it says is untrusted.

A test is a stranger's code and has the whole protocol, so its browser is inside the sandbox with it. The runner uses
the insides of one release of Playwright, which tests/stages/specs proves.
"""

import asyncio
import json
import signal
import socket
from collections.abc import Callable, Coroutine
from contextlib import AsyncExitStack
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, Field, TypeAdapter, ValidationError

from evalray.assets import Assets
from evalray.browser.cdp import Json
from evalray.browser.selector_engine import RELEASE
from evalray.core.outcomes import HarnessFault
from evalray.core.record import well_formed, well_formed_json
from evalray.sandbox.limits import MAX_DISK_MB, MAX_PROCESSES, ResourceMeter, is_too_large
from evalray.sandbox.runtime import node
from evalray.sandbox.sandbox import sandbox

PACKAGES = {"@playwright/test": RELEASE}
_NODE_VERSIONS = ">=20.1"
_MAX_LINE_BYTES = 32 << 20
_WATCH_SECONDS = 1
_WATCHES_PER_DISK_CHECK = 3
_START_SECONDS = 60

_Text = Annotated[str, AfterValidator(well_formed)]


class ListedTest(BaseModel):
    titles: tuple[_Text, ...] = Field(min_length=1)  # of its groups, and then its own
    line: int | None = None
    fault: _Text | None = None


class Listed(BaseModel):
    kind: Literal["listed"]
    error: _Text | None = None
    tests: tuple[ListedTest, ...] = ()


class Begun(BaseModel):
    kind: Literal["begun"]
    titles: tuple[_Text, ...]


class Ended(BaseModel):
    kind: Literal["ended"] = "ended"
    titles: tuple[_Text, ...]
    status: Literal["passed", "failed", "skipped", "invalid"]
    error: _Text = ""
    line: int | None = None
    after: _Text | None = None  # the test whose failure kept this one from running
    screenshot: str | None = None  # in base64
    dom: _Text | None = None
    notes: dict[_Text, _Text] = {}  # the test's annotations, by type
    real_time: tuple[_Text, ...] = Field((), max_length=10)


class _HttpRequest(BaseModel):
    url: _Text
    method: _Text
    headers: dict[_Text, _Text]
    postDataEntries: list[dict[str, str]] = []


class Requested(BaseModel):
    kind: Literal["request"]
    requestId: str
    resourceType: _Text
    request: _HttpRequest


class Notice(BaseModel):
    kind: Literal["beat", "done", "crashed", "broken"]
    progress: float = 0
    error: _Text = ""


Message = Listed | Begun | Ended | Requested | Notice
_MESSAGE: TypeAdapter[Message] = TypeAdapter(Annotated[Message, Field(discriminator="kind")])


class RunnerStopped(Exception):
    """The runner cannot go on. `cause` says who stopped it."""

    def __init__(self, cause: Literal["test", "hang", "crash"], reason: str) -> None:
        super().__init__(reason)
        self.cause = cause


async def install(assets: Assets) -> Path:
    found = await asyncio.to_thread(node)
    if found.is_too_old_for(_NODE_VERSIONS):
        raise HarnessFault(f"Node.js {found.version} is too old for Playwright {RELEASE}. Install 20.1 or later.")
    return await assets.install(PACKAGES)


class SpecRunner:
    """One job at a time. After an exception it is closed, and the next job starts it again."""

    def __init__(self, *, seconds: float, memory_mb: int) -> None:
        self._seconds = seconds  # of CPU time without progress
        self._memory_mb = memory_mb
        self._running = AsyncExitStack()
        self._started_as: object = None
        self.jobs = 0  # since it started
        self._beats = 0
        self._progress = 0.0
        self._output = b""

    async def start(self, assets: Assets, *, confined: bool, use: Json, shown: tuple[str, ...] = ()) -> None:
        """`use` is that of Playwright's configuration, and `shown` the paths that its browser needs."""
        if self._started_as == (confined, use, shown):
            return
        await self.close()
        enter = self._running.enter_async_context
        try:
            box = await enter(sandbox({}, await install(assets), confined=confined, shown=shown))
            ours, theirs = socket.socketpair()
            with theirs:
                self._reader, self._writer = await asyncio.open_connection(sock=ours, limit=_MAX_LINE_BYTES)
                self._running.callback(self._writer.close)
                arguments = str(theirs.fileno()), json.dumps(use)
                process = await enter(box.running("playwright/main.cjs", *arguments, descriptors=[theirs.fileno()]))
            assert process.stdout
            self._running.callback(asyncio.create_task(self._drain(process.stdout)).cancel)
            self._process, self._folder, self._meter = process, box.folder, ResourceMeter(process.pid)
            await self._watched(self._receive(), _START_SECONDS, lambda: False)
        except BaseException as error:
            await self.close()
            if isinstance(error, RunnerStopped):
                raise HarnessFault(f"Playwright did not start: {self._output.decode(errors='replace')}") from error
            raise
        self._started_as = confined, use, shown

    async def close(self) -> None:
        self._started_as, self.jobs = None, 0
        await self._running.aclose()

    def send(self, message: Json) -> None:
        self._writer.write(json.dumps(message).encode() + b"\n")

    async def job(
        self, job: Json, hear: Callable[[Message], None], waiting: Callable[[], bool] = lambda: False
    ) -> None:
        """Pass on all that the runner says until it has done. While `waiting` on us, it needs no progress."""

        async def listen() -> None:
            while True:
                hear(message := await self._receive())
                if message.kind in ("listed", "done"):
                    return

        try:
            self.jobs += 1
            self.send(job)
            await self._watched(listen(), self._seconds, waiting)
        except BaseException:
            await self.close()
            raise

    async def _drain(self, output: asyncio.StreamReader) -> None:
        while chunk := await output.read(1 << 16):
            self._output = (self._output + chunk)[-500:]

    async def _receive(self) -> Message:
        try:
            line = await self._reader.readline()
            message = _MESSAGE.validate_python(well_formed_json(json.loads(line))) if line else None
        except ConnectionError:
            message = None
        except (ValueError, ValidationError, RecursionError) as error:
            raise RunnerStopped("test", "it upset the runner, or its result is too large") from error
        if message is None:
            if await self._process.wait() in (-signal.SIGKILL, 128 + signal.SIGKILL):
                raise HarnessFault("the machine stopped Playwright's runner")
            raise RunnerStopped("test", "it ended the runner's process")
        if isinstance(message, Notice):
            if message.kind == "broken":
                raise HarnessFault(f"Playwright's runner failed: {message.error[:1500]}")
            if message.kind == "crashed":
                raise RunnerStopped("crash", "the page crashed")
            self._beats += 1
            self._progress = max(self._progress, message.progress)
        return message

    async def _watched(self, work: Coroutine[Any, Any, object], seconds: float, waiting: Callable[[], bool]) -> None:
        """Time is counted as the meter does, so a busy machine stops nothing."""
        task, meter = asyncio.create_task(work), self._meter
        beats, progress = self._beats, self._progress
        beat_at = moved_at = None
        try:
            watches = 0
            while not (await asyncio.wait([task], timeout=_WATCH_SECONDS))[0]:
                await asyncio.to_thread(meter.read)
                if beat_at is None or beats != self._beats:
                    beats, beat_at = self._beats, meter.seconds
                if moved_at is None or progress != self._progress or waiting():
                    progress, moved_at = self._progress, meter.seconds
                if meter.seconds - moved_at > seconds:
                    if meter.seconds - beat_at > seconds / 2:
                        raise RunnerStopped("test", f"its own code did not stop within {seconds:g} s")
                    raise RunnerStopped("hang", f"the page did not answer for {seconds:g} s")
                if meter.memory_mb > self._memory_mb:
                    raise RunnerStopped("crash", f"the page and its test used more than {self._memory_mb} MB of memory")
                if meter.processes > MAX_PROCESSES:
                    raise RunnerStopped("test", f"it started more than {MAX_PROCESSES} processes")
                watches += 1
                if watches % _WATCHES_PER_DISK_CHECK == 0 and await asyncio.to_thread(is_too_large, self._folder):
                    raise RunnerStopped("test", f"it wrote more than {MAX_DISK_MB} MB")
            task.result()
        finally:
            task.cancel()
