"""Make a large store of made-up rows, through the real commits and compaction. No app in it was ever run.

python benchmarks/synthetic_store.py STORE [--samples 97484] [--open]
"""

import argparse
import io
import json
import random
import resource
import time
import uuid
from collections import defaultdict
from datetime import datetime, timedelta
from typing import Any

import numpy as np
import pyarrow as pa
from PIL import Image, ImageDraw

from evalray.core.keys import digest
from evalray.storage.compaction import compact
from evalray.storage.declarations import StoreSchema
from evalray.storage.files import write_table
from evalray.storage.packs import Packs
from evalray.storage.store import Store
from evalray.storage.writer import Committer, write_parts

RUN = "5e7e71c00001"
MODELS = {"synthetic-large": 84, "synthetic-medium": 76, "synthetic-small": 66, "synthetic-tiny": 52}
STEPS, CHECKS, PAGE_BYTES = 100, 8, 25_000
BATCH = 256
DIMENSIONS = ("rendering", "functionality", "interaction", "code_quality")
DEFECTS = ("uncaught_error", "dead_control", "overflow", "bad_value", "blocked_control")


class Maker:
    def __init__(self, store: Store) -> None:
        self.store, self.chance = store, random.Random(0)
        self.apps, self.blobs = Packs(store.backend, "apps"), Packs(store.backend, "blobs")
        self.words = ["".join(self.chance.choices("etaoinshrdlucmfw", k=2 + at % 8)) for at in range(4000)]
        self.functions = [self._function() for _ in range(6000)]
        self.pictures = [self._picture() for _ in range(64)]

    def _function(self) -> str:
        line = "  const {}_{} = document.querySelector('#{}').{} + state.{}.{};\n"
        body = "".join(line.format(*self.chance.choices(self.words, k=6)) for _ in range(7))
        return f"function {self.chance.choice(self.words)}_(state) {{\n{body}}}\n"

    def _picture(self) -> bytes:
        picture = Image.new("RGB", (320, 180), tuple(self.chance.choices(range(150, 256), k=3)))
        ImageDraw.Draw(picture).text((120, 80), "synthetic", "black")
        picture.save(file := io.BytesIO(), "JPEG", quality=40)
        return file.getvalue()

    def _keep(self, packs: Packs, kind: str, data: bytes) -> str:
        packs.put(name := digest(data), kind, data)
        return name

    def task(self, number: int) -> dict[str, object]:
        return {
            "task_id": f"task-{number:06}",
            "prompt": "Build an app that " + " ".join(self.chance.choices(self.words, k=80)),
            "category": ("games", "tools", "charts", "forms", "3d")[number % 5],
            "difficulty": ("easy", "medium", "hard")[number % 3],
            "has_interaction": True,
            "language": "en",
            "criteria": [],
            "tags": [],
            **dict.fromkeys(("test_cases", "prose_tests", "checklist"), "[]"),
        }

    def _page(self, title: str, like: str | None = None) -> str:
        count = PAGE_BYTES // len(self.functions[0]) + 1
        script = like.partition("<script>")[2] if like else "".join(self.chance.choices(self.functions, k=count))
        ending = "" if like else "</script>"
        return f"<!doctype html>\n<title>{title}</title>\n<h1>Synthetic</h1>\n<script>{script}{ending}"

    def sample(self, number: int, rows: dict[str, list[Any]], earlier: str | None) -> str:
        """Adds its rows, but for the steps. One page in 50 nearly repeats the one before, and a third are repaired."""
        chance, model = self.chance, list(MODELS)[number % len(MODELS)]
        whose = {"model": model, "task_id": f"task-{number // len(MODELS):06}", "sample": 0}
        score = round(min(100, max(1, chance.gauss(MODELS[model], 18))), 2)
        page = self._page(str(number), earlier if number % 50 == 49 else None)
        name = self._keep(self.apps, "file", page.encode())
        picture = self._keep(self.blobs, "screenshot", chance.choice(self.pictures) + str(number).encode())
        own = defaultdict(list)
        own["samples"].append(
            {"outcome": "scored", "score": score, "rubric": "probe+checks", "function_coverage": chance.random()}
            | {"degraded": number % 97 == 0, "cut_off": False, "screenshot": picture, "entry": "index.html"}
            | {"browser": "none: synthetic", "seconds": 5.0, "finished_at": datetime(2026, 1, 1) + timedelta(0, number)}
        )
        own["answers"].append({"text": page, "finish_reason": "stop"})
        own["files"].append({"path": "index.html", "digest": name, "bytes": len(page)})
        self._evidence(own, score, picture)
        if number % 3 == 0:
            before, first = score / 2, self._keep(self.apps, "file", self._page(f"{number}, at first").encode())
            kept = {"candidate": 0, "outcome": "scored", "accepted": True, "degraded": False, "cut_off": False}
            own["rounds"] += [
                kept | {"round": 0, "answer": first, "page": first, "score": before, "best": False},
                kept | {"round": 1, "answer": name, "page": name, "score": score, "best": True, "parent": first}
                | {"band": "low", "operator": "rewrite", "form": "whole", "score_before": before},
            ]  # fmt: skip
            ended = {"rounds": 1, "best_round": 1, "stop": "plateau", "repairer": "synthetic-repairer"}
            own["repairs"].append({"band": "low", "score_before": before, "score": score} | ended)
        for table, some in own.items():
            rows[table] += [whose | each for each in some]
        return page

    def _evidence(self, own: dict[str, list[Any]], score: float, picture: str) -> None:
        chance = self.chance
        own["checks"] += [
            {"check_id": f"c{at}", "name": "Made up", "weight": 1, "passed": chance.random() < score / 100}
            for at in range(CHECKS)
        ]  # fmt: skip
        own["dimensions"] += [{"dimension": each, "value": score / 100} for each in DIMENSIONS]
        own["findings"] += [
            {"kind": chance.choice(DEFECTS), "step": 10 + at, "detail": "made up", "screenshot": picture}
            for at in range(int(100 - score) // 20)
        ]
        own["logs"].append({"step": 0, "kind": "log", "text": "ready"})
        own["requests"].append({"step": 0, "url": "https://example.com/a.png", "kind": "Image", "source": "stand_in"})
        own["coverage"].append({"file": "index.html", "functions": 50, "functions_run": 40, "lines_not_run": [7, 8]})
        own["measurements"] += [{"name": "moves", "value": STEPS}, {"name": "states", "value": 12}]
        tokens = {"prompt_tokens": 200, "completion_tokens": 7000, "cost": 0.01, "seconds": 30}
        own["model_calls"].append({"role": "generator", "called_model": "synthetic", "text": "…"} | tokens)

    def steps(self, samples: list[dict[str, Any]]) -> str:
        """By column, since there are ten million."""
        owners = pa.Table.from_pylist(samples).select(["model", "task_id", "sample", "screenshot"])
        rows = owners.take(np.repeat(np.arange(len(samples)), STEPS))
        step = np.tile(np.arange(STEPS), len(samples))
        picks = np.random.default_rng(len(samples)).integers(0, 12, len(step))
        states = pa.array([digest(bytes(at))[:12] for at in range(12)])
        columns = dict(zip(rows.column_names, rows.columns, strict=True)) | {
            "run_id": pa.repeat(RUN, len(step)),
            "step": step,
            "episode": pa.array(["load", "click"]).take(np.minimum(step, 1)),
            "action": pa.array(["load", "click"]).take(np.minimum(step, 1)),
            "target": pa.array([f'button "{each}"' for each in self.words[:12]]).take(picks),
            "time_ms": step * 100.0,
            "effect": pa.array(["", "text", "style"]).take(picks % 3),
            "state": states.take(picks),
            "previous_state": states.take(np.roll(picks, 1)),
            "keyframe": step % 10 == 0,
        }
        schema, name = StoreSchema({}).stored["steps"], f"{uuid.uuid4().hex}.steps.part"
        table = pa.table({each.name: columns.get(each.name, pa.nulls(len(step))) for each in schema}).cast(schema)
        write_table(self.store.backend, f"_open/{RUN}/{name}", table)
        return name


def make(location: str, samples: int, *, finished: bool = True, batch: int = BATCH) -> Store:
    store = Store.create(location)
    if store.run_ids():
        raise SystemExit(f"{location} holds a run already")
    with store.writing():
        maker, committer, page = Maker(store), Committer(store, RUN), None
        store.start(RUN, "synthetic", json.dumps({"recipe": {"name": "synthetic"}, "models": []}))
        tasks = [maker.task(number) for number in range(-(-samples // len(MODELS)))]
        committer.commit(write_parts(store, RUN, {"tasks": tasks}))
        for start in range(0, samples, batch):
            rows: dict[str, list[Any]] = defaultdict(list)
            for number in range(start, min(start + batch, samples)):
                page = maker.sample(number, rows, page)
            for packs in (maker.apps, maker.blobs):
                packs.save(packs.unsaved())
            committer.commit([*write_parts(store, RUN, rows), maker.steps(rows["samples"])])
        committer.settle()
        if finished:
            started = time.process_time()
            compact(store, RUN, committer)
            print(f"compaction: {time.process_time() - started:.0f} s of CPU")
    return store


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("store")
    parser.add_argument("--samples", type=int, default=97_484)
    parser.add_argument("--batch", type=int, default=BATCH, help="samples in one commit")
    parser.add_argument("--open", action="store_true", help="leave the run as if it had been interrupted")
    arguments = parser.parse_args()
    make(arguments.store, arguments.samples, finished=not arguments.open, batch=arguments.batch)
    print(f"peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10} MB")
