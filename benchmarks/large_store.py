"""Time the queries and the export of a store from synthetic_store.py, and load the export with `datasets`.

python benchmarks/large_store.py STORE [--export FOLDER]
"""

import argparse
import importlib.util
import os
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from evalray.storage.reader import Reader
from evalray.storage.store import Store

_ONE = "WHERE model = ? AND task_id = ? AND sample = ?"


def timed(name: str, work: Callable[[], object]) -> None:
    wall, cpu = time.perf_counter(), time.process_time()
    work()
    print(f"{name:32} {time.perf_counter() - wall:7.3f} s, {time.process_time() - cpu:7.3f} s of CPU", flush=True)


def queries(location: str) -> None:
    timed("open, and summary", lambda: Reader(Store(location)).query("FROM summary"))
    with Reader(Store(location)) as reader:
        chosen = reader.query("SELECT model, task_id, sample, screenshot FROM samples USING SAMPLE 2 (reservoir, 1)")
        for turn, row in zip(("first", "next"), chosen.to_pylist(), strict=True):
            *sample, screenshot = row.values()
            for table in ("steps", "answers"):
                timed(f"{turn} sample's {table}", partial(reader.query, f"FROM {table} {_ONE}", sample))
            timed(f"{turn} screenshot", partial(reader.evidence, screenshot))


def export(location: str, folder: Path) -> None:
    """The raw set, since it has every sample."""
    process = subprocess.Popen([sys.executable, "-m", "evalray.cli", "export", location, "sft", folder, "--set", "raw"])
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit("the export failed")
    size, cpu = (folder / "train.jsonl").stat().st_size, usage.ru_utime + usage.ru_stime
    print(f"export: {size / 1e9:.2f} GB, {usage.ru_maxrss >> 10} MB at most, {cpu:.0f} s of CPU")
    if not importlib.util.find_spec("datasets"):
        raise SystemExit("`pip install datasets` to see that it loads")
    os.environ["HF_HUB_OFFLINE"] = "1"
    from datasets import load_dataset

    print(load_dataset(str(folder), split="train", cache_dir=str(folder / ".cache")))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("store")
    parser.add_argument("--export", type=Path, metavar="FOLDER")
    arguments = parser.parse_args()
    if arguments.export:
        export(arguments.store, arguments.export)
    queries(arguments.store)
