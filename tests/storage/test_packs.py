import tempfile
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from evalray.core.keys import digest
from evalray.storage import packs
from evalray.storage.packs import Packs, merge_small_packs
from evalray.storage.store import Store
from support.commands import rows


def keep(pack, values, kind="dom"):
    for value in values:
        pack.put(digest(value), kind, value)
    pack.save(pack.unsaved())


@settings(derandomize=True, database=None, deadline=None, max_examples=25)
@given(st.lists(st.lists(st.binary(max_size=3), max_size=80), max_size=4), st.booleans())
def test_every_value_is_found_again(batches, merged):
    with tempfile.TemporaryDirectory() as name:
        for values in batches:
            keep(Packs(Path(name)), values)
        if merged:
            merge_small_packs(Path(name))
            assert len(list(Path(name).iterdir())) <= 1
        reader, values = Packs(Path(name)), [value for each in batches for value in each]
        assert [reader.get(digest(value)) for value in values] == values
        assert reader.get(digest(b"never put")) is None


def test_a_writer_still_finds_more_values_than_it_remembers(tmp_path, monkeypatch):
    monkeypatch.setattr(packs, "_REMEMBERED", 1)
    pack = Packs(tmp_path)
    keep(pack, [b"a", b"b"])
    keep(pack, [b"c"])
    assert [pack.get(digest(value)) for value in (b"a", b"b", b"c")] == [b"a", b"b", b"c"]


def test_what_two_workers_both_saved_is_one_row(tmp_path):
    Store.create(tmp_path)
    first, second = Packs(tmp_path / "blobs"), Packs(tmp_path / "blobs")
    assert second.get(digest(b"<p>")) is None
    keep(first, [b"<p>"])
    keep(second, [b"<p>"])
    keep(second, [b"\xff\xd8"], "screenshot")
    assert rows(tmp_path, "SELECT html FROM doms") == [("<p>",)]
    assert rows(tmp_path, "SELECT jpeg FROM screenshots") == [(b"\xff\xd8",)]


def test_asking_for_one_digest_filters_in_the_files(tmp_path):
    Store.create(tmp_path)
    keep(Packs(tmp_path / "blobs"), [b"a", b"b"])
    for view in ("screenshots", "doms"):
        [(_, plan)] = rows(tmp_path, f"EXPLAIN (FORMAT json) FROM {view} WHERE digest = '{digest(b'a')}'")
        assert digest(b"a") in plan.upper().partition("READ_PARQUET")[2].lower()
