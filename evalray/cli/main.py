"""Arguments and exit codes. Each command imports what it needs when it runs, so that help is instant."""

import argparse
import atexit
import gc
import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module
from types import ModuleType

from evalray.core.outcomes import HarnessFault, UsageError

_OVERRIDES = """overrides (docs/configuration.md has them all):
  tasks=PATH       a file, folder or glob of tasks
  responses=PATH   answers made elsewhere: tables, .html files or project folders
  models=[a,b]     models to generate with, served by OPENAI_BASE_URL
  samples=N        answers for each task and model
  recipe=NAME      probe (the default), checks, htmlcure, iwc, webuiproof,
                   checklist, genui, genui_text, iwebgen or papervoyager
  judge=MODEL      the vision model that grades; also agent= and repairer=
  store=PLACE      a folder or s3://bucket/prefix (default: evalray-store)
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
    "sql": "query a store; SHOW TABLES lists its views",
    "leaderboard": "rank the models, with error bars",
    "compare": "set two runs or two judges side by side",
    "explain": "tell one sample's story",
    "view": "browse a store",
    "export": "write training data, the apps or a report",
    "dedupe": "remove near-duplicates from a set of prompts",
    "form": "let an agent ask you with a generated form",
    "audit-reward": "see whether the reward for forms predicts their outcome",
}


def _module(command: str) -> ModuleType:
    return import_module(f"evalray.cli.{command.replace('-', '_')}")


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
            epilog=_OVERRIDES,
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
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    """0: done. 1: a fault of ours is left. 2: the input or the set-up is wrong. 130: interrupted."""
    # Python would search the libraries for garbage while it imports them, and again as it exits.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    words = sys.argv[1:] if argv is None else argv
    if "run" in words[:1]:  # argparse takes no flag between two overrides
        words = ["run", *sorted(words[1:], key=lambda word: word not in (*_MULTIRUN, _DRY_RUN))]
    arguments = vars(_parser("".join(words[:1])).parse_args(words))
    name = arguments.pop("command")
    if name == "run" and arguments.pop("dry_run"):
        name = "dry-run"
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # a scheduler's request to stop is a Ctrl-C
    try:
        code: int = _module(name).command(**arguments)
        sys.stdout.flush()
    except (UsageError, HarnessFault) as error:
        print(f"evalray: {error}", file=sys.stderr)
        return 2 if isinstance(error, UsageError) else 1
    except KeyboardInterrupt:
        saved = " What was done is saved; repeat the command to go on." if name in ("run", "assets") else ""
        print(f"evalray: interrupted.{saved}", file=sys.stderr)
        return 130
    except BrokenPipeError:  # as with `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    return code
