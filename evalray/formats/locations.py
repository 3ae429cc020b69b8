"""From the file, folder or glob that a user typed to paths, in a fixed order."""

import glob
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from evalray.core.outcomes import UsageError
from evalray.formats.messages import at, did_you_mean

_CLUTTER = ("node_modules", "__MACOSX", "__pycache__")


def locate(location: str) -> list[Path]:
    """The paths that `location` names, none of them inside another."""
    if not location.strip():
        raise UsageError("The path is empty. Give a file, a folder or a glob.")
    path = Path(os.path.expanduser(location))  # noqa: PTH111 - Path.expanduser raises for an unknown user
    with at(location):
        if path.exists():
            return [path]
    if "://" in location:
        raise UsageError(f"{location}: inputs are read from local files. Download it first.")
    matches = {Path(match) for match in glob.glob(str(path), recursive=True)}  # noqa: PTH207 - can be absolute
    if not matches:
        raise UsageError(f"{location}: no file or folder matches.{_nearest(path)}")
    return sorted(
        match
        for match in matches
        if matches.isdisjoint(match.parents) and not set(match.parts).difference(path.parts).intersection(_CLUTTER)
    )


def children(folder: Path) -> list[Path]:
    """A folder's entries, without hidden files, clutter, stores and links that lead back to a folder above."""
    with at(str(folder)):
        above = {parent.resolve() for parent in (folder, *folder.absolute().parents)}
        return sorted(
            child
            for child in folder.iterdir()
            if not child.name.startswith((".", "~$"))
            and child.name not in _CLUTTER
            and not (child / "evalray.json").exists()
            and not (child.is_symlink() and child.is_dir() and child.resolve() in above)
        )


def files_under(paths: Iterable[Path]) -> Iterator[Path]:
    for path in paths:
        if path.is_dir():
            yield from files_under(children(path))
        else:
            yield path


def _nearest(path: Path) -> str:
    """Suggest a spelling for the first part of the path that does not exist."""
    missing = next(part for part in (path, *path.parents) if part.parent.is_dir())
    return did_you_mean(missing.name, (child.name for child in children(missing.parent)))
