"""Which folders are one app, and which hold many answers.

A folder is one app if it has a manifest, a source tree, Next's export, or an index.html that is alone or links to
another of its pages. An index.html among pages that it does not link to is one of several answers. One that links to
several self-contained pages may be a gallery, so it is refused. Those two count as one app when they lie beside other
answers.
"""

import re
from collections.abc import Iterator
from enum import Enum, auto
from pathlib import Path

from evalray.core.outcomes import UsageError
from evalray.formats.app_files import is_component, is_page, linked_files
from evalray.formats.locations import children, files_under
from evalray.formats.messages import at
from evalray.formats.streams import file_ending
from evalray.formats.zips import is_zip

_PROJECT_PARTS = {
    "backend",
    "build",
    "client",
    "dist",
    "frontend",
    "public",
    "server",
    "src",
    "static",
    "templates",
    "www",
}
_SOURCE_MARKS = ("App.*", "src/App.*", "src/main.*", "src/pages/index.*", "app/page.*", "src/app/page.*")
_NEVER_APP_DATA = (".jsonl", ".ndjson", ".parquet", ".eval")
_MANIFESTS = ("package.json", "manage.py")
_SERVER_FILES = (
    "app.py",
    "main.py",
    "server.py",
    "run.py",
    "backend/*.py",
    "server/*.py",
    "app/__init__.py",
    "app/main.py",
)
_STARTS_A_SERVER = re.compile(rb"\b(?:Flask|FastAPI|create_app)\(")
_GALLERY_SIZE = 3


class _Kind(Enum):
    APP = auto()
    COLLECTION = auto()
    UNLINKED = auto()  # an index.html among pages that it does not lead to
    GALLERY = auto()  # an index.html that leads to pages which have no other tie to the folder


def find_answers(paths: list[Path]) -> Iterator[Path]:
    """The files and project folders at or under `paths`."""
    kinds = {path: _kind(path) for path in paths if path.is_dir()}
    # What lies beside an answer is an answer too, which settles the folders that could be either.
    model_folders = {
        path.parent for path in paths if kinds.get(path) is _Kind.APP or (is_page(path) and path.name != "index.html")
    }
    for path in paths:
        kind = kinds.get(path)
        if kind in (None, _Kind.APP) or (kind is not _Kind.COLLECTION and path.parent in model_folders):
            yield path
        elif kind is _Kind.GALLERY:
            raise UsageError(
                f"{path}: this is either one app or a list of separate pages. For one app, add a "
                "package.json that holds {}. For separate pages, move index.html away or use a glob."
            )
        else:
            yield from find_answers(_without_unpacked_copies(children(path)))


def is_next_export(folder: Path) -> bool:
    return (folder / "_next").is_dir() and (folder / "index.html").is_file()


def _holds_only_an_export(folder: Path) -> bool:
    out = folder / "out"
    return is_next_export(out) and all(
        path.is_relative_to(out) or path.parent.name == "public" for path in _possible_answers(folder)
    )


def _without_unpacked_copies(paths: list[Path]) -> list[Path]:
    """WebGen-Bench unpacks a model's zip files into extracted/, and keeps its own results there."""
    zipped = [path.stem for path in paths if is_zip(path)]
    return [path for path in paths if path.name != "extracted" or not any((path / name).is_dir() for name in zipped)]


def _kind(folder: Path) -> _Kind:
    index = folder / "index.html"
    if any((folder / name).is_file() for name in _MANIFESTS) or _is_python_server(folder):
        return _Kind.APP
    if is_next_export(folder) or _holds_only_an_export(folder):
        return _Kind.APP
    if not index.is_file():
        return _Kind.APP if _keeps_its_page_in_a_part(folder) or _is_source_tree(folder) else _Kind.COLLECTION
    others = set(_possible_answers(folder)) - {index}
    if not others:
        return _Kind.APP
    linked = others & linked_files(index)
    if not linked:
        return _Kind.UNLINKED
    if len(linked) >= _GALLERY_SIZE and not any(linked_files(page) for page in linked):
        return _Kind.GALLERY
    return _Kind.APP


def _is_python_server(folder: Path) -> bool:
    """Unless it holds answers in tables, and is only their viewer."""
    with at(str(folder)):
        mains = (path for pattern in _SERVER_FILES for path in folder.glob(pattern) if path.is_file())
        starts = any(_STARTS_A_SERVER.search(path.read_bytes()) for path in mains)
    return starts and all(map(is_page, _possible_answers(folder)))


def _keeps_its_page_in_a_part(folder: Path) -> bool:
    """As in task/public/index.html, where the task is not called "public"."""
    if not any((folder / part / name).is_file() for part in _PROJECT_PARTS for name in ("index.html", "package.json")):
        return False
    return all(path.relative_to(folder).parts[0] in _PROJECT_PARTS for path in _possible_answers(folder))


def _is_source_tree(folder: Path) -> bool:
    """Components that belong together, with no page and no package.json."""
    marks = (path for pattern in _SOURCE_MARKS for path in folder.glob(pattern))
    has_mark = any(is_component(path) or path.suffix in (".js", ".astro") for path in marks)
    return has_mark and not any(_possible_answers(folder))


def _possible_answers(folder: Path) -> Iterator[Path]:
    return (path for path in files_under([folder]) if is_page(path) or file_ending(path) in _NEVER_APP_DATA)
