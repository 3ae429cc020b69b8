"""The whole command, start-up included, on the HTMLBench apps that need no CDN.

    python -m benchmarks.speed DATA --htmlcure CHECKOUT --peer-python PYTHON    beside HTMLCure
    python -m benchmarks.speed DATA --scaling                                   cores, ten times the apps, start-up

DATA holds tasks/ and responses.jsonl. Run it on a quiet machine without a network, after `evalray assets`.
"""

import argparse
import json
import os
import re
import statistics
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from benchmarks.meter import Reading, measure
from evalray import api
from evalray.browser.executable import find_executable

Item = dict[str, Any]  # a task with its `response`
_EVALRAY = str(Path(sys.executable).with_name("evalray"))
_WANTS_A_CDN = re.compile(r"https?://(cdn|unpkg|esm|fonts)\S*")


def _lines(path: Path) -> list[Item]:
    return [json.loads(line) for line in path.read_text("utf-8").split("\n") if line]


def _items(data: Path) -> list[Item]:
    tasks = {task["id"]: task for path in (data / "tasks").glob("*.jsonl") for task in _lines(path)}
    answers = (each for each in _lines(data / "responses.jsonl") if not _WANTS_A_CDN.search(each["response"]))
    return [tasks[each["id"]] | {"response": each["response"]} for each in answers]


def _folder(scratch: Path, items: Sequence[Item]) -> Path:
    folder = Path(tempfile.mkdtemp(dir=scratch))
    (folder / "items.jsonl").write_text("".join(json.dumps(each) + "\n" for each in items))
    return folder


def _report(name: str, reading: Reading, apps: int) -> None:
    print(
        f"{name}: {reading.wall:.1f} s, {apps / reading.wall:.3f} apps/s, {reading.cpu / apps:.2f} CPU s/app, "
        f"{reading.cpu / reading.wall:.2f} cores busy, peak {max(reading.memory, default=0)} MB"
    )
    print(
        "   ",
        ", ".join(f"{role} {ms / apps / 1000:.2f}" for role, ms in reading.cpu_by_process.most_common()),
        flush=True,
    )


def _command(recipe: str, cores: int | None) -> list[str]:
    pinned = ["taskset", "-c", ",".join(map(str, sorted(os.sched_getaffinity(0))[:cores]))]
    return [*pinned, _EVALRAY, "run", "responses=items.jsonl", "store=store", f"recipe={recipe}"]


def ours(scratch: Path, items: Sequence[Item], recipe: str, cores: int | None = None) -> Reading:
    folder = _folder(scratch, items)
    reading = measure(_command(recipe, cores), folder)
    _report(f"evalray {recipe}, {len(items)} apps", reading, len(items))
    stored = sum(path.stat().st_size for path in (folder / "store").rglob("*") if path.is_file())
    (scored,) = api.sql(folder / "store", "SELECT sum(scored)::INT AS n FROM summary")["n"].to_pylist()
    print(f"    {scored} scored, {stored / len(items) / 1000:.0f} KB an app, peak {reading.actor_memory} MB an actor")
    return reading


def theirs(scratch: Path, items: Sequence[Item], mode: str, at_once: int, options: argparse.Namespace) -> Reading:
    folder = _folder(scratch, items)
    limits = {"browser_pool_size": at_once, "browser_launch_rate": 20, "skip_agent_phase": True}
    (folder / "peer.yaml").write_text(json.dumps({"processing": limits, "workspace": "workspace"}))
    shim = [options.peer_python, str(Path(__file__).with_name("peer.py")), find_executable(None).path, mode]
    arguments = f"benchmark run items.jsonl --mode fast --config peer.yaml --model-name m --eval-concurrency {at_once}"
    reading = measure([*shim, *arguments.split()], folder, {"PYTHONPATH": str(options.htmlcure.resolve())})
    _report(f"HTMLCure {mode}, {at_once} at a time", reading, len(items))
    print(f"    {len(list(folder.rglob('test_runner/results.json')))} apps checked")
    return reading


def compare(scratch: Path, items: Sequence[Item], options: argparse.Namespace) -> None:
    for recipe, mode in (("checks", "checks"), ("probe", "fast")):
        own = ours(scratch, items, recipe)
        best = min(theirs(scratch, items, mode, at_once, options).wall for at_once in options.peer_at_once)
        print(f"== recipe={recipe} is {best / own.wall:.1f} times HTMLCure's {mode}\n")


def by_cores(scratch: Path, items: Sequence[Item], recipe: str) -> float:
    """Returns the time on two. Nothing is sampled, since only a run on one core leaves the meter a core of its own."""
    walls: dict[int, list[float]] = {1: [], 2: []}
    for cores in (1, 2, 2, 1):  # so that a drift in the machine's speed cancels
        walls[cores].append(measure(_command(recipe, cores), _folder(scratch, items), sampled=False).wall)
        print(f"evalray {recipe}, cores={cores}: {walls[cores][-1]:.1f} s", flush=True)
    one, two = map(statistics.mean, walls.values())
    print(f"== two cores give {one / two:.2f} times one\n")
    return two


def scale(scratch: Path, items: Sequence[Item], recipe: str) -> None:
    two = by_cores(scratch, items, recipe)
    # Each copy differs, because identical apps are evaluated once.
    copies = [
        each
        | {"id": f"{each['id']}-{copy}", "response": each["response"].replace("<head>", f"<head><!-- {copy} -->", 1)}
        for copy in range(10)
        for each in items
    ]
    many = ours(scratch, copies, recipe, 2)
    third = len(many.memory) // 3
    levels = [round(statistics.median(many.memory[at : at + third])) for at in (0, third, 2 * third)]
    print(f"== ten times the apps take {many.wall / two:.1f} times as long; memory by thirds: {levels} MB\n")


def start_up(scratch: Path) -> None:
    page = "<!doctype html><h1>Count</h1><button onclick='this.textContent++'>0</button>"
    folder = _folder(scratch, [{"id": "counter", "response": page}])
    for arguments in (["--help"], ["run", "responses=items.jsonl", "store=store"], ["sql", "store", "FROM summary"]):
        print(f"== evalray {arguments[0]}: {measure([_EVALRAY, *arguments], folder).wall:.2f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--htmlcure", type=Path, help="a checkout at 18d68e8")
    parser.add_argument("--peer-python", default=sys.executable, help="an interpreter with its requirements")
    parser.add_argument("--peer-at-once", type=int, nargs="+", default=[3, 6, 12], help="the best is used")
    parser.add_argument("--scaling", nargs="?", const="probe", metavar="RECIPE")
    options = parser.parse_args()
    items = _items(options.data)
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        if options.htmlcure:
            compare(scratch, items, options)
        if options.scaling:
            scale(scratch, items, options.scaling)
        if not (options.htmlcure or options.scaling):
            for recipe in ("checks", "probe"):
                ours(scratch, items, recipe)
        start_up(scratch)


if __name__ == "__main__":
    main()
