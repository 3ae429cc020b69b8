"""`evalray compare`."""

from argparse import ArgumentParser
from collections.abc import Sequence
from pathlib import Path

from evalray.analysis import comparison
from evalray.analysis.attribution import apps_of, read_choices
from evalray.analysis.runs import version_of
from evalray.cli.output import print_table, printable
from evalray.core.cells import as_text
from evalray.core.outcomes import UsageError
from evalray.core.record import Record
from evalray.storage.reader import Reader
from evalray.storage.store import Store

_Parts = dict[str, Sequence[Record]]  # by the keys of _TITLES
_LISTED = 15
_TITLES = {
    "agreement": "Agreement, on the samples that both runs scored",
    "models": "Mean scores on those samples",
    "moved": "Samples that moved, the furthest first",
    "looks_and_usability": "Looks against usability in the first run",
    "second_looks_and_usability": "Looks against usability in the second run",
    "preferences": "Agreement of the first run with people's choices, by the gap in score",
    "second_preferences": "Agreement of the second run with people's choices, by the gap in score",
}
_LEFT_OUT = {
    "ties": "ties",
    "unscored": "without two scores",
    "other_apps": "about another run's apps",
    "unknown_apps": "whose run is not known (name it with --voted-on RUN, or in a run_id column)",
}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("store")
    parser.add_argument("runs", nargs="*", metavar="RUN", help="one or two ids (default: the last two runs)")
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
    store: str, runs: list[str], other: str | None, preferences: str | None, voted_on: str | None, format: str
) -> int:
    sides = _sides(store, runs, other)
    if voted_on and not any(run.startswith(voted_on) for place, _ in sides for run in place.run_ids()):
        raise UsageError(f"--voted-on: there is no run {voted_on!r}. `evalray sql STORE 'FROM runs'` lists the runs.")
    readers = [Reader(place, run) for place, run in sides]
    choices = read_choices(Path(preferences), readers, voted_on) if preferences else None
    scores = [comparison.scores(reader) for reader in readers]
    parts: _Parts = {}
    left_out = []
    if len(scores) == 2:
        first, second = scores
        parts["agreement"], parts["models"] = comparison.side_by_side(first, second, *map(comparison.cut_off, readers))
        parts["moved"] = comparison.moves(first, second)
        if not parts["agreement"] and choices is None:
            raise UsageError("No sample has a score in both runs. `evalray sql STORE 'FROM runs'` lists the runs.")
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
        rows = {name: [each.model_dump() for each in some] for name, some in parts.items()}
        rules = {"versions": versions, "versions_differ": len(set(versions)) > 1}
        print(as_text({"runs": names, **rows, "preferences_left_out": left_out, **rules}))
    else:
        _print(names, versions, parts, left_out)
    return 0


def _print(runs: Sequence[str], versions: Sequence[str], parts: _Parts, left_out: Sequence[dict[str, int]]) -> None:
    print(printable(f"First run: {runs[0]}." + "".join(f" Second run: {run}." for run in runs[1:])))
    if len(set(versions)) > 1:
        print(printable(f"Different versions of evalray scored them: {' and '.join(versions)}."))
        print("A score may have moved because the scoring rules changed. Repeat the older run to score both alike.")
    for name, some in parts.items():
        if some:
            print(f"\n{_TITLES[name]} ({len(some)}):\n" if name == "moved" else f"\n{_TITLES[name]}:\n")
            rows = [[round(cell, 3) if isinstance(cell, float) else cell for _, cell in each] for each in some]
            print_table(list(type(some[0]).model_fields), rows[:_LISTED] if name == "moved" else rows)
        elif name == "moved":
            print("\nNo sample moved.")
    for which, counts in zip(("first", "second"), left_out, strict=False):
        reasons = ", ".join(f"{count} {_LEFT_OUT[reason]}" for reason, count in counts.items())
        print(f"\nLeft out for the {which} run: {reasons}.")
