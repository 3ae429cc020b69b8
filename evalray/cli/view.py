"""`evalray view`."""

import re
import sys
import threading
from argparse import ArgumentParser
from contextlib import suppress
from pathlib import Path

from evalray.core.outcomes import UsageError


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("store")
    parser.add_argument("--port", type=int, default=0, help="on 127.0.0.1 (default: any free one)")
    parser.add_argument("--votes", metavar="FILE", help="for blind votes (default: STORE-votes.jsonl, in this folder)")


def command(store: str, port: int, votes: str | None) -> int:
    from evalray.storage.reader import Reader
    from evalray.storage.store import Store
    from evalray.viewer.server import serving

    opened = Store(store)
    name = re.split(r"/+", str(opened.root).rstrip("/"))[-1]
    file = Path(votes or f"{name}-votes.jsonl").expanduser().absolute()
    if file.suffix.lower() != ".jsonl" or file.is_dir():
        raise UsageError(f"--votes must name a .jsonl file, not {file}.")
    with Reader(opened) as reader:
        reader.verify()
    with suppress(KeyboardInterrupt), serving(opened, file, port) as address:
        print(address, flush=True)
        print("Open that address in a browser. Ctrl-C ends the viewer.", file=sys.stderr)
        threading.Event().wait()
    return 0
