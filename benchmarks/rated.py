"""Agreement with people: score apps that somebody rated, and compare the two orders.

    python -m benchmarks.rated SET.csv... --checkouts FOLDER --store STORE [--set OVERRIDE]...
    python -m benchmarks.rated SET.csv... --store STORE

Without --checkouts nothing is run, and the store's latest run is reported.

A set has the columns repository, path, model, task_id, rating and dead. A page is read from FOLDER/REPOSITORY/PATH.
Its prompt is the `prompt` column, or else the nearest `_prompt.txt` or README.md's `markdown` block above the page.
Ratings are compared only within a task. The best apps are those with at least 90% of their task's highest rating.
"""

import argparse
import csv
import json
import re
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import permutations
from pathlib import Path

from evalray import api

_BEST = 0.9
_GOOD_SCORE, _DEAD_SCORE, _APART = 70, 30, 10
_SCORES = """
SELECT task_id, model, any_value(score) AS score, any_value(outcome) AS outcome,
       string_agg(DISTINCT kind, ', ' ORDER BY kind) AS kinds
FROM samples LEFT JOIN (SELECT task_id, model, kind FROM findings) USING (task_id, model)
GROUP BY task_id, model
"""

Row = dict[str, str]


@dataclass(frozen=True)
class RatedApp:
    task_id: str
    model: str
    rating: float
    dead: bool
    score: float
    why: str

    def __str__(self) -> str:
        return f"{self.task_id}/{self.model}: rated {self.rating:g}, scored {self.score:.0f} ({self.why})"


Pair = tuple[RatedApp, RatedApp]  # the better rated comes first


def read_set(path: Path) -> list[Row]:
    with path.open(encoding="utf-8", newline="") as lines:
        return list(csv.DictReader(lines))


def find_prompt(page: Path, repository: Path) -> str:
    for folder in (folder for folder in page.parents if folder.is_relative_to(repository)):
        if (plain := folder / "_prompt.txt").is_file():
            return plain.read_text("utf-8").strip()
        readme = folder / "README.md"
        if readme.is_file() and (block := re.search(r"```markdown\n(.*?)```", readme.read_text("utf-8"), re.S)):
            return block[1].strip()
    raise SystemExit(f"{page} has no prompt: add a `prompt` column to its set, or a _prompt.txt beside it")


def evaluate(rows: Iterable[Row], checkouts: Path, store: str, overrides: Sequence[str]) -> None:
    tasks, responses = {}, []
    for row in rows:
        repository = checkouts / row["repository"]
        if not (page := repository / row["path"]).is_file():
            raise SystemExit(f"{page} is missing: check out {row['repository']} in {repository}")
        tasks[row["task_id"]] = {"id": row["task_id"], "prompt": row.get("prompt") or find_prompt(page, repository)}
        responses.append({"task_id": row["task_id"], "model": row["model"], "response": page.read_text("utf-8")})
    with tempfile.TemporaryDirectory() as folder:
        files = {name: Path(folder, f"{name}.jsonl") for name in ("tasks", "responses")}
        for name, lines in (("tasks", tasks.values()), ("responses", responses)):
            files[name].write_text("".join(f"{json.dumps(line)}\n" for line in lines))
        api.run(*overrides, store=store, **files)


def with_scores(rows: Iterable[Row], store: str) -> tuple[list[RatedApp], list[str]]:
    """Returns the apps that have a score, and a line for each that has none."""
    samples = {(sample["task_id"], sample["model"]): sample for sample in api.sql(store, _SCORES).to_pylist()}
    apps, unscored = [], []
    for row in rows:
        task_id, model = row["task_id"], row["model"]
        sample = samples.get((task_id, model), {"score": None, "outcome": "not in the store"})
        if sample["score"] is None:
            unscored.append(f"{task_id}/{model}: {sample['outcome']}")
            continue
        why = sample["outcome"] if sample["outcome"] != "scored" else sample["kinds"] or "no finding"
        apps.append(RatedApp(task_id, model, float(row["rating"]), row["dead"].lower() == "true", sample["score"], why))
    return apps, unscored


def best_rated(apps: Sequence[RatedApp]) -> list[RatedApp]:
    highest: dict[str, float] = defaultdict(float)
    for app in apps:
        highest[app.task_id] = max(highest[app.task_id], app.rating)
    return [app for app in apps if app.rating >= _BEST * highest[app.task_id] and not app.dead]


def told_apart(apps: Sequence[RatedApp]) -> list[Pair]:
    return [(a, b) for a, b in permutations(apps, 2) if a.task_id == b.task_id and a.rating > b.rating]


def share(part: int, whole: int) -> str:
    return f"{part} of {whole}" + (f" ({part / whole:.0%})" if whole else "")


def report(apps: Sequence[RatedApp], listed: int) -> None:
    best, dead, pairs = best_rated(apps), [app for app in apps if app.dead], told_apart(apps)
    underrated = [app for app in best if app.score < _GOOD_SCORE]
    overrated = [app for app in dead if app.score >= _DEAD_SCORE]
    gaps = [better.score - worse.score for better, worse in pairs]
    wide = [gap for gap in gaps if abs(gap) >= _APART]
    print(f"  best rated, under {_GOOD_SCORE}: {share(len(underrated), len(best))}")
    print(f"  dead, under {_DEAD_SCORE}: {share(len(dead) - len(overrated), len(dead))}")
    print(f"  pairs {_APART} points apart, in the rater's order: {share(sum(gap > 0 for gap in wide), len(wide))}")
    print(f"  all pairs, in the rater's order: {share(sum(gap > 0 for gap in gaps), len(gaps))}")
    print(f"  all pairs, tied: {share(gaps.count(0), len(gaps))}")
    if listed:
        print(*(f"    too low: {app}" for app in underrated), *(f"    too high: {app}" for app in overrated), sep="\n")
        list_reversals([(better, worse) for better, worse in pairs if worse.score - better.score >= _APART], listed)


def list_reversals(pairs: list[Pair], listed: int) -> None:
    """One misjudged app reverses many pairs, so each is named once, under the app that accounts for most."""
    for _ in range(listed):
        if not pairs:
            return
        involved = [app for pair in pairs for app in pair]
        app = max(involved, key=involved.count)
        print(f"    in {involved.count(app)} reversed pairs: {app}")
        pairs = [pair for pair in pairs if app not in pair]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("sets", nargs="+", type=Path)
    parser.add_argument("--store", required=True)
    parser.add_argument("--checkouts", type=Path)
    parser.add_argument("--set", action="append", default=[], dest="overrides", help="a setting of the run")
    parser.add_argument("--list", type=int, default=20, help="how many disagreements to name in each set")
    options = parser.parse_args()
    sets = {path.stem: read_set(path) for path in options.sets}
    every_row = [row for rows in sets.values() for row in rows]
    if options.checkouts:
        evaluate(every_row, options.checkouts, options.store, options.overrides)
    for name, rows in sets.items():
        apps, unscored = with_scores(rows, options.store)
        print(f"{name}: {len(apps)} apps", *(f"    no score: {line}" for line in unscored), sep="\n")
        report(apps, options.list)
    if len(sets) > 1:
        print("together")
        report(with_scores(every_row, options.store)[0], listed=0)


if __name__ == "__main__":
    main()
