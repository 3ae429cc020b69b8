"""A folder of Playwright test files, each named after its task."""

import os
import re
from functools import cached_property
from pathlib import Path, PurePosixPath

from evalray.core.outcomes import UsageError

MAX_BYTES = 16 << 20  # for one task
MAX_FILES = 50_000  # in the folder
_SPEC = re.compile(r"(.+)\.spec\.[cm]?[jt]s")
_SCRIPT = re.compile(r"\.[cm]?[jt]sx?$")
_SETTINGS = ("package.json", "tsconfig.json")  # they decide how a file is loaded
_WORD = re.compile(rb"[^\s/\\'\"`(),]+")


class SpecFolder:
    def __init__(self, location: str) -> None:
        self._root = Path(location).expanduser().resolve()
        if not self._root.is_dir():
            raise UsageError(f"tests={location} is not a folder. Give one with a TASK_ID.spec.js for each task.")
        self._paths = self._list()
        self.specs: dict[str, str] = {}  # paths by task
        for path in self._paths:
            if named := _SPEC.fullmatch(path):
                if other := self.specs.get(named[1]):
                    raise UsageError(f"tests={location} has both {other} and {path}. Remove one.")
                self.specs[named[1]] = path
        if not self.specs:
            raise UsageError(f"tests={location} has no file named TASK_ID.spec.js or TASK_ID.spec.ts.")

    def _list(self) -> list[str]:
        """A link that leads out of the folder would show a stranger's test a file of the user's."""
        paths: list[str] = []
        for parent, folders, names in os.walk(self._root):
            folders[:] = sorted(name for name in folders if not name.startswith(".") and name != "node_modules")
            for path in (Path(parent, name) for name in sorted(names) if not name.startswith(".")):
                if path.is_file() and path.resolve().is_relative_to(self._root):
                    paths.append(path.relative_to(self._root).as_posix())
            if len(paths) > MAX_FILES:
                raise UsageError(f"tests={self._root} has more than {MAX_FILES:,} files. Give the tests' own folder.")
        return paths

    @cached_property
    def _by_name(self) -> dict[bytes, list[str]]:
        """The other files, by each word that code could name them with."""
        named: dict[bytes, list[str]] = {}
        for path in map(PurePosixPath, self._paths):
            if _SPEC.fullmatch(path.name):
                continue
            names = {path.name}
            if _SCRIPT.search(path.name) or path.suffix == ".json":
                names |= {path.stem, f"{path.stem}.js", path.parent.name if path.stem == "index" else path.stem}
            for name in names:
                named.setdefault(os.fsencode(name), []).append(str(path))
        return named

    def files(self, task_id: str) -> dict[str, bytes]:
        """The task's test file, its baselines, and the files that its code names."""
        spec = self.specs[task_id]
        wanted = [spec, *(path for path in self._paths if path.startswith(f"{spec}-snapshots/") or path in _SETTINGS)]
        files: dict[str, bytes] = {}
        room = MAX_BYTES
        while wanted:
            if (path := wanted.pop()) in files:
                continue
            try:
                with (self._root / path).open("rb") as file:
                    files[path] = file.read(room + 1)
            except OSError as error:
                raise UsageError(f"{self._root / path} cannot be read: {error.strerror}.") from error
            if (room := room - len(files[path])) < 0:
                raise UsageError(f"{self._root / spec} and the files that it uses are over {MAX_BYTES >> 20} MiB.")
            for word in set(_WORD.findall(files[path])) if _SCRIPT.search(path) else ():
                wanted += self._by_name.get(word, ())
        return dict(sorted(files.items()))
