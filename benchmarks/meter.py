"""Wall time, CPU time and memory of a whole process tree. Linux only."""

import contextlib
import ctypes
import os
import select
import subprocess
import time
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import psutil

_PR_SET_CHILD_SUBREAPER = 36
_SAMPLE_SECONDS = 2


@dataclass(frozen=True)
class Reading:
    wall: float
    cpu: float
    cpu_by_process: Counter[str]  # in milliseconds; sampled, so each process's last moments are missing
    memory: list[int]  # the tree's proportional set size in MB, over time
    actor_memory: float  # the peak of one actor with its browsers
    processes: list[int]  # how many there are, over time


def _role(process: psutil.Process) -> str:
    command = " ".join(process.cmdline())
    for sign, role in (
        ("type=gpu-process", "browser: drawing"),
        ("--type=", "browser: pages"),
        ("chrom", "browser: main"),
        ("ray::", "actors"),
        ("/ray/", "ray"),
        ("playwright", "playwright driver"),
    ):
        if sign in command:
            return role
    return "driver"


def tree_cpu(pid: int | None = None) -> float:
    """CPU seconds of a process, by default this one, and of all below it, living or collected."""
    total, root = 0.0, psutil.Process(pid)
    for process in (root, *root.children(recursive=True)):
        with contextlib.suppress(psutil.Error):
            total += sum(process.cpu_times()[:4])
    return total


def _machine_cpu() -> float:
    """The whole machine's, which must be quiet: Ray lets its children go without collecting their times."""
    times = psutil.cpu_times()
    return times.user + times.nice + times.system + times.irq + times.softirq


def measure(
    command: Sequence[str], folder: Path, environment: Mapping[str, str] = {}, *, sampled: bool = True
) -> Reading:
    """Run a command in a folder, with its output in `log.txt` there. Sampling its processes takes a little CPU."""
    ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1)  # orphans come to us, so that they are sampled and waited for
    spent: dict[int, tuple[str, float]] = {}
    memory, processes, actor_memory = [], [], 0.0
    cpu, began = _machine_cpu(), time.monotonic()
    with (folder / "log.txt").open("w") as log:
        child = subprocess.Popen(command, cwd=folder, env={**os.environ, **environment}, stdout=log, stderr=log)
    with os.fdopen(os.pidfd_open(child.pid)) as ended:
        while not select.select([ended], [], [], _SAMPLE_SECONDS)[0]:
            _collect_orphans(child.pid)
            if not sampled:
                continue
            sizes = _sample(spent)
            memory.append(sizes.total())
            processes.append(len(psutil.Process().children(recursive=True)))
            actor_memory = max([actor_memory, *(size for owner, size in sizes.items() if owner)])
    wall = time.monotonic() - began
    if child.wait():
        raise SystemExit(f"{command[0]} failed:\n{(folder / 'log.txt').read_text()[-2000:]}")
    with contextlib.suppress(ChildProcessError):
        while True:
            os.wait()
    by_role: Counter[str] = Counter()
    for role, seconds in spent.values():
        by_role[role] += round(seconds * 1000)
    return Reading(wall, _machine_cpu() - cpu, by_role, memory, actor_memory, processes)


def _collect_orphans(command: int) -> None:
    """As init would, or each replaced browser would leave dead processes in the count."""
    for each in psutil.Process().children():
        if each.pid != command:
            os.waitpid(each.pid, os.WNOHANG)


def _sample(spent: dict[int, tuple[str, float]]) -> Counter[int]:
    """Update each process's CPU time. Returns megabytes by the actor that owns them, or under 0."""
    sizes: Counter[int] = Counter()
    owners: dict[int, int] = {}
    for process in psutil.Process().children(recursive=True):
        with contextlib.suppress(psutil.Error):
            role, times = _role(process), process.cpu_times()
            # A page's process is gone before long, and its time passes to the process that forked it.
            if "type=renderer" not in " ".join(process.cmdline()) and process.status() != psutil.STATUS_ZOMBIE:
                spent[process.pid] = role, sum(times[: 4 if role == "browser: pages" else 2])
            owners[process.pid] = process.pid if role == "actors" else owners.get(process.ppid(), 0)
            sizes[owners[process.pid]] += process.memory_full_info().pss >> 20
    return sizes
