"""A server that was recognised among a project's files."""

import posixpath
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

Texts = Mapping[str, str]  # by path

_NOT_THE_APP = re.compile(
    r"(^|/)(tests?|__tests__|e2e|docs?|examples?|migrations)/|(^|/)test_|[._](test|spec|config)\."
)
_USUAL_NAMES = ("server", "app", "main", "index", "run", "www", "wsgi", "application", "__init__")


@dataclass(frozen=True)
class FoundServer:
    entry: str  # its main file
    root: str  # the folder that it is started in: "" or "backend/"
    start: str
    setup: tuple[str, ...] = ()  # what its author would run once, such as migrations
    pages: tuple[str, ...] = ()  # paths that may show a page, if "/" does not


def own_code(texts: Texts, *endings: str) -> dict[str, str]:
    return {path: text for path, text in texts.items() if path.endswith(endings) and not _NOT_THE_APP.search(path)}


def likelihood(path: str) -> tuple[bool, int, int, str]:
    """The order in which files are taken for the main one."""
    stem = posixpath.splitext(posixpath.basename(path))[0]
    usual = stem in _USUAL_NAMES
    return not usual, path.count("/"), _USUAL_NAMES.index(stem) if usual else 0, path


def folders_above(path: str) -> Iterator[str]:
    """From its own outwards, each with its final slash, and "" last."""
    parts = path.split("/")[:-1]
    return ("".join(f"{part}/" for part in parts[:end]) for end in range(len(parts), -1, -1))


def nearest(files: Mapping[str, object], path: str, *names: str) -> str | None:
    """The folder at or above `path` that has one of these files."""
    return next((folder for folder in folders_above(path) if any(folder + name in files for name in names)), None)
