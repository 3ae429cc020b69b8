import tempfile
from unittest.mock import patch

import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evalray.core.keys import digest
from evalray.storage import index, packs
from evalray.storage.folder import Folder
from evalray.storage.packs import Packs, tidy
from evalray.storage.store import Store
from support.commands import rows


def keep(pack, values, kind="dom"):
    for value in values:
        pack.put(digest(value), kind, value)
    pack.save(pack.unsaved())


STEPS = st.tuples(st.integers(0, 1), st.lists(st.binary(max_size=3), max_size=40), st.booleans())


@settings(derandomize=True, database=None, deadline=None, max_examples=25)
@given(st.lists(STEPS, max_size=10))
def test_every_value_is_found_again_whoever_saves_and_merges(steps):
    with (
        tempfile.TemporaryDirectory() as name,
        patch.multiple(packs, _MERGED_AT=2, _FULL_BYTES=2000),
        patch.object(index, "_WORTH_PUBLISHING", 2),
    ):
        backend, saved = Folder(name), []
        workers = [Packs(backend, "blobs") for _ in range(2)]
        for worker, values, tidied in steps:
            keep(workers[worker], values)
            saved += values
            if tidied:
                tidy(backend, "blobs")
            assert [workers[1 - worker].get(digest(it), insist=True) for it in saved[::7]] == saved[::7]
        reader = Packs(backend, "blobs")
        assert [reader.get(digest(value)) for value in saved] == saved
        assert reader.get(digest(b"never put")) is None


@pytest.mark.slow
def test_values_that_are_saved_one_by_one_end_in_few_files(location, monkeypatch):
    monkeypatch.setattr(packs, "_MERGED_AT", 4)
    backend, values = Store.create(location).backend, [bytes([each]) for each in range(30)]
    writer, early = Packs(backend, "stages"), Packs(backend, "stages")
    for value in values:
        keep(writer, [value])
        if value == values[1]:
            early.index.refresh()  # so that all the packs it knows are replaced later
    assert len(backend.names("stages")) <= 8
    tidy(backend, "stages")
    assert (len(backend.names("stages")), [early.get(digest(each)) for each in values]) == (1, values)


@pytest.mark.parametrize("count", [9, 10, 23, 40])
def test_a_tidy_store_holds_each_value_once(tmp_path, monkeypatch, count):
    monkeypatch.setattr(packs, "_FULL_BYTES", 5 * 65)
    backend, values = Folder(str(tmp_path)), [bytes([each]) for each in range(count)]
    writer = Packs(backend, "blobs")
    for value in values:
        keep(writer, [value])
    tidy(backend, "blobs")
    held = [data for path in (tmp_path / "blobs").glob("*.parquet") for data in pq.read_table(path)["data"].to_pylist()]
    assert sorted(held) == values


def test_a_new_process_opens_only_the_packs_that_the_index_lacks(location, monkeypatch):
    monkeypatch.setattr(packs, "_FULL_BYTES", 1)
    monkeypatch.setattr(index, "_WORTH_PUBLISHING", 2)
    writer = Packs(backend := Store.create(location).backend, "blobs")
    for value in (b"a", b"b", b"c"):
        keep(writer, [value])
    tidy(backend, "blobs")
    keep(writer, [b"d"])
    with patch.object(index, "_listed_in", wraps=index._listed_in) as opened:
        index.Index(backend, "blobs").refresh()
    assert opened.call_count == 1
    assert [Packs(backend, "blobs").get(digest(each)) for each in (b"a", b"d")] == [b"a", b"d"]


def test_keys_that_begin_alike_are_kept_apart(tmp_path):
    writer, keys = Packs(Folder(tmp_path), "blobs"), ["0" * 31 + each for each in "abc"]
    for key in keys[:2]:
        writer.put(key, "dom", key.encode())
    writer.save(writer.unsaved())
    assert [Packs(Folder(tmp_path), "blobs").get(key) for key in keys] == [keys[0].encode(), keys[1].encode(), None]


def test_what_two_workers_both_saved_is_one_row(tmp_path):
    backend = Store.create(tmp_path).backend
    first, second = Packs(backend, "blobs"), Packs(backend, "blobs")
    assert second.get(digest(b"<p>")) is None
    keep(first, [b"<p>"])
    keep(second, [b"<p>"])
    keep(second, [b"\xff\xd8"], "screenshot")
    assert rows(tmp_path, "SELECT html FROM doms") == [("<p>",)]
    assert rows(tmp_path, "SELECT jpeg FROM screenshots") == [(b"\xff\xd8",)]


def test_asking_for_one_digest_filters_in_the_files(tmp_path):
    keep(Packs(Store.create(tmp_path).backend, "blobs"), [b"a", b"b"])
    for view in ("screenshots", "doms"):
        [(_, plan)] = rows(tmp_path, f"EXPLAIN (FORMAT json) FROM {view} WHERE digest = '{digest(b'a')}'")
        assert digest(b"a") in plan.upper().partition("READ_PARQUET")[2].lower()
