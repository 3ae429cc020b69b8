"""`evalray export`."""

import sys
from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from evalray.analysis.export.funnel import NoRows
from evalray.cli.output import print_table
from evalray.core.outcomes import UsageError
from evalray.storage.store import Store

# The options that apply only to some kinds. Results and a report take none but --run.
_ONLY_FOR = {"format": ("sft", "dpo"), "set": ("sft",), "equal_size": ("sft",), "role": ("sft",), "margin": ("dpo",)}
_ONLY_FOR |= {"models": ("sft", "dpo", "apps", "tests")}
_FLAGS = {"benchmarks": "benchmark", "models": "model"}


def between(least: float, most: float) -> Callable[[str], float]:
    def number(text: str) -> float:
        if not least <= (value := float(text)) <= most:
            raise ArgumentTypeError(f"{text} is not from {least:g} to {most:g}")
        return value

    return number


def add_likeness_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--similarity", type=between(0.5, 1), metavar="S", help="what counts as a repeat (0.8)")
    parser.add_argument(
        "--benchmark", action="append", dest="benchmarks", metavar="TASKS", help="leave out prompts that overlap these"
    )


def add_arguments(parser: ArgumentParser) -> None:
    option = parser.add_argument
    option("store")
    option("kind", choices=("sft", "dpo", "apps", "results", "tests", "report"))
    option("out", help="a folder; or a file that ends in .jsonl or .parquet (sft, dpo) or in .html (report)")
    option(
        "--run", metavar="ID", help="another run than the latest; for results, one run alone; for a report, also `all`"
    )
    option("--format", choices=("jsonl", "parquet"), help="of the file in a folder (jsonl)")
    option("--set", choices=("raw", "filtered", "refined"), help="first answers; those that pass; the best (refined)")
    option("--min-score", type=between(0, 100), metavar="N", help="the gate (80; none for apps)")
    option("--accept-weak-gate", action="store_true", default=None, help="trust scores with no checks and no judge")
    option("--margin", type=between(0.01, 100), metavar="N", help="the least gap within a pair (10)")
    add_likeness_arguments(parser)
    option("--keep-duplicates", action="store_true", default=None, help="as apps does unless --similarity is given")
    option("--model", action="append", dest="models", metavar="NAME", help="only this model's answers")
    option("--role", help="only this role's conversations, in a run that has some")
    option("--size", type=int, metavar="N", help="a seeded subset")
    option("--equal-size", action="store_true", default=None, help="as many rows as the smallest of the three sets")
    option("--seed", type=int, metavar="N", help="chooses that subset (0)")


def _require_fitting(kind: str, given: dict[str, Any]) -> None:
    if stray := [name for name in given.keys() - {"run"} if kind not in _ONLY_FOR.get(name, ("sft", "dpo", "apps"))]:
        raise UsageError(f"--{_FLAGS.get(min(stray), min(stray)).replace('_', '-')} does not apply to {kind}.")
    if given.get("size", 1) < 1:
        raise UsageError("--size must be at least 1.")
    if given.get("set") == "raw" and "min_score" in given and "equal_size" not in given:
        raise UsageError("The raw set has no gate. Use --set filtered with --min-score.")
    if {"similarity", "keep_duplicates"} <= given.keys():
        raise UsageError("Give --similarity or --keep-duplicates, not both.")


def _accepted(question: str) -> bool:
    if not (sys.stdin.isatty() and sys.stderr.isatty()):
        return False
    print(f"{question}\nExport them now? [y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")


def report_no_rows(empty: NoRows, out: str) -> int:
    print_table(["step", "count"], empty.lines)
    print(f"evalray: no row is left, so nothing was written to {out}. {empty}.", file=sys.stderr)
    return 1


def command(store: str, kind: str, out: str, **options: Any) -> int:
    given: dict[str, Any] = {
        name: tuple(it) if isinstance(it, list) else it for name, it in options.items() if it is not None
    }
    _require_fitting(kind, given)
    if "://" in out:
        raise UsageError(f"{out} is not on a disk. Export to a folder, and copy that.")
    if kind == "report":
        from evalray.viewer.report import write_report

        write_report(Store(store), Path(out), given.get("run"))
        print(f"Wrote {out}")
        return 0
    if kind == "results":
        from evalray.analysis.export.results import export_results

        print_table(["file", "rows"], export_results(Store(store), given.get("run"), Path(out)).items())
        print(f"Wrote {out}")
        return 0
    if kind == "tests":
        return _export_tests(store, out, given)
    try:
        _export_rows(store, kind, out, given)
    except NoRows as empty:
        return report_no_rows(empty, out)
    return 0


def _export_tests(store: str, out: str, given: dict[str, Any]) -> int:
    from evalray.analysis.specs.exporting import export_tests

    counts = export_tests(Store(store), given.get("run"), Path(out), given.get("models", ()))
    rows = [[f"off: {reason}" if reason else "tried, and on", count] for reason, count in sorted(counts.items())]
    print_table(["tests", "count"], rows)
    print(f"Wrote {out}")
    return 0


def _export_rows(store: str, kind: str, out: str, given: dict[str, Any]) -> None:
    from evalray.analysis.export.choices import ExportOptions
    from evalray.analysis.export.exporting import export
    from evalray.analysis.export.gates import WeakGate

    run, form = given.pop("run", None), given.pop("format", None)
    if given.pop("keep_duplicates", False):
        given["similarity"] = None
    choices = replace(ExportOptions(min_score=None, similarity=None) if kind == "apps" else ExportOptions(), **given)
    try:
        dataset = export(Store(store), run, kind, Path(out), choices, form)
    except WeakGate as refusal:
        if not _accepted(str(refusal)):
            raise
        dataset = export(Store(store), run, kind, Path(out), replace(choices, accept_weak_gate=True), form)
    print_table(["step", "count"], dataset.funnel.lines)
    print(*dataset.notes, f"Wrote {out}", sep="\n")
