"""`evalray leaderboard`."""

from argparse import ArgumentParser
from collections.abc import Callable, Mapping, Sequence

from evalray.analysis.leaderboard import COUNTS, PASS_MARK, SLICES, Leaderboard, PairedDifference, Standing, leaderboard
from evalray.cli.output import markdown, print_csv, print_json, print_markdown, print_table, printable
from evalray.core.cells import Rows
from evalray.storage.reader import Reader
from evalray.storage.store import Store

Row = dict[str, object]
_NOTE = "Intervals are 95%, clustered by task. A rank is 1 + the models that win on shared tasks; --pairs lists them."
_PAIRS_NOTE = "An interval is for one pair. p allows for all pairs, so a tie can have an interval that leaves out 0."
_DIGITS = {"z": 2, "cost": 4, "judging_cost": 4, "p": 4}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("store")
    parser.add_argument("--format", choices=("table", "csv", "json", "markdown"), default="table")
    parser.add_argument("--run", help="a run's id (default: the latest)")
    parser.add_argument("--by", choices=SLICES, help="a table for each value")
    parser.add_argument("--pairs", action="store_true", help="the paired differences between models instead")
    parser.add_argument("--unscored-as-zero", action="store_true", help="count faults, pending and unsupported as 0")
    parser.add_argument("--pass-mark", type=float, default=PASS_MARK, metavar="SCORE", help="for pass@k (default: 80)")


def command(
    store: str, format: str, run: str | None, by: str | None, pairs: bool, unscored_as_zero: bool, pass_mark: float
) -> int:
    tables = leaderboard(Reader(Store(store), run), by=by, unscored_as_zero=unscored_as_zero, pass_mark=pass_mark)
    if format in ("csv", "json"):
        rows = [row for table in tables for row in _rows(table, by, pairs=pairs)]
        _emit(print_csv if format == "csv" else print_json, rows)
        return 0
    if not tables:
        print("The store holds no samples yet.")
        return 0
    for table in tables:
        rows = [_readable(row) for row in _rows(table, None, pairs=pairs)]
        title = f"Rubric {table.rubric}" if table.rubric else "Tasks that the recipe cannot score"
        title += f", {by} {table.slice or 'not given'}" if by else ""
        print(f"**{markdown(title)}**\n" if format == "markdown" else f"{printable(title)}\n")
        needless = {"rubric", *(name for name in rows[0] if all(row.get(name) is None for row in rows))} if rows else ()
        shown = [{name: cell for name, cell in row.items() if name not in needless} for row in rows]
        if format == "markdown":
            _emit(print_markdown, shown)
        else:
            _print_in_parts(shown)
        print()
    print(_PAIRS_NOTE if pairs else _NOTE)
    return 0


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
