"""The folder that all processes share. An entry is made once, appears whole and never changes."""

import os
import re
import shutil
from collections.abc import Callable
from pathlib import Path

from evalray.browser.assets.asset import Missing, NotFound, Unavailable
from evalray.core.keys import digest
from evalray.core.outcomes import HarnessFault

_MARKERS = {NotFound: "not-found.txt", Unavailable: "unavailable.txt"}


def default_root() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache").absolute() / "evalray" / "assets"


class Cache:
    """Entries hold no absolute path and no link, so the folder can be copied. Reading writes nothing."""

    def __init__(self, root: Path) -> None:
        self.root = root

    def entry(self, section: str, key: str, fill: Callable[[Path], None]) -> Path:
        """The folder that `fill` made for this key.

        If `fill` raises `Missing`, that is the entry, and it is raised again on every later call.
        """
        folder = self._folder(section, key)
        if not folder.is_dir():
            try:
                self._make(folder, fill)
            except OSError as error:
                raise HarnessFault(
                    f"cannot write the asset cache {self.root}: {error}. Make room or set XDG_CACHE_HOME."
                ) from error
        for kind, name in _MARKERS.items():
            if (folder / name).exists():
                raise kind((folder / name).read_text("utf-8"))
        return folder

    def forget(self, section: str, key: str) -> None:
        shutil.rmtree(self._folder(section, key), ignore_errors=True)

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
            _empty(draft)  # a killed process may have left one
            try:
                fill(draft)
            except Missing as missing:
                _empty(draft)
                (draft / _MARKERS[type(missing)]).write_text(str(missing), "utf-8")
            draft.rename(folder)


def _empty(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
