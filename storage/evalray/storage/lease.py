"""One writer at a time, on any machine.

A writer takes the next number in `_writer/` and rewrites that file every few seconds. Whoever finds a higher number
than its own has been taken for dead, and stops. Commits are fenced besides, so no row depends on this being right.
"""

import json
import os
import socket
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

from evalray.core.outcomes import UsageError
from evalray.storage.backend import ANY, StorageBackend, StoreError

_FOLDER = "_writer"
_BEAT_SECONDS = 2.0
_SILENT_SECONDS = 15.0


def _process() -> dict[str, Any]:
    """Process ids mean the same only within one boot of one machine, and one container."""
    try:
        boot = Path("/proc/sys/kernel/random/boot_id").read_text().strip()
        container = str(Path("/proc/self/ns/pid").readlink())
    except OSError:
        boot, container = f"{socket.gethostname()} {psutil.boot_time()}", ""
    return {"host": socket.gethostname(), "boot": boot, "container": container, "pid": os.getpid()}


def _running(pid: int) -> bool:
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return psutil.pid_exists(pid)


class Lease:
    def __init__(self, backend: StorageBackend, *, locked: bool) -> None:
        """`locked`: the caller holds a lock that any live writer on this machine would hold."""
        self._backend, self._locked, self._me = backend, locked, _process()
        self._lost = False
        self._ended = threading.Event()
        self._beating = threading.Lock()
        self._name = self._take()
        self._renewed = time.monotonic()
        self._heart = threading.Thread(target=self._keep_beating, name="lease", daemon=True)
        self._heart.start()

    def _names(self) -> list[str]:
        return [f"{_FOLDER}/{name}" for name in self._backend.names(_FOLDER) if name.removesuffix(".json").isdigit()]

    def _record(self, *, ended: bool = False) -> bytes:
        return json.dumps({**self._me, "locked": self._locked, "beat": time.time(), "ended": ended}).encode()

    def _take(self) -> str:
        while True:
            earlier = self._names()
            name = f"{_FOLDER}/{int(Path(earlier[-1]).stem) + 1 if earlier else 1:09}.json"
            with suppress(FileExistsError, FileNotFoundError):  # another contender was quicker
                if earlier:
                    self._outlast(earlier[-1])
                self._backend.write(name, self._record())
                if self._names()[-1] == name:
                    self._backend.delete(earlier)
                    return name

    def _outlast(self, name: str) -> None:
        """Return once the holder has ended or died. Refuse as soon as it shows a sign of life."""
        first = holder = self._holder(name)
        if self._gone(holder):
            return
        # Both times are by the store's own clock, since those of two machines may differ.
        self._backend.write(f"{_FOLDER}/clock", b"now", over=ANY)
        now, then = self._backend.stat(f"{_FOLDER}/clock"), self._backend.stat(name)
        deadline = time.monotonic() + _SILENT_SECONDS - (max(0, now.modified - then.modified) if now and then else 0)
        while holder == first and time.monotonic() < deadline:
            time.sleep(_BEAT_SECONDS / 8)
            holder = self._holder(name)
        if holder != first and not self._gone(holder):
            raise UsageError(
                f"Another run is writing to {self._backend.root}: process {holder['pid']} on {holder['host']}. "
                "Wait for it, or choose another store=."
            )

    def _holder(self, name: str) -> dict[str, Any]:
        try:
            holder = json.loads(self._backend.read(name))
            return {key: holder[key] for key in (*self._me, "locked", "beat", "ended")}
        except (ValueError, TypeError, KeyError):  # emptied by a power cut, or damaged
            return {"ended": True}

    def _gone(self, holder: dict[str, Any]) -> bool:
        if holder["ended"] or holder["boot"] != self._me["boot"]:
            return bool(holder["ended"])
        if self._locked and holder["locked"]:
            return True
        return holder["container"] == self._me["container"] and not _running(holder["pid"])

    def _beat(self) -> None:
        with self._beating:
            started = time.monotonic()
            if not self._lost:
                self._backend.write(self._name, self._record(), over=ANY)
                self._lost = max(self._names(), default=self._name) != self._name
                self._renewed = started

    def _keep_beating(self) -> None:
        while not self._ended.wait(_BEAT_SECONDS):
            with suppress(StoreError):  # `confirm` raises it, if it lasts
                self._beat()

    def confirm(self) -> None:
        """Raise unless this is still the writer. After a long silence, that takes a look at the store."""
        if not self._ended.is_set() and time.monotonic() - self._renewed > _SILENT_SECONDS / 2:
            self._beat()
        if self._lost or self._ended.is_set():
            raise StoreError(f"Another run has taken over {self._backend.root}, so this one stops. Nothing is lost.")

    def end(self) -> None:
        """This does not wait out an outage: a lease that falls silent ends by itself."""

        def sign_off() -> None:
            with self._beating, suppress(StoreError):
                self._lost = True
                self._backend.write(self._name, self._record(ended=True), over=ANY)

        self._ended.set()
        thread = threading.Thread(target=sign_off, name="lease", daemon=True)
        thread.start()
        thread.join(_SILENT_SECONDS / 3)
