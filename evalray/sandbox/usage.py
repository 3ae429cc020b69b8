"""What a container's processes use, read from its own /proc. That is far cheaper than a search of the machine's."""

import os
import re
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

_TICKS = os.sysconf("SC_CLK_TCK")
_HELD = re.compile(rb"^(?:RssAnon|RssShmem|VmSwap):\s+(\d+)", re.MULTILINE)
_SHARE = re.compile(rb"^(?:Pss_Anon|Pss_Shmem|SwapPss):\s+(\d+)", re.MULTILINE)
_RUNNABLE = re.compile(rb"^State:\s+[RD]", re.MULTILINE)
_SWITCHES = re.compile(rb"ctxt_switches:\s+(\d+)")


@dataclass
class Usage:
    cpu: float = 0  # seconds, with those of the processes that have ended
    memory_mb: float = 0
    processes: int = 0
    runnable: bool = False  # whether any thread is running, or waiting for a core or the disk
    turns: dict[str, list[bytes]] = field(default_factory=dict)  # by thread. Equal in two readings, nothing ran between


def read_usage(init: int, memory_mb: int) -> Usage:
    """`init` is the container's first process, once it has its own root. Above `memory_mb`, memory is exact."""
    usage, processes = Usage(), []
    with suppress(OSError):
        processes = [path for path in Path(f"/proc/{init}/root/proc").iterdir() if path.name.isdigit()]
    for process in processes:
        with suppress(OSError):  # it has ended
            usage.cpu += sum(map(int, (process / "stat").read_bytes().rpartition(b") ")[2].split()[11:15])) / _TICKS
            usage.memory_mb += _megabytes(_HELD, process / "status")
            usage.processes += 1
            for thread in (process / "task").iterdir():
                status = (thread / "status").read_bytes()
                usage.runnable |= bool(_RUNNABLE.search(status))
                usage.turns[thread.name] = _SWITCHES.findall(status)
    if usage.memory_mb > memory_mb:  # forked processes share pages, which takes longer to find out
        usage.memory_mb = sum(map(_own_share, processes))
    return usage


def _own_share(process: Path) -> float:
    with suppress(OSError):
        return _megabytes(_SHARE, process / "smaps_rollup")
    with suppress(OSError):  # a process can hide its maps
        return _megabytes(_HELD, process / "status")
    return 0


def _megabytes(fields: re.Pattern[bytes], path: Path) -> float:
    return sum(map(int, fields.findall(path.read_bytes()))) / 1024
