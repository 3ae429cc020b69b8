"""This machine's Node.js and Python, and what of the machine they need in order to start."""

import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from evalray.core.outcomes import HarnessFault

OLDEST = 18
_VERSION = re.compile(r"(\d+)(?:\.(\d+))?(?:\.(\d+))?")
_PROBE = "JSON.stringify([process.execPath, process.versions.node])"


@dataclass(frozen=True)
class Node:
    path: Path
    version: str
    libraries: tuple[str, ...]  # the shared ones, which conda or Nix keep outside the system's folders

    def is_too_old_for(self, engines: str) -> bool:
        """`engines` is a range such as "^20.19.0 || >=22.12.0". A version above all of it is not too old."""
        own = _numbers(self.version)
        lowest = {part: _numbers(part) for part in map(str.strip, engines.split("||")) if _VERSION.search(part)}
        fits = any(own >= low and (part.startswith(">") or own[0] == low[0]) for part, low in lowest.items())
        return not fits and any(own < low for part, low in lowest.items() if not part.startswith("<"))


@dataclass(frozen=True)
class Python:
    path: Path
    standard_library: Path
    libraries: tuple[str, ...]


def _numbers(text: str) -> tuple[int, ...]:
    found = _VERSION.search(text)
    return tuple(int(part or 0) for part in found.groups()) if found else ()


@cache
def node() -> Node:
    """Asks Node.js where it is, since what is on PATH may be a version manager's shim."""
    if not (found := shutil.which("node")):
        raise HarnessFault(f"Node.js is needed to build projects but is not on PATH. Install {OLDEST} or later.")
    try:
        path, version = json.loads(_output(found, "-p", _PROBE))
        libraries = _libraries(path)
    except (OSError, ValueError, subprocess.TimeoutExpired) as error:
        raise HarnessFault(f"{found} does not run: {error}") from error
    if _numbers(version)[0] < OLDEST:
        raise HarnessFault(f"Node.js {version} is too old to build projects. Install {OLDEST} or later.")
    return Node(Path(path), version, libraries)


@cache
def python() -> Python:
    """The one that runs evalray, outside any virtual environment."""
    path = Path(sys._base_executable).resolve()  # type: ignore[attr-defined]
    library = Path(sysconfig.get_path("stdlib")).resolve()
    return Python(path, library, _libraries(str(path), *map(str, library.glob("lib-dynload/*.so"))))


def _libraries(*programs: str) -> tuple[str, ...]:
    linked = _output("ldd", *programs) if shutil.which("ldd") else ""
    return tuple(sorted({os.path.normpath(library) for library in re.findall(r"(/\S+) \(0x", linked)}))


def _output(*command: str) -> str:
    return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=120).stdout
