"""From Hydra overrides to a `Config`, with every mistake named before anything starts."""

import difflib
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from importlib.resources import files
from pathlib import Path
from typing import Any

import yaml
from hydra import compose, initialize_config_module
from hydra.core.global_hydra import GlobalHydra
from hydra.core.override_parser.types import Quote, QuotedString
from hydra.errors import HydraException, OverrideParseException
from hydra.utils import get_class
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException
from pydantic import ValidationError

from evalray.core.outcomes import UsageError
from evalray.models import Endpoint
from evalray.pipeline.config import Config

# Taken as typed, because Hydra's grammar has no room for spaces, commas, "=", "*" or most of Unicode.
_LITERAL = re.compile(
    r"store|tasks|responses|agent|judge|repairer|browser\.executable|columns\..+|endpoints\..+\.base_url"
)
# Mappings whose keys the user makes up, and a stage's settings that the recipe leaves at their defaults.
_OPEN = ("columns.", "endpoints.", "recipe.generate.", "recipe.explore.", "recipe.judge.")
_Tree = dict[str, Any]


def load_config(overrides: Sequence[str], settings: Mapping[str, object] = {}) -> Config:
    """`settings` are overrides as Python values; a mapping sets each of the keys below it."""
    endpoints = settings.get("endpoints")  # kept apart, because a model's name can hold dots
    plain = {key: value for key, value in settings.items() if value is not endpoints or not isinstance(value, Mapping)}
    overrides = [*overrides, *_as_overrides(plain)]
    endpoint_files = [_unquoted(each.partition("=")[2]) for each in overrides if _names_endpoint_file(each)]
    tree = _compose([_for_hydra(each) for each in overrides if not _names_endpoint_file(each)])
    layers = [*map(_read_endpoints, endpoint_files), endpoints if isinstance(endpoints, Mapping) else {}]
    tree["endpoints"] = OmegaConf.to_container(OmegaConf.merge(*map(dict, layers), tree["endpoints"]))
    recipe = tree["recipe"]
    recipe["explore"] = {name: _stage(f"explore.{name}", each) for name, each in recipe["explore"].items() if each}
    recipe |= {name: _stage(name, recipe[name]) for name in ("generate", "judge")}
    try:
        config = Config.model_validate(tree)
    except ValidationError as error:
        raise UsageError(_explained(error, "", [*Config.model_fields, *Endpoint.model_fields])) from None
    roles = [
        "default",
        *config.models,
        *(name for name in (config.agent, config.judge, config.repairer) if name),
    ]
    for name in config.endpoints:
        # A file may describe many more models than one run uses. An override is meant for this run.
        if name not in roles and any(each.lstrip("+").startswith(f"endpoints.{name}.") for each in overrides):
            raise UsageError(f"endpoints.{name}: this run uses no such model.{_suggestion(name, roles)}")
    return config


def _as_overrides(settings: Mapping[str, object], prefix: str = "") -> Iterator[str]:
    for name, value in settings.items():
        if isinstance(value, Mapping):
            yield from _as_overrides(value, f"{prefix}{name}.")
        else:
            yield f"{prefix}{name}={value if name in ('recipe', 'browser') else _spelt(value)}"


def _spelt(value: object) -> str:
    if isinstance(value, list | tuple):
        return f"[{','.join(map(_spelt, value))}]"
    if isinstance(value, str | os.PathLike):
        return QuotedString(os.fspath(value), Quote.single).with_quotes()
    return "null" if value is None else str(value)


def _names_endpoint_file(override: str) -> bool:
    return override.startswith("endpoints=") and not override.startswith("endpoints={")


def _unquoted(value: str) -> str:
    if len(value) > 1 and value[0] == value[-1] and value[0] in "'\"":
        return value[1:-1].replace(f"\\{value[0]}", value[0])
    return value


def _for_hydra(override: str) -> str:
    key, equals, value = override.partition("=")
    if not equals and not key.startswith("~"):
        raise UsageError(
            f"{override!r} is not a key=value override. Quote a path that has spaces, and a glob: 'tasks=my tasks/*'."
        )
    if _LITERAL.fullmatch(key.lstrip("+")) and value != "null":
        if not value:
            raise UsageError(f"{key}= has no value.")
        value = _spelt(_unquoted(value))
    if key.startswith(_OPEN) or key == "endpoints":
        key = f"++{key}"
    return key + equals + value


def _compose(overrides: list[str]) -> _Tree:
    # A caller may be a Hydra application itself.
    outer, GlobalHydra.instance().hydra = GlobalHydra.instance().hydra, None
    try:
        with initialize_config_module("evalray.conf", version_base="1.3"):
            try:
                return _resolved(overrides)
            except (HydraException, OmegaConfBaseException) as error:
                raise UsageError(_diagnosis(overrides, error)) from None
    finally:
        GlobalHydra.instance().hydra = outer


def _resolved(overrides: list[str]) -> _Tree:
    tree: _Tree = OmegaConf.to_container(compose("config", overrides), resolve=True)  # type: ignore[assignment]
    return tree


def _diagnosis(overrides: list[str], error: Exception) -> str:
    said = str(error).strip().partition("\n")[0]
    if isinstance(error, OverrideParseException) or "Ambiguous" in said:
        return f"{said}\nA list takes brackets, and text with spaces or symbols takes quotes: \"models=[a,'b c']\"."
    known = list(_dotted(_resolved([])))
    for key, _, value in (each.partition("=") for each in overrides if each[0] not in "+~"):
        if (group := files("evalray.conf") / key).is_dir():
            options = sorted(each.name.removesuffix(".yaml") for each in group.iterdir())
            if value not in options:
                return (
                    f"There is no {key} {value!r}.{_suggestion(value, options)} The choices are {', '.join(options)}."
                )
        elif key not in known:
            return f"There is no setting {key!r}.{_suggestion(key.lstrip('-'), known)}"
    return said


def _dotted(tree: _Tree, prefix: str = "") -> Iterator[str]:
    for key, value in tree.items():
        yield prefix + key
        if isinstance(value, dict):
            yield from _dotted(value, f"{prefix}{key}.")


def _suggestion(word: str, known: Sequence[str]) -> str:
    close = [each for each in known if each.endswith(f".{word}")] or difflib.get_close_matches(word, known, 1)
    return f" Did you mean {close[0]!r}?" if close else ""


def _explained(error: ValidationError, prefix: str, known: Sequence[str]) -> str:
    lines = []
    for each in error.errors():
        key = prefix + ".".join(map(str, each["loc"]))
        if each["type"] in ("extra_forbidden", "unexpected_keyword_argument"):
            lines.append(f"There is no setting {key!r}.{_suggestion(str(each['loc'][-1]), known)}")
        else:
            lines.append(f"{key or 'settings'}: {each['msg'].removeprefix('Value error, ')}")
    return "\n".join(lines)


def _stage(name: str, settings: object) -> object:
    if not isinstance(settings, dict) or "_target_" not in settings:
        raise UsageError(f"recipe.{name} is not a stage of this recipe, and names no _target_.")
    try:
        kind: Any = get_class(target := settings.pop("_target_"))
    except (ImportError, ValueError) as error:
        raise UsageError(f"recipe.{name}._target_: {target} cannot be imported. {error}") from None
    try:
        return kind(**settings)
    except ValidationError as error:
        raise UsageError(_explained(error, f"recipe.{name}.", list(kind.model_fields))) from None


def _read_endpoints(path: str) -> _Tree:
    try:
        loaded = yaml.safe_load(Path(path).expanduser().read_bytes())
    except (OSError, yaml.YAMLError) as error:
        raise UsageError(f"endpoints: {path} cannot be read: {error}") from None
    if not isinstance(loaded, dict):
        raise UsageError(f"endpoints: {path} must map each model's name to its settings.")
    return {str(name): settings for name, settings in loaded.items()}
