"""A store of format 1, as its release wrote it, outlives the code that wrote it."""

import shutil
from pathlib import Path

from support.commands import rows, write_tasks
from support.evaluations import run_here
from support.model_server import ModelServer

SCORES = "SELECT task_id, sample, score, text FROM samples JOIN answers USING (task_id, sample) ORDER BY ALL"


async def test_repeating_its_run_buys_no_answer(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.unpack_archive(Path(__file__).parent / "formats" / "1-generated.zip", "store")
    write_tasks(tmp_path / "tasks.jsonl", "a", "b")
    before = rows("store", SCORES)
    assert [row[2] for row in before] == [100, 100, 0, 0]
    with ModelServer(lambda request: "Bought again.") as server:
        settings = ("recipe=checks", "tasks=tasks.jsonl", "models=m", "samples=2")
        await run_here(tmp_path, server, *settings, "endpoints.m.parameters.temperature=0.7")
    assert (server.requests, rows("store", SCORES)) == ([], before)
    assert rows("store", "SELECT count(DISTINCT version) FROM runs") == [(2,)]
