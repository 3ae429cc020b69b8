"""How long each of the viewer's pages takes to open, from its address until its data and visible pictures are there.

    python -m benchmarks.viewer STORE [--repeat N]

Each page is opened in a new tab with an empty cache. The first opening is the viewer's first of that page too.
CPU time is that of the viewer and the browser together, and says more than wall time on a busy machine.
"""

import argparse
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from urllib.parse import urlencode

from playwright.sync_api import Browser, sync_playwright

from benchmarks.meter import tree_cpu
from evalray.browser.executable import find_executable
from evalray.storage.reader import query
from evalray.storage.store import Store

_SAMPLE = "SELECT model, task_id AS task, sample, kind FROM findings ORDER BY hash(model, task_id), kind LIMIT 1"
_SHOWN = """async () => {
    while (document.querySelector("[aria-busy]")) await new Promise((resolve) => setTimeout(resolve, 5));
    const visible = [...document.images].filter((each) => each.checkVisibility() && each.y < innerHeight);
    await Promise.all(visible.filter((each) => each.x < innerWidth).map((each) => each.decode()));
    return [performance.now() / 1000, document.querySelector("[role=alert]")?.textContent];
}"""


def _pages(store: str) -> dict[str, tuple[str, dict[str, object]]]:
    (key,) = query(Store(store), _SAMPLE).to_pylist()
    kind = key.pop("kind")
    return {
        "leaderboard": ("/", {}),
        "leaderboard by category": ("/", {"by": "category"}),
        "gallery": ("/samples", {}),
        "gallery, filtered": ("/samples", {"model": key["model"], "finding": kind, "below": 90}),
        "gallery, searched": ("/samples", {"q": key["task"][-6:]}),
        "sample": ("/sample", key),
        **{f"sample, {tab}": ("/sample", key | {"tab": tab}) for tab in ("source", "states", "answer", "data")},
        "side by side": ("/task", {"task": key["task"]}),
        "vote": ("/vote", {}),
        "live": ("/live", key),
        "sql": ("/sql", {}),
    }


def _open(browser: Browser, address: str) -> tuple[float, float]:
    with browser.new_context(viewport={"width": 1440, "height": 860}) as context:
        page = context.new_page()
        before = tree_cpu()
        page.goto(address)
        seconds, failure = page.evaluate(_SHOWN)
        if failure:
            raise SystemExit(f"{address}: {failure}")
        return seconds, tree_cpu() - before


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("store")
    parser.add_argument("--repeat", type=int, default=3)
    arguments = parser.parse_args()
    pages = _pages(arguments.store)
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_executable(None).path)
        command = [
            str(Path(sys.executable).with_name("evalray")),
            "view",
            arguments.store,
            "--votes",
            f"{folder}/v.jsonl",
        ]
        started = time.monotonic()
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as viewer:
            try:
                assert viewer.stdout
                origin, token = viewer.stdout.readline().strip().split("/?")
                print(f"The address came after {time.monotonic() - started:.1f} s.\n")
                print(f"{'seconds':24} {'first':>6} {'later':>6} {'CPU first':>10} {'CPU later':>10}")
                for name, (path, values) in pages.items():
                    address = f"{origin}{path}?{token}&{urlencode(values)}"
                    first, *later = (_open(browser, address) for _ in range(1 + arguments.repeat))
                    wall, cpu = map(statistics.median, zip(*later, strict=True))
                    print(f"{name:24} {first[0]:6.2f} {wall:6.2f} {first[1]:10.2f} {cpu:10.2f}", flush=True)
            finally:
                viewer.terminate()


if __name__ == "__main__":
    main()
