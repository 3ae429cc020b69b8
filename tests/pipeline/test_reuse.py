"""A new run redoes what depends on the change, and nothing else."""

import asyncio
import json
from pathlib import Path

import pytest

from evalray.browser.pool import BrowserPool
from evalray.pipeline.evaluation import Evaluation
from evalray.pipeline.identity import run_identity
from evalray.pipeline.ledger import Ledger
from evalray.pipeline.overrides import load_config
from evalray.pipeline.plan import FilePlan
from evalray.pipeline.store_cache import StoreCache
from evalray.stages.explore import Explorer
from evalray.storage.store import Store
from support.commands import CHECK, page, rows, write_rows
from support.model_server import ModelServer, Raw

GRADE = json.dumps({"evidence": "It is plain.", "screenshots": [1], "score": 5})


def write_tasks(**checks):
    write_rows(Path("tasks.jsonl"), [{"id": name, "prompt": name, "test_cases": [it]} for name, it in checks.items()])


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with ModelServer(lambda request: page(request.prompt) if request.model == "m" else GRADE) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        yield server


@pytest.fixture
def run(server, monkeypatch):
    """Gives the models that were asked, and the tasks that were explored."""
    explored, explore = [], Explorer.__call__
    monkeypatch.setattr(Explorer, "__call__", lambda *given: explored.append(given[2].id) or explore(*given))

    async def run(*overrides):
        server.requests.clear()
        explored.clear()
        config, store = load_config(["tasks=tasks.jsonl", "models=m", *overrides]), Store.create("store")
        evaluate, plan = Evaluation(config, StoreCache(store)), FilePlan(config)
        ledger = Ledger(store, run_identity(config, plan, "a browser"))
        results = await asyncio.gather(*map(evaluate, plan.samples(ledger.begin(config, plan))))
        await evaluate.memory.save()
        await evaluate.close()
        ledger.record(results)
        return sorted(each.model for each in server.requests), sorted(explored)

    return run


async def test_a_changed_check_explores_its_task_again_and_another_worker_count_redoes_nothing(run):
    write_tasks(a=CHECK, b=CHECK)
    assert await run("recipe=checks") == (["m", "m"], ["a", "b"])
    assert await run("recipe=checks", "workers=7") == ([], [])
    write_tasks(a=CHECK, b=CHECK | {"steps": CHECK["steps"][1:]})
    assert await run("recipe=checks") == ([], ["b"])
    assert rows("store", "SELECT task_id, score FROM samples ORDER BY 1") == [("a", 100), ("b", 0)]


@pytest.mark.slow
async def test_a_new_judge_opens_no_browser_and_a_failed_one_leaves_its_evidence_once(run, server, monkeypatch):
    write_tasks(a=CHECK)
    assert await run("judge=first") == (["first", "m"], ["a"])
    details = "SELECT outcome, (SELECT count(*) FROM steps), (SELECT count(*) FROM checks) FROM samples"
    [(_, *counts)] = rows("store", details)
    monkeypatch.setattr(BrowserPool, "lease", lambda *_, **__: pytest.fail("a browser was opened"))
    working, server.script = server.script, lambda request: Raw({"error": {"message": "No."}}, 400)
    for _ in range(2):
        await run("judge=second")
        assert rows("store", details) == [("harness_fault", *counts)]
    server.script = working
    assert await run("judge=second") == (["second"], [])
    assert rows("store", details) == [("scored", *counts)]
