import io
import os
import tarfile

import pyarrow as pa
import pytest

from evalray.assets.asset import NotFound
from evalray.assets.cache import Cache
from evalray.core.outcomes import HarnessFault
from evalray.pipeline.mirror import MirroredCache
from evalray.storage.store import Store


def install(folder):
    (folder / "empty").mkdir()
    (folder / "tool").write_text("binary")
    (folder / "tool").chmod(0o755)
    (folder / "twin").hardlink_to(folder / "tool")


def absent(folder):
    raise NotFound("the registry has no such package")


def no_registry(folder):
    raise HarnessFault("npm could not reach the package registry")


def test_a_node_with_no_registry_gets_what_the_driver_used_and_nothing_else(location, tmp_path):
    store = Store.create(location)
    for key in ("used", "unused"):
        Cache(tmp_path / "driver").entry("packages", key, install)
    driver, node = MirroredCache(store, tmp_path / "driver"), MirroredCache(store, tmp_path / "node")
    driver.entry("packages", "used", no_registry)
    for cache, fill in ((driver, absent), (node, no_registry)):
        with pytest.raises(NotFound, match="no such package"):
            cache.entry("packages", "absent", fill)
    folder = node.entry("packages", "used", no_registry)
    assert ((folder / "twin").read_text(), (folder / "empty").is_dir()) == ("binary", True)
    assert os.access(folder / "tool", os.X_OK)
    driver.forget("packages", "absent")
    for key in ("unused", "absent"):
        with pytest.raises(HarnessFault, match="registry"):
            MirroredCache(store, tmp_path / "third").entry("packages", key, no_registry)


@pytest.mark.parametrize(("name", "kind"), [("../../../out", tarfile.REGTYPE), ("link", tarfile.SYMTYPE)])
def test_an_archive_cannot_write_outside_its_entry(tmp_path, name, kind):
    cache, packed = MirroredCache(store := Store.create(tmp_path / "store"), tmp_path / "cache"), io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        member = tarfile.TarInfo(name)
        member.type = kind
        archive.addfile(member, io.BytesIO())
    store.backend.write(cache._name("packages", "a"), pa.compress(packed.getvalue(), "zstd", asbytes=True))
    with pytest.raises(HarnessFault, match="registry"):
        cache.entry("packages", "a", no_registry)
    assert not (tmp_path / "out").exists()


def test_a_miss_in_the_store_does_not_hide_what_the_registry_now_has(tmp_path):
    store = Store.create(tmp_path / "store")
    with pytest.raises(NotFound):
        MirroredCache(store, tmp_path / "driver").entry("packages", "late", absent)
    MirroredCache(store, tmp_path / "driver").entry("packages", "late", install)
    assert (MirroredCache(store, tmp_path / "node").entry("packages", "late", no_registry) / "tool").exists()


def test_a_damaged_archive_is_published_again(tmp_path):
    cache = MirroredCache(store := Store.create(tmp_path / "store"), tmp_path / "driver")
    store.backend.write(cache._name("packages", "a"), b"no zstd")
    cache.entry("packages", "a", install)
    assert (MirroredCache(store, tmp_path / "node").entry("packages", "a", no_registry) / "tool").exists()
