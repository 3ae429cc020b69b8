"""Unpacked npm packages, and the version that each range or tag stands for."""

import json
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

from evalray.assets.access import PUBLIC, Access
from evalray.assets.archive import unpack
from evalray.assets.asset import MAX_BODY_BYTES, Missing, Unavailable
from evalray.assets.cache import Cache
from evalray.assets.npm import Npm
from evalray.assets.specs import Spec
from evalray.core.outcomes import HarnessFault


@dataclass(frozen=True)
class Package:
    name: str
    version: str
    folder: Path
    # Paths are looked up here, never on disk: letter case counts everywhere, and none leads outside.
    paths: frozenset[str]

    def __str__(self) -> str:
        return f"{self.name}@{self.version}"

    @cached_property
    def manifest(self) -> dict[str, Any]:
        try:
            manifest = json.loads(self.read("package.json"))
        except ValueError:
            manifest = None
        if not isinstance(manifest, dict):
            raise Unavailable(f"{self} has no readable package.json")
        return manifest

    def read(self, path: str) -> bytes:
        if path not in self.paths:
            raise Unavailable(f"{self} has no {path}")
        file = self.folder / path
        if file.stat().st_size > MAX_BODY_BYTES:
            raise Unavailable(f"{self}/{path} is larger than {MAX_BODY_BYTES:,} bytes")
        return file.read_bytes()


class Packages:
    def __init__(self, cache: Cache, npm: Npm, access: Access = PUBLIC) -> None:
        self._access = access
        self._cache = cache
        self._npm = npm
        self._open = lru_cache(maxsize=128)(self._unpacked)

    def get(self, spec: Spec) -> Package:
        return self._open(spec if spec.exact else Spec(spec.name, self.versions(spec)[0]))

    def key(self, spec: Spec) -> str:
        """A private package may have the name and version of a public one."""
        return f"{spec} {'private' if self._access.allows_login(spec.name) else 'public'}"

    def versions(self, spec: Spec) -> list[str]:
        """What a range or tag allowed when we first asked, newest first. It stays so, for repeatable runs."""

        def fill(folder: Path) -> None:
            (folder / "versions.json").write_text(json.dumps(self._npm.versions(spec)))

        pin = self._cache.entry("pins", self.key(spec), fill)
        return list(json.loads((pin / "versions.json").read_bytes()))

    def tool(self, spec: Spec) -> Package:
        """A package that we need ourselves, so that its absence is our fault, and is not remembered."""
        try:
            return self.get(spec)
        except Missing as missing:
            self._cache.forget("packages", self.key(spec))
            raise HarnessFault(f"evalray needs {spec}, but {missing}. Check `npm view {spec}`.") from missing

    def _unpacked(self, spec: Spec) -> Package:
        def fill(folder: Path) -> None:
            with self._npm.tarball(spec) as archive:
                (folder / "paths.json").write_text(json.dumps(unpack(archive, folder / "files")))

        entry = self._cache.entry("packages", self.key(spec), fill)
        paths = frozenset(json.loads((entry / "paths.json").read_bytes()))
        return Package(spec.name, spec.wanted, entry / "files", paths)
