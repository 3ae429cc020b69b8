"""`evalray run`."""

import shlex

from evalray import api
from evalray.cli.output import print_table, printable
from evalray.cli.progress import Bar
from evalray.pipeline.overrides import load_config

_COUNTS = ("planned", "scored", "failed", "unsupported", "harness_faults", "pending", "degraded")
_FAULTS = "SELECT count(*), reason FROM samples WHERE outcome = 'harness_fault' GROUP BY ALL ORDER BY 1 DESC LIMIT 3"
_NEXT = (
    "SELECT model, task_id, outcome, score FROM samples ORDER BY score LIMIT 20",
    "SELECT model, task_id, kind, element, detail, line FROM findings LIMIT 20",
    "SELECT model, task_id, name, expected, found FROM checks WHERE NOT passed LIMIT 20",
)


def command(overrides: list[str]) -> int:
    config = load_config(overrides)
    with Bar() as bar:
        run = api._run(config, lambda note: print(printable(note)), bar.watch)
    counts = [name for name in _COUNTS if name in _COUNTS[:3] or any(row[name] for row in run.summary)]
    print_table(
        ["model", "rubric", "score", "coverage", *(name.removeprefix("harness_") for name in counts)],
        [
            [row["model"], row["rubric"], _rounded(row["mean_score"], 1), _rounded(row["median_coverage"], 2)]
            + [row[name] for name in counts]
            for row in run.summary
        ],
    )
    print(f"\nRun {run.id} is in {printable(config.store)}. Try:")
    for query in _NEXT:
        print(f'  evalray sql {shlex.quote(config.store)} "{query}"')
    if not run.complete:
        print("\nSome samples have no result, through no fault of the apps. Repeat the command to retry them.")
        for count, reason in map(dict.values, api.sql(run.store, _FAULTS).to_pylist()):
            print(f"  {count}: {printable(reason)}")
    return 0 if run.complete else 1


def _rounded(value: float | None, digits: int) -> float | None:
    return None if value is None else round(value, digits)
