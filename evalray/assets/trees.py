"""Installed sets of packages. Each is resolved once, and sets that resolve alike share one folder."""

import hashlib
import json
import os
import platform
import sys
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import starmap
from pathlib import Path
from typing import Any

from evalray.assets.access import Access
from evalray.assets.asset import Missing, Unavailable
from evalray.assets.cache import Cache
from evalray.assets.lockfiles import Pins
from evalray.assets.npm import Npm
from evalray.assets.specs import Spec, registry_spec
from evalray.core.keys import content_key
from evalray.core.outcomes import HarnessFault

# Where build tools write inside node_modules. They are left empty, for a sandbox to mount over.
SCRATCH_FOLDERS = (".astro", ".cache", ".tmp", ".vite", ".vite-temp")
# Their binaries are optional dependencies, which npm leaves out in silence when a download fails.
_NATIVE_TOOLS = ("esbuild", "rollup", "rolldown", "next", "lightningcss", "@tailwindcss/oxide", "@swc/core")
_LOCK = "package-lock.json"
_IDENTITY = ("name", "version", "integrity")
# With an address and a checksum, npm takes a package from its downloads and asks nobody.
_DOWNLOADED = "https://downloaded.invalid/package.tgz"
_CONFLICT = "peers-conflict"
_PROCESSORS = {"x86_64": "x64", "aarch64": "arm64"}
PLATFORM = f"{sys.platform}-{_PROCESSORS.get(platform.machine(), platform.machine())}"

_Records = dict[str, dict[str, Any]]  # those of a lock file, by path


@dataclass(frozen=True)
class Tree:
    folder: Path  # holds node_modules
    key: str  # of every package's version and checksum
    packages: Mapping[str, Mapping[str, Any]]  # the lock file's record of each top-level package


class Trees:
    """Blocking. npm sees a manifest and a lock file of our own making, and nothing else of a project."""

    def __init__(self, cache: Cache, npm: Npm, access: Access) -> None:
        self._cache = cache
        self._npm = npm
        self._access = access
        self._downloads = cache.root / "npm" / access.label

    def get(self, wanted: Mapping[str, str], pins: Pins) -> Tree:
        """`wanted` maps names to versions, ranges or tags. Raises `NotFound` if the registry lacks one."""
        wanted = dict(sorted(wanted.items()))
        resolved = self._cache.entry("locks", self._lock_key(wanted, pins), partial(self._lock, wanted, pins))
        lock = (resolved / _LOCK).read_bytes()
        records = _records(lock)
        key = content_key({path: [record.get(field) for field in _IDENTITY] for path, record in records.items()})

        def fill(folder: Path) -> None:
            _write_manifest(folder, wanted, pins)
            (folder / _LOCK).write_bytes(lock)
            conflict = (resolved / _CONFLICT).exists()
            releases = _releases(records)
            private = {spec for path, spec in releases.items() if records[path].get("resolved") == _DOWNLOADED}
            self._npm.install(folder, wanted, self._downloads, private, peers_conflict=conflict)
            _require_binaries(records, {path for path in records if (folder / path).is_dir()})
            for name in SCRATCH_FOLDERS:
                (folder / "node_modules" / name).mkdir(parents=True, exist_ok=True)
            _share_files(folder / "node_modules", self._cache.root / "shared")

        top = {path.removeprefix("node_modules/"): record for path, record in records.items()}
        name = f"{PLATFORM} {self._access.label} {content_key(key, SCRATCH_FOLDERS)}"
        return Tree(self._cache.entry("trees", name, fill), key, top)

    def forget(self, wanted: Mapping[str, str], pins: Pins) -> None:
        self._cache.forget("locks", self._lock_key(wanted, pins))

    def _lock_key(self, wanted: Mapping[str, str], pins: Pins) -> str:
        return f"{json.dumps(wanted, sort_keys=True)} {self._access.label} {content_key(pins)}"

    def _lock(self, wanted: Mapping[str, str], pins: Pins, folder: Path) -> None:
        if self._access.everything or not self._access.private:
            self._resolve(wanted, pins, folder, login=self._access.everything)
        elif not self._resolves_without_login(wanted, pins, folder):
            self._resolve(wanted, pins, folder, login=True)

    def _resolves_without_login(self, wanted: Mapping[str, str], pins: Pins, folder: Path) -> bool:
        """Raises `NotFound` for a private package that was not named, as for one that does not exist."""

        def is_public(name: str, spec: str) -> bool:
            return not self._access.allows_login(registry_spec(name, spec).name)

        public = {name: spec for name, spec in wanted.items() if is_public(name, spec)}
        versions = {path: spec for path, spec in pins.versions.items() if is_public(_name(path), spec)}
        try:
            records = self._resolve(public, pins.model_copy(update={"versions": versions}), folder, login=False)
        except (Unavailable, HarnessFault):  # a public package may depend on a private one
            return False
        uses_private = any(self._access.allows_login(spec.name) for spec in _releases(records).values())
        left_out = (public, versions) != (wanted, pins.versions) or not all(starmap(is_public, pins.optional.items()))
        return not (uses_private or left_out)

    def _resolve(self, wanted: Mapping[str, str], pins: Pins, folder: Path, *, login: bool) -> _Records:
        _write_manifest(folder, wanted, pins)
        with tempfile.TemporaryDirectory(prefix="evalray-npm-") as scratch:
            # What is read with the login stays out of the downloads, where an install without it would find it.
            lock = partial(self._npm.lock, folder, wanted, Path(scratch) if login else self._downloads, login=login)
            if pins.versions:
                # npm reads each package of a version 1 lock file from the registry. A second pass adds what they need.
                packages = {path: {"version": spec} for path, spec in pins.versions.items() if self._readable(spec)}
                (folder / _LOCK).write_text(json.dumps({"lockfileVersion": 1, "packages": packages}))
                lock()
            (folder / _CONFLICT).unlink(missing_ok=True)
            if lock():
                (folder / _CONFLICT).touch()
        records = self._prune(folder / _LOCK)
        for path, record in records.items():
            if not _needs_only_the_registry(record):
                raise Unavailable(f"{_name(path)} needs a package from outside the registry")
        for path, spec in _releases(records).items():
            if path in pins.versions and not records[path].keys() & {"integrity", "resolved", "optional"}:
                self._npm.versions(spec)  # npm only warns of a locked version that it could not read; this says why
                raise HarnessFault(f"the package registry failed on {spec}. Try again later.")
        _require_binaries(records, set(records))
        return records

    def _readable(self, locked: str) -> bool:
        """npm crashes on a locked alias that the registry lacks."""
        try:
            return not locked.startswith("npm:") or bool(self._npm.versions(registry_spec("alias", locked)))
        except Missing:
            return False

    def _prune(self, file: Path) -> _Records:
        """Drops what nothing needs, and marks what the install cannot fetch: it asks the default registry alone."""
        lock = json.loads(file.read_bytes())
        lock["packages"] = {path: record for path, record in lock["packages"].items() if not record.get("extraneous")}
        for path, spec in _releases(lock["packages"]).items():
            record = lock["packages"][path]
            fetchable = self._access.everything and ("optional" in record or not spec.name.startswith("@"))
            if self._access.allows_login(spec.name) and "integrity" in record and not fetchable:
                record["resolved"] = _DOWNLOADED
        file.write_text(json.dumps(lock))
        return _records(file.read_bytes())


def _write_manifest(folder: Path, wanted: Mapping[str, str], pins: Pins) -> None:
    lists = {"dependencies": dict(wanted), "optionalDependencies": pins.optional, "overrides": pins.overrides}
    (folder / "package.json").write_text(json.dumps({"name": "tree", **lists}))


def _releases(records: Mapping[str, Mapping[str, Any]]) -> dict[str, Spec]:
    """The release at each path, but for those that come inside another's archive."""
    releases = {}
    for path, record in records.items():
        with suppress(Missing):
            if not record.get("inBundle"):
                releases[path] = Spec(record.get("name", _name(path)), record.get("version", ""))
    return releases


def _records(lock: bytes) -> _Records:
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
        optional = record.get("optionalDependencies", {})
        binaries = {(name, version) for name, version in optional.items() if PLATFORM in name}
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
                original = shared / f"{hashlib.sha256(file.read_bytes()).hexdigest()}-{file.stat().st_mode:o}"
                if original.exists():
                    (link := folder / ".link").hardlink_to(original)
                    link.replace(file)
                else:
                    original.hardlink_to(file)
