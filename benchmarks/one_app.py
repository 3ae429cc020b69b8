"""The time to check one page, over that of an earlier release's `evalray run`. Linux only.

    python -m benchmarks.one_app EARLIER_EVALRAY [--page FILE] [--rounds 3]

EARLIER_EVALRAY is that release's command. Fill both releases' asset caches first. The three ways take turns, and the
page is edited before the second call through mcp.
"""

import argparse
import asyncio
import ctypes
import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from statistics import median
from typing import NamedTuple

import psutil
from mcp import Client, StdioServerParameters

from benchmarks.meter import tree_cpu

EVALRAY = str(Path(sys.executable).with_name("evalray"))
_PR_SET_CHILD_SUBREAPER = 36


class Cost(NamedTuple):
    cpu: float
    wall: float


def _cpu_below() -> float:
    return tree_cpu() - sum(os.times()[:2])


def _collect() -> None:
    with suppress(ChildProcessError):
        while True:
            os.wait()


def command_cost(*words: str) -> Cost:
    """Ray does not collect its workers' times, so they are also sampled, and a run's CPU time is a little low."""
    sampled: dict[int, float] = {}
    cpu, began = _cpu_below(), time.monotonic()
    process = subprocess.Popen(words, stdout=subprocess.DEVNULL)
    while process.poll() is None:
        for child in psutil.Process().children(recursive=True):
            with suppress(psutil.Error):
                sampled[child.pid] = sum(child.cpu_times()[:2])
        with suppress(subprocess.TimeoutExpired):
            process.wait(0.25)
    wall = time.monotonic() - began
    if process.returncode:
        raise SystemExit(f"{words[0]} ended with status {process.returncode}")
    _collect()
    return Cost(max(_cpu_below() - cpu, sum(sampled.values())), wall)


async def second_call_cost(page: Path) -> Cost:
    async with Client(StdioServerParameters(command=EVALRAY, args=["mcp"], env=dict(os.environ))) as client:
        await client.call_tool("check", {"target": str(page)})
        page.write_text(f"{page.read_text()}\n<!-- edited -->")
        cpu, began = _cpu_below(), time.monotonic()
        reply = await client.call_tool("check", {"target": str(page)})
        cost = Cost(_cpu_below() - cpu, time.monotonic() - began)
    if reply.is_error:
        raise SystemExit(str(reply.content))
    _collect()
    return cost


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("earlier")
    parser.add_argument("--page", default="examples/answers/hasty/todo.html")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1)
    costs: dict[str, list[Cost]] = {"run": [], "check": [], "mcp": []}
    for _ in range(options.rounds):
        with tempfile.TemporaryDirectory() as folder:
            page = Path(shutil.copy(options.page, folder))
            costs["run"].append(command_cost(options.earlier, "run", f"responses={page}", f"store={folder}/store"))
            costs["check"].append(command_cost(EVALRAY, "check", str(page), "--out", folder))
            costs["mcp"].append(asyncio.run(second_call_cost(page)))
        print(*(f"{way} {last.cpu:.1f} CPU s in {last.wall:.1f} s" for way, (*_, last) in costs.items()), sep=", ")
    run = Cost(*map(median, zip(*costs["run"], strict=True)))
    for way, rounds in costs.items():
        cpu, wall = map(median, zip(*rounds, strict=True))
        print(f"{way:6} CPU {cpu:.1f} s ({cpu / run.cpu:.2f} of run), wall {wall:.1f} s ({wall / run.wall:.2f} of run)")


if __name__ == "__main__":
    main()
