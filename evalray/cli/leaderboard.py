"""`evalray leaderboard`."""

import sys
from argparse import ArgumentParser
from collections.abc import Callable, Mapping, Sequence
from itertools import groupby

from evalray.analysis.across import notes, open_runs
from evalray.analysis.causes import grouped_causes
from evalray.analysis.leaderboard import COUNTS, PASS_MARK, SLICES, Leaderboard, PairedDifference, Standing, leaderboard
from evalray.cli.output import markdown, print_csv, print_json, print_markdown, print_table, printable
from evalray.core.cells import Rows
from evalray.core.outcomes import UsageError
from evalray.storage.reader import Reader
from evalray.storage.store import Store

Row = dict[str, object]
_NOTE = "Intervals are 95%, clustered by task. A rank is 1 + the models that win on shared tasks; --pairs lists them."
_PAIRS_NOTE = "An interval is for one pair. p allows for all pairs, so a tie can have an interval that leaves out 0."
_CAUSES_SHOWN = 10
_CAUSES_NOTE = (
    f"Up to {_CAUSES_SHOWN} causes a model; CSV and JSON have all. `evalray explain` tells an example's story."
)
_FOR_PROGRAMS = {"csv": print_csv, "json": print_json}
_DIGITS = {"z": 2, "cost": 4, "judging_cost": 4, "p": 4}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("store")
    parser.add_argument("--format", choices=("table", "csv", "json", "markdown"), default="table")
    parser.add_argument("--run", help="a run's id, or `all` for each model's latest answers (default: the latest run)")
    parser.add_argument("--model", action="append", dest="models", metavar="NAME", help="with --run all: only these")
    parser.add_argument("--by", choices=SLICES, help="a table for each value")
    parser.add_argument("--pairs", action="store_true", help="the paired differences between models instead")
    parser.add_argument("--causes", action="store_true", help="each model's failures, grouped by cause, instead")
    parser.add_argument("--unscored-as-zero", action="store_true", help="count faults, pending and unsupported as 0")
    parser.add_argument("--pass-mark", type=float, default=PASS_MARK, metavar="SCORE", help="for pass@k (default: 80)")


def command(
    store: str,
    format: str,
    run: str | None,
    models: list[str] | None,
    by: str | None,
    pairs: bool,
    causes: bool,
    unscored_as_zero: bool,
    pass_mark: float,
) -> int:
    if causes and (by or pairs):
        raise UsageError("--causes goes with neither --by nor --pairs.")
    reader = open_runs(Store(store), run, models or ())
    remarks = notes(reader)
    if causes:
        _print_causes(reader, format)
    elif tables := leaderboard(reader, by=by, unscored_as_zero=unscored_as_zero, pass_mark=pass_mark):
        _print_tables(tables, format, by, pairs=pairs)
    elif format in _FOR_PROGRAMS:
        _emit(_FOR_PROGRAMS[format], [])
    else:
        print("The models share no task." if remarks else "The store holds no samples yet.")
    for remark in remarks:
        _remark(remark, format)
    if run is None and format == "table" and (runs := len(reader.store.run_ids())) > 1:
        print(f"This is the latest of {runs} runs. --run all ranks each model's latest answers across them.")
    return 0


def _remark(text: str, format: str) -> None:
    shown = f"\n{markdown(text)}" if format == "markdown" else printable(text)
    print(shown, file=sys.stderr if format in _FOR_PROGRAMS else sys.stdout)


def _print_tables(tables: Sequence[Leaderboard], format: str, by: str | None, *, pairs: bool) -> None:
    if format in _FOR_PROGRAMS:
        return _emit(_FOR_PROGRAMS[format], [row for table in tables for row in _rows(table, by, pairs=pairs)])
    for table in tables:
        rows = [_readable(row) for row in _rows(table, None, pairs=pairs)]
        title = f"Rubric {table.rubric}" if table.rubric else "Tasks that the recipe cannot score"
        _print_title(title + (f", {by} {table.slice or 'not given'}" if by else ""), format)
        needless = {"rubric", *(name for name in rows[0] if all(row.get(name) is None for row in rows))} if rows else ()
        shown = [{name: cell for name, cell in row.items() if name not in needless} for row in rows]
        if format == "markdown":
            _emit(print_markdown, shown)
        else:
            _print_in_parts(shown)
        print()
        if table.note:
            _remark(table.note, format)
            print()
    return print(_PAIRS_NOTE if pairs else _NOTE)


def _print_title(title: str, format: str) -> None:
    print(f"**{markdown(title)}**\n" if format == "markdown" else f"{printable(title)}\n")


def _print_causes(reader: Reader, format: str) -> None:
    if format in _FOR_PROGRAMS:
        return _emit(_FOR_PROGRAMS[format], [cause.model_dump() for cause in grouped_causes(reader)])
    found = grouped_causes(reader, _CAUSES_SHOWN)
    for (model, rubric, apps), group in groupby(found, key=lambda it: (it.model, it.rubric, it.of_apps)):
        _print_title(f"{model}: {apps} app{'s' * (apps != 1)} on {rubric}", format)
        rows: list[Row] = [
            {"apps": it.apps, "kind": it.kind, "cause": it.cause, "example": it.task_id, "sample": it.sample}
            for it in group
        ]
        _emit(print_markdown if format == "markdown" else print_table, rows)
        print()
    return print(_CAUSES_NOTE if found else "No app with a score has a finding.")


def _rows(table: Leaderboard, by: str | None, *, pairs: bool) -> list[Row]:
    where: Row = {"rubric": table.rubric, **({by: table.slice} if by else {})}
    cut_off = {each.model: each.cut_off for each in table.standings}
    rows = (_difference(each, cut_off) for each in table.differences) if pairs else map(_standing, table.standings)
    return [{"model": row["model"], **where, **row} for row in rows]


def _difference(each: PairedDifference, cut_off: Mapping[str, int]) -> Row:
    counts = {"cut_off": cut_off[each.model], "other_cut_off": cut_off[each.other]}
    return each.model_dump() | {"tie": each.winner is None} | counts


def _standing(each: Standing) -> Row:
    row: Row = each.model_dump(exclude={"dimensions", "pass_at"})
    passes = {f"pass@{k}": share for k, share in each.pass_at.items()}
    return row | passes | {f"{name}_dimension" if name in row else name: mean for name, mean in each.dimensions.items()}


def _readable(row: Row) -> Row:
    if row.pop("tie", False):
        row["winner"] = "(tie)"
    return {
        name: round(cell, _DIGITS.get(name, 2 if name.startswith("pass@") else 1)) if isinstance(cell, float) else cell
        for name, cell in row.items()
    }


def _print_in_parts(rows: Sequence[Row]) -> None:
    """Scores and counts, then the rest, so that each fits a terminal."""
    if not rows or "planned" not in rows[0]:
        return _emit(print_table, rows) if rows else print("There is no pair of models.")
    first = [name for name in ("rank", "model", "score", "low", "high", *COUNTS) if name in rows[0]]
    _emit(print_table, [{name.removeprefix("harness_"): row[name] for name in first} for row in rows])
    print()
    return _emit(
        print_table, [{name: row[name] for name in row if name == "model" or name not in first} for row in rows]
    )


def _emit(write: Callable[[Sequence[str], Rows], None], rows: Sequence[Row]) -> None:
    names = list(dict.fromkeys(name for row in rows for name in row)) or ["model"]
    write(names, ([row.get(name) for name in names] for row in rows))
