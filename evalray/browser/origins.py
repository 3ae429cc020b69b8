"""Where a place in a built script lies in the project's own files."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from evalray.core.samples import App, CodeMap


class MappedScript:
    """Offsets count UTF-16 units, as V8 does."""

    def __init__(self, body: bytes, code_map: CodeMap) -> None:
        self.text = body.decode("utf-8-sig", "replace")
        self.sources = code_map.sources
        units = np.frombuffer(self.text.encode("utf-16-le"), dtype="<u2")
        self.length = len(units)
        self._lines = np.r_[0, np.flatnonzero(units == ord("\n")) + 1]
        rows = np.frombuffer(code_map.segments, dtype="<i4").reshape(-1, 5).astype(np.int64)
        rows = rows[(rows[:, 0] < len(self._lines)) & (rows[:, 1] >= 0)]
        offsets = np.minimum(self._lines[rows[:, 0]] + rows[:, 1], self.length)
        order = np.argsort(offsets, kind="stable")
        self.offsets: NDArray[np.int64] = offsets[order]
        self.places: NDArray[np.int64] = rows[order, 2:]  # source, line and column, for each offset

    def place(self, offset: int) -> tuple[str, int] | None:
        """The file and line, from 1. None in a library."""
        at = int(np.searchsorted(self.offsets, offset, side="right")) - 1
        if at < 0 or self.places[at, 0] < 0:
            return None
        return self.sources[self.places[at, 0]], int(self.places[at, 1]) + 1

    def offset(self, line: int, column: int | None) -> int:
        """Both count from 0. With no column, it is the line's end."""
        starts = [*self._lines[line : line + 2], self.length + 1, self.length + 1]
        return int(starts[1] - 1 if column is None else starts[0] + column)

    def own_text(self) -> str:
        """The script with its libraries blanked, so that what is left keeps its offsets."""
        is_own = self.places[:, 0] >= 0
        ends = np.r_[self.offsets[1:], self.length]
        units = np.frombuffer(self.text.encode("utf-16-le"), dtype="<u2")
        kept = np.where(units == ord("\n"), units, ord(" ")).astype("<u2")
        for start, end in zip(self.offsets[is_own], ends[is_own], strict=True):
            kept[start:end] = units[start:end]
        return kept.tobytes().decode("utf-16-le", "replace").rstrip()


def mapped_script(app: App, file: str) -> MappedScript | None:
    return _mapped(app.files[file], app.maps[file]) if file in app.maps else None


_mapped = lru_cache(maxsize=64)(MappedScript)


def is_library_bundle(app: App, file: str) -> bool:
    """Whether a build made this script, and put none of the project's own code in it."""
    if not app.sources or file in app.maps or not file.endswith((".js", ".mjs")) or file not in app.files:
        return False
    return all(app.sources[path] != app.files[file] for path in app.client_sources)


def origin(app: App, file: str, line: int, column: int | None = None) -> tuple[str, int] | None:
    """A served file's line, from 1, as a line of `app.source`. None where the app's author did not write it."""
    if script := mapped_script(app, file):
        return script.place(script.offset(line - 1, column))
    if not app.sources:
        return file, line
    # A file that the build copied, or a script that it left in a page.
    lines = app.files[file].splitlines()
    wanted = lines[line - 1].strip() if 0 < line <= len(lines) else b""
    paths = sorted(app.client_sources, key=lambda each: not each.endswith(file))
    if app.backend and app.backend.launch:  # a page may come from any template, or from a string in the server
        paths += [path for path in app.sources if path not in app.client_sources]
    for path in paths:
        own = [each.strip() for each in app.sources[path].splitlines()]
        if (path.endswith(file) or app.backend) and app.sources[path] == app.files[file]:
            return path, line
        if file.endswith(".html") and wanted and wanted in own:
            return path, own.index(wanted) + 1
    return None
