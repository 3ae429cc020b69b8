"""The whole command, start-up included, on four sets of apps, beside HTMLCure.

    python -m benchmarks.speed DATA small cdn:40 games:36 projects:4 --checkouts FOLDER --webtestbench FOLDER \\
        --htmlcure CHECKOUT --peer-python PYTHON --reward 64 --scaling 4

`cdn:40` is a seeded sample of 40. Run the command once with --fill, which caches the apps' libraries, and then on a
quiet machine without a network. To see that a change kept the results, give --out before and after it, and compare the
stores with benchmarks.same_results.
"""

import argparse
import json
import math
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from benchmarks import app_cost
from benchmarks.app_sets import SETS, Item, Sources, distinct_copies, sample, write_inputs
from benchmarks.local_cdn import local_cdn
from benchmarks.meter import Reading, measure
from evalray import api
from evalray.browser.executable import find_executable
from evalray.rewards import Reward

_EVALRAY = str(Path(sys.executable).with_name("evalray"))
_HERE = Path(__file__).resolve().parent
_PEER_MODES = {"probe": "fast", "checks": "checks"}  # by our recipe


def _prepare(folder: Path, items: Sequence[Item]) -> list[str]:
    folder.mkdir()  # an old store would have the results already
    return write_inputs(items, folder)


def _report(name: str, reading: Reading, apps: int) -> None:
    print(
        f"{name}, {apps} apps: {reading.wall:.1f} s, {reading.cpu / apps:.2f} CPU s an app, "
        f"{reading.cpu / reading.wall:.2f} cores busy, peak {max(reading.memory, default=0)} MB"
    )
    print("   ", ", ".join(f"{role} {ms / apps / 1000:.2f}" for role, ms in reading.cpu_by_process.most_common()))


def _report_store(store: Path) -> None:
    outcomes = api.sql(store, "SELECT outcome FROM samples")["outcome"].to_pylist()
    stored = sum(path.stat().st_size for path in store.rglob("*") if path.is_file())
    print(f"    {dict(Counter(outcomes))}, {stored / len(outcomes) / 1000:.0f} KB stored an app")
    if costs := api.sql(store, app_cost.QUERY).to_pylist():
        seconds = [row["seconds"] for row in costs]
        median, slowest = statistics.median(seconds), statistics.mean(seconds[-math.ceil(len(seconds) / 20) :])
        print(
            f"    an app's browser, in CPU s: median {median:.2f}, slowest 5% {slowest:.2f}; "
            f"the costliest is {seconds[-1] / median:.1f} times the median ({costs[-1]['task_id']})"
        )


def ours(folder: Path, items: Sequence[Item], recipe: str = "probe") -> Reading:
    command = [_EVALRAY, "run", *_prepare(folder, items), "store=store", f"recipe={recipe}", app_cost.OVERRIDE]
    reading = measure(command, folder, {"PYTHONPATH": str(_HERE.parent)})
    _report(f"evalray {recipe}", reading, len(items))
    _report_store(folder / "store")
    return reading


def theirs(folder: Path, items: Sequence[Item], mode: str, at_once: int, options: argparse.Namespace) -> Reading:
    _prepare(folder, items)
    limits = {"browser_pool_size": at_once, "browser_launch_rate": 20, "skip_agent_phase": True}
    (folder / "peer.yaml").write_text(json.dumps({"processing": limits, "workspace": "workspace"}))
    arguments = f"benchmark run items.jsonl --mode fast --config peer.yaml --model-name m --eval-concurrency {at_once}"
    with local_cdn() as port:
        shim = [options.peer_python, str(_HERE / "peer.py"), find_executable(None).path, str(port), mode]
        reading = measure([*shim, *arguments.split()], folder, {"PYTHONPATH": str(options.htmlcure.resolve())})
    _report(f"HTMLCure {mode}, {at_once} at a time", reading, len(items))
    cut = (folder / "log.txt").read_text().count("probe budget")
    print(f"    {len(list(folder.rglob('test_runner/results.json')))} apps checked, {cut} probes timed out")
    return reading


def compare(out: Path, name: str, items: Sequence[Item], options: argparse.Namespace) -> None:
    """Only the small pages have checks, and the peer cannot build a project."""
    for recipe in ("checks", "probe") if name == "small" else ("probe",):
        own, mode = ours(out / f"{name}-{recipe}", items, recipe), _PEER_MODES[recipe]
        if options.htmlcure and name != "projects":
            runs = [theirs(out / f"{name}-peer-{mode}-{n}", items, mode, n, options) for n in options.peer_at_once]
            best = min(runs, key=lambda run: run.wall)
            print(
                f"== {name}: recipe={recipe} is {best.wall / own.wall:.1f} times HTMLCure's {mode} "
                f"({best.cpu / own.cpu:.1f} times in CPU)\n"
            )


def reward_batch(items: Sequence[Item], count: int) -> None:
    """With the tasks' checks, after a batch of two has started the browsers."""
    copies = distinct_copies(items, count + 2)
    with Reward() as reward:
        for batch in (copies[count:], copies[:count]):
            cells = {name: [item[name] for item in batch] for name in ("prompt", "response", "test_cases")}
            began = time.monotonic()
            grades = reward.score_batch(cells["prompt"], cells["response"], test_cases=cells["test_cases"])
            seconds = time.monotonic() - began
    print(f"== a reward batch of {count}: {seconds:.1f} s, {dict(Counter(grade['outcome'] for grade in grades))}\n")


def ten_times(out: Path, items: Sequence[Item]) -> None:
    few, many = ours(out / "once", items), ours(out / "ten-times", distinct_copies(items, 10 * len(items)))
    third = len(many.memory) // 3
    levels = [round(statistics.median(many.memory[at : at + third])) for at in (0, third, 2 * third)]
    print(f"== ten times the apps take {many.wall / few.wall:.1f} times as long; memory by thirds: {levels} MB\n")


def by_cores(out: Path, items: Sequence[Item]) -> None:
    """Nothing is sampled, since only a run on one core leaves the meter a core of its own."""
    walls: dict[int, list[float]] = {1: [], 2: []}
    for number, cores in enumerate((1, 2, 2, 1)):  # so that a drift in the machine's speed cancels
        folder = out / f"cores-{number}"
        pinned = ["taskset", "-c", ",".join(map(str, sorted(os.sched_getaffinity(0))[:cores]))]
        command = [*pinned, _EVALRAY, "run", *_prepare(folder, items), "store=store"]
        walls[cores].append(measure(command, folder, sampled=False).wall)
    one, two = map(statistics.mean, walls.values())
    print(f"== two cores give {one / two:.2f} times one: {two:.1f} s against {one:.1f} s\n")


def start_up(folder: Path) -> None:
    page = "<!doctype html><h1>Count</h1><button onclick='this.textContent++'>0</button>"
    inputs = _prepare(folder, [{"id": "counter", "response": page}])
    for arguments in (["--help"], ["run", *inputs, "store=store"], ["sql", "store", "FROM summary"]):
        print(f"== evalray {arguments[0]}: {measure([_EVALRAY, *arguments], folder).wall:.2f} s")


def _set_and_count(text: str) -> tuple[str, int | None]:
    name, _, count = text.partition(":")
    if name not in SETS or (count and int(count) < 1):
        raise argparse.ArgumentTypeError(f"give one of {', '.join(SETS)}, with or without :COUNT")
    return name, int(count) if count else None


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, help="holds htmlbench/, interactscience/ and rated/")
    parser.add_argument("sets", nargs="*", type=_set_and_count, metavar="SET[:COUNT]")
    parser.add_argument("--seed", type=int, default=0, help="of the samples")
    parser.add_argument("--checkouts", type=Path, help="for `games`: as for benchmarks.rated")
    parser.add_argument("--webtestbench", type=Path, help="for `projects`: holds tasks.jsonl and zips/")
    parser.add_argument("--htmlcure", type=Path, help="a checkout at 18d68e8")
    parser.add_argument("--peer-python", default=sys.executable, help="an interpreter with its requirements")
    parser.add_argument("--peer-at-once", type=int, nargs="+", default=[3, 6, 12], help="the best is used")
    parser.add_argument("--reward", type=int, metavar="COUNT", help="time a reward batch of small pages")
    parser.add_argument("--scaling", type=int, metavar="COUNT", help="run small pages, and ten times as many")
    parser.add_argument("--cores", type=int, metavar="COUNT", help="run small pages on one core, and on two")
    parser.add_argument("--out", type=Path, help="a new folder, to keep the stores and logs in")
    parser.add_argument("--fill", action="store_true", help="fill the asset cache, and measure nothing")
    return parser.parse_args()


def run(out: Path, options: argparse.Namespace) -> None:
    sources = Sources(options.data, options.checkouts, options.webtestbench)

    def chosen(name: str, count: int | None) -> list[Item]:
        return sample(SETS[name](sources), count, options.seed)

    sets = {name: chosen(name, count) for name, count in options.sets}
    if options.fill:
        for name, items in sets.items():
            subprocess.run([_EVALRAY, "assets", *_prepare(out / f"fill-{name}", items)], check=True)
        return
    for name, items in sets.items():
        compare(out, name, items, options)
    if options.scaling:
        ten_times(out, chosen("small", options.scaling))
    if options.cores:
        by_cores(out, chosen("small", options.cores))
    start_up(out / "start-up")
    if options.reward:  # last, since `measure` waits for every child of this process
        reward_batch(chosen("small", None), options.reward)


def main() -> None:
    options = _options()
    with tempfile.TemporaryDirectory() as scratch:
        out = (options.out or Path(scratch)).resolve()
        out.mkdir(parents=True, exist_ok=True)
        run(out, options)


if __name__ == "__main__":
    main()
