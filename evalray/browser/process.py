"""One Chromium process: started with no network, watched for runaway memory, and removed without a trace."""

import asyncio
import contextlib
import fcntl
import os
import shutil
import signal
import stat
import sys
import tempfile
from pathlib import Path
from typing import IO, Any

import psutil

from evalray.browser.cdp import Connection, Json, ProtocolError
from evalray.browser.executable import Executable
from evalray.browser.settings import BrowserSettings
from evalray.browser.spec_runner import SpecRunner
from evalray.core.outcomes import HarnessFault

_START_SECONDS = 60
_POLL_SECONDS = 0.5
_RECHECK_SECONDS = 0.01
# Only these reach the browser, so that no key of the host is in the memory of a process that runs a page.
_ENVIRONMENT = ("PATH", "HOME", "LD_LIBRARY_PATH", "FONTCONFIG_FILE", "FONTCONFIG_PATH", "XDG_CACHE_HOME")
# Chromium takes its pipe as descriptors 3 and 4. It exits when the pipe closes, even if we were killed,
# and the shell then removes its profile.
_LAUNCH = 'profile=$1; shift; "$@" 3<&0 4>&1 </dev/null >/dev/null; rm -rf "$profile"'

_DISPLAY = ("DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "XDG_RUNTIME_DIR")
_NOBODY = 65534
_RUNNER_MB = 1024
_unsandboxed: set[str] = set()  # the programs that would not start with their sandbox here

_FLAGS = (
    "--remote-debugging-pipe",
    "--no-first-run",
    # Pages are answered through the pipe. Whatever gets past that finds no host, numeric or named.
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-breakpad",
    "--block-new-web-contents",
    # The same pixels on every machine.
    "--disable-gpu",
    "--use-angle=swiftshader",
    "--enable-unsafe-swiftshader",
    "--force-color-profile=srgb",
    "--hide-scrollbars",
    # Debian's `system-ui` is DejaVu Sans. It is 14% wider than Arial, so a line that fits for people would overflow.
    "--system-font-family=Arial",
    "--blink-settings=primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4",
    "--mute-audio",
    "--disable-audio-output",
    "--autoplay-policy=no-user-gesture-required",
    "--deny-permission-prompts",
    "--disable-dev-shm-usage",
    # A reload keeps its process and its frame, and takes input at once.
    "--disable-site-isolation-trials",
    "--disable-features=RenderDocument,BackForwardCache,ProactivelySwapBrowsingInstance,PaintHolding,"
    "SpareRendererForSitePerProcess,DeferRendererTasksAfterInput,IsolateSandboxedIframes",
    # A script that another script adds runs once the page is parsed, and not whenever it happens to arrive.
    "--enable-features=NetworkServiceInProcess2,DelayAsyncScriptExecution:delay_async_exec_delay_type/finished_parsing",
    "--allow-pre-commit-input",
    # V8 would parse a library again for each stack trace through it. The hints are for scripts.runtime.
    # What it optimises is lost at each load, so it waits for code that is far hotter than usual.
    "--js-flags=--no-enable-lazy-source-positions --compile-hints-magic "
    "--invocation-count-for-maglev=10000 --invocation-count-for-turbofan=100000",
    "--disable-ipc-flooding-protection",
    "--disable-background-timer-throttling",
    "--disable-renderer-backgrounding",
    "--disable-backgrounding-occluded-windows",
)
_VIRTUAL_FLAGS = ("--disable-smooth-scrolling", "--disable-threaded-animation", "--disable-checker-imaging")
_STEPPED_FLAGS = (
    "--enable-begin-frame-control",
    "--run-all-compositor-stages-before-draw",
    "--disable-new-content-rendering-timeout",
    "--disable-image-animation-resync",
)


def _memory(pid: int) -> int:
    try:
        return psutil.Process(pid).memory_info().rss
    except psutil.Error:
        return 0


def _wants_a_core(pid: int) -> bool:
    """Whether any of its threads is running, waiting to run or stopped. Only Linux says."""
    with contextlib.suppress(OSError):  # a thread has ended
        states = (each.read_bytes().rpartition(b") ")[2][:1] for each in Path(f"/proc/{pid}/task").glob("*/stat"))
        return any(state in (b"R", b"D", b"T") for state in states)
    return False


class Browser:
    def __init__(self, executable: Executable, settings: BrowserSettings) -> None:
        self.executable = executable
        self.settings = settings
        # Stepped: Chromium draws a frame only when we ask. Only the headless shell can, and not on macOS.
        self.stepped = settings.clock == "virtual" and executable.is_shell and sys.platform == "linux"
        self.sandboxed = executable.path not in _unsandboxed and not (settings.visible and os.geteuid() == 0)
        self.spoilt = False  # a page hung or crashed in it, and may have left its other processes busy or full
        self.page_seconds = 0.0  # the CPU time that its pages have had
        self.drawing_seconds = 0.0  # and that of the process that draws WebGL
        self.connection: Connection
        # Started by the first Playwright test. Its limits are for all its processes together.
        self.spec_runner = SpecRunner(seconds=2 * settings.deadline, memory_mb=settings.memory_mb + _RUNNER_MB)

    @property
    def alive(self) -> bool:
        return self.connection.browser.failure is None and not self.spoilt

    async def start(self) -> None:
        try:
            await self._launch()
        except (HarnessFault, OSError) as fault:
            if not self.sandboxed or (os.geteuid() != 0 and "sandbox" not in str(fault).lower()):
                raise
            self.sandboxed = False  # containers often lack the user namespaces that it needs
            await self._launch()
            _unsandboxed.add(self.executable.path)
        # Only then does Chromium say how a page's process ended.
        self.connection.browser.send("Target.setDiscoverTargets", discover=True, filter=[{"type": "page"}])
        self._guard = asyncio.create_task(self._watch_renderers())

    async def _launch(self) -> None:
        self._profile = Path(tempfile.mkdtemp(prefix="evalray-browser-", dir=self._temporary_folder()))
        (their_input, our_output), (our_input, their_output) = os.pipe(), os.pipe()
        if sys.platform == "linux":
            with contextlib.suppress(OSError):  # a screenshot then crosses in one piece
                fcntl.fcntl(our_input, fcntl.F_SETPIPE_SZ, 1 << 20)
        with tempfile.TemporaryFile() as log:
            try:
                self._process = await self._spawn(their_input, their_output, log)
            except BaseException:
                os.close(our_input)
                os.close(our_output)
                shutil.rmtree(self._profile, ignore_errors=True)
                raise
            finally:
                os.close(their_input)
                os.close(their_output)
            loop = asyncio.get_running_loop()
            writer, _ = await loop.connect_write_pipe(asyncio.Protocol, os.fdopen(our_output, "wb"))
            self._reader, self.connection = await loop.connect_read_pipe(
                lambda: Connection(writer), os.fdopen(our_input, "rb")
            )
            try:
                await asyncio.wait_for(self.connection.browser.send("Browser.getVersion"), _START_SECONDS)
            except (HarnessFault, TimeoutError) as error:
                await self._end()
                log.seek(0)
                said = log.read(2000).decode(errors="replace").strip()
                raise HarnessFault(f"{self.executable.path} did not start: {said or 'no answer'}") from error

    @property
    def _as_nobody(self) -> bool:
        """Chromium has no sandbox as root."""
        return self.sandboxed and os.geteuid() == 0

    def _temporary_folder(self) -> Path:
        usual = Path(tempfile.gettempdir())
        closed = self._as_nobody and not all(each.stat().st_mode & stat.S_IXOTH for each in (usual, *usual.parents))
        return Path("/tmp") if closed else usual

    async def _spawn(self, stdin: int, stdout: int, log: IO[bytes]) -> asyncio.subprocess.Process:
        names = (*_ENVIRONMENT, *(_DISPLAY if self.settings.visible else ()))
        environment = {name: os.environ[name] for name in names if name in os.environ} | {"TMPDIR": str(self._profile)}
        as_nobody: dict[str, Any] = {}
        if self._as_nobody:
            os.chown(self._profile, _NOBODY, _NOBODY)
            environment |= dict.fromkeys(("HOME", "XDG_CACHE_HOME"), str(self._profile))
            as_nobody = {"user": _NOBODY, "group": _NOBODY, "extra_groups": [], "cwd": "/"}
        return await asyncio.create_subprocess_exec(
            *("/bin/sh", "-c", _LAUNCH, "sh", str(self._profile), self.executable.path, *self._flags()),
            stdin=stdin,
            stdout=stdout,
            stderr=log,
            env=environment,
            start_new_session=True,
            **as_nobody,
        )

    @property
    def page_flags(self) -> list[str]:
        """Those that give a page the same world in a browser that Playwright starts and drives."""
        kept = (flag for flag in _FLAGS if flag not in ("--remote-debugging-pipe", "--block-new-web-contents"))
        return [*kept, *(_VIRTUAL_FLAGS if self.settings.clock == "virtual" else ())]

    def _flags(self) -> list[str]:
        return [
            "--no-startup-window" if self.settings.visible else "--headless",
            *_FLAGS,
            *(_VIRTUAL_FLAGS if self.settings.clock == "virtual" else ("--enable-smooth-scrolling",)),
            *(_STEPPED_FLAGS if self.stepped else ()),
            *(() if self.sandboxed else ("--no-sandbox",)),
            f"--lang={self.settings.locale}",
            f"--accept-lang={self.settings.locale}",
            f"--user-data-dir={self._profile}",
        ]

    async def _processes(self) -> list[Json]:
        found: list[Json] = (await self.connection.browser.send("SystemInfo.getProcessInfo"))["processInfo"]
        return found

    async def let_run(self, seconds: float) -> None:
        """Wait this long, and then for as long as the browser wants a core and has had less than this of one."""
        found = await self._processes()
        due = sum(each["cpuTime"] for each in found) + seconds
        await asyncio.sleep(seconds)
        while any(_wants_a_core(each["id"]) for each in found):
            found = await self._processes()
            if sum(each["cpuTime"] for each in found) >= due:
                return
            await asyncio.sleep(_RECHECK_SECONDS)

    async def _watch_renderers(self) -> None:
        """V8's heap limit holds neither typed arrays nor DOM text, and textures and blobs are in other processes.

        A killed renderer shows as a crash.
        """
        spent: dict[int, float] = {}
        with contextlib.suppress(HarnessFault, ProtocolError):
            while True:
                await asyncio.sleep(_POLL_SECONDS)
                found = await self._processes()
                now = {each["id"]: each["cpuTime"] for each in found if each["type"] == "renderer" and each["id"]}
                self.page_seconds += sum(seconds - spent.get(pid, 0) for pid, seconds in now.items())
                spent = now
                self.drawing_seconds = sum(each["cpuTime"] for each in found if each["type"] == "GPU")
                if any(_memory(each["id"]) > self.settings.memory_mb << 20 for each in found if each["id"]):
                    self.spoilt = True
                    for pid in now:
                        with contextlib.suppress(psutil.Error):
                            psutil.Process(pid).kill()

    async def close(self) -> None:
        self._guard.cancel()
        await self.spec_runner.close()
        await self._end()

    async def _end(self) -> None:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._reader.close()
        await self._process.wait()
        shutil.rmtree(self._profile, ignore_errors=True)
