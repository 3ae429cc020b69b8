"""Holds a sandbox's processes, all together, to their limits."""

import asyncio
import os
import time
from collections.abc import Coroutine
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

from evalray.core.outcomes import HarnessFault

MAX_PROCESSES = 256
MAX_DISK_MB = 2048
_TICK_SECONDS = 0.25
_TICKS_PER_DISK_CHECK = 4
_RUNNABLE = (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP, psutil.STATUS_STOPPED)
_BLOCK_BYTES = 4096
_WALL_CLOCK_FACTOR = 20  # time limits on the wall clock, after which the machine is to blame


def process_tree(pid: int) -> list[psutil.Process]:
    with suppress(psutil.Error):
        root = psutil.Process(pid)
        return [root, *root.children(recursive=True)]
    return []


class ResourceMeter:
    """Counts CPU time, and time in which nothing wants to run, so that a busy machine fails no build."""

    def __init__(self, pid: int) -> None:
        self.seconds = 0.0
        self.memory_mb = 0.0
        self.processes = 0
        self._pid = pid
        self._cpu: dict[int, float] = {}

    def read(self) -> None:
        used, memory, waiting = 0.0, 0, False
        processes = process_tree(self._pid)
        for process in processes:
            with suppress(psutil.Error), process.oneshot():
                cpu = sum(process.cpu_times()[:2])
                used += max(0.0, cpu - self._cpu.get(process.pid, 0.0))
                self._cpu[process.pid] = cpu
                held = process.memory_info()
                memory += held.rss - getattr(held, "shared", 0)
                waiting |= process.status() in _RUNNABLE
        self.seconds += used or (0 if waiting else _TICK_SECONDS)
        self.memory_mb, self.processes = memory / 2**20, len(processes)


async def within_limits(
    work: Coroutine[Any, Any, object], pid: int, folder: Path, *, seconds: float | None, memory_mb: int
) -> str | None:
    """Wait for `work`, unless the process passes a limit first. Then say which."""
    done, passed = asyncio.create_task(work), asyncio.create_task(_excess(pid, folder, seconds, memory_mb))
    try:
        await asyncio.wait([done, passed], return_when=asyncio.FIRST_COMPLETED)
        return None if done.done() else passed.result()
    finally:
        done.cancel()
        passed.cancel()


async def _excess(pid: int, folder: Path, seconds: float | None, memory_mb: int) -> str:
    meter, started, ticks = ResourceMeter(pid), time.monotonic(), 0
    while True:
        await asyncio.sleep(_TICK_SECONDS)
        await asyncio.to_thread(meter.read)
        if meter.memory_mb > memory_mb:
            return f"used more than {memory_mb} MB of memory"
        if meter.processes > MAX_PROCESSES:
            return f"started more than {MAX_PROCESSES} processes"
        if seconds and meter.seconds > seconds:
            return f"took more than {seconds:g} s"
        if seconds and time.monotonic() - started > max(seconds, 30) * _WALL_CLOCK_FACTOR:
            raise HarnessFault("the machine is too busy to finish a build")
        if (ticks := ticks + 1) % _TICKS_PER_DISK_CHECK == 0 and await asyncio.to_thread(is_too_large, folder):
            return f"wrote more than {MAX_DISK_MB} MB"


def is_too_large(folder: Path) -> bool:
    size = 0
    for parent, folders, names in os.walk(folder):
        if Path(parent) == folder / "app":
            folders[:] = [name for name in folders if name != "node_modules"]
        for name in (*folders, *names):
            with suppress(OSError):
                size += max(os.lstat(Path(parent, name)).st_size, _BLOCK_BYTES)
        if size > MAX_DISK_MB * 2**20:
            return True
    return False
