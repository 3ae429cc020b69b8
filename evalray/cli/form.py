"""`evalray form`."""

import json
from argparse import ArgumentParser

from evalray.core.outcomes import HarnessFault, UsageError


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("overrides", nargs="*", metavar="KEY=VALUE", help="tasks=DOMAIN and models=NAME at least")
    parser.add_argument("--request", metavar="TEXT", help="what you want (default: the first task's request)")
    parser.add_argument("--timeout", type=float, metavar="SECONDS", help="how long to wait for you (default: for ever)")
    parser.add_argument("--no-browser", action="store_true", help="only print the form's address")


def command(overrides: list[str], request: str | None, timeout: float | None, no_browser: bool) -> int:
    from evalray import forms
    from evalray.cli.output import print_table, printable
    from evalray.pipeline.overrides import load_config
    from evalray.recipes.genui import catalog, comparison

    config = load_config(["recipe=genui", *overrides])
    if not config.tasks:
        raise UsageError("Name the domain: tasks=flights, tasks=hotels, a retail folder or a .py file of your own.")
    world = catalog.open_world(config.tasks, config.seed)
    if not request:
        task = next(catalog.read_tasks(config.tasks, config.seed))
        assert task.prompt
        request = task.prompt
        print(printable(f"Your request: {request}\nWhat you want: {task.scenario.goal}"), flush=True)
    show = (lambda address: print(f"The form is at {address}", flush=True)) if no_browser else forms._in_browser
    try:
        done = forms._carry_out(request, world, config, show, timeout)
    except TimeoutError as late:
        raise HarnessFault(f"{late}, so nothing was done.") from None
    if done.tool is None:
        print(printable(f"Nothing was done: {done.message}"))
        return 1
    print(printable(f"Done: {done.tool}({json.dumps(done.arguments, ensure_ascii=False)})\n"))
    changed = comparison.exact({}, done.changes)
    print_table(["in a copy of the database", "before", "after"], [(e.path, e.expected, e.found) for e in changed])
    return 0
