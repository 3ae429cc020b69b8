"""The pipeline without Ray: what is reused, and what makes a new run."""

import asyncio

import pytest

from evalray.core.keys import digest
from evalray.core.traces import Verdict
from evalray.pipeline.evaluation import Evaluation
from evalray.pipeline.identity import run_identity
from evalray.pipeline.ledger import Ledger
from evalray.pipeline.overrides import load_config
from evalray.pipeline.plan import FilePlan
from evalray.pipeline.result_cache import MemoryCache
from evalray.pipeline.store_cache import StoreCache
from evalray.stages.explore import Explorer
from evalray.stages.judge import PassRate
from evalray.storage.store import Store
from support.commands import page, rows, write_rows, write_tasks
from support.model_server import ModelServer

GENERATE = ("recipe=checks", "tasks=tasks.jsonl", "models=m")


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_tasks(tmp_path / "tasks.jsonl", "a")
    with ModelServer(lambda request: page(request.prompt)) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        yield server


@pytest.fixture
def explored(monkeypatch):
    tasks, explore = [], Explorer.__call__
    monkeypatch.setattr(
        Explorer, "__call__", lambda self, app, task, models: tasks.append(task.id) or explore(self, app, task, models)
    )
    return tasks


def identity(*overrides):
    config = load_config(overrides)
    return run_identity(config, FilePlan(config), "a browser")


async def run(*overrides):
    config, store = load_config(overrides), Store.create("store")
    evaluate, plan, ledger = (
        Evaluation(config, StoreCache(store)),
        FilePlan(config),
        Ledger(store, identity(*overrides)),
    )
    results = await asyncio.gather(*map(evaluate, plan.samples(ledger.begin(config, plan))))
    await evaluate.memory.save()
    await evaluate.close()
    ledger.record(results)
    ledger.finish()
    return results


async def test_a_new_run_does_only_what_changed(server, explored, tmp_path):
    await run(*GENERATE, "samples=2")
    assert (len(server.requests), explored) == (2, ["a"])  # each sample is asked for; identical apps share a trace
    write_tasks(tmp_path / "tasks.jsonl", "a", "b")
    await run(*GENERATE, "samples=2")
    assert (len(server.requests), explored) == (4, ["a", "b"])
    await run(*GENERATE, "samples=2", "browser.timezone=Asia/Tokyo")
    assert (len(server.requests), len(explored)) == (4, 4)
    await run(*GENERATE, "endpoints.m.parameters.temperature=1")
    assert (len(server.requests), len(explored)) == (6, 4)
    counts = (
        "SELECT count(*), min(score) FROM all_samples JOIN runs USING (run_id) GROUP BY started_at ORDER BY started_at"
    )
    assert rows("store", counts) == [(2, 100), (4, 100), (4, 100), (2, 100)]


def test_only_what_can_change_a_result_makes_a_new_run(server):
    same = ("workers=3", "store=x", "browser.per_worker=1", "endpoints.m.retries=1", "endpoints.m.base_url=http://h")
    assert identity(*GENERATE, *same) == identity(*GENERATE)
    other = ("seed=0", "seed=1", "samples=2", "browser=real", "endpoints.m.model=x", "recipe.generate.system_prompt=x")
    assert len({identity(*GENERATE, each) for each in other}) == len(other)


async def test_a_worker_can_catch_up_with_what_another_paid_for(server):
    config, store = load_config(GENERATE), Store.create("store")
    server.script = lambda request: "No."
    [sample] = FilePlan(config).samples()
    first, second = Evaluation(config, StoreCache(store)), Evaluation(config, StoreCache(store))
    await second(sample.model_copy(update={"index": 1}))
    await first(sample)
    second.memory.refresh()
    assert ((await second(sample)).outcome, len(server.requests)) == ("no_app", 2)
    await asyncio.gather(first.close(), second.close())


@pytest.mark.slow
async def test_a_file_is_not_mistaken_for_the_evidence_that_equals_it(server, tmp_path, monkeypatch):
    explore = Explorer.__call__

    async def seeing_the_source(self, app, task, models):
        exploration, blobs = await explore(self, app, task, models)
        return exploration, blobs | {digest(body): body for body in app.files.values()}

    monkeypatch.setattr(Explorer, "__call__", seeing_the_source)
    await run(*GENERATE)
    assert rows("store", "SELECT html = decode(data) FROM doms JOIN contents USING (digest)") == [(True,)]


async def test_a_task_that_the_recipe_cannot_score_costs_nothing(server, tmp_path):
    write_rows(tmp_path / "tasks.jsonl", [{"id": "a", "prompt": "It has no checks."}])
    await run(*GENERATE)
    assert (rows("store", "SELECT outcome, score FROM samples"), server.requests) == ([("unsupported", None)], [])


class Miscounting(PassRate):
    gives: float | None

    async def __call__(self, task, trace, evidence, models):
        return Verdict(score=self.gives)


@pytest.mark.parametrize("score", [None, 101, float("nan")])
async def test_a_score_off_the_scale_is_our_fault(server, score):
    config = load_config(GENERATE)
    recipe = config.recipe.model_copy(update={"judge": Miscounting(gives=score)})
    evaluate = Evaluation(config.model_copy(update={"recipe": recipe}), MemoryCache())
    result = await evaluate(*FilePlan(config).samples())
    await evaluate.close()
    assert (result.outcome, result.attempt.score) == ("harness_fault", None)
    assert "not one from 0 to 100" in result.attempt.reason


async def test_a_folder_that_does_not_build_keeps_its_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "m/shop").mkdir(parents=True)
    (tmp_path / "m/shop/package.json").write_text('{"devDependencies": {"vite": ')
    (tmp_path / "m/shop/index.html").write_text('<script type="module" src="/main.jsx"></script>')
    await run("responses=m")
    stored = "SELECT outcome, path, decode(data)[:2] FROM samples, files JOIN contents USING (digest) ORDER BY path"
    assert rows("store", stored) == [("build_failed", "index.html", "<s"), ("build_failed", "package.json", '{"')]
