"""A whole sweep through the real readers, driver, actors and store, with a STAND-IN for the browser stage.

    python -m benchmarks.scale [--samples 97484] [--kilobytes 8]

Each sample has a task of its own with one check, and a distinct page in a fenced answer.
"""

import argparse
import json
import os
import random
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from unittest.mock import patch

import duckdb

from benchmarks.meter import tree_cpu
from evalray import api
from evalray.actors.driver import Progress

_CHECK = {"id": "counts", "steps": [{"action": "click", "selector": "button"}]}
_STAND_IN = ("recipe=checks", "recipe.name=stand-in", "recipe._target_=benchmarks.stand_in.StandIn")
_COUNTS = "SELECT model, count(*), count(DISTINCT task_id), round(avg(score), 6) FROM {} GROUP BY 1 ORDER BY 1"


def _write_inputs(path: Path, samples: int, kilobytes: int) -> None:
    chance = random.Random(0)
    words = [chance.randbytes(3).hex() for _ in range(2000)]
    with path.open("w") as file:
        for number in range(samples):
            text = " ".join(chance.choices(words, k=kilobytes * 1024 // 7))
            page = f"<!doctype html>\n<html><body>\n<button>{number}</button>\n<p>{text}</p>\n</body></html>"
            task = {"id": f"task-{number}", "prompt": f"App {number}: {text[:600]}", "test_cases": [_CHECK]}
            print(json.dumps(task | {"model": f"model-{number % 4}", "response": f"```html\n{page}\n```"}), file=file)


def _first_run(overrides: list[str]) -> None:
    """In this process, which is then the driver, so that its progress and its own costs can be read."""
    marks: list[tuple[float, float, int]] = []
    dealing = [0.0, 0.0]

    def watch(progress: Progress) -> None:
        if ended := progress.ended.total():
            if not marks or not progress.left:
                dealing[bool(marks)] = tree_cpu()
            marks.append((time.monotonic(), time.process_time(), ended))

    began, cpu = time.monotonic(), time.process_time()
    run = api._run(api._config(overrides, {}), print, watch)
    wall, cpu = time.monotonic() - began, time.process_time() - cpu
    (first, first_cpu, _), (last, last_cpu, samples) = marks[0], marks[-1]
    assert run.complete
    print(f"whole run: {samples} samples in {wall:.1f} s, {samples / wall:.0f} a second")
    print(f"  {first - began:.1f} s to the first result, {began + wall - last:.1f} s after the last")
    print(f"  between them: {samples / (last - first):.0f} a second")
    print(f"  CPU ms a sample between them: {1000 * (dealing[1] - dealing[0]) / samples:.2f}", end=", ")
    print(f"of which the driver {1000 * (last_cpu - first_cpu) / samples:.2f}")
    print(f"  the driver's CPU ms a sample over the whole run: {1000 * cpu / samples:.2f}")
    print(f"driver's peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10} MB")


def _timed(name: str, *arguments: str) -> None:
    began, cpu = time.monotonic(), tree_cpu()
    subprocess.run([Path(sys.executable).with_name("evalray"), *arguments], check=True, stdout=subprocess.DEVNULL)
    print(f"{name}: {time.monotonic() - began:.1f} s ({tree_cpu() - cpu:.1f} CPU s)")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--samples", type=int, default=97_484)
    parser.add_argument("--kilobytes", type=int, default=8, help="of each answer")
    arguments = parser.parse_args()
    print("The browser stage is a STAND-IN: no page is opened.")
    with tempfile.TemporaryDirectory() as scratch, patch.dict(os.environ, PYTHONPATH=os.pathsep.join(sys.path)):
        inputs, store = Path(scratch) / "answers.jsonl", Path(scratch) / "store"
        _write_inputs(inputs, arguments.samples, arguments.kilobytes)
        overrides = [*_STAND_IN, f"responses={inputs}", f"store={store}"]
        _first_run(overrides)
        _timed("resume with nothing left", "run", *overrides)
        _timed("per-model summary", "sql", str(store), "FROM summary")
        ours = [tuple(row.values()) for row in api.sql(store, _COUNTS.format("samples")).to_pylist()]
        plain = duckdb.execute(_COUNTS.format(f"read_parquet('{store}/samples/*.parquet')")).fetchall()
        checks = duckdb.execute(f"SELECT count(*) FROM read_parquet('{store}/checks/*.parquet')").fetchall()[0][0]
        assert plain == ours and sum(row[1] for row in plain) == checks == arguments.samples, (plain, ours, checks)
        print(f"plain DuckDB gets the same counts and means: {plain}")
        files = [each.stat().st_size for each in store.rglob("*") if each.is_file()]
        print(f"store: {len(files)} files, {sum(files) >> 20} MB")


if __name__ == "__main__":
    main()
