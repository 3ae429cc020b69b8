"""Write formats/<FORMAT>.zip, the store that all later versions must open. Run it once for each new format."""

import asyncio
import os
import shutil
import tempfile
from pathlib import Path

from evalray.pipeline.evaluation import Evaluation
from evalray.pipeline.ledger import Ledger
from evalray.pipeline.overrides import load_config
from evalray.pipeline.plan import FilePlan
from evalray.pipeline.store_cache import StoreCache
from evalray.storage.schemas import FORMAT
from evalray.storage.store import Store
from support.commands import CHECK, page, write_rows


async def write(store):
    """A compacted run, then one that was stopped after its first sample."""
    check = CHECK | {"steps": [{"action": "resize", "width": 200, "height": 100}, *CHECK["steps"]]}
    answers = {"sound": page(), "broken": page(works=False), "refused": "No."}
    rows = [{"id": name, "prompt": name, "test_cases": [check], "response": text} for name, text in answers.items()]
    config = load_config(["recipe=checks", f"responses={write_rows(Path('m.jsonl'), rows)}"])
    evaluate, plan = Evaluation(config, StoreCache(store)), FilePlan(config)
    results = [await evaluate(sample) for sample in plan.samples()]
    await evaluate.memory.save()
    await evaluate.close()
    for run, done in (("finished", results), ("stopped", results[:1])):
        ledger = Ledger(store, run)
        ledger.begin(config, plan)
        ledger.record(done)
        if done is results:
            ledger.finish()


if __name__ == "__main__":
    archive = Path(__file__).absolute().parent / "formats" / str(FORMAT)
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)  # so that the stored settings hold no path of this machine
        asyncio.run(write(Store.create("store")))
        shutil.make_archive(str(archive), "zip", "store")
