"""The real `evalray` command in a home of its own, and small inputs for it."""

import json
import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import psutil

from evalray import api

# A shell starts background jobs with SIGINT ignored, and the commands that tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

COMMAND = str(Path(sys.executable).with_name("evalray"))
CHECK = {
    "id": "counts",
    "steps": [
        {"action": "click", "selector": "button"},
        {"action": "assert_text_contains", "selector": "button", "text": "1"},
    ],
}


def page(title: str = "", *, works: bool = True, head: str = "") -> str:
    """An app that passes CHECK, or fails it."""
    handler = "this.textContent++" if works else ""
    return f"<!doctype html><html><title>{title}</title>{head}<button onclick='{handler}'>0</button></html>"


def write_rows(path: Path, rows: list[dict]) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def write_tasks(path: Path, *names: str) -> Path:
    return write_rows(path, [{"id": name, "prompt": name, "test_cases": [CHECK]} for name in names])


def rows(store: Path, query: str) -> list[tuple]:
    return list(zip(*(column.to_pylist() for column in api.sql(store, query).columns), strict=True))


def eventually(find: Callable[[], object], seconds: float = 240):
    deadline = time.monotonic() + seconds
    while not (found := find()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.2)
    return found


class Shell:
    """Every process that it starts, however indirectly, can be found by a variable in its environment."""

    def __init__(self, folder: Path, **variables: str) -> None:
        self.folder = folder
        self.home = folder / "home"
        self.home.mkdir()
        self._homes = {str(self.home)}
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(("RAY_", "OPENAI_"))}
        cache = os.environ.get("XDG_CACHE_HOME") or str(Path.home() / ".cache")
        self.environment = inherited | {"HOME": str(self.home), "XDG_CACHE_HOME": cache} | variables
        self.environment["SPT_NOENV"] = "1"  # or Ray overwrites the environment when it names a process

    def start(self, *arguments: str, program: str = COMMAND) -> subprocess.Popen[str]:
        return subprocess.Popen(
            [program, *arguments],
            cwd=self.folder,
            env=self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
        )

    def run(self, *arguments: str, program: str = COMMAND) -> tuple[int, str]:
        return finish(self.start(*arguments, program=program))

    def processes(self) -> list[psutil.Process]:
        """A browser that runs as another user has its profile for a home, so descendants count too."""
        seen = {each.pid: each for each in psutil.process_iter(["environ", "ppid"])}
        homes = {pid: (each.info["environ"] or {}).get("HOME", "") for pid, each in seen.items()}
        ours = {pid for pid, home in homes.items() if home in self._homes or home.startswith(f"{self.folder}/")}
        while more := {pid for pid, each in seen.items() if each.info["ppid"] in ours} - ours:
            ours |= more
        self._homes |= {homes[pid] for pid in ours if "evalray-browser-" in homes[pid]}  # in case it is orphaned
        return [seen[pid] for pid in sorted(ours)]


def finish(process: subprocess.Popen[str]) -> tuple[int, str]:
    try:
        output, _ = process.communicate(timeout=400)
    finally:
        process.kill()
    return process.returncode, output
