"""Precision, recall and F1 on the requirements of WebTestBench that people found broken, with calls and tokens.

python -m benchmarks.webtestbench LABELS.jsonl ZIPS --model NAME [--recipes verify iwc] [--apps 1 3] [-- OVERRIDES]

The dataset is timotheeiss/WebTestBench_dataset (Apache-2.0): WebTestBench_original.jsonl and web_applications_zip/.
Repeating the command resumes it.
"""

import argparse
import json
import random
import shutil
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import median
from typing import Any

from evalray import api

RECIPES = ("verify", "webuiproof", "iwc")
_RESAMPLES = 2000
_RULINGS = "SELECT task_id, criterion_id, value FROM all_rulings WHERE run_id = ?"
_COSTS = """
SELECT count(*) AS calls, sum(prompt_tokens + completion_tokens) AS tokens
FROM all_model_calls WHERE run_id = ? GROUP BY task_id
"""

Row = dict[str, Any]


def write_inputs(apps: Sequence[Row], zips: Path, folder: Path) -> dict[str, str]:
    """The tasks have no labels, and give each recipe the same requirements under the same ids."""
    shutil.rmtree(folder, ignore_errors=True)
    (folder / "apps").mkdir(parents=True)
    with (folder / "tasks.jsonl").open("w", encoding="utf-8") as file:
        for app in apps:
            items = [
                {"id": f"c{number}", "content": item["content"], "class": item["class"]}
                for number, item in enumerate(app["checklist"], 1)
            ]
            task = {"id": app["index"], "prompt": app["instruction"], "checklist": items}
            print(json.dumps(task | {"criteria": [item["content"] for item in items]}), file=file)
            shutil.copy(zips / f"{app['index']}.zip", folder / "apps")
    return {"tasks": str(folder / "tasks.jsonl"), "responses": str(folder / "apps")}


def tally(app: Row, values: Mapping[tuple[str, str], float | None]) -> Counter[str]:
    """A ruling below 1 reports a failure. A requirement without a ruling reports none, so it can be a miss."""
    counts = Counter[str]()
    for number, item in enumerate(app["checklist"], 1):
        value = values.get((app["index"], f"c{number}"))
        reported, broken = value is not None and value < 1, not item["pass"]
        counts.update(requirements=1, broken=int(broken), reported=int(reported), unknown=int(value is None))
        counts.update(found=int(broken and reported))
    return counts


def _ratio(part: float, whole: float) -> float | None:
    return round(part / whole, 3) if whole else None


def _f1(counts: Counter[str]) -> float | None:
    return _ratio(2 * counts["found"], counts["broken"] + counts["reported"])


def agreement(tallies: Sequence[Counter[str]]) -> Row:
    """Over all requirements together. The interval is from resampling the apps."""
    total, chance = sum(tallies, Counter[str]()), random.Random(0)
    resampled = sorted(_f1(sum(chance.choices(tallies, k=len(tallies)), Counter())) or 0 for _ in range(_RESAMPLES))
    return {
        "apps": len(tallies),
        **{name: total[name] for name in ("requirements", "broken", "reported", "found", "unknown")},
        "precision": _ratio(total["found"], total["reported"]),
        "recall": _ratio(total["found"], total["broken"]),
        "f1": _f1(total),
        "f1_95": [resampled[_RESAMPLES // 40], resampled[-_RESAMPLES // 40]],
    }


def measure(run: api.Run, apps: Sequence[Row]) -> Row:
    rulings, costs = (api.sql(run.store, query, [run.id]).to_pylist() for query in (_RULINGS, _COSTS))
    values = {(row["task_id"], row["criterion_id"]): row["value"] for row in rulings}
    counted = {name: [int(row[name]) for row in costs if row[name] is not None] for name in ("calls", "tokens")}
    return {
        **agreement([tally(app, values) for app in apps]),
        "apps_scored": sum(row["scored"] for row in run.summary),
        **{f"median_{name}": median(counts) if counts else None for name, counts in counted.items()},
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("labels", type=Path)
    parser.add_argument("zips", type=Path)
    parser.add_argument("overrides", nargs="*")
    parser.add_argument("--model", required=True, help="the judge and the agent")
    parser.add_argument("--recipes", nargs="+", choices=RECIPES, default=RECIPES)
    parser.add_argument("--apps", nargs="+", type=int, help="their numbers (default: all that have a zip)")
    parser.add_argument("--out", type=Path, default=Path("webtestbench-run"), help="for the inputs and the store")
    arguments = parser.parse_intermixed_args()
    rows = map(json.loads, arguments.labels.read_text("utf-8").splitlines())
    present = {int(row["index"][-4:]): row for row in rows if (arguments.zips / f"{row['index']}.zip").is_file()}
    if absent := sorted(set(arguments.apps or ()) - present.keys()) or not present:
        parser.error(
            f"{arguments.zips} lacks the zip, or {arguments.labels} the row, of {absent if present else 'every app'}"
        )
    apps = [present[number] for number in sorted(set(arguments.apps or present))]
    inputs = write_inputs(apps, arguments.zips, arguments.out / "webtestbench-inputs")
    for recipe in arguments.recipes:
        # webuiproof's judge only adds a grade for appearance, which is no ruling.
        roles = {"agent": arguments.model, "judge": None if recipe == "webuiproof" else arguments.model}
        run = api.run(f"recipe={recipe}", *arguments.overrides, store=str(arguments.out / "store"), **inputs, **roles)
        print(json.dumps({"recipe": recipe, **measure(run, apps)}), flush=True)


if __name__ == "__main__":
    main()
