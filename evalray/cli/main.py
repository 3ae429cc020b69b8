"""Arguments and exit codes. Each command imports what it needs when it runs, so that help is instant."""

import argparse
import atexit
import gc
import os
import signal
import sys
import textwrap
from collections.abc import Sequence
from importlib import import_module
from types import ModuleType

from evalray.core import plugins
from evalray.core.outcomes import HarnessFault, UsageError

_OVERRIDES = """overrides (docs/reference/settings.md has them all):
  tasks=PATH       a file, folder or glob of tasks
  responses=PATH   answers made elsewhere: tables, .html files or project folders
  models=[a,b]     models to generate with, served by OPENAI_BASE_URL
  commands.a=LINE  a coding agent's command, in place of the model a
  samples=N        answers for each task and model
  recipe=NAME      {recipes}
  judge=MODEL      the vision model that grades; also agent= and repairer=
  store=PLACE      a folder or s3://bucket/prefix (default: evalray-store)
  tests=FOLDER     Playwright tests, one TASK_ID.spec.js or .ts for each task
  workers=N        Ray actors (default: one for each core)
  cluster.address=HOST:PORT   join a Ray cluster (default: a Ray of its own)
  budget=AMOUNT    stop calling models once the run has cost this much
  limit=N          a seeded, stratified subset of the tasks
"""
_MULTIRUN = ("-m", "--multirun")
_DRY_RUN = "--dry-run"
_TAKE_OVERRIDES = {
    "run": "evaluate apps; repeat the command to resume",
    "batch": "write such a run's generation requests as files for OpenAI's Batch API",
    "assets": "cache all that such a run needs, for use without a network",
    "audit": "plant defects in working apps, and see how many a recipe catches",
    "doctor": "check the browser, WebGL, fonts, Node.js, the store and the endpoints",
}
# Each of these modules declares its own arguments.
_OTHERS = {
    "check": "use one app, and list its faults",
    "mcp": "serve the same to a coding agent, over stdio",
    "sql": "query a store; SHOW TABLES lists its views",
    "leaderboard": "rank the models, with error bars",
    "compare": "set two runs, models or judges side by side, and find regressions",
    "explain": "tell one sample's story",
    "view": "browse a store",
    "export": "write training data, the apps, the results, Playwright tests or a report",
    "dedupe": "remove near-duplicates from a set of prompts",
}


def _module(command: str) -> ModuleType:
    return import_module(f"evalray.cli.{command.replace('-', '_')}")


def _recipe_module(name: str, commands: list[plugins.Command]) -> ModuleType:
    command, *others = commands
    if others and not command.module.startswith("evalray."):
        raise UsageError(f"{command.module} and {others[0].module} are both the command {name}. Uninstall one.")
    try:
        return import_module(command.module)
    except Exception as error:  # noqa: BLE001 - a plug-in's import can raise anything
        raise UsageError(f"{command.module} cannot be imported. {type(error).__name__}: {error}") from None


def _overrides_help() -> str:
    recipes = ", ".join(
        f"{name} (the default)" if name == plugins.DEFAULT_RECIPE else name for name in plugins.choices("recipe")
    )
    return _OVERRIDES.format(recipes=f"\n{' ' * 19}".join(textwrap.wrap(recipes, 60)))


def _parser(chosen: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="evalray", description="Find out whether generated web apps work, by using them."
    )
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, summary in _TAKE_OVERRIDES.items():
        command = commands.add_parser(
            name,
            help=summary,
            description=summary,
            epilog=_overrides_help() if name == chosen else None,
            formatter_class=argparse.RawTextHelpFormatter,
        )
        if name == "batch":
            command.add_argument("file", metavar="FILE.jsonl", help="the first file; any others are numbered from 2")
        command.add_argument("overrides", nargs="*", metavar="KEY=VALUE")
        if name == "run":
            command.add_argument(*_MULTIRUN, action="store_true", help="a run for each combination, as in seed=0,1,2")
            command.add_argument(_DRY_RUN, action="store_true", help="show what is understood of the input, and stop")
    for name, summary in _OTHERS.items():
        command = commands.add_parser(name, help=summary, description=summary)
        if name == chosen:
            _module(name).add_arguments(command)
    if chosen not in commands.choices:
        for name, found in plugins.commands().items():
            if name not in commands.choices:
                summary = found[0].summary
                command = commands.add_parser(name, help=summary.replace("%", "%%"), description=summary)
                if name == chosen:
                    module = _recipe_module(name, found)
                    module.add_arguments(command)
                    command.set_defaults(recipe_module=module)
    return parser


def _parse(words: Sequence[str]) -> argparse.Namespace:
    """argparse leaves over the overrides that follow a flag."""
    parser = _parser("".join(words[:1]))
    arguments, rest = parser.parse_known_args(words)
    if not rest:
        return arguments
    if "overrides" not in arguments or any(word.startswith("-") for word in rest):
        parser.error(f"unrecognized arguments: {' '.join(rest)}")
    arguments.overrides = [*arguments.overrides, *rest]
    return arguments


def _dispatch(words: Sequence[str]) -> int:
    arguments = vars(_parse(words))
    name = arguments.pop("command")
    if module := arguments.pop("recipe_module", None):
        return int(module.command(_module("command_context").Terminal(), **arguments))
    if name == "run" and arguments.pop("dry_run"):
        name = "dry-run"
    return int(_module(name).command(**arguments))


def main(argv: Sequence[str] | None = None) -> int:
    """0: done. 1: a fault of ours is left. 2: the input or the set-up is wrong. 3: a low score. 130: interrupted."""
    # Python would search the libraries for garbage while it imports them, and again as it exits.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    words = sys.argv[1:] if argv is None else argv
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # a scheduler's request to stop is a Ctrl-C
    try:
        code = _dispatch(words)
        sys.stdout.flush()
    except (UsageError, HarnessFault) as error:
        print(f"evalray: {error}", file=sys.stderr)
        return 2 if isinstance(error, UsageError) else 1
    except KeyboardInterrupt:
        resumes = "".join(words[:1]) in ("run", "assets") and _DRY_RUN not in words
        saved = " What was done is saved; repeat the command to go on." if resumes else ""
        print(f"evalray: interrupted.{saved}", file=sys.stderr)
        return 130
    except BrokenPipeError:  # as with `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    return code
