import asyncio
import io
import subprocess
import sys
import tarfile
import time
from types import SimpleNamespace

import pytest

from evalray.assets import Assets, AssetSettings, archive, resolver
from evalray.assets.asset import Unavailable
from evalray.assets.cache import MISS_SECONDS, Cache
from evalray.core.samples import App
from evalray.core.traces import Request
from support.registry import tarball

DIES_WHILE_FILLING = """
import os, pathlib, sys
from evalray.assets import resolver
from evalray.assets.cache import Cache
def fill(folder):
    (folder / "half").touch()
    os._exit(9)
Cache(pathlib.Path(sys.argv[1])).entry("section", "key", fill)
"""


def test_a_killed_process_leaves_no_half_entry_and_no_lock(tmp_path):
    assert subprocess.run([sys.executable, "-c", DIES_WHILE_FILLING, tmp_path]).returncode == 9
    entry = Cache(tmp_path).entry("section", "key", lambda folder: (folder / "whole").touch())
    assert [file.name for file in entry.iterdir()] == ["whole"]


def test_unpacks_only_plain_files_that_stay_inside(tmp_path):
    with tarfile.open(tmp_path / "a.tgz", "w:gz") as tar:
        link = tarfile.TarInfo("package/link")
        link.type, link.linkname = tarfile.SYMTYPE, str(tmp_path)
        tar.addfile(link)
        for name in (
            "package/ok.js",
            "package/../escaped",
            str(tmp_path / "absolute"),
            "package/link/through",
        ):
            tar.addfile(tarfile.TarInfo(name), io.BytesIO())

    assert archive.unpack(tmp_path / "a.tgz", tmp_path / "out") == ["link/through", "ok.js"]
    assert sorted(file.name for file in tmp_path.iterdir()) == ["a.tgz", "out"]


def test_refuses_an_archive_that_unpacks_too_large(tmp_path, monkeypatch):
    monkeypatch.setattr(archive, "MAX_UNPACKED_BYTES", 1000)
    (tmp_path / "a.tgz").write_bytes(tarball("a", "1.0.0", {"big": bytes(1001)}))
    with pytest.raises(Unavailable, match="1,000 bytes"):
        archive.unpack(tmp_path / "a.tgz", tmp_path / "out")


async def test_memory_drops_what_was_used_least_recently(monkeypatch, tmp_path):
    monkeypatch.setattr(resolver, "_MEMORY_BYTES", 200_000)  # room for two stand-in sounds
    assets = resolver.Assets(resolver.AssetSettings(offline=True), Cache(tmp_path))
    a, b, _, _ = [await assets.resolve(f"https://a.example/{name}.mp3", "Media") for name in "abac"]
    assert await assets.resolve("https://a.example/a.mp3", "Media") is a
    assert await assets.resolve("https://a.example/b.mp3", "Media") is not b


async def test_one_waiter_giving_up_does_not_fail_the_others(assets, shelf):
    shelf.publish("widget", "1.0.0", {"w.js": "w"})
    url = "https://unpkg.com/widget@1.0.0/w.js"
    quitter, stayer = (asyncio.create_task(assets.resolve(url, "Script")) for _ in range(2))
    await asyncio.sleep(0)
    quitter.cancel()

    assert (await stayer).body == b"w"
    assert await assets.resolve(url, "Script") is stayer.result()


async def test_a_fingerprint_follows_what_the_requests_resolve_to(assets, shelf, tmp_path):
    def fingerprint(cache):
        asked = [("https://unpkg.com/widget/w.js", "package"), ("https://unpkg.com/late/l.js", "not_found")]
        requests = [Request(step=0, url=url, kind="Script", status=0, source=by, detail="") for url, by in asked]
        return Assets(AssetSettings(), Cache(tmp_path / cache)).fingerprint(App(files={}), requests)

    shelf.publish("widget", "1.0.0", {"w.js": "one"})
    first = await fingerprint("a")
    assert await fingerprint("b") == first
    shelf.publish("widget", "2.0.0", {"w.js": "two"})
    assert await fingerprint("a") == first != await fingerprint("c")


async def test_a_long_lived_process_asks_about_a_miss_again(assets, shelf, monkeypatch):
    url = "https://unpkg.com/late@1.0.0/l.js"
    assert (await assets.resolve(url, "Script")).source == "not_found"
    shelf.publish("late", "1.0.0", {"l.js": ""})
    assert (await assets.resolve(url, "Other")).source == "not_found"
    later = SimpleNamespace(monotonic=lambda: time.monotonic() + MISS_SECONDS)
    monkeypatch.setattr("evalray.assets.cache.time", later)
    assets._memory.expire(later.monotonic())
    assert (await assets.resolve(url, "Script")).source == "package"
