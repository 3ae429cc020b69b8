"""A sandbox for a server. Its files are in memory, and the kernel limits their size and the number of its processes."""

import asyncio
import io
import json
import os
import signal
import stat
import subprocess
import tarfile
from collections.abc import AsyncIterator, Coroutine, Mapping, Sequence
from contextlib import ExitStack, asynccontextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

import psutil

from evalray.core.outcomes import HarnessFault
from evalray.core.resources import resource
from evalray.sandbox.runtime import node
from evalray.sandbox.sandbox import bubblewrap, require_sandbox
from evalray.sandbox.usage import Usage, read_usage

HOME = "/sandbox"
APP = f"{HOME}/app"
MAX_TASKS = 256  # processes and threads together
MAX_PROCESSES = 64
DISK_MB = 128  # beyond the project's own files, and as much again for /tmp and for /dev/shm
KILLED = 128 + signal.SIGKILL  # as a shell reports it
_MAX_CPU_SECONDS = 600
_NOBODY = 65534
_TICK_SECONDS = 0.25
_IDLE_SHARE = 0.1
_SETTLE_SECONDS = 0.5  # of CPU time
_QUIET_READINGS = 5  # for one that a timer keeps waking
_KEPT_BYTES = 64_000  # of each end of the output
_OWN = Path(__file__).parent
_ENVIRONMENT = {"TZ": "UTC", "LANG": "C.UTF-8", "NO_COLOR": "1", "HOME": "/tmp", "USER": "app"}

T = TypeVar("T")


class LimitPassed(Exception):
    """Its message goes after "the server"."""


class Idle(LimitPassed):
    """It neither worked nor finished."""


@dataclass(frozen=True)
class Layout:
    """What a container starts with. `files` and `links` have paths from `HOME`, and a folder's ends in "/"."""

    files: Mapping[str, bytes] = field(default_factory=dict)
    links: Mapping[str, str] = field(default_factory=dict)
    mounts: Mapping[str, Path] = field(default_factory=dict)  # read-only, by their paths inside
    hidden: Sequence[str] = ()  # folders of those mounts that are shown empty
    environment: Mapping[str, str] = field(default_factory=dict)
    memory_mb: int = 2048
    disk_mb: int = DISK_MB

    def archive(self) -> bytes:
        with io.BytesIO() as packed:
            with tarfile.open(fileobj=packed, mode="w") as tar:
                for name, data in self.files.items():
                    member = tarfile.TarInfo(name)
                    member.size, member.mode, member.mtime = len(data), 0o755, 10**9
                    member.type = tarfile.DIRTYPE if name.endswith("/") else tarfile.REGTYPE
                    tar.addfile(member, io.BytesIO(data))
                for name, target in self.links.items():
                    member = tarfile.TarInfo(name)
                    member.type, member.linkname = tarfile.SYMTYPE, target
                    tar.addfile(member)
            return packed.getvalue()


class Container:
    """`process.stdout` is for our scripts. All else that is printed goes to `take_output`."""

    def __init__(self, process: asyncio.subprocess.Process, output: int, memory_mb: int) -> None:
        self.process = process
        self.passed: str | None = None  # the limit for which it was ended
        self.init: psutil.Process | None = None  # the first process inside, whose end is the end of all
        self._output = output
        self._printed = bytearray()
        self._memory_mb = memory_mb
        self._cpu = self._idle = 0.0

    def read_output(self) -> None:
        with suppress(BlockingIOError):
            for _ in range(64):  # it may never stop printing
                if not (chunk := os.read(self._output, _KEPT_BYTES)):
                    asyncio.get_running_loop().remove_reader(self._output)
                    return
                self._printed += chunk
                del self._printed[_KEPT_BYTES:-_KEPT_BYTES]

    def take_output(self) -> str:
        """All since the last call, up to this moment."""
        self.read_output()
        printed, self._printed = self._printed, bytearray()
        return printed.decode(errors="replace")

    def usage(self) -> Usage:
        return read_usage(self.init.pid, self._memory_mb) if self.init and self.process.returncode is None else Usage()

    async def guard(self) -> None:
        while self.process.returncode is None and not self.passed:
            await asyncio.sleep(_TICK_SECONDS)
            usage = self.usage()
            if not usage.runnable and usage.cpu - self._cpu < _IDLE_SHARE * _TICK_SECONDS:
                self._idle += _TICK_SECONDS
            self._cpu = max(self._cpu, usage.cpu)
            self._enforce(usage)

    async def settle(self) -> None:
        """Wait until nothing in it runs, or it has ended. Endless work in the background is not waited for."""
        first = last = self.usage()
        pause, quiet = 0.001, 0
        while quiet < _QUIET_READINGS and last.cpu - first.cpu < _SETTLE_SECONDS and not self.passed:
            await asyncio.sleep(pause)
            before, last, pause = last, self.usage(), min(2 * pause, _TICK_SECONDS)
            self._enforce(last)
            if not (before.runnable or last.runnable):
                quiet = _QUIET_READINGS if before.turns == last.turns else quiet + 1
        if self.passed or last.processes <= 1:  # only its first process is left
            await self.process.wait()

    def _enforce(self, usage: Usage) -> None:
        if usage.memory_mb > self._memory_mb:
            self.passed = f"used more than {self._memory_mb} MB of memory"
        elif usage.processes > MAX_PROCESSES:
            self.passed = f"started more than {MAX_PROCESSES} processes"
        elif usage.cpu > _MAX_CPU_SECONDS:
            self.passed = f"used more than {_MAX_CPU_SECONDS} s of CPU time"
        if self.passed:
            self.kill()

    async def within(self, work: Coroutine[Any, Any, T], seconds: float) -> T:
        """Only its CPU time counts, and time in which it does not want to run, so a busy machine fails no server."""
        task, cpu, idle = asyncio.create_task(work), self._cpu, self._idle
        try:
            while not (await asyncio.wait([task], timeout=_TICK_SECONDS))[0]:
                if self._cpu - cpu > seconds:
                    raise LimitPassed(f"worked for more than {seconds:g} s")
                if self._idle - idle > seconds / 2:
                    raise Idle(f"did nothing for {seconds / 2:g} s")
            return task.result()
        finally:
            task.cancel()

    def require_not_killed(self) -> None:
        """Once it has ended. No fault of a server's own looks like this."""
        if not self.passed and self.process.returncode in (-signal.SIGKILL, KILLED):
            raise HarnessFault("the machine stopped the app's server")

    def kill(self) -> None:
        with suppress(psutil.Error, ProcessLookupError):
            if self.init:
                self.init.kill()
            elif self.process.returncode is None:
                os.killpg(self.process.pid, signal.SIGKILL)


@asynccontextmanager
async def contained(
    layout: Layout, script: str, *arguments: str, passed: Sequence[int] = ()
) -> AsyncIterator[Container]:
    """Run one of sh/, with the descriptors `passed`. No process of it outlives the block."""
    await asyncio.to_thread(require_sandbox)
    archive, loop = layout.archive(), asyncio.get_running_loop()
    with ExitStack() as ours:
        with ExitStack() as theirs:
            output, printing = _pipe(ours, theirs)
            info, informing = _pipe(ours, theirs)
            waiting, go = _pipe(theirs, ours)
            blocked = ["--userns-block-fd", str(waiting)] if _is_root() else ["--block-fd", str(waiting)]
            options = ["--unshare-user", "--info-fd", str(informing), *blocked, *_mounts(layout, len(archive))]
            process = await asyncio.create_subprocess_exec(
                *_command(options, layout),
                *(
                    "sh",
                    "-c",
                    resource(__name__, "sh/unpack.sh") + resource(__name__, f"sh/{script}"),
                    "sh",
                    *arguments,
                ),
                env=_ENVIRONMENT | {"PATH": f"{HOME}/bin:{node().path.parent}:/usr/bin:/bin", **layout.environment},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=printing,
                pass_fds=(informing, waiting, *passed),
                start_new_session=True,
            )
        container, guard = Container(process, output, layout.memory_mb), None
        os.set_blocking(output, False)
        loop.add_reader(output, container.read_output)
        try:
            await _enter(container, info, go, archive)
            guard = asyncio.create_task(container.guard())
            yield container
        finally:
            if guard:
                guard.cancel()
            container.kill()
            loop.remove_reader(output)
            await process.communicate()


async def _enter(container: Container, info: int, go: int, archive: bytes) -> None:
    process = container.process
    assert process.stdin and process.stdout
    try:
        container.init = psutil.Process(await asyncio.to_thread(_first_process, info))
        for name in ("uid_map", "gid_map") if _is_root() else ():
            Path(f"/proc/{container.init.pid}/{name}").write_text(f"0 0 1\n{_NOBODY} {_NOBODY} 1\n")
        os.write(go, b"1")
        process.stdin.write(archive)
        await process.stdin.drain()
        process.stdin.close()
        await process.stdout.readexactly(1)
    except (OSError, ValueError, EOFError, psutil.Error) as error:
        said = container.take_output().strip()[-300:] or error
        raise HarnessFault(f"a server's sandbox did not start ({said}). It needs bubblewrap 0.8 or later.") from error


def _first_process(info: int) -> int:
    told = b""
    while b"}" not in told and (more := os.read(info, 4096)):
        told += more
    return int(json.loads(told)["child-pid"])


def _pipe(reader: ExitStack, writer: ExitStack) -> tuple[int, int]:
    """Each end is closed with its stack."""
    ends = os.pipe()
    reader.callback(os.close, ends[0])
    writer.callback(os.close, ends[1])
    return ends


def _is_root() -> bool:
    """The kernel does not limit root's processes, so root's servers run as nobody."""
    return os.geteuid() == 0


def _command(options: list[str], layout: Layout) -> list[str]:
    memory = ["--perms", "01777", "--size", str(DISK_MB << 20), "--tmpfs", "/dev/shm"]
    limits = ["prlimit", f"--nproc={MAX_TASKS}", f"--data={2 * layout.memory_mb + 1024 << 20}", "--core=0"]
    if not _is_root():
        return [*bubblewrap(options, last=memory), *limits]
    as_nobody = ["setpriv", f"--reuid={_NOBODY}", f"--regid={_NOBODY}", "--clear-groups", "--inh-caps=-all"]
    to_change_user = ["--cap-add", "CAP_SETUID", "--cap-add", "CAP_SETGID"]
    return [*bubblewrap([*to_change_user, *options], last=memory), *as_nobody, *limits]


def _mounts(layout: Layout, archive_bytes: int) -> list[str]:
    size = (layout.disk_mb << 20) + archive_bytes + 4096 * len(layout.files)
    words = ["--perms", "01777", "--size", str(size), "--tmpfs", HOME, "--chdir", HOME]
    words += ["--perms", "01777", "--size", str(DISK_MB << 20), "--tmpfs", "/tmp"]
    own = {f"{HOME}/tools": _OWN / "js", f"{HOME}/hooks": _OWN / "python"}
    own |= {f"/etc/{path.name}": path for path in (_OWN / "etc").iterdir()}
    for inside, path in (own | dict(layout.mounts)).items():
        if _is_root() and not path.stat().st_mode & stat.S_IROTH:
            raise HarnessFault(f"a server runs as nobody, who cannot read {path}. Run `chmod -R a+rX` on it.")
        words += ["--dir", str(Path(inside).parent), "--ro-bind", str(path), inside]
    return words + [word for folder in layout.hidden for word in ("--tmpfs", folder, "--remount-ro", folder)]


async def run_to_files(
    layout: Layout, root: str, line: str, seconds: float, most_bytes: int
) -> tuple[int, str, dict[str, bytes]]:
    """Run a shell's line in the app's folder `root`. Returns its status, its output and the app's files and folders."""
    async with contained(layout, "prepare.sh", root, line) as container:
        packed = await container.within(_read_all(container.process, most_bytes), seconds)
        if container.passed:
            raise LimitPassed(container.passed)
        container.require_not_killed()
        if status := container.process.returncode:
            return status, container.take_output(), {}
        return 0, container.take_output(), _unpacked(packed)


async def _read_all(process: asyncio.subprocess.Process, most_bytes: int) -> bytes:
    assert process.stdout
    try:
        await process.stdout.readexactly(most_bytes)
    except asyncio.IncompleteReadError as ended:
        await process.wait()
        return ended.partial
    raise LimitPassed(f"left more than {most_bytes >> 20} MB of files")


def _unpacked(packed: bytes) -> dict[str, bytes]:
    files = {}
    with suppress(tarfile.TarError), tarfile.open(fileobj=io.BytesIO(packed), mode="r:") as tar:
        for member in tar:
            name = member.name.removeprefix("./")
            if not name.isprintable() or {"", ".", ".."} & set(name.split("/")):
                continue
            if member.isdir():
                files[f"{name}/"] = b""
            elif member.isfile() and not member.issparse() and (file := tar.extractfile(member)):
                files[name] = file.read()
    return dict(sorted(files.items()))
