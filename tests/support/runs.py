"""A store of three runs, made on different days with different models and one changed task."""

from datetime import datetime
from unittest import mock

from evalray.storage.store import Store
from support.stores import commit

TASKS = [f"t{at}" for at in range(9)]
LONG = "organisation/a-very-long-name-of-a-model-that-differs-only-at-its-end-checkpoint-"
OLD, NEW = f"{LONG}1000", f"{LONG}2000"


def add_run(store, run, scores, *, version="1", rubric="probe", prompts=None, config="{}", day=1, **tables):
    """`scores` gives each model's result on each of TASKS: a number, an outcome, or None for no answer."""
    samples = [
        {"model": model, "task_id": task, "sample": 0, "rubric": rubric, "finished_at": datetime.now()}
        | ({"outcome": score} if isinstance(score, str) else {"outcome": "scored", "score": score})
        | ({"score": 0, "reason": "the answer holds no page"} if score == "no_app" else {})
        for model, some in scores.items()
        for task, score in zip(TASKS, some, strict=False)
        if score is not None
    ]
    tasks = [
        {"task_id": task, "prompt": (prompts or {}).get(task, f"Build {task}"), "category": "games" if at % 2 else None}
        for at, task in enumerate(TASKS)
    ]
    with mock.patch("evalray.storage.store.datetime", **{"now.return_value": datetime(2026, 6, day)}):
        store.start(run, version, config)
    commit(store, run, {"samples": samples, "tasks": tasks, **tables})


def finding(model, task, kind, detail, **more):
    return {"model": model, "task_id": task, "sample": 0, "step": 0, "kind": kind, "detail": detail, **more}


def three_runs(folder):
    """On the eight tasks that all share, the latest answers are worth 90 (steady), 70 (OLD) and 40 (NEW)."""
    store = Store.create(folder)
    add_run(store, "monday", {"steady": [10] * 9, OLD: [70] * 8 + [0]})
    add_run(store, "tuesday", {"steady": [89, 91] * 4 + [0]}, day=2)
    three = "https://cdn.example/{0}: three@0.{1}.0 has no examples/{0}"
    findings = [
        finding(NEW, "t0", "missing_asset", three.format("Orbit.js", 155)),
        finding(NEW, "t1", "missing_asset", three.format("Fly.js", 128)),
        finding(NEW, "t1", "missing_asset", three.format("Drag.js", 128)),
        finding(NEW, "t2", "dead_control", "clicking it does nothing", element='button#wipe "Wipe all"'),
    ]
    checks = [
        {"model": NEW, "task_id": "t3", "sample": 0, "check_id": "c1", "name": "Keeps the tally", "passed": False}
    ]
    changed = {"t8": "Build something else"}
    scores = {NEW: [38, 42] * 4 + [100]}
    add_run(store, "friday", scores, version="2", prompts=changed, day=5, findings=findings, checks=checks)
    return store
