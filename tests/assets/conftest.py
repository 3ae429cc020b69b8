from contextlib import contextmanager

import pytest

from evalray.assets import Assets, AssetSettings, resolver
from evalray.assets.asset import NotFound
from evalray.assets.specs import version_order
from evalray.core.outcomes import HarnessFault
from evalray.core.samples import App
from support.registry import tarball


class Shelf:
    """Takes npm's place where a test is about a host's rules, as each call of npm costs half a second."""

    def __init__(self, folder):
        self._folder = folder
        self._archives = {}

    def publish(self, name, version, files, **manifest):
        archive = self._folder / f"{len(self._archives)}.tgz"
        archive.write_bytes(tarball(name, version, files, **manifest))
        self._archives[name, version] = archive

    def versions(self, spec):
        prefix = f"{spec.wanted}." if spec.wanted[0].isdigit() else ""
        found = [version for name, version in self._archives if name == spec.name and version.startswith(prefix)]
        if not found:
            raise NotFound(f"no {spec}")
        return sorted(found, key=version_order, reverse=True)[: 1 if spec.wanted == "latest" else None]

    @contextmanager
    def tarball(self, spec):
        if (spec.name, spec.wanted) not in self._archives:
            raise NotFound(f"no {spec}")
        yield self._archives[spec.name, spec.wanted]


@pytest.fixture
def shelf(tmp_path):
    return Shelf(tmp_path)


@pytest.fixture
def assets(shelf, tmp_path, monkeypatch):
    """Served from the shelf, with an empty cache."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setattr(resolver, "Npm", lambda *_, **__: shelf)
    return Assets(AssetSettings())


@pytest.fixture(scope="session")
def real():
    """Prefetches a page through the configured registry and the user's cache, which keeps reruns quick."""
    assets = Assets(AssetSettings())

    async def prefetch(html):
        try:
            return dict(await assets.prefetch(App(files={"index.html": html.encode()})))
        except HarnessFault as fault:
            if "npm" not in str(fault):
                raise
            pytest.skip(f"needs the package registry: {fault}")

    return prefetch
