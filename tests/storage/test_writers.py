"""One writer at a time: refusal, takeover and fencing."""

import signal
import subprocess
import sys
from contextlib import contextmanager

import pytest

from evalray.core.outcomes import UsageError
from evalray.storage import compaction, lease
from evalray.storage.backend import StorageBackend, StoreError
from evalray.storage.compaction import compact
from evalray.storage.folder import Folder
from evalray.storage.store import Store
from evalray.storage.writer import Committer, write_parts
from support.commands import rows
from support.stores import batch, commit, started

WRITER = """
import sys
from evalray.storage.store import Store
with Store(sys.argv[1]).writing():
    print(flush=True)
    sys.stdin.read()
"""


@pytest.fixture(autouse=True)
def quick_beats(monkeypatch):
    monkeypatch.setattr(lease, "_BEAT_SECONDS", 0.1)
    monkeypatch.setattr(lease, "_SILENT_SECONDS", 600)  # so that a test which waits for silence by mistake hangs


@contextmanager
def elsewhere(monkeypatch):
    """As a process on another machine, whose locks are its own."""
    with monkeypatch.context() as patch:
        patch.setattr(lease, "_process", lambda: {"host": "far", "boot": "other", "container": "", "pid": 1})
        patch.setattr(Folder, "locked", StorageBackend.locked)
        yield


@pytest.mark.slow
def test_a_second_writer_is_refused_until_the_first_has_ended(location, monkeypatch):
    with started(location).writing():
        with pytest.raises(UsageError, match="Another run is writing"), Store(location).writing():
            pass
        with elsewhere(monkeypatch), pytest.raises(UsageError, match=r"process \d+ on "), Store(location).writing():
            pass
    with elsewhere(monkeypatch), (second := Store(location)).writing():
        commit(second, "r", batch("a"))
    assert rows(location, "SELECT task_id FROM samples") == [("a",)]


@pytest.mark.slow
def test_a_killed_writer_is_replaced_without_a_wait(location, monkeypatch):
    store = started(location)
    with subprocess.Popen(
        [sys.executable, "-c", WRITER, location], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as it:
        assert it.stdout.readline() == b"\n"
        it.send_signal(signal.SIGKILL)
    monkeypatch.setattr(lease.time, "sleep", lambda _: pytest.fail("it waited"))
    with store.writing():
        assert len([each for each in store.backend.names("_writer") if each.endswith(".json")]) == 1


def test_a_silent_writer_is_replaced_and_then_cannot_commit_to_any_run(location, monkeypatch):
    monkeypatch.setattr(lease.Lease, "_keep_beating", lambda self: None)
    monkeypatch.setattr(lease, "_SILENT_SECONDS", 0.2)
    with (first := started(location)).writing():
        stalled = Committer(first, "r")
        with elsewhere(monkeypatch), Store(location).writing(), pytest.raises(StoreError, match="taken over"):
            stalled.commit(write_parts(first, "r", batch("late")))
    assert rows(location, "FROM samples") == []


@pytest.mark.slow
def test_a_writer_that_believes_in_its_lease_is_fenced_even_after_compaction(location):
    store = started(location)
    stalled = Committer(store, "r")
    stalled.commit(write_parts(store, "r", batch("a")))
    orphan = write_parts(store, "r", batch("b"))
    commit(store, "r", batch("b"))
    compact(store, "r")
    for attempt in (lambda: stalled.commit(orphan), lambda: compact(store, "r", stalled)):
        with pytest.raises(StoreError, match="taken over"):
            attempt()
    assert rows(location, "SELECT task_id FROM checks ORDER BY 1") == [("a",), ("b",)]


@pytest.mark.slow
def test_a_writer_that_stalls_in_compaction_cannot_replace_a_newer_file(location, monkeypatch):
    store, write = started(location), compaction.write_sorted
    commit(store, "r", batch("a"))

    def overtaken(file, tables, schema):
        write(file, tables, schema)
        if "passed" in schema.names and "check_id" in schema.names:
            monkeypatch.setattr(compaction, "write_sorted", write)
            commit(store, "r", batch("b"))
            compact(store, "r")

    monkeypatch.setattr(compaction, "write_sorted", overtaken)
    with pytest.raises(StoreError, match="Another run"):
        compact(store, "r")
    assert rows(location, "SELECT task_id FROM checks ORDER BY 1") == [("a",), ("b",)]


def test_a_commit_that_landed_before_ctrl_c_is_not_taken_for_a_rivals(tmp_path, monkeypatch):
    committer = Committer(store := started(tmp_path), "r")
    parts, write = write_parts(store, "r", batch("a")), store.backend.write

    def interrupted(*arguments):
        write(*arguments)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(store.backend, "write", interrupted)
        committer.commit(parts)
    committer.commit([*parts, *write_parts(store, "r", batch("b"))])
    assert rows(tmp_path, "SELECT task_id FROM checks ORDER BY 1") == [("a",), ("b",)]


def test_the_next_writer_removes_half_written_files(tmp_path):
    store = started(tmp_path)
    (draft := tmp_path / "runs" / f".{'0' * 32}.draft").touch()
    with store.writing():
        assert not draft.exists()
