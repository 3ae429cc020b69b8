"""`evalray audit-reward`."""

import asyncio
from argparse import ArgumentParser
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from evalray.cli.output import print_table, printable
from evalray.core.keys import digest

if TYPE_CHECKING:
    from evalray.analysis.reward_audit import AuditCase, RewardAudit

_LISTED = 15


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "overrides", nargs="*", metavar="KEY=VALUE", help="those of `evalray run recipe=genui`, with judge=NAME"
    )


def command(overrides: list[str]) -> int:
    from evalray import api
    from evalray.analysis.reward_audit import audit_reward, ladder_of
    from evalray.cli.progress import Bar
    from evalray.pipeline.overrides import load_config
    from evalray.storage.store import Store

    config = load_config(["recipe=genui", *overrides])
    ladder_of(config)
    with Bar() as bar:
        run = api._run(config, lambda note: print(printable(note)), bar.watch)
    report(asyncio.run(audit_reward(config, Store(run.store), run.id)))
    if not run.complete:
        print("\nSome samples have no result and are left out. Repeat the command to retry them.")
    return int(not run.complete)


def report(audit: "RewardAudit") -> None:
    from evalray.formats.destination import write_under_free_name
    from evalray.recipes.genui.rubric import as_yaml

    if not audit.cases:
        print("No episode got as far as a form, so there is nothing to audit.")
        return
    _print_agreement("All forms", audit.cases)
    if mismatches := [each for each in audit.cases if not each.agrees]:
        names = ["model", "task_id", "sample", "reward", "rung", "failure", "detail"]
        print("\nMismatches:\n")
        print_table(names, ([getattr(each, name) for name in names] for each in mismatches[:_LISTED]))
    if not (revision := audit.revision):
        print(f"\nNo revision is proposed: {audit.why_not}.")
        return
    rubric = as_yaml(revision.proposal.criteria)
    print(printable(f"\nThe judge's diagnosis: {revision.proposal.diagnosis}\n\nIts proposal:\n\n{rubric}"), end="")
    _print_agreement("Held-out forms, present rubric", revision.before)
    _print_agreement("Held-out forms, proposed rubric", revision.after)
    if revision.objection:
        print(f"\nThe proposal is dropped: {revision.objection}.")
        return
    path = write_under_free_name(Path(f"rubric-{digest(rubric.encode())[:8]}.yaml"), rubric.encode())
    print(f"\nThe proposal is kept. Use it with recipe.reward.rubric={path}")


def _print_agreement(title: str, cases: "Sequence[AuditCase]") -> None:
    from evalray.analysis.reward_audit import THRESHOLD, agreeing, tabulated

    counts = tabulated(cases)
    print(f"\n{title}: reward and outcome agree on {agreeing(cases)} of {len(cases)}.\n")
    rows = ((f"{THRESHOLD} or more", True), (f"under {THRESHOLD}", False))
    print_table(
        ["reward", "succeeded", "failed"], [(name, counts[high, True], counts[high, False]) for name, high in rows]
    )
