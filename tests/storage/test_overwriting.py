"""Neither a store nor a query replaces a file of the user's."""

from pathlib import Path

import pytest

from evalray import api
from evalray.core.outcomes import UsageError
from evalray.storage.store import Store


@pytest.fixture
def store(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    Path("own").mkdir()
    for name in ("tasks.jsonl", "it's.csv", "own/schema.sql"):
        Path(name).write_text("mine")
    return Store.create("store").root


@pytest.mark.parametrize(
    "query",
    [
        "COPY tasks TO 'tasks.jsonl'",
        "SELECT '数据'; copy (SELECT 'to' AS \"to\") /* TO 'new' */ to '~/it''s.csv' (FORMAT csv)",
        "EXPLAIN ANALYZE COPY (SELECT 1) TO 'tasks.jsonl'",
        "COPY (SELECT 1 AS a, 2 AS b) TO 'own' (PARTITION_BY a, OVERWRITE)",
        'COPY (SELECT 1) TO "tasks.jsonl"',
        "COPY (SELECT 1) TO ('tasks' || '.jsonl')",
        "EXPORT DATABASE 'own'",
        "EXPORT /* all */ DATABASE 'own'",
        "PRAGMA enable_profiling = 'json'; SET profiling_output = 'tasks.jsonl'; SELECT 1",
    ],
)
def test_a_query_does_not_write_over_a_file(store, query):
    with pytest.raises(UsageError, match=r"does not write over|in single quotes"):
        api.sql(store, query)
    assert {Path(name).read_text() for name in ("tasks.jsonl", "it's.csv", "own/schema.sql")} == {"mine"}


def test_a_query_writes_a_new_file(store):
    api.sql(store, "COPY (SELECT 'tasks.jsonl' AS copy) TO 'new.csv'")
    assert Path("new.csv").read_text() == "copy\ntasks.jsonl\n"
    assert len(api.sql(store, "SELECT 1 AS copy, 2 AS export FROM range(1) WHERE 'a' SIMILAR TO 'a'")) == 1


def test_a_store_leaves_the_files_in_its_folder_alone(tmp_path):
    (tmp_path / ".lock").write_text("mine")
    store = Store.create(tmp_path)
    (tmp_path / "tasks").mkdir()
    (tmp_path / "tasks/.notes.draft").write_text("mine")
    with store.writing():
        assert {(tmp_path / name).read_text() for name in (".lock", "tasks/.notes.draft")} == {"mine"}


def test_another_programs_evalray_json_is_not_taken_for_a_damaged_marker(tmp_path):
    (tmp_path / "evalray.json").write_text('{"models": []}')
    with pytest.raises(UsageError, match="is not a store"):
        Store.create(tmp_path)
    assert (tmp_path / "evalray.json").read_text() == '{"models": []}'
