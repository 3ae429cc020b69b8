"""Installed sets of packages. Each is resolved once, and sets that resolve alike share one folder."""

import hashlib
import json
import os
import platform
import sys
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from evalray.browser.assets.asset import Unavailable
from evalray.browser.assets.cache import Cache
from evalray.browser.assets.lockfiles import Pins
from evalray.browser.assets.npm import Npm
from evalray.core.keys import content_key
from evalray.core.outcomes import HarnessFault

# Where build tools write inside node_modules. They are left empty, for a sandbox to mount over.
SCRATCH_FOLDERS = (".astro", ".cache", ".tmp", ".vite", ".vite-temp")
# Their binaries are optional dependencies, which npm leaves out in silence when a download fails.
_NATIVE_TOOLS = ("esbuild", "rollup", "rolldown", "next", "lightningcss", "@tailwindcss/oxide", "@swc/core")
_CONFLICT = "peers-conflict"
_PROCESSORS = {"x86_64": "x64", "aarch64": "arm64"}
PLATFORM = f"{sys.platform}-{_PROCESSORS.get(platform.machine(), platform.machine())}"


@dataclass(frozen=True)
class Tree:
    folder: Path  # holds node_modules
    key: str  # of every package's version and checksum
    packages: Mapping[str, Mapping[str, Any]]  # the lock file's record of each top-level package


class Trees:
    """Blocking. npm sees a manifest of our own making and nothing else of a project."""

    def __init__(self, cache: Cache, npm: Npm) -> None:
        self._cache = cache
        self._npm = npm
        self._downloads = cache.root / "npm"

    def get(self, wanted: Mapping[str, str], pins: Pins) -> Tree:
        """`wanted` maps names to versions, ranges or tags. Raises `NotFound` if the registry lacks one."""
        wanted = dict(sorted(wanted.items()))
        resolved = self._lock(wanted)
        lock = (resolved / "package-lock.json").read_bytes()
        records = _records(lock)
        key = content_key({path: (each.get("version"), each.get("integrity")) for path, each in records.items()})

        def fill(folder: Path) -> None:
            _write_manifest(folder, wanted)
            (folder / "package-lock.json").write_bytes(lock)
            self._npm.install(folder, wanted, self._downloads, peers_conflict=(resolved / _CONFLICT).exists())
            _require_binaries(records, {path for path in records if (folder / path).is_dir()})
            for name in SCRATCH_FOLDERS:
                (folder / "node_modules" / name).mkdir(parents=True, exist_ok=True)
            _share_files(folder / "node_modules", self._cache.root / "shared")

        top = {path.removeprefix("node_modules/"): each for path, each in records.items()}
        return Tree(self._cache.entry("trees", f"{PLATFORM} {key}", fill), key, top)

    def forget(self, wanted: Mapping[str, str], pins: Pins) -> None:
        self._cache.forget("locks", json.dumps(wanted, sort_keys=True))

    def _lock(self, wanted: Mapping[str, str]) -> Path:
        def fill(folder: Path) -> None:
            _write_manifest(folder, wanted)
            if self._npm.lock(folder, wanted, self._downloads):
                (folder / _CONFLICT).touch()
            records = _records((folder / "package-lock.json").read_bytes())
            for path, record in records.items():
                if not _needs_only_the_registry(record):
                    raise Unavailable(f"{_name(path)} needs a package from outside the registry")
            _require_binaries(records, set(records))

        return self._cache.entry("locks", json.dumps(wanted, sort_keys=True), fill)


def _write_manifest(folder: Path, wanted: Mapping[str, str]) -> None:
    (folder / "package.json").write_text(json.dumps({"name": "tree", "dependencies": dict(wanted)}))


def _records(lock: bytes) -> dict[str, dict[str, Any]]:
    return {path: record for path, record in json.loads(lock).get("packages", {}).items() if path}


def _name(path: str) -> str:
    return path.rpartition("node_modules/")[2]


def _needs_only_the_registry(record: Mapping[str, Any]) -> bool:
    """Any other address has a colon or a slash."""
    kinds = ("dependencies", "optionalDependencies", "peerDependencies")
    specs = (str(spec) for kind in kinds for spec in record.get(kind, {}).values())
    return all(spec.startswith("npm:") or not {":", "/"} & set(spec) for spec in specs)


def _require_binaries(records: Mapping[str, Mapping[str, Any]], present: set[str]) -> None:
    found = {(_name(path), records[path].get("version")) for path in present}
    for path, record in records.items():
        binaries = {each for each in record.get("optionalDependencies", {}).items() if PLATFORM in each[0]}
        if path in present and _name(path) in _NATIVE_TOOLS and binaries and not binaries & found:
            raise HarnessFault(
                f"npm left out the {PLATFORM} binary of {_name(path)}@{record.get('version')}. "
                "The registry failed to send it, or it needs a newer Node.js."
            )


def _share_files(folder: Path, shared: Path) -> None:
    """Trees mostly hold the same files, so each becomes a hard link to one copy, where the disk allows that."""
    shared.mkdir(exist_ok=True)
    for parent, _, names in os.walk(folder):
        for file in (Path(parent, name) for name in names):
            with suppress(OSError):
                twin = shared / f"{hashlib.sha256(file.read_bytes()).hexdigest()}-{file.stat().st_mode:o}"
                if twin.exists():
                    (link := folder / ".link").hardlink_to(twin)
                    link.replace(file)
                else:
                    twin.hardlink_to(file)
