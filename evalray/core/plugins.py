"""Where recipes are, built in or installed. Nothing is imported to find them, so that help is instant."""

import ast
from collections import defaultdict
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from evalray.core.outcomes import UsageError

GROUP = "evalray.recipes"
DEFAULT_RECIPE = "probe"  # as in config.yaml


class Plugin(NamedTuple):
    """The entry point `NAME = "PACKAGE"`, which says that the package holds `conf/recipe/NAME.yaml`."""

    name: str
    package: str
    distribution: str

    def __str__(self) -> str:
        return f"the plug-in {self.distribution}"

    def config_folder(self) -> Path | None:
        folder = package_folder(f"{self.package}.conf")
        return folder if folder and (folder / "recipe" / f"{self.name}.yaml").is_file() else None


class Command(NamedTuple):
    """A module in the `commands` folder of a recipe's package."""

    module: str
    summary: str


def package_folder(package: str) -> Path | None:
    top, *inner = package.split(".")
    spec = find_spec(top) if all(name.isidentifier() for name in (top, *inner)) else None
    folders = (Path(root, *inner) for root in (spec and spec.submodule_search_locations) or ())
    return next(filter(Path.is_dir, folders), None)


def choices(group: str) -> list[str]:
    """The names that `recipe=`, `browser=` or `cluster=` takes. Any other setting has none."""
    names = set(_built_in(group))
    if group == "recipe":
        names |= {plugin.name for plugin in installed()}
    return sorted(names)


def _built_in(group: str) -> list[str]:
    folder = package_folder(f"evalray.conf.{group}")
    return [path.stem for path in folder.glob("*.yaml")] if folder else []


@cache
def installed() -> list[Plugin]:
    from importlib.metadata import entry_points

    return [Plugin(entry.name, entry.value, entry.dist.name) for entry in entry_points(group=GROUP) if entry.dist]


def config_folders(recipe: str) -> list[Path]:
    """Where to look for a plug-in's recipe and those that it inherits from, its own first. Empty for any other name."""
    if not (plugins := [plugin for plugin in installed() if plugin.name == recipe]):
        return []
    plugin, *others = plugins
    if others or recipe in _built_in("recipe"):
        raise UsageError(
            f"recipe={recipe}: {plugin} and {others[0] if others else 'evalray'} both have a recipe of that name. "
            f"Rename it in {plugin.distribution}, or uninstall that."
        )
    if not (folder := plugin.config_folder()):
        raise UsageError(
            f"recipe={recipe}: the entry point of {plugin} names {plugin.package!r}, which is not a package that "
            f"holds conf/recipe/{recipe}.yaml. If its source has that file, the build left it out: with setuptools, "
            "list it under [tool.setuptools.package-data]."
        )
    return list(dict.fromkeys([folder, *filter(None, map(Plugin.config_folder, installed()))]))


def commands() -> dict[str, list[Command]]:
    """By name, with a built-in recipe's command first."""
    folder = package_folder(GROUP)
    packages = [f"{GROUP}.{path.parent.name}" for path in sorted(folder.glob("*/commands"))] if folder else []
    found = defaultdict(list)
    for package in dict.fromkeys([*packages, *(plugin.package for plugin in installed())]):
        if folder := package_folder(f"{package}.commands"):
            for path in sorted(folder.glob("[!_]*.py")):
                found[path.stem.replace("_", "-")].append(Command(f"{package}.commands.{path.stem}", _summary(path)))
    return found


def _summary(path: Path) -> str:
    """The docstring's first line, in the style of a list of commands."""
    try:
        line = (ast.get_docstring(ast.parse(path.read_bytes())) or "").partition("\n")[0]
    except SyntaxError:  # it is reported when the command is run
        return ""
    return line[:1].lower() + line[1:].removesuffix(".")
