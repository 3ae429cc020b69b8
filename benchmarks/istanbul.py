"""Compare evalray's coverage with Istanbul's, on single-page apps under their tasks' checks.

Exits with 1 if function coverage differs by more than 2 points on any app.
"""

import argparse
import asyncio
import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from evalray.assets import Assets, AssetSettings
from evalray.browser.cdp import Json
from evalray.browser.pool import BrowserPool
from evalray.browser.settings import BrowserSettings
from evalray.browser.tab import Tab, Visit
from evalray.core.samples import App
from evalray.core.tasks import Task
from evalray.formats import read_responses, read_tasks
from evalray.models import Models
from evalray.stages.explore import Explorer, ScriptedChecks
from evalray.stages.extract import extract_app

PACKAGES = ("istanbul-lib-instrument@6.0.3", "parse5@7.2.1")
TOLERANCE = 2
HERE = Path(__file__).parent


@dataclass(frozen=True)
class Share:
    run: int
    total: int

    @property
    def percent(self) -> float:
        return 100 * self.run / self.total

    def __str__(self) -> str:
        return f"{self.run}/{self.total} {self.percent:5.1f}%".rjust(18)


@dataclass(frozen=True)
class Measurement:
    functions: Share
    statements: Share
    verdicts: list[bool]


class CountingTab(Tab):
    """Hears Istanbul's counters, in each page that it opens."""

    def __init__(self, visit: Visit) -> None:
        super().__init__(visit)
        self.hits: set[str] = set()

    async def _open(self) -> None:
        await super()._open()
        session = self.page.session
        others = session.listeners["Runtime.bindingCalled"]

        def hear(event: Json) -> None:
            if event["name"] == "istanbulHit":
                self.hits.add(event["payload"])
            else:
                others(event)

        session.listeners["Runtime.bindingCalled"] = hear
        await session.send("Runtime.addBinding", name="istanbulHit")
        await session.send("Page.addScriptToEvaluateOnNewDocument", source=(HERE / "istanbul-counters.js").read_text())


async def by_evalray(app: App, task: Task, pool: BrowserPool, assets: Assets) -> Measurement:
    exploration, _ = await Explorer([ScriptedChecks()], pool, assets)(app, task, Models())
    files = exploration.trace.coverage
    return Measurement(
        Share(sum(each.functions_run for each in files), sum(each.functions for each in files)),
        Share(sum(each.statements_run for each in files), sum(each.statements for each in files)),
        [check.passed for check in exploration.trace.checks],
    )


async def by_istanbul(app: App, task: Task, pool: BrowserPool, assets: Assets, folder: Path) -> Measurement:
    environment = os.environ | {"NODE_PATH": str(folder / "node_modules")}
    made = json.loads(
        subprocess.check_output(["node", HERE / "istanbul.cjs"], input=app.files[app.entry], env=environment)
    )
    instrumented = App(files={app.entry: made["page"].encode()}, entry=app.entry)
    tab: CountingTab
    async with pool.lease() as browser, (tab := CountingTab(Visit(browser, assets, instrumented))):
        trace = await ScriptedChecks()(tab, task, Models())
    hits = Counter(hit[0] for hit in tab.hits)
    functions, statements = (Share(hits[kind], made["totals"][kind]) for kind in "fs")
    return Measurement(functions, statements, [check.passed for check in trace.checks])


async def compare(apps: list[tuple[App, Task]], folder: Path) -> list[float]:
    """Prints a row for each app that has functions, and returns the gaps in function coverage."""
    pool, assets = BrowserPool(BrowserSettings()), Assets(AssetSettings())
    print(f"{'':32}{'functions':>18}{'Istanbul':>18}{'statements':>18}{'Istanbul':>18}")
    gaps = []
    try:
        for app, task in apps:
            ours = await by_evalray(app, task, pool, assets)
            if len(app.files) > 1 or not ours.functions.total:
                print(f"{task.id:32}left out: it is not one page with functions to count")
                continue
            theirs = await by_istanbul(app, task, pool, assets, folder)
            gaps.append(abs(ours.functions.percent - theirs.functions.percent))
            note = "" if ours.verdicts == theirs.verdicts else "  (instrumenting changed a verdict)"
            print(f"{task.id:32}{ours.functions}{theirs.functions}{ours.statements}{theirs.statements}{note}")
    finally:
        await pool.close()
    return gaps


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks")
    parser.add_argument("responses")
    parser.add_argument("task_ids", nargs="*", help="by default, every answered task")
    options = parser.parse_args()
    tasks = {task.id: task for task in read_tasks(options.tasks)}
    apps = [
        (extract_app(response.answer), tasks[response.task_id])
        for response in read_responses(options.responses)
        if response.task_id in (options.task_ids or tasks)
    ]
    with tempfile.TemporaryDirectory(prefix="evalray-istanbul-") as folder:
        flags = ("--ignore-scripts", "--prefer-offline", "--no-audit", "--no-fund", "--loglevel=error")
        subprocess.run(["npm", "install", "--prefix", folder, *flags, *PACKAGES], check=True, stdout=subprocess.DEVNULL)
        gaps = asyncio.run(compare(apps, Path(folder)))
    if not gaps:
        parser.error("no app could be compared")
    print(f"Largest gap in function coverage over {len(gaps)} apps: {max(gaps):.1f} points")
    return int(max(gaps) > TOLERANCE)


if __name__ == "__main__":
    sys.exit(main())
