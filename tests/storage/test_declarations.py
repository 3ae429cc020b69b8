"""A recipe's tables and views are recorded in the store, and work there without the recipe."""

import importlib
import json
import shutil
from pathlib import Path
from typing import Literal

import pytest
from pydantic import create_model

from evalray import recipes
from evalray.core.outcomes import Outcome, UsageError
from evalray.core.stages import Stage
from evalray.core.tables import FileDigest, TableRow, columns_of
from evalray.storage import declarations
from evalray.storage.compaction import compact
from evalray.storage.declarations import Declarations
from evalray.storage.declaring import declarations_of, declare
from evalray.storage.reader import Reader
from evalray.storage.store import Store
from support.commands import rows
from support.stores import batch, commit

WORDS = "-- In all.\nCREATE VIEW words AS\nSELECT sum(words) FROM drafts;"


def row_type(table="drafts", **columns):
    made = create_model("Draft", __base__=TableRow, **(columns or {"words": int}))
    made.table = table
    return made


def stage(*tables, views=""):
    return type("Drafter", (Stage,), {"tables": tables, "views_sql": views, "__module__": __name__})()


def write_run(location, run, declared, **values):
    store = Store.create(location)
    declare(store, run, declarations_of([declared]))
    written = batch("a")
    commit(store, run, written | {"drafts": [{"model": "m", "task_id": "a", "sample": 0, **values}]})
    store.start(run, "0", "{}")
    return store


def test_fields_give_the_columns():
    fields = {"a": int | None, "b": tuple[float, ...], "c": Literal["x"], "d": Outcome, "e": FileDigest | None}
    assert list(columns_of(row_type(**fields)).values()) == ["BIGINT", "DOUBLE[]", "VARCHAR", "VARCHAR", "FILE"]


@pytest.mark.slow
def test_they_are_read_compacted_and_checked_without_the_recipe(location):
    write_run(location, "r", stage(row_type(), views=WORDS), words=1 << 40)
    assert rows(location, "FROM words") == [(1 << 40,)]
    compact(store := Store(location), "r")
    assert rows(location, "FROM all_drafts") == [("r", "m", "a", 0, 1 << 40)]
    store.backend.delete(["drafts/r.parquet"])
    with pytest.raises(UsageError, match=r"drafts/r\.parquet is missing"):
        rows(location, "FROM words")


@pytest.mark.slow
def test_a_reader_follows_runs_that_add_tables_and_change_columns_and_views(tmp_path):
    with Reader(Store.create(tmp_path), confined=True) as reader:
        write_run(tmp_path, "one", stage(row_type(), views=WORDS), words=3)
        assert reader.query("FROM words")[0].to_pylist() == [3]
        write_run(tmp_path, "two", stage(row_type(order=str), views="CREATE VIEW words AS SELECT 7"), order="x")
        assert reader.query("FROM words")[0].to_pylist() == [7]
    assert rows(tmp_path, 'SELECT words, "order" FROM all_drafts ORDER BY run_id') == [(3, None), (None, "x")]
    with Reader(Store(tmp_path), "one") as reader:
        assert reader.query("FROM words")[0].to_pylist() == [3]
    with pytest.raises(UsageError, match=r"drafts\.words.*VARCHAR, and an earlier run stored it as BIGINT"):
        write_run(tmp_path, "three", stage(row_type(words=str)))


@pytest.mark.parametrize(
    ("declared", "fault"),
    [
        *((stage(row_type(name)), "evalray uses") for name in ("samples", "summary", "all_x", "blobs", "runs")),
        *((stage(row_type(name)), "lower-case") for name in ("../x", "Samples", "_open", "a.b", 'a"b', "")),
        (stage(row_type("select")), "keyword"),
        (stage(row_type("pg_settings")), "DuckDB uses"),
        (stage(row_type("mine")), "holds other files"),
        (stage(row_type(model=str)), "adds the column model"),
        (stage(row_type(more=dict[str, int])), "Draft.more cannot be a column"),
        (stage(row_type(), row_type(text=str)), "two classes"),
        (stage(row_type("words"), views=WORDS), "a table and a view"),
        (stage(views="CREATE VIEW steps AS SELECT 1"), "evalray uses"),
        (stage(views="SET threads = 1"), "CREATE VIEW"),
        (stage(views="CREATE VIEW v AS SELECT misspelt FROM samples"), "v cannot be made.*misspelt"),
    ],
)
def test_a_bad_declaration_is_refused(tmp_path, declared, fault):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/notes.txt").touch()
    with pytest.raises(UsageError, match=fault):
        declare(Store.create(tmp_path), "r", declarations_of([declared]))


def test_recorded_sql_reaches_only_the_stores_tables(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("private.csv").write_text("a\n1\n")
    queries = [
        "FROM 'private.csv'",
        "FROM private.csv",
        "FROM read_csv('private.csv')",
        "FROM query('FROM private.csv')",
        """FROM (WITH "private.csv" AS (SELECT 1) SELECT 1), 'private.csv'""",
        "FROM (WITH pg_settings AS (SELECT 1) SELECT 1), pg_settings",
        "SELECT (SELECT count(*) FROM glob('*'))",
        "SELECT 'home_directory'.current_setting()",
        "FROM (SHOW ALL TABLES)",
        "SELECT 1; COPY (SELECT 1) TO 'made.csv'",
    ]
    views = {f"v{at}": query for at, query in enumerate(queries)}
    harmless = {"late": "FROM early", "early": "WITH n AS (FROM range(2)) SELECT count(*) FROM n, samples"}
    store = Store.create("store")
    store.declare("r", Declarations())
    hostile = Declarations({"../x": {}, "steps": {"a": "VARCHAR"}}, views | harmless | {"summary": "SELECT 1"})
    monkeypatch.setattr(Declarations, "encode", lambda _: json.dumps(vars(hostile)).encode())
    commit(store, "r", batch("a"))
    store.start("r", "0", "{}")
    with Reader(Store("store")) as reader:
        for name in views:
            with pytest.raises(UsageError, match=f"The view {name}, which a run recorded, cannot be used"):
                reader.query(f"SELECT count(*) FROM {name}")
        assert reader.query("FROM late")[0].to_pylist() == [2]
        assert reader.query("SELECT planned FROM summary")[0].to_pylist() == [1]
        assert reader.schema.columns == declarations.StoreSchema({}).columns
    assert not Path("made.csv").exists()


@pytest.mark.parametrize("path", sorted(Path(recipes.__file__).parent.glob("*/tables.json")), ids=lambda p: p.parts[-2])
def test_a_built_in_recipes_json_says_what_its_classes_do(path):
    module = importlib.import_module(f"evalray.recipes.{path.parent.name}.tables")
    tables = {row.table: columns_of(row) for row in TableRow.__subclasses__() if row.__module__ == module.__name__}
    assert json.dumps(json.loads(path.read_text())["tables"]) == json.dumps(tables)


def test_a_first_release_store_keeps_the_tables_of_a_recipe_that_is_gone(tmp_path, monkeypatch):
    shutil.unpack_archive(Path(__file__).parent / "formats/1.zip", tmp_path)
    columns = "SELECT table_name, column_name, data_type FROM information_schema.columns WHERE table_name LIKE 'all_%'"
    before = sorted(rows(tmp_path, columns))
    monkeypatch.setattr(declarations, "_recipe_files", lambda _: iter(()))
    try:
        declarations.built_in.cache_clear()
        assert sorted(rows(tmp_path, columns)) == before
        assert rows(tmp_path, "SELECT count(*) FROM all_variants") == [(0,)]
    finally:
        declarations.built_in.cache_clear()
        declarations.first_tables.cache_clear()


def test_the_built_in_views_would_pass_as_recorded_ones(tmp_path, monkeypatch):
    """As they must, in a store that is read after their recipe has been removed."""
    ours = declarations.built_in()
    monkeypatch.setattr(declarations, "_recipe_files", lambda _: iter(()))
    declarations.built_in.cache_clear()
    try:
        declare(store := Store.create(tmp_path), "r", ours)
        assert store.schema.recorded_views("r") == ours.views
    finally:
        declarations.built_in.cache_clear()
