"""A project's folder, and Node.js confined to it by bubblewrap."""

import asyncio
import os
import shutil
import signal
import stat
import subprocess
import tempfile
from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from evalray.assets.trees import SCRATCH_FOLDERS
from evalray.core.outcomes import HarnessFault
from evalray.sandbox.runtime import node

_SCRIPTS = Path(__file__).parent / "js"
_INSIDE = Path("/sandbox")
# Not all of /usr: images keep projects in /usr/src, and npm keeps tokens in /usr/etc and /usr/local/etc.
_SYSTEM = ("/usr/bin", "/usr/lib", "/usr/lib64", "/usr/share/nodejs", "/bin", "/lib", "/lib64", "/etc/ld.so.cache")
_ISOLATION = ("--unshare-all", "--cap-drop", "ALL", "--new-session", "--die-with-parent", "--hostname", "sandbox")
_NOT_ROOT = ("--uid", "65534", "--gid", "65534")  # as root, Chromium has no sandbox of its own
_OPT_OUT = "To run projects' code without one, as your own user, set recipe.build.sandbox=false."
_ETC = {"hosts": "127.0.0.1 localhost\n", "nsswitch.conf": "hosts: files\n"}
_ENVIRONMENT = {
    "NODE_ENV": "production",
    "TZ": "UTC",
    "LANG": "en_US.UTF-8",
    "NO_COLOR": "1",
    "NODE_NO_WARNINGS": "1",
    "NEXT_TELEMETRY_DISABLED": "1",
    "ASTRO_TELEMETRY_DISABLED": "1",
    "BROWSERSLIST_IGNORE_OLD_DATA": "1",
}


@dataclass(frozen=True)
class Sandbox:
    """In `folder`, app/ is the project, out/ takes what we read back, and tools/ has our scripts."""

    folder: Path
    packages: Path  # a node_modules folder of the shared cache
    confined: bool
    shown: tuple[str, ...] = ()  # paths of the machine that it may also read, where they exist
    addons: Mapping[str, Path] = field(default_factory=dict)  # compiled copies of packages, by name

    @property
    def inside(self) -> Path:
        """What `folder` is called by the code in it."""
        return _INSIDE if self.confined else self.folder

    @asynccontextmanager
    async def running(
        self, script: str, *arguments: str, descriptors: Sequence[int] = ()
    ) -> AsyncIterator[asyncio.subprocess.Process]:
        """One of our scripts, with both its outputs on `stdout`. Nothing that it starts outlives the block."""
        command = [str(node().path), str(self.inside / "tools" / script), *arguments]
        environment = _ENVIRONMENT | {
            "PATH": f"{node().path.parent}:/usr/bin:/bin",
            "HOME": str(self.inside / "tmp"),
            "TMPDIR": str(self.inside / "tmp"),
            "NODE_OPTIONS": f'--require "{self.inside}/tools/world.cjs"',
        }
        process = await asyncio.create_subprocess_exec(
            *(bubblewrap(self._mounts()) if self.confined else ()),
            *command,
            cwd=self.folder / "app",
            env=environment,  # bubblewrap's own can be read from inside, so it gets no more than this
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            pass_fds=descriptors,
            start_new_session=True,
        )
        try:
            yield process
        finally:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
            with suppress(TimeoutError):  # it also waits for its output to be read
                await asyncio.wait_for(process.wait(), 5)

    def files(self, name: str) -> Iterator[tuple[str, Path]]:
        """The regular files under out/ or app/. A link would be read with our rights, so none is followed."""
        root = self.folder / name
        if root.is_symlink():
            return
        for parent, folders, names in os.walk(root):
            folders[:] = sorted(child for child in folders if Path(parent, child) != self.folder / "app/node_modules")
            for path in (Path(parent, child) for child in sorted(names)):
                if stat.S_ISREG(path.lstat().st_mode):
                    yield path.relative_to(root).as_posix(), path

    def _mounts(self) -> list[str]:
        packages = _INSIDE / "app/node_modules"
        mounts = [("--bind", self.folder / child, _INSIDE / child) for child in ("app", "out", "tmp")]
        mounts += [("--bind", self.folder / "tmp", Path("/tmp")), ("--ro-bind", _SCRIPTS, _INSIDE / "tools")]
        mounts += [("--ro-bind", self.packages, packages)]
        mounts += [("--ro-bind", folder, packages / name) for name, folder in self.addons.items()]
        mounts += [("--ro-bind", self.folder / "etc" / name, Path("/etc", name)) for name in _ETC]
        mounts += [("--bind", self.folder / "scratch" / child, packages / child) for child in SCRATCH_FOLDERS]
        mounts += [("--ro-bind-try", Path(path), Path(path)) for path in self.shown]
        return [
            *(str(part) for mount in mounts for part in mount),
            *_NOT_ROOT * bool(self.shown),
            "--chdir",
            str(_INSIDE / "app"),
        ]


@asynccontextmanager
async def sandbox(
    files: Mapping[str, bytes],
    tree: Path,
    *,
    confined: bool,
    shown: tuple[str, ...] = (),
    addons: Mapping[str, Path] = {},
) -> AsyncIterator[Sandbox]:
    """`files` are the project's, and `tree` holds its node_modules."""
    await asyncio.to_thread(require_sandbox if confined else node)
    folder = Path(tempfile.mkdtemp(prefix="evalray-project-")).resolve()
    made = Sandbox(folder, tree / "node_modules", confined, shown, addons)
    try:
        try:
            await asyncio.to_thread(_populate, made, files)
        except OSError as error:
            raise HarnessFault(f"cannot write a project to {made.folder.parent}: {error.strerror}") from error
        yield made
    finally:
        await asyncio.to_thread(_remove, made.folder)


def _remove(folder: Path) -> None:
    """A build may have locked its folders. `TemporaryDirectory` unlocks them too, but some releases follow links."""
    for parent, names, _ in os.walk(folder):
        for path in (Path(parent, name) for name in names):
            with suppress(OSError):
                if not path.is_symlink():
                    path.chmod(0o700)
    shutil.rmtree(folder, ignore_errors=True)


def _populate(made: Sandbox, files: Mapping[str, bytes]) -> None:
    for name in ("app", "out", "tmp", "etc", *(f"scratch/{child}" for child in SCRATCH_FOLDERS)):
        (made.folder / name).mkdir(parents=True)
    for name, text in _ETC.items():
        (made.folder / "etc" / name).write_text(text)
    for name, data in files.items():
        path = made.folder / "app" / name
        if not path.resolve().is_relative_to(made.folder / "app"):
            raise HarnessFault(f"the path {name!r} leads out of its project")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
    if not made.confined:  # copies, since nothing else would keep a build from changing the originals
        shutil.copytree(made.packages, made.folder / "app/node_modules")
        shutil.copytree(_SCRIPTS, made.folder / "tools")


def bubblewrap(mounts: list[str], last: Sequence[str] = ()) -> list[str]:
    """`last` are mounts inside /dev."""
    if not (program := shutil.which("bwrap")):
        raise HarnessFault(f"a project needs a sandbox: install bubblewrap. {_OPT_OUT}")
    own = (path for path in (str(node().path), *node().libraries) if not path.startswith(_SYSTEM))
    shown = (
        part for path in (*_SYSTEM, *own) for part in ("--dir", str(Path(path).parent), "--ro-bind-try", path, path)
    )
    sealed = ("--proc", "/proc", "--dev", "/dev", *last, "--remount-ro", "/dev", "--remount-ro", "/", "--")
    return [program, *_ISOLATION, *mounts, *shown, *sealed]


@cache
def require_sandbox() -> None:
    """Raises `HarnessFault` unless Node.js starts in one."""
    trial = subprocess.run([*bubblewrap([]), node().path, "-e", ""], capture_output=True, env={}, timeout=120)
    if trial.returncode:
        stderr = trial.stderr.decode(errors="replace").strip()[-300:]
        raise HarnessFault(f"bubblewrap cannot make a sandbox here ({stderr}). Allow user namespaces. {_OPT_OUT}")
