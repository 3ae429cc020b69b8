"""`evalray compare`."""

import sys
from argparse import ArgumentParser
from collections.abc import Sequence
from pathlib import Path

from evalray.analysis import changes, comparison
from evalray.analysis.across import ALL_RUNS, notes, open_runs, require_models
from evalray.analysis.attribution import apps_of, read_choices
from evalray.analysis.runs import version_of
from evalray.cli.export import between
from evalray.cli.output import print_table, printable
from evalray.core.cells import as_text
from evalray.core.outcomes import UsageError
from evalray.core.record import Record
from evalray.storage.reader import Reader
from evalray.storage.store import Store

_Parts = dict[str, Sequence[Record]]  # by the keys of _TITLES
_LISTED = 15
_REGRESSION = 3  # the exit code
_FEWEST_TASKS = 6  # that can show a change
_TITLES = {
    "changes": "The second against the first, on the tasks that both have a score for",
    "tasks_worse": "Tasks that got worse",
    "tasks_better": "Tasks that got better",
    "findings_worse": "Findings that became more common, in percent of apps",
    "findings_better": "Findings that became rarer or moved to other tasks, in percent of apps",
    "agreement": "Agreement, on the samples that both runs scored",
    "models": "Mean scores on those samples",
    "moved": "Samples that moved, the furthest first",
    "looks_and_usability": "Looks against usability in the first run",
    "second_looks_and_usability": "Looks against usability in the second run",
    "preferences": "Agreement of the first run with people's choices, by the gap in score",
    "second_preferences": "Agreement of the second run with people's choices, by the gap in score",
}
_NOTHING_SHARED = "There is no task on which both sides have a score, with the same prompt, tests and rubric."
_LEFT_OUT = {
    "ties": "ties",
    "unscored": "without two scores",
    "other_apps": "about another run's apps",
    "unknown_apps": "whose run is not known (name it with --voted-on RUN, or in a run_id column)",
}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("store")
    parser.add_argument("runs", nargs="*", metavar="RUN", help="one or two ids (default: the last two runs)")
    parser.add_argument("--models", nargs=2, metavar=("OLD", "NEW"), help="two models (default: their latest answers)")
    parser.add_argument("--fail-on-regression", action="store_true", help="exit with 3 if the second is clearly worse")
    parser.add_argument("--max-drop", type=between(0, 100), metavar="POINTS", help="exit with 3 if its mean fell more")
    parser.add_argument("--other", metavar="STORE", help="the store of the second run (default: each store's latest)")
    parser.add_argument("--preferences", metavar="FILE", help="rows of task_id, model_a, model_b and winner")
    parser.add_argument("--voted-on", metavar="RUN", help="the run of the preferences that name none")
    parser.add_argument("--format", choices=("table", "json"), default="table")


def _sides(store: str, runs: Sequence[str], other: str | None) -> list[tuple[Store, str]]:
    stores = [Store(store), Store(other or store)]
    if len(runs) > 2 or (other and len(runs) == 1):
        raise UsageError("Name two runs, or none.")
    if not all(each.run_ids() for each in stores):
        raise UsageError("The store holds no run yet.")
    latest = [each.run_ids()[-1] for each in stores] if other else stores[0].run_ids()[-2:]
    return list(zip(stores, runs or latest, strict=False))


def command(
    store: str,
    runs: list[str],
    models: list[str] | None,
    fail_on_regression: bool,
    max_drop: float | None,
    other: str | None,
    preferences: str | None,
    voted_on: str | None,
    format: str,
) -> int:
    gated = fail_on_regression or max_drop is not None
    if models and (preferences or voted_on):
        raise UsageError("--preferences sets runs beside people's choices, and does not go with --models.")
    if models:
        found = _compare_models(store, runs, other, models, format)
    else:
        found = _compare_runs(_sides(store, runs, other), preferences, voted_on, format, gated=gated)
    return _gate(found, fail_on_regression, max_drop)


def _changed(first: changes.Results, second: changes.Results, models: Sequence[tuple[str, str]]) -> _Parts:
    totals, tasks, findings = changes.changes(first, second, models)
    return {
        "changes": totals,
        "tasks_worse": [each for each in tasks if each.difference < 0],
        "tasks_better": [each for each in reversed(tasks) if each.difference > 0],
        "findings_worse": [each for each in findings if each.difference > 0],
        "findings_better": [each for each in reversed(findings) if each.difference <= 0],
    }


def _gate(found: Sequence[Record], fail_on_regression: bool, max_drop: float | None) -> int:
    code = 0
    for change in (each for each in found if isinstance(each, changes.Change)):
        name = printable(f"{change.second_model} on {change.rubric}")
        if (fail_on_regression and change.verdict == "worse") or (
            max_drop is not None and -change.difference > max_drop
        ):
            print(f"evalray: a regression: {name} fell by {-change.difference:.1f} points.", file=sys.stderr)
            code = _REGRESSION
        elif fail_on_regression and max_drop is None and change.tasks < _FEWEST_TASKS:
            raise UsageError(
                f"{name} has too few tasks to show a regression. Use {_FEWEST_TASKS} or more, or --max-drop."
            )
    return code


def _compare_models(
    store: str, runs: Sequence[str], other: str | None, models: Sequence[str], format: str
) -> Sequence[Record]:
    if runs or other:
        readers = [Reader(place, run) for place, run in _sides(store, runs, other)]
        readers *= 2 // len(readers)
        for reader, model in zip(readers, models, strict=True):
            require_models(reader, [model], "samples")
        remarks = _versions_differ([version_of(reader) for reader in readers])
    else:
        readers = [open_runs(Store(store), ALL_RUNS, models)] * 2
        remarks = notes(readers[0])
    first, second = map(changes.task_results, readers)
    if not (parts := _changed(first, second, [(models[0], models[1])]))["changes"]:
        raise UsageError(" ".join([_NOTHING_SHARED, *map(printable, remarks)]))
    if format == "json":
        print(as_text({**_as_rows(parts), "notes": remarks}))
    else:
        print(*map(printable, [f"First model: {models[0]}. Second model: {models[1]}.", *remarks]), sep="\n")
        _print_parts(parts)
    return parts["changes"]


def _compare_runs(
    sides: Sequence[tuple[Store, str]], preferences: str | None, voted_on: str | None, format: str, *, gated: bool
) -> Sequence[Record]:
    if voted_on and not any(run.startswith(voted_on) for place, _ in sides for run in place.run_ids()):
        raise UsageError(f"--voted-on: there is no run {voted_on!r}. `evalray sql STORE 'FROM runs'` lists the runs.")
    readers = [Reader(place, run) for place, run in sides]
    choices = read_choices(Path(preferences), readers, voted_on) if preferences else None
    scores = [comparison.scores(reader) for reader in readers]
    parts: _Parts = {}
    left_out = []
    if len(scores) == 2:
        before, after = map(changes.task_results, readers)
        parts = _changed(before, after, changes.counterparts(before, after))
        first, second = scores
        parts["agreement"], parts["models"] = comparison.side_by_side(first, second, *map(comparison.cut_off, readers))
        parts["moved"] = comparison.moves(first, second)
        if not (parts["agreement"] or parts["changes"]) and choices is None:
            raise UsageError("No sample has a score in both runs. Name two with RUN RUN, or two models with --models.")
    if gated and not parts.get("changes"):
        raise UsageError(_NOTHING_SHARED)
    for prefix, reader, scored in zip(("", "second_"), readers, scores, strict=False):
        parts[f"{prefix}looks_and_usability"] = list(comparison.looks_and_use(reader))
        if choices is not None:
            apps = apps_of(reader, {each.a[1] for each in choices})
            parts[f"{prefix}preferences"], counts = comparison.concord(scored, apps, choices)
            left_out.append(counts)
    if choices is not None and all(counts["unscored"] == len(choices) for counts in left_out):
        example = "".join(f" The first is {it.a[0]!r} against {it.b[0]!r} on {it.a[1]!r}." for it in choices[:1])
        raise UsageError(f"{preferences} has no choice between two samples that have a score on one rubric.{example}")
    if not any(parts.values()):
        raise UsageError("There is one run and nothing to set beside it. Give --other STORE or --preferences FILE.")
    names, versions = [run for _, run in sides], [version_of(reader) for reader in readers]
    if format == "json":
        rules = {"versions": versions, "versions_differ": len(set(versions)) > 1}
        print(as_text({"runs": names, **_as_rows(parts), "preferences_left_out": left_out, **rules}))
    else:
        _print(names, versions, parts, left_out)
    return parts.get("changes", ())


def _as_rows(parts: _Parts) -> dict[str, object]:
    return {name: [each.model_dump() for each in some] for name, some in parts.items()}


def _versions_differ(versions: Sequence[str]) -> list[str]:
    remarks = [
        f"Different versions of evalray scored them: {' and '.join(versions)}.",
        "A score may have moved because the scoring rules changed. Repeat the older run to score both alike.",
    ]
    return remarks if len(set(versions)) > 1 else []


def _cell(value: object) -> object:
    return round(value, 3) if isinstance(value, float) else ", ".join(value) if isinstance(value, tuple) else value


def _print_parts(parts: _Parts) -> None:
    for name, some in parts.items():
        if some:
            is_long = name.startswith(("moved", "tasks", "findings"))
            print(f"\n{_TITLES[name]}{f' ({len(some)})' * is_long}:\n")
            rows = [[_cell(cell) for _, cell in each] for each in some[: _LISTED if is_long else None]]
            print_table(list(type(some[0]).model_fields), rows)
        elif name == "moved" and parts["agreement"]:
            print("\nNo sample moved.")


def _print(runs: Sequence[str], versions: Sequence[str], parts: _Parts, left_out: Sequence[dict[str, int]]) -> None:
    print(printable(f"First run: {runs[0]}." + "".join(f" Second run: {run}." for run in runs[1:])))
    for remark in _versions_differ(versions):
        print(printable(remark))
    _print_parts(parts)
    for which, counts in zip(("first", "second"), left_out, strict=False):
        reasons = ", ".join(f"{count} {_LEFT_OUT[reason]}" for reason, count in counts.items())
        print(f"\nLeft out for the {which} run: {reasons}.")
