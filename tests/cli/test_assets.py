from evalray.pipeline.evaluation import Evaluation
from evalray.pipeline.overrides import load_config
from evalray.pipeline.plan import FilePlan
from evalray.pipeline.store_cache import StoreCache
from evalray.storage.store import Store
from support.commands import CHECK, Shell, write_rows
from support.registry import Registry

PAGE = (
    "<html><script src='https://unpkg.com/widget@1.0.0/w.js'></script><button onclick='count(this)'>0</button></html>"
)


async def test_an_offline_run_needs_the_cache_filled_and_nothing_else(tmp_path, monkeypatch):
    answers = write_rows(tmp_path / "m.jsonl", [{"id": "a", "prompt": "p", "test_cases": [CHECK], "response": PAGE}])
    overrides = ["recipe=checks", f"responses={answers}"]
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))

    async def offline():
        config = load_config([*overrides, "assets.offline=true"])
        evaluate = Evaluation(config, StoreCache(Store.create(tmp_path / "store")))
        result = await evaluate(next(FilePlan(config).samples()))
        await evaluate.memory.save()
        await evaluate.close()
        return result.outcome, result.attempt.score

    assert await offline() == ("harness_fault", None)
    with Registry() as registry:
        registry.publish("widget", "1.0.0", {"w.js": "function count(button) { button.textContent++ }"})
        shell = Shell(tmp_path, **registry.environment(tmp_path / "cache"))
        assert shell.run("assets", *overrides) == (0, "1 addresses: 1 cached from packages.\n")
    assert await offline() == ("scored", 100)
    assert (list(shell.home.iterdir()), (tmp_path / "evalray-store").exists()) == ([], False)
