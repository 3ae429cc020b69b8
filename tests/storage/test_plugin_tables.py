"""A plug-in's table from end to end: written by a run, then read and explained when the plug-in is gone."""

import asyncio
import sys

from evalray.cli.main import main
from support.commands import rows, write_tasks
from support.evaluations import run_here
from support.model_server import ModelServer

PLUGIN = """
from evalray.generating import Answer, Generator
from evalray.judging import Verdict
from evalray.recipes import Attempt, FileDigest, Outcome, Recipe, TableRow

class Draft(TableRow):
    table = "drafts"
    text: str
    file: FileDigest

class Undeclared(TableRow):
    table = "undeclared"

class Opinion(TableRow):
    table = "opinions"
    stars: int

class Judged(Recipe):
    tables = (Opinion,)

    async def evaluate(self, task, context, answer):
        return Attempt(outcome=Outcome.SCORED, answer=answer, verdict=Verdict(score=80, rows=[Opinion(stars=4)]))

class Drafter(Generator):
    tables = (Draft,)
    views_sql = "CREATE VIEW draft_files AS SELECT decode(data) FROM drafts JOIN contents ON file = digest;"

    async def __call__(self, task, context):
        context.add_row(Draft(text="first try", file=context.save_file(b"kept")) if task.id == "a" else Undeclared())
        return Answer(text="No app.")
"""


def test_a_plug_ins_rows_are_rebuilt_with_it_and_read_without_it(tmp_path, monkeypatch, capsys):
    (tmp_path / "drafter.py").write_text(PLUGIN)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.chdir(tmp_path)
    write_tasks(tmp_path / "tasks.jsonl", "a", "b")
    stages = ("++recipe._target_=drafter.Judged", "++recipe.generate._target_=drafter.Drafter")
    settings = ("tasks=tasks.jsonl", "models=m", "recipe=checks", *stages)
    with ModelServer(lambda request: "unused") as server:
        asyncio.run(run_here(tmp_path, server, *settings))
        for path in (*tmp_path.glob("store/drafts/*"), *tmp_path.glob("store/runs/0*")):
            path.unlink()
        asyncio.run(run_here(tmp_path, server, *settings))
    (tmp_path / "drafter.py").unlink()
    del sys.modules["drafter"]
    assert rows("store", "FROM draft_files") == [("kept",)]
    assert rows("store", "SELECT task_id, stars FROM opinions") == [("a", 4)]
    assert "tables = (Undeclared,)" in rows("store", "SELECT reason FROM samples WHERE task_id = 'b'")[0][0]
    assert main(["explain", "store", "m", "a"]) == 0
    assert "Table drafts\n  text: first try" in capsys.readouterr().out
    for path in tmp_path.glob("store/apps/*.parquet"):
        path.unlink()
    assert main(["sql", "store", "FROM draft_files"]) == 2
    assert "is missing" in capsys.readouterr().err
