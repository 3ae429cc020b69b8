"""Settings that go around Hydra, whose grammar has no room for the paths and model names that people use.

It would refuse spaces, commas, "=" and most of Unicode, expand "${", read the model "1.50" as a number, and
split the model "gpt-4.1" into two keys.
"""

import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import yaml
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.errors import HydraException

from evalray.core.outcomes import UsageError
from evalray.models import Endpoint

Tree = dict[str, Any]

_AS_TYPED = re.compile(
    r"store|tasks|responses|agent|judge|repairer|browser\.executable|cluster\.address|columns\.[^.]+"
)
_ENDPOINT = re.compile(rf"endpoints\.(.+?)\.((?:{'|'.join(Endpoint.model_fields)})|parameters\..+)")
_ENDPOINT_TEXTS = ("model", "base_url", "api_key_env")
_NAME = re.compile(r"""\s*('(?:\\'|[^'])*'|"(?:\\"|[^"])*"|[^,'"]*?)\s*(?:,|\Z)""")


class Assignment(NamedTuple):
    keys: tuple[str, ...]
    value: object

    def apply(self, tree: Tree) -> None:
        for key in self.keys[:-1]:
            if not isinstance(tree.get(key), dict):
                tree[key] = {}
            tree = tree[key]
        tree[self.keys[-1]] = self.value


def from_python(value: object, keys: tuple[str, ...] = ()) -> Iterator[Assignment]:
    """A mapping sets each of the keys below it, and leaves the others."""
    if keys == ("endpoints",) and isinstance(value, str | os.PathLike):
        yield from from_python(_read_endpoints(os.fspath(value)), keys)
    elif isinstance(value, Mapping) and (value or len(keys) < 3):  # deeper, {} is a value, as in a JSON schema
        for key, item in value.items():
            yield from from_python(item, (*keys, str(key)))
    else:
        yield Assignment(keys, os.fspath(value) if isinstance(value, os.PathLike) else value)


def from_override(key: str, value: str) -> list[Assignment] | None:
    """None for an override that is Hydra's."""
    if _AS_TYPED.fullmatch(key):
        if not _unquoted(value):
            raise UsageError(f"{key}= has no value.")
        return [Assignment(tuple(key.split(".")), _text(value))]
    if key.startswith("commands."):  # quotes are the command's own
        return [Assignment(("commands", key.removeprefix("commands.")), value)]
    if key == "models":
        return [Assignment((key,), _names(value))]
    if key == "endpoints":
        return list(from_python(_parsed(key, value) if value.startswith("{") else _unquoted(value), (key,)))
    if found := _ENDPOINT.fullmatch(key):
        name, setting = found.groups()
        typed = _text(value) if setting in _ENDPOINT_TEXTS else _parsed(key, value)
        return list(from_python(typed, ("endpoints", name, *setting.split("."))))
    if key.startswith("endpoints."):  # a whole endpoint, or a mistyped setting for validation to name
        rest = key.removeprefix("endpoints.")
        if value.startswith("{"):
            return list(from_python(_parsed(key, value), ("endpoints", rest)))
        return [Assignment(("endpoints", *rest.rsplit(".", 1)), value)]
    return None


def _unquoted(value: str) -> str:
    if len(value) > 1 and value[0] == value[-1] and value[0] in "'\"":
        return value[1:-1].replace(f"\\{value[0]}", value[0])
    return value


def _text(value: str) -> str | None:
    return None if value == "null" else _unquoted(value)


def _names(value: str) -> list[str]:
    if value.startswith("[") and value.endswith("]"):
        value = value[1:-1]
    rest = "" if value == "null" else value.strip()
    names = []
    while rest:
        if value.startswith("[") or not (found := _NAME.match(rest)):
            raise UsageError(
                "models: a bracket or a quote is not closed. Quote the whole list: \"models=[a, b, 'c,d']\"."
            )
        names.append(_unquoted(found[1]))
        rest = rest[found.end() :]
    return names


def _parsed(key: str, value: str) -> object:
    try:
        override = OverridesParser.create().parse_override(f"key={value}")
        if not override.is_sweep_override():
            return override.value()
    except HydraException:
        pass  # its message quotes the value, which can hold a credential
    raise UsageError(f"{key}: the value cannot be read. A list takes brackets, and text with symbols takes quotes.")


def _read_endpoints(path: str) -> object:
    try:
        with Path(path).expanduser().open("rb") as file:  # from a stream, an error quotes no line of the file
            loaded = yaml.safe_load(file)
    except (OSError, yaml.YAMLError) as error:
        raise UsageError(f"endpoints: {path} cannot be read: {error}") from None
    if not isinstance(loaded, dict):
        raise UsageError(f"endpoints: {path} must map each model's name to its settings.")
    return loaded
