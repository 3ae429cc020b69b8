"""CPU time by activity for each app, and against real-time mode. One app at a time, without Ray.

    python -m benchmarks.per_app [--real] [--shard I/N] OVERRIDES

With --real, each app is then run on the real clock until it has cost enough to show that the virtual clock
is within 20% of it. Most are stopped early, since a drawing loop on the real clock keeps both cores busy.
"""

import argparse
import asyncio
import contextlib
import statistics
from collections import Counter

from pydantic import SerializeAsAny

from benchmarks.meter import tree_cpu
from evalray.assets import Assets
from evalray.browser.pool import BrowserPool
from evalray.browser.tab import Tab
from evalray.core.outcomes import Unscorable
from evalray.core.samples import App
from evalray.core.tasks import Task
from evalray.core.traces import Trace
from evalray.models import Models
from evalray.pipeline.config import Config
from evalray.pipeline.overrides import load_config
from evalray.pipeline.plan import FilePlan
from evalray.stages.explore import Activity, Explorer
from evalray.stages.extract import extract_app

_ALLOWED = 1.2
_spent: Counter[str] = Counter()  # milliseconds by activity


class _Metered(Activity):
    name: str
    inner: SerializeAsAny[Activity]

    async def __call__(self, tab: Tab, task: Task, models: Models) -> Trace:
        before = tree_cpu()
        trace = await self.inner(tab, task, models)
        _spent[self.name] += round(1000 * (tree_cpu() - before))
        return trace


async def _cost(explorer: Explorer, app: App, task: Task, enough: float = float("inf")) -> float:
    async with explorer.pool.lease():  # so that starting a browser is not counted
        before = tree_cpu()
    work = asyncio.create_task(explorer(app, task, Models()))
    while not (await asyncio.wait([work], timeout=0.5))[0] and tree_cpu() - before < enough:
        pass
    cost = tree_cpu() - before
    work.cancel()
    with contextlib.suppress(asyncio.CancelledError):
        if failure := (await work)[0].reason:
            print(f"        on the {explorer.pool.settings.clock} clock, below: {failure}")
    return cost


async def run(config: Config, shard: tuple[int, int], *, real: bool) -> None:
    assets, activities = Assets(config.assets), config.recipe.explore
    metered = [_Metered(name=name, inner=each) for name, each in activities.items()]
    virtual = Explorer(metered, BrowserPool(config.browser), assets)
    on_time = Explorer(
        list(activities.values()), BrowserPool(config.browser.model_copy(update={"clock": "real"})), assets
    )
    costs, over = [], 0
    for number, sample in enumerate(FilePlan(config).samples()):
        if number % shard[1] != shard[0] or not sample.answer:
            continue
        with contextlib.suppress(Unscorable):
            app = extract_app(sample.answer)
            costs.append(await _cost(virtual, app, sample.task))
            line = f"{costs[-1]:6.2f} s  {sample.model}/{sample.task.id}"
            if real:
                other = await _cost(on_time, app, sample.task, costs[-1] / _ALLOWED)
                over += (worse := costs[-1] > _ALLOWED * other)
                line += f"  real time: {other:.2f} s, OVER" if worse else f"  real time: at least {other:.2f} s"
            print(line, flush=True)
    await asyncio.gather(virtual.pool.close(), on_time.pool.close())
    print(f"\n{len(costs)} apps: mean {statistics.mean(costs):.2f}, median {statistics.median(costs):.2f} CPU s")
    print(", ".join(f"{name} {ms / 1000 / len(costs):.2f}" for name, ms in _spent.items()))
    if real:
        print(f"{over} cost over {_ALLOWED} times what they do in real time")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("overrides", nargs="+")
    parser.add_argument("--real", action="store_true")
    parser.add_argument("--shard", default="0/1", help="every Nth app, starting at I")
    options = parser.parse_args()
    first, every = map(int, options.shard.split("/"))
    asyncio.run(run(load_config(options.overrides), (first, every), real=options.real))


if __name__ == "__main__":
    main()
