"""A whole run in this process, without Ray."""

import asyncio

from evalray.pipeline.evaluation import Evaluation
from evalray.pipeline.identity import run_identity
from evalray.pipeline.ledger import Ledger
from evalray.pipeline.overrides import load_config
from evalray.pipeline.plan import FilePlan
from evalray.pipeline.store_cache import StoreCache
from evalray.storage.store import Store


async def run_here(folder, server, *overrides):
    """The store is `folder`/store, and every model is served by `server`. Repeating it resumes."""
    config = load_config([*overrides, f"endpoints.default.base_url={server.url}", "endpoints.default.retries=0"])
    store, plan = Store.create(str(folder / "store")), FilePlan(config)
    with store.writing():
        evaluate, ledger = (
            Evaluation(config, StoreCache(store)),
            Ledger(store, run_identity(config, plan, "a browser")),
        )
        try:
            results = await asyncio.gather(*map(evaluate, plan.samples(ledger.begin(config, plan))))
            await evaluate.memory.save()
        finally:
            await evaluate.close()
        ledger.record(results)
        ledger.finish()
    return results
