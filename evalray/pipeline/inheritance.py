"""A stage that replaces another starts from its own defaults. Hydra alone would merge the old stage's settings in."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path, PurePosixPath
from typing import Any

import yaml

from evalray.pipeline.assignments import Assignment, Tree, from_python

Layer = Iterable[Assignment]
"""What one YAML file sets, or what the command line does."""

_Keys = tuple[str, ...]
_GLOBAL = re.compile(r"^#\s*@package\s+_global_\s*$", re.MULTILINE)


def file_layers(recipe: str, folders: Sequence[Path]) -> Iterator[Layer]:
    """The recipe's file and those in its `defaults`, in the order in which Hydra has merged them."""
    if not (path := next(filter(Path.is_file, (folder / "recipe" / f"{recipe}.yaml" for folder in folders)), None)):
        return
    text = path.read_text(encoding="utf-8")
    tree = yaml.safe_load(text) or {}
    defaults = [entry for entry in tree.pop("defaults", ()) if isinstance(entry, str)]
    for entry in dict.fromkeys([*defaults, "_self_"]):
        if entry == "_self_":
            yield from_python(tree, () if _GLOBAL.search(text) else ("recipe",))
        else:
            yield from file_layers(PurePosixPath(entry.partition("@")[0]).name.removesuffix(".yaml"), folders)


def drop_replaced_settings(tree: Tree, layers: Iterable[Layer], load: Callable[[str, Any], type]) -> None:
    """A subclass of the old stage keeps its settings, and so does the recipe itself. `load` imports a `_target_`."""
    current: dict[_Keys, object] = {}
    dropped: set[_Keys] = set()
    for layer in map(dict, layers):
        for keys, new in layer.items():
            stage, old = keys[:-1], current.get(keys, new)
            if keys[-1] == "_target_" and len(stage) > 1 and new != old:
                name = ".".join(stage)
                if not issubclass(load(name, new), load(name, old)):
                    dropped |= {setting for setting in current if setting[: len(stage)] == stage}
                    current = {setting: value for setting, value in current.items() if setting not in dropped}
        current |= layer
        dropped -= layer.keys()
    kept = {keys[:depth] for keys in current for depth in range(1, len(keys) + 1)}
    for keys in dropped:
        _remove(tree, keys, kept)


def _remove(node: object, keys: _Keys, kept: set[_Keys]) -> None:
    """Remove a setting, with each mapping around it that holds nothing to keep."""
    for depth, key in enumerate(keys, 1):
        if not isinstance(node, dict):
            return
        if keys[:depth] not in kept:
            node.pop(key, None)
        node = node.get(key)
