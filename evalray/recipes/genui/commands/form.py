"""Let an agent ask you with a generated form."""

import json
from argparse import ArgumentParser

from evalray.recipes import CommandContext, HarnessFault, UsageError
from evalray.recipes.genui import api, catalog, comparison


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("overrides", nargs="*", metavar="KEY=VALUE", help="tasks=DOMAIN and models=NAME at least")
    parser.add_argument("--request", metavar="TEXT", help="what you want (default: the first task's request)")
    parser.add_argument("--timeout", type=float, metavar="SECONDS", help="how long to wait for you (default: for ever)")
    parser.add_argument("--no-browser", action="store_true", help="only print the form's address")


def command(
    context: CommandContext, overrides: list[str], request: str | None, timeout: float | None, no_browser: bool
) -> int:
    job = context.job(["recipe=genui", *overrides])
    if not job.tasks:
        raise UsageError("Name the domain: tasks=flights, tasks=hotels, a retail folder or a .py file of your own.")
    if not request:
        task = next(catalog.read_tasks(job.tasks, job.seed))
        request = task.prompt or ""
        context.print(f"Your request: {request}\nWhat you want: {task.scenario.goal}")
    show = (lambda address: context.print(f"The form is at {address}")) if no_browser else api.open_in_browser
    try:
        done = api.carry_out(job, request, job.tasks, show, timeout)
    except TimeoutError as late:
        raise HarnessFault(f"{late}, so nothing was done.") from None
    if done.tool is None:
        context.print(f"Nothing was done: {done.message}")
        return 1
    context.print(f"Done: {done.tool}({json.dumps(done.arguments, ensure_ascii=False)})\n")
    rows = [(change.path, change.expected, change.found) for change in comparison.exact({}, done.changes)]
    context.print_table(["in a copy of the database", "before", "after"], rows)
    return 0
