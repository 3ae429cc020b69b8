"""Digests of the code that makes a result, so that no result outlives it."""

import ast
import os
import re
import sys
import uuid
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from importlib import import_module
from importlib.metadata import packages_distributions, version
from importlib.util import find_spec
from pathlib import Path

from evalray.core.keys import content_key, digest

_SHOW_RESULTS = ("analysis", "cli", "viewer")  # and make none
# Those that compare pictures, and read scripts and papers.
_LIBRARIES = (
    "numpy",
    "pillow",
    "pypdfium2",
    "tree-sitter",
    "tree-sitter-javascript",
    "tree-sitter-typescript",
)
_SOURCES = {".py", ".md", ".txt", ".j2", ".jinja", ".js", ".mjs", ".css", ".html", ".sql", ".toml", ".yaml", ".yml"}
_NOT_CODE = (".", "__pycache__", "node_modules")
_RELATIVE_PATH = re.compile(r"[\w.][\w ./-]{0,80}")


@cache
def rules_version() -> str:
    """The release, and a digest of its code, prompts and libraries: two checkouts can have one release number."""
    files = {
        name: digest(path.read_bytes())
        for root in map(Path, import_module("evalray").__path__)
        for name, path in _files(root)
        if name.partition("/")[0] not in _SHOW_RESULTS
    }
    return f"{version('evalray')}+{content_key(sorted(files.items()), [version(name) for name in _LIBRARIES])[:12]}"


def plugin_digest(kind: type) -> str | None:
    """Of the code behind a user's class. None for a class of evalray's own, which `rules_version` covers."""
    if not (own := {name for base in kind.__mro__ if _is_users(name := base.__module__.partition(".")[0])}):
        return None
    digests: dict[str, object] = {}
    waiting = set(own)
    while waiting:
        name = waiting.pop()
        places = _places(name)
        if name in own and not places:  # typed into a notebook, where nothing shows that it is still the same
            return uuid.uuid4().hex
        if name not in own and all("site-packages" in place.parts for place in places):
            digests[name] = sorted(map(version, _distributions().get(name, ()))) if places else None
            continue
        sources = {file: path for place in places for file, path in _sources(place)}
        digests[name] = sorted((file, digest(path.read_bytes())) for file, path in sources.items())
        imported = {module for path in sources.values() for module in _imports(path)}
        waiting |= set(filter(_is_users, imported)) - set(digests)
    return content_key(sorted(digests.items()))


_distributions = cache(packages_distributions)


def _is_users(module: str) -> bool:
    return module not in ("evalray", "pydantic") and (module == "__main__" or module not in sys.stdlib_module_names)


def _files(root: Path) -> Iterator[tuple[str, Path]]:
    for parent, folders, names in os.walk(root):
        folders[:] = [name for name in folders if not name.startswith(_NOT_CODE)]
        paths = (Path(parent, name) for name in names if not name.startswith(_NOT_CODE))
        yield from ((path.relative_to(root).as_posix(), path) for path in paths if path.is_file())


def _places(module: str) -> list[Path]:
    """A package's folders, or a lone module's file. Nothing is imported to find them."""
    if loaded := sys.modules.get(module):
        places = getattr(loaded, "__path__", None) or [getattr(loaded, "__file__", None)]
    else:
        places = (spec.submodule_search_locations or [spec.origin]) if (spec := find_spec(module)) else []
    return [Path(place) for place in places if place and Path(place).exists()]


def _sources(place: Path) -> Iterator[tuple[str, Path]]:
    """A package's source files, or a lone module and those beside it that it names, such as a prompt."""
    if place.is_dir():
        yield from ((name, path) for name, path in _files(place) if path.suffix in _SOURCES)
        return
    yield place.name, place
    for node in _nodes(place):
        if isinstance(node, ast.Constant) and isinstance(name := node.value, str) and _RELATIVE_PATH.fullmatch(name):
            path = place.parent / name
            if path.suffix in _SOURCES and path.is_file():
                yield name, path


def _imports(path: Path) -> Iterator[str]:
    for node in _nodes(path):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            yield node.module.partition(".")[0]


def _nodes(path: Path) -> Iterator[ast.AST]:
    if path.suffix == ".py":
        with suppress(SyntaxError):  # a file that cannot be imported imports nothing
            yield from ast.walk(ast.parse(path.read_bytes()))
