"""The folder that all processes share. An entry is made once, appears whole and never changes."""

import json
import os
import re
import shutil
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from evalray.assets.asset import Missing, NotFound, Unavailable
from evalray.core.keys import digest
from evalray.core.outcomes import HarnessFault

MISS_SECONDS = 3600
_KINDS = {kind.__name__: kind for kind in (NotFound, Unavailable)}


def default_root() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache").absolute() / "evalray" / "assets"


class Cache:
    """Entries hold no absolute path and no link, so the folder can be copied. Reading writes nothing."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._misses: dict[Path, tuple[float, bytes]] = {}  # those seen by this process, and until when they hold

    def entry(self, section: str, key: str, fill: Callable[[Path], None]) -> Path:
        """The folder that `fill` made for this key.

        If `fill` raises `Missing`, this process believes it for `MISS_SECONDS`. Any other calls `fill` again, and
        falls back on the stored miss only where it cannot ask, as in an offline run.
        """
        folder = self._folder(section, key)
        if not folder.is_dir():
            self._raise_recent_miss(folder)
            try:
                self._make(folder, fill)
            except (HarnessFault, OSError) as fault:
                if miss := self._stored_miss(folder):
                    self._misses[folder] = time.monotonic() + MISS_SECONDS, miss
                    raise _decoded(miss) from fault
                if isinstance(fault, HarnessFault):
                    raise
                raise HarnessFault(
                    f"cannot write the asset cache {self.root}: {fault}. Make room or set XDG_CACHE_HOME."
                ) from fault
        return folder

    def forget(self, section: str, key: str) -> None:
        """Drop a miss."""
        folder = self._folder(section, key)
        self._misses.pop(folder, None)
        with suppress(OSError):
            _miss_file(folder).unlink()

    def _raise_recent_miss(self, folder: Path) -> None:
        until, miss = self._misses.get(folder, (0, b""))
        if time.monotonic() < until:
            raise _decoded(miss)

    def _stored_miss(self, folder: Path) -> bytes | None:
        return file.read_bytes() if (file := _miss_file(folder)).is_file() else None

    def _store_miss(self, folder: Path, draft: Path, miss: bytes) -> None:
        (draft / "miss").write_bytes(miss)
        (draft / "miss").replace(_miss_file(folder))

    def _folder(self, section: str, key: str) -> Path:
        # The digest keeps keys apart; the rest is for whoever looks into the folder.
        legible = re.sub(r"[^A-Za-z0-9@.-]+", "_", key)[:80]
        return self.root / section / f"{legible}-{digest(key.encode())[:16]}"

    def _make(self, folder: Path, fill: Callable[[Path], None]) -> None:
        from filelock import FileLock  # a warm run never pays for the import

        draft = self.root / "drafts" / f"{folder.parent.name}-{folder.name}"
        draft.parent.mkdir(parents=True, exist_ok=True)
        folder.parent.mkdir(exist_ok=True)
        with FileLock(f"{draft}.lock"):
            if folder.is_dir():
                return
            self._raise_recent_miss(folder)
            _empty(draft)  # a killed process may have left one
            try:
                fill(draft)
            except Missing as missing:
                miss = json.dumps([type(missing).__name__, str(missing)]).encode()
                self._misses[folder] = time.monotonic() + MISS_SECONDS, miss
                _empty(draft)
                self._store_miss(folder, draft, miss)
                draft.rmdir()
                raise
            draft.rename(folder)


def _miss_file(folder: Path) -> Path:
    return folder.with_name(f"{folder.name}.miss")


def _decoded(miss: bytes) -> Missing:
    kind, reason = json.loads(miss)
    return _KINDS[kind](reason)


def _empty(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
