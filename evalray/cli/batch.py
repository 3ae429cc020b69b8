"""`evalray batch`."""

import shlex
from pathlib import Path

from evalray.cli.output import print_table, printable
from evalray.pipeline.batch import write_batch
from evalray.pipeline.overrides import load_config


def command(file: str, overrides: list[str]) -> int:
    config = load_config(overrides)
    files = write_batch(config, Path(file))
    print_table(["file", "model", "requests"], [[str(each.path), each.model, each.requests] for each in files])
    # An endpoint's address can hold a password.
    kept = [each for each in overrides if not each.lstrip("+").startswith(("models=", "samples=", "endpoints"))]
    print("\nSubmit each file as a batch for /v1/chat/completions. Put the output and error files in one folder, then:")
    print(f"  {printable(shlex.join(['evalray', 'run', *kept, 'responses=FOLDER']))}")
    return 0
