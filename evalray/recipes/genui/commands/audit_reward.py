"""See whether the reward for forms predicts their outcome."""

import asyncio
from argparse import ArgumentParser
from collections.abc import Sequence
from pathlib import Path

from evalray.recipes import CommandContext, digest
from evalray.recipes.genui.auditor import (
    THRESHOLD,
    AuditCase,
    RewardAudit,
    agreeing,
    audit_reward,
    ladder_of,
    tabulated,
)
from evalray.recipes.genui.rubric import as_yaml

_LISTED = 15


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "overrides", nargs="*", metavar="KEY=VALUE", help="those of `evalray run recipe=genui`, with judge=NAME"
    )


def command(context: CommandContext, overrides: list[str]) -> int:
    job = context.job(["recipe=genui", *overrides])
    ladder_of(job)
    complete = job.run()
    report(context, asyncio.run(audit_reward(job)))
    if not complete:
        context.print("\nSome samples have no result and are left out. Repeat the command to retry them.")
    return int(not complete)


def report(context: CommandContext, audit: RewardAudit) -> None:
    if not audit.cases:
        context.print("No episode got as far as a form, so there is nothing to audit.")
        return
    _print_agreement(context, "All forms", audit.cases)
    if mismatches := [case for case in audit.cases if not case.agrees]:
        names = ["model", "task_id", "sample", "reward", "rung", "failure", "detail"]
        context.print("\nMismatches:\n")
        context.print_table(names, ([getattr(case, name) for name in names] for case in mismatches[:_LISTED]))
    if not (revision := audit.revision):
        context.print(f"\nNo revision is proposed: {audit.why_not}.")
        return
    rubric = as_yaml(revision.proposal.criteria)
    context.print(f"\nThe judge's diagnosis: {revision.proposal.diagnosis}\n\nIts proposal:\n\n{rubric.rstrip()}")
    _print_agreement(context, "Held-out forms, present rubric", revision.before)
    _print_agreement(context, "Held-out forms, proposed rubric", revision.after)
    if revision.objection:
        context.print(f"\nThe proposal is dropped: {revision.objection}.")
        return
    path = context.write_file(Path(f"rubric-{digest(rubric.encode())[:8]}.yaml"), rubric.encode())
    context.print(f"\nThe proposal is kept. Use it with recipe.reward.rubric={path}")


def _print_agreement(context: CommandContext, title: str, cases: Sequence[AuditCase]) -> None:
    counts = tabulated(cases)
    context.print(f"\n{title}: reward and outcome agree on {agreeing(cases)} of {len(cases)}.\n")
    rows = ((f"{THRESHOLD} or more", True), (f"under {THRESHOLD}", False))
    context.print_table(
        ["reward", "succeeded", "failed"], [(name, counts[high, True], counts[high, False]) for name, high in rows]
    )
