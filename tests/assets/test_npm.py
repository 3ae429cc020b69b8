"""The real npm client against a registry on loopback."""

import asyncio
import shutil
import time

import pytest

from evalray.assets import Assets, AssetSettings
from evalray.core.outcomes import HarnessFault
from evalray.core.samples import App
from support.registry import Registry

pytestmark = pytest.mark.skipif(shutil.which("npm") is None, reason="npm is not installed")


@pytest.fixture
def registry(tmp_path, monkeypatch):
    with Registry() as registry:
        for name, value in registry.environment(tmp_path / "cache").items():
            monkeypatch.setenv(name, value)
        yield registry


async def script(path, **settings):
    return await Assets(AssetSettings(**settings)).resolve(f"https://unpkg.com/{path}", "Script")


async def test_fetches_once_for_all_and_runs_no_script(registry, tmp_path, monkeypatch):
    registry.publish_with_scripts("eager", tmp_path / "witness")
    (tmp_path / ".npmrc").write_text("dry-run=true\n")  # a project's settings, which must not count
    monkeypatch.chdir(tmp_path)

    answers = await asyncio.gather(*(script("eager@1.0.0/index.js") for _ in range(4)))

    assert {(a.status, a.body, a.detail) for a in answers} == {(200, b"window.loaded = true;", "eager@1.0.0/index.js")}
    assert registry.requests.count("eager/-/1.0.0.tgz") == 1
    assert not (tmp_path / "witness").exists()
    assert await Assets(AssetSettings()).tool("eager", "1.0.0", "index.js") == b"window.loaded = true;"
    with pytest.raises(HarnessFault, match=r"has no other\.js"):
        await Assets(AssetSettings()).tool("eager", "1.0.0", "other.js")


@pytest.mark.slow
async def test_a_copied_cache_repeats_pins_and_repeats_misses_only_offline(registry, tmp_path, monkeypatch):
    for version in ("1.9.0", "1.10.0", "2.0.0"):
        registry.publish("@ui/widget", version, {"w.js": version})
    paths = ["@ui/widget@^1/w.js", "@ui/widget@9.0.0/w.js", "nothing/w.js"]
    page = "".join(f'<script src="https://unpkg.com/{path}"></script>' for path in paths)
    first = [asset for _, asset in await Assets(AssetSettings()).prefetch(App(files={"a.html": page.encode()}))]
    assert [(a.source, a.body) for a in first] == [
        ("package", b"1.10.0"),
        ("not_found", b""),
        ("not_found", b""),
    ]

    registry.publish("@ui/widget", "1.11.0", {"w.js": "newer"})
    registry.requests.clear()
    shutil.move(tmp_path / "cache", tmp_path / "elsewhere")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "elsewhere"))

    assert await script(paths[0]) == first[0]
    assert [await script(path, offline=True) for path in paths] == first
    with pytest.raises(HarnessFault, match="evalray assets"):
        await script("@ui/widget@2.0.0/w.js", offline=True)
    assert registry.requests == []

    registry.publish("nothing", "1.0.0", {"w.js": "at last"})
    assert (await script(paths[2])).body == b"at last"


@pytest.mark.slow
async def test_what_a_mirror_holds_back_is_not_the_fault_of_the_app(registry):
    for version in ("1.0.0", "1.2.0"):
        registry.publish("widget", version, {"w.js": ""})
    registry.statuses["widget/-/1.0.0.tgz"] = 403

    blocked_skipped_untagged = (script(f"widget@{wanted}/w.js") for wanted in ("1.0.0", "1.1.0", "next"))

    assert {asset.source for asset in await asyncio.gather(*blocked_skipped_untagged)} == {"unavailable"}


@pytest.mark.slow
async def test_a_registry_without_public_packages_is_our_fault_and_leaves_no_verdict(registry):
    registry.statuses["*"] = 404
    with pytest.raises(HarnessFault, match="does not serve public packages"):
        await script("widget@1.0.0/w.js")
    with pytest.raises(HarnessFault, match="not in the asset cache"):
        await script("widget@1.0.0/w.js", offline=True)


async def test_an_unreachable_registry_is_remembered(registry):
    registry.close()
    assets = Assets(AssetSettings())
    with pytest.raises(HarnessFault, match="ECONNREFUSED"):
        await assets.resolve("https://unpkg.com/first@1.0.0", "Script")

    started = time.monotonic()
    for number in range(50):
        with pytest.raises(HarnessFault, match=r"registry for first@1\.0\.0"):
            await assets.resolve(f"https://unpkg.com/next{number}", "Script")
    assert time.monotonic() - started < 5


async def test_says_so_when_npm_is_missing(registry, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(HarnessFault, match=r"Install Node\.js"):
        await script("widget")
