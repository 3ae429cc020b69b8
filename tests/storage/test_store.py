"""Commits and compaction, in every kind of backend."""

import tempfile
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evalray.core.outcomes import UsageError
from evalray.storage import merging, writer
from evalray.storage.backend import ANY
from evalray.storage.compaction import compact
from evalray.storage.declarations import StoreSchema
from evalray.storage.files import write_table
from evalray.storage.reader import Reader
from evalray.storage.store import ALL_TABLES, INCLUDED_COMMIT, Store, examine
from evalray.storage.writer import Committer, write_parts
from support.commands import rows
from support.stores import Killed, batch, commit, killed_at, started

EVERYTHING = "SELECT 's', task_id, outcome FROM samples UNION ALL SELECT 'c', task_id, name FROM checks ORDER BY ALL"


def shown(reader):
    return [tuple(each.values()) for each in reader.query(EVERYTHING).rename_columns(list("abc")).to_pylist()]


def plainly(store, table, columns):
    """As any Parquet reader sees the table's folder."""
    files = [store.backend.read(f"{table}/{each}") for each in store.backend.names(table)]
    return sorted(
        tuple(row.values()) for it in files for row in pq.read_table(pa.BufferReader(it), columns=columns).to_pylist()
    )


EVENTS = st.sampled_from(["scored", "harness_fault", "uncommitted"])


@settings(derandomize=True, database=None, deadline=None, max_examples=10)
@given(st.lists(st.tuples(EVENTS, st.none() | st.integers(0, len(StoreSchema({}).tables) + 6)), min_size=2, max_size=5))
def test_committed_rows_show_once_wherever_compaction_is_killed(history):
    with tempfile.TemporaryDirectory() as folder, Reader(store := started(folder)) as reader:
        outcomes, checks = {}, {}
        commit(store, "r", {"tasks": [{"task_id": "0"}]})
        for number, (event, moment) in enumerate(history):
            task = str(list(outcomes.values()).count("scored"))  # the first that is not done
            if event == "uncommitted":
                write_parts(store, "r", batch(task))
            else:
                if task not in outcomes:
                    commit(store, "r", batch(task, "pending"))
                attempt = f"try{number}" if event == "harness_fault" else None
                commit(store, "r", batch(task, event, attempt))
                outcomes[task], checks[task] = event, attempt or "x"
            if moment is not None:
                with killed_at(store, moment):
                    compact(store, "r")
            assert shown(reader) == [("c", *each) for each in checks.items()] + [("s", *it) for it in outcomes.items()]


@pytest.mark.slow
def test_compaction_can_be_killed_again_and_again_and_then_finished(location):
    store = started(location)
    for written in (batch("a", "pending"), batch("a", "harness_fault", "first"), batch("a")):
        commit(store, "r", written)
    with Reader(store) as reader:
        for moment in (1, 12, 12, 5, 99):
            with killed_at(store, moment):
                compact(store, "r")
            assert shown(reader) == [("c", "a", "x"), ("s", "a", "scored")]
    assert store.backend.names("_open/r") == []
    assert (plainly(store, "samples", ["outcome"]), plainly(store, "checks", ["name"])) == ([("scored",)], [("x",)])


def test_a_compacted_fault_keeps_its_evidence_until_it_is_tried_again(tmp_path):
    store = started(tmp_path)
    commit(store, "r", batch("a", "harness_fault", "first"))
    compact(store, "r")
    assert rows(tmp_path, "SELECT name FROM checks") == [("first",)]
    commit(store, "r", batch("a", "no_app"))  # which has no checks, so that their file gets no new part
    assert rows(tmp_path, "SELECT name FROM all_checks") == []
    compact(store, "r")
    assert duckdb.sql(f"FROM read_parquet('{tmp_path}/checks/*.parquet')").fetchall() == []


def test_plain_duckdb_gets_the_rows_of_every_finished_run_and_none_of_an_interrupted_one(tmp_path):
    for run in ("first", "second", "interrupted"):
        commit(store := started(tmp_path, run), run, batch("a", "pending"))
        commit(store, run, batch("a"))
        if run != "interrupted":
            compact(store, run)
    plain = f"SELECT run_id, outcome FROM read_parquet('{tmp_path}/samples/**/*.parquet') ORDER BY 1"
    assert duckdb.sql(plain).fetchall() == [("first", "scored"), ("second", "scored")]


@pytest.mark.slow
def test_a_long_run_keeps_few_parts_and_commits_and_all_its_rows(location, monkeypatch):
    for name, value in {"_MERGED_AT": 3, "_KEPT_COMMITS": 1, "_GRACE_SECONDS": 0}.items():
        monkeypatch.setattr(writer, name, value)
    store, tasks = started(location), [f"{each:02}" for each in range(24)]
    committer = Committer(store, "r")
    with Reader(store) as reader:
        for count, task in enumerate(tasks, 1):
            committer.commit(write_parts(store, "r", {"checks": batch(task)["checks"]}))
            if count % 6 == 0:  # while the thread merges
                assert reader.query("SELECT task_id FROM checks ORDER BY 1")["task_id"].to_pylist() == tasks[:count]
            if committer._upkeep:
                committer._upkeep.join()
    assert max(len(store.backend.names("_open/r")), len(store.commit_numbers("r"))) < 8


def test_compaction_sorts_in_stretches_and_keeps_each_samples_order(tmp_path, monkeypatch):
    monkeypatch.setattr(merging, "_STRETCH_BYTES", 20_000)
    monkeypatch.setattr(merging, "_GROUP_BYTES", 2000)
    committer = Committer(store := started(tmp_path), "r")
    for first in range(6):
        steps = [{"task_id": f"{task:02}", "step": step} for task in range(first, 60, 6) for step in range(9, -1, -1)]
        committer.commit(write_parts(store, "r", {"steps": steps}))
    compact(store, "r", committer)
    assert rows(tmp_path, "SELECT step FROM steps WHERE task_id = '31'") == [(each,) for each in range(9, -1, -1)]
    groups = f"FROM parquet_metadata('{tmp_path}/steps/r.parquet') WHERE path_in_schema = 'task_id'"
    [(read, every)] = duckdb.sql(
        f"SELECT countif('31' BETWEEN stats_min_value AND stats_max_value), count(*) {groups}"
    ).fetchall()
    assert read <= every / 5


def test_files_that_lack_a_newer_table_or_column_read_as_empty_and_null(location):
    store = started(location)
    old = pa.table({"run_id": ["r"], "task_id": ["old"]}, metadata={INCLUDED_COMMIT: b"0"})
    write_table(store.backend, "checks/r.parquet", old)
    write_table(
        store.backend,
        "samples/r.parquet",
        old.replace_schema_metadata({INCLUDED_COMMIT: "0", ALL_TABLES: '["checks"]'}),
    )
    assert rows(location, "SELECT task_id, passed, (SELECT count(*) FROM steps) FROM checks") == [("old", None, 0)]
    commit(store, "r", batch("new"))
    compact(store, "r")
    assert plainly(store, "checks", ["task_id", "name"]) == [("new", "x"), ("old", None)]


def test_a_file_is_made_only_if_absent_and_replaced_only_if_unchanged(location):
    backend = Store.create(location).backend
    backend.write("a/b", b"1")
    first = backend.stat("a/b").version
    backend.write("a/b", b"22", over=first)
    for over in (None, first):
        with pytest.raises(FileExistsError):
            backend.write("a/b", b"3", over=over)
    with pytest.raises(Killed), backend.writing("a/b", over=ANY) as file:
        file.write(b"half")
        raise Killed
    assert (backend.read("a/b"), backend.names("a"), backend.names("none"), backend.stat("none")) == (
        b"22",
        ["b"],
        [],
        None,
    )


def test_examining_a_place_leaves_nothing_there(location, tmp_path):
    assert examine(location).endswith("can become a store")
    with pytest.raises(UsageError, match="not an evalray store"):
        Store(location)
    assert list(tmp_path.iterdir()) == []
    Store.create(location)
    assert examine(location).endswith("is a store")


@pytest.mark.parametrize("name", ["model=x", "a*?[b]{c,d}", 'it\'s "so" 数据 %20'])
def test_any_folder_name_works(tmp_path, name):
    commit(started(tmp_path / "a--[b]{c,d}"), "r", batch("neighbour"))
    commit(store := started(tmp_path / name), "r", batch("a"))
    compact(store, "r")
    assert rows(store.root, "SELECT model, task_id FROM samples") == [("m", "a")]
    with Reader(store, confined=True) as reader:
        assert len(reader.query("FROM samples")) == 1


@pytest.mark.parametrize(
    ("backend", "message"),
    [
        ("file", "cannot be written to"),
        ("file/below", "cannot be written to"),
        ("project", "holds a tasks/"),
        ("newer", "format 99"),
        ("gs://bucket/prefix", "not supported"),
        ("s3://", "s3://bucket/prefix"),
        ("s3://key:secret@bucket/prefix", "no password"),
        ("s3://bucket/../prefix", "s3://bucket/prefix"),
        ("back\\[slash]", "backslash"),
        ("latin\udce9", "not UTF-8"),
    ],
)
def test_a_place_that_cannot_be_a_store_is_refused(tmp_path, monkeypatch, backend, message):
    monkeypatch.chdir(tmp_path)
    Path("file").touch()
    Path("project/tasks").mkdir(parents=True)
    Path("newer").mkdir()
    Path("newer/evalray.json").write_text('{"format": 99}')
    with pytest.raises(UsageError, match=message):
        Store.create(backend)
