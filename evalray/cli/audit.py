"""`evalray audit`."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import astuple, fields
from pathlib import Path

from evalray import api
from evalray.analysis.audit import Audit, PlantedBug, PlantedDefect, WeakCheck
from evalray.analysis.mutations import OPERATORS
from evalray.cli.output import print_table, printable
from evalray.cli.progress import Bar
from evalray.core.cells import write_csv
from evalray.formats.destination import Destination
from evalray.pipeline.overrides import load_config
from evalray.storage.folder import Folder

_LISTED = 15
_LISTS = ["defects.csv", "logic_bugs.csv", "weak_checks.csv"]

Listed = PlantedDefect | PlantedBug | WeakCheck


def command(overrides: list[str]) -> int:
    config = load_config(overrides)
    lists = Destination(Folder(config.store).root / "audit", _LISTS, "audit")
    with Bar() as bar:
        audit = api._audit(config, lambda note: print(printable(note)), bar.watch)
    with lists.drafted() as draft:
        _write_list(draft / "defects.csv", PlantedDefect, audit.plantings)
        _write_list(draft / "logic_bugs.csv", PlantedBug, audit.bugs)
        _write_list(draft / "weak_checks.csv", WeakCheck, audit.weak_checks)
    if audit.apps:
        _print_defects(audit)
    if audit.bugs:
        _print_bugs(audit.bugs)
    if audit.checks:
        _print_checks(audit)
    print(f"\nThe full lists are {', '.join(_LISTS)} in {audit.store}, which is a store of its own.")
    if audit.faults:
        print(f"{audit.faults} samples have no result, through a fault of ours. Repeat the command to retry them.")
    return int(audit.faults > 0)


def _write_list(path: Path, kind: type[Listed], rows: Sequence[Listed]) -> None:
    with path.open("w", encoding="utf-8") as file:
        write_csv(file, [each.name for each in fields(kind)], map(astuple, rows))


def _tally(name: str, some: list[PlantedDefect]) -> list[object]:
    named, lower, caught = (sum(getattr(each, how) for each in some) for how in ("named", "lower", "caught"))
    return [name, len(some), named, lower, caught, round(100 * caught / len(some), 1)]


def _print_defects(audit: Audit) -> None:
    print(f"\nDefects planted in the {audit.working} of {audit.apps} apps that work without a build or a server:\n")
    groups = {each.defect: [one for one in audit.plantings if one.defect == each.defect] for each in audit.plantings}
    print_table(
        ["defect", "planted", "named", "scored lower", "caught", "%"],
        [_tally(name, some) for name, some in (groups | {"all": audit.plantings}).items() if some],
    )
    if missed := [each for each in audit.plantings if not each.caught]:
        print("\nMissed:\n")
        print_table([each.name for each in fields(PlantedDefect)], map(astuple, missed[:_LISTED]))


def _print_bugs(bugs: list[PlantedBug]) -> None:
    def tally(name: str, some: list[PlantedBug]) -> list[object]:
        kept = [bug for bug in some if bug.changes_behaviour]
        caught, by_law = sum(bug.caught for bug in kept), sum(bug.breaks_a_law for bug in kept)
        return [name, len(some), len(kept), by_law, caught, round(100 * caught / len(kept), 1) if kept else None]

    print("\nLogic bugs planted in their code:\n")
    groups = {name: [bug for bug in bugs if bug.edit == name] for name in OPERATORS} | {"all": bugs}
    print_table(
        ["edit", "planted", "change behaviour", "wrong_result", "caught", "%"],
        [tally(name, some) for name, some in groups.items() if some],
    )


def _print_checks(audit: Audit) -> None:
    print(f"\nOf {audit.checks} checks, these are passed by:\n")
    counts = Counter(each.passed_by for each in audit.weak_checks)
    print_table(["page", "checks", "%"], [[name, n, round(100 * n / audit.checks, 1)] for name, n in counts.items()])
    if audit.weak_checks:
        print()
        print_table([each.name for each in fields(WeakCheck)], map(astuple, audit.weak_checks[:_LISTED]))
