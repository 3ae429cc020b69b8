import contextlib
import os
import tempfile
from datetime import datetime
from pathlib import Path
from unittest.mock import patch

import duckdb
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evalray.core.outcomes import UsageError
from evalray.storage import reader
from evalray.storage.compaction import compact
from evalray.storage.store import Store
from evalray.storage.writer import Committer, write_parts
from support.commands import rows

EVERYTHING = "SELECT 's', task_id, outcome FROM samples UNION ALL SELECT 'c', task_id, name FROM checks ORDER BY ALL"


class Killed(BaseException):
    pass


@contextlib.contextmanager
def killed_at(moment):
    """From that change to the file system on, none happens: not even clean-up."""
    changes = iter(range(moment))

    def failing(real):
        def change(*arguments, **options):
            if next(changes, None) is None:
                raise Killed
            return real(*arguments, **options)

        return change

    changing = {name: failing(getattr(os, name)) for name in ("link", "replace", "unlink", "rmdir")}
    with patch.multiple(os, **changing), contextlib.suppress(Killed):
        yield


def batch(task, outcome="scored"):
    whose = {"model": "m", "task_id": task, "sample": 0}
    sample = whose | {"outcome": outcome, "finished_at": None if outcome == "pending" else datetime.now()}
    return {"samples": [sample], "checks": [whose | {"name": "x"}] * (outcome == "scored")}


def commit(store, run, written):
    Committer(store, run).commit(write_parts(store, run, written))


def started(folder, run="r"):
    store = Store.create(folder)
    store.start(run, "0", "{}")
    return store


@settings(derandomize=True, database=None, deadline=None, max_examples=12)
@given(
    st.lists(
        st.tuples(st.sampled_from(["scored", "harness_fault", "uncommitted"]), st.none() | st.integers(0, 40)),
        min_size=2,
        max_size=4,
    )
)
def test_committed_rows_show_once_wherever_compaction_is_killed(history):
    with tempfile.TemporaryDirectory() as folder:
        store, expected = started(folder), {}
        for event, moment in history:
            task = str(list(expected.values()).count("scored"))  # the first that is not done
            if event == "uncommitted":
                write_parts(store, "r", batch(task))
            else:
                if task not in expected:
                    commit(store, "r", batch(task, "pending"))
                commit(store, "r", batch(task, event))
                expected[task] = event
            if moment is not None:
                with killed_at(moment):
                    compact(store, "r")
            checks = [("c", name, "x") for name, outcome in expected.items() if outcome == "scored"]
            assert rows(folder, EVERYTHING) == checks + [("s", *each) for each in expected.items()]


def test_compaction_can_be_killed_at_every_point_and_then_finished(tmp_path):
    store = started(tmp_path)
    commit(store, "r", batch("a", "pending"))
    commit(store, "r", batch("a"))
    for moment in range(60):
        with killed_at(moment % 3 + 1):
            compact(store, "r")
        assert rows(tmp_path, EVERYTHING) == [("c", "a", "x"), ("s", "a", "scored")]
        if not store.open_folder("r").exists():
            break
    with store.writing():
        assert [each.name for each in tmp_path.rglob("*.draft")] == []
    assert not store.open_folder("r").exists()
    assert duckdb.sql(f"SELECT outcome FROM '{tmp_path}/samples/*.parquet'").fetchall() == [("scored",)]


def test_a_query_that_a_compaction_overtakes_is_run_again(tmp_path):
    store = started(tmp_path)
    commit(store, "r", batch("a"))
    connect = reader._connect

    def late(*arguments):
        compact(store, "r")
        return connect(*arguments)

    with patch.object(reader, "_connect", late):
        assert rows(tmp_path, "SELECT task_id FROM checks") == [("a",)]


def test_the_views_show_the_run_that_was_started_last(tmp_path):
    for run in ("first", "second"):
        commit(store := started(tmp_path, run), run, batch(run))
    assert rows(tmp_path, "SELECT task_id FROM samples") == [("second",)]
    store.start("first", "0", "{}")
    assert rows(tmp_path, "SELECT task_id FROM samples") == [("first",)]
    assert rows(tmp_path, "SELECT task_id, latest FROM all_checks JOIN runs USING (run_id) ORDER BY 1") == [
        ("first", True),
        ("second", False),
    ]


@pytest.mark.parametrize("name", ["model=x", "a*?[b]{c,d}", 'it\'s "so" 数据 %20'])
def test_any_folder_name_works(tmp_path, name):
    commit(started(tmp_path / "a--[b]{c,d}"), "r", batch("neighbour"))
    commit(store := started(tmp_path / name), "r", batch("a"))
    compact(store, "r")
    assert rows(store.root, "SELECT model, task_id FROM samples") == [("m", "a")]


def test_a_second_writer_is_refused_until_the_first_has_ended(tmp_path):
    with started(tmp_path).writing(), pytest.raises(UsageError, match="Another run"), Store(tmp_path).writing():
        pass
    with Store(tmp_path).writing():
        first, second = Committer(Store(tmp_path), "r"), Committer(Store(tmp_path), "r")
        first.commit([])
        with pytest.raises(UsageError, match="Another run"):
            second.commit([])


@pytest.mark.parametrize(
    ("location", "message"),
    [
        ("file", "cannot be written to"),
        ("file/below", "cannot be written to"),
        ("project", "holds a tasks/"),
        ("newer", "format 99"),
        ("s3://bucket/prefix", "not a folder"),
        ("back\\[slash]", "backslash"),
        ("latin\udce9", "not UTF-8"),
    ],
)
def test_a_place_that_cannot_be_a_store_is_refused(tmp_path, monkeypatch, location, message):
    monkeypatch.chdir(tmp_path)
    Path("file").touch()
    Path("project/tasks").mkdir(parents=True)
    Path("newer").mkdir()
    Path("newer/evalray.json").write_text('{"format": 99}')
    with pytest.raises(UsageError, match=message):
        Store.create(location)


def test_a_damaged_file_is_named(tmp_path):
    commit(store := started(tmp_path), "r", batch("a"))
    compact(store, "r")
    os.truncate(tmp_path / "checks/r.parquet", 100)
    with pytest.raises(UsageError, match=r"checks/r\.parquet is damaged"):
        rows(tmp_path, "FROM samples")
