from concurrent.futures import ThreadPoolExecutor

import pytest

from evalray.core.keys import digest
from evalray.core.outcomes import UsageError
from evalray.storage import catalog, confinement
from evalray.storage.compaction import compact
from evalray.storage.confinement import ROW_LIMIT
from evalray.storage.packs import Packs
from evalray.storage.reader import Reader
from evalray.storage.store import Store
from evalray.storage.writer import Committer, write_parts
from support.commands import rows
from support.stores import batch, commit, started


def tasks(reader, view="samples"):
    return reader.query(f"SELECT task_id FROM {view} ORDER BY 1")["task_id"].to_pylist()


@pytest.mark.slow
def test_one_reader_follows_a_run_from_before_its_start_to_the_next_run(location):
    with Reader(store := Store.create(location), confined=True) as reader:
        assert (reader.run_id, tasks(reader), reader.evidence(digest(b"<p>"))) == (None, [], None)
        store.start("first", "0", "{}")
        commit(store, "first", batch("a"))
        (packs := Packs(store.backend, "blobs")).put(digest(b"<p>"), "dom", b"<p>")
        packs.save(packs.unsaved())
        assert (tasks(reader), reader.evidence(digest(b"<p>")), reader.file("../x")) == (["a"], b"<p>", None)
        assert reader.query("SELECT html FROM doms")["html"].to_pylist() == ["<p>"]
        commit(store, "first", batch("b"))
        compact(store, "first")
        assert (tasks(reader), reader.query("FROM summary")["scored"].to_pylist()) == (["a", "b"], [2])
        commit(started(location, "second"), "second", batch("c"))
        assert (reader.run_id, tasks(reader), tasks(reader, "all_checks")) == ("second", ["c"], ["a", "b", "c"])


def test_the_views_show_the_run_that_was_started_last_unless_one_is_chosen(tmp_path):
    for run in ("ab", "abc", "abd"):
        commit(store := started(tmp_path, run), run, batch(run))
    store.start("abc", "0", "{}")
    assert rows(tmp_path, "SELECT task_id FROM samples JOIN runs USING (run_id) WHERE latest") == [("abc",)]
    assert tasks(Reader(store, "ab")) == ["ab"]
    commit(started(tmp_path, "xyz"), "xyz", batch("xyz"))
    store.start("abc", "0", "{}")
    assert tasks(Reader(store, "x")) == ["xyz"]
    for run, message in (("a", "any of the runs ab, abd, abc"), ("q", "no run 'q'"), ("", "no run ''")):
        with pytest.raises(UsageError, match=message):
            Reader(store, run)


def test_threads_see_whole_commits_while_the_run_goes_on(tmp_path):
    committer = Committer(store := started(tmp_path), "r")
    counts = "SELECT (SELECT count(*) FROM samples) - (SELECT count(*) FROM checks) AS gap"
    with Reader(store) as reader, ThreadPoolExecutor(4) as threads:
        asked = [threads.submit(reader.query, query) for _ in range(12) for query in (counts, "FROM samples")]
        for task in range(12):
            committer.commit(write_parts(store, "r", batch(str(task))))
        assert {each.result()["gap"][0].as_py() for each in asked[::2]} == {0}


@pytest.mark.slow
def test_a_query_that_a_compaction_overtakes_is_run_again(location, monkeypatch):
    store, bind = started(location), catalog.Catalog.bind
    commit(store, "r", batch("a"))
    compact(store, "r")
    commit(store, "r", batch("b"))

    def late(*arguments):
        sources = bind(*arguments)
        monkeypatch.setattr(catalog.Catalog, "bind", bind)
        compact(store, "r")
        return sources

    monkeypatch.setattr(catalog.Catalog, "bind", late)
    assert rows(location, "SELECT task_id FROM checks ORDER BY 1") == [("a",), ("b",)]


def test_a_view_that_the_text_does_not_name_is_not_taken_for_empty(tmp_path):
    commit(store := started(tmp_path), "r", batch("a"))
    hidden = "SELECT count(*) AS n FROM query_table('che' || 'cks')"
    assert rows(tmp_path, hidden) == [(1,)]
    with Reader(store) as reader:
        assert [each.to_pylist() for each in reader.batches(hidden)] == [[{"n": 1}]]


def test_rows_can_be_copied_into_a_database(tmp_path):
    commit(started(tmp_path), "r", batch("a"))
    rows(tmp_path, f"ATTACH '{tmp_path}/mine.db'; CREATE TABLE mine.kept AS FROM samples")
    assert rows(tmp_path, f"ATTACH '{tmp_path}/mine.db'; SELECT task_id FROM mine.kept") == [("a",)]


def test_batches_can_be_read_beside_other_queries(tmp_path):
    with Reader(started(tmp_path)) as reader:
        sizes = [
            len(each) + len(reader.query("FROM samples")) for each in reader.batches("FROM range(?)", [25], rows=10)
        ]
    assert sizes == [10, 10, 5]


@pytest.fixture(scope="module")
def confined(tmp_path_factory):
    folder = tmp_path_factory.mktemp("confined")
    commit(store := started(folder), "r", batch("a"))
    (folder / "private.csv").write_text("a\nsecret\n")
    with Reader(store, confined=True) as reader:
        yield reader


@pytest.mark.parametrize(
    "query",
    [
        "FROM '{root}/private.csv'",
        "FROM read_text('{root}/private.csv')",
        "SELECT (FROM query('FROM read_text(''{root}/private.csv'') SELECT content'))",
        "FROM glob('{root}/*')",
        "COPY samples TO '{root}/runs/out.csv'",
        "EXPLAIN ANALYZE COPY samples TO '{root}/runs/out.csv'",
        "FROM enable_logging(storage = 'file', storage_path = '{root}/runs/out.csv')",
        "ATTACH '{root}/runs/out.db'",
        "SELECT json_serialize_plan($$EXPORT DATABASE '{root}/runs/out.d'$$)",
        "SELECT ($$EXPORT DATABASE '{root}/runs/out.d'$$).JSON_SERIALIZE_PLAN()",
        "LOAD httpfs",
        "SET threads = 1",
        "DROP VIEW samples",
        "SELECT 1; DROP VIEW samples",
        "SELECT 1; SELECT 2",
        "",
        "SELECT " + "(" * 500,
        "SELECT repeat('x', 100000) FROM range(1000)",
    ],
    ids=lambda query: query[:40],
)
def test_a_confined_reader_refuses_all_but_a_select_of_its_views(confined, query):
    with pytest.raises(UsageError) as refusal:
        confined.query(query.format(root=confined.store.root))
    assert "secret" not in str(refusal.value)
    assert (tasks(confined), list(confined.store.root.rglob("out.*"))) == (["a"], [])


def test_a_confined_query_has_limits_of_rows_and_time(confined, monkeypatch):
    assert confined.query("FROM range(5000) ORDER BY 1 DESC;")["range"].to_pylist() == list(
        range(4999, 4999 - ROW_LIMIT, -1)
    )
    assert len(confined.query("DESCRIBE summary")) > 3 < len(confined.query("SHOW TABLES"))
    monkeypatch.setattr(confinement, "_SECONDS", 0.2)
    with pytest.raises(UsageError, match="stopped after"):
        confined.query("SELECT sum(hash(range)) FROM range(1000000000000000)")
