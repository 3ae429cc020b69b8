"""From Hydra overrides to a `Config`, with every mistake named before anything starts."""

import difflib
import zoneinfo
from collections.abc import Iterator, Mapping, Sequence
from importlib.resources import files
from typing import Any

from hydra import compose, initialize_config_module
from hydra.core.global_hydra import GlobalHydra
from hydra.errors import HydraException, OverrideParseException
from hydra.utils import get_class
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException
from pydantic import ValidationError

from evalray.assets import AssetSettings
from evalray.browser.settings import BrowserSettings
from evalray.core.outcomes import UsageError
from evalray.core.stages import Stage
from evalray.models import Endpoint
from evalray.pipeline.assignments import Assignment, Tree, from_override, from_python
from evalray.pipeline.config import ClusterSettings, Config
from evalray.stages.recipe import Recipe

# A recipe leaves most of a stage's settings at their defaults, so Hydra does not know them.
_OPEN = "recipe."
# These choose files, or other settings refer to them.
_COMPOSED = ("recipe", "browser", "cluster", "seed")
_SECTIONS: dict[str, Any] = {
    "endpoints": Endpoint,
    "browser": BrowserSettings,
    "cluster": ClusterSettings,
    "assets": AssetSettings,
    "recipe": Recipe,
}


def load_config(overrides: Sequence[str], settings: Mapping[str, object] = {}) -> Config:
    """`settings` are overrides as Python values."""
    composed, endpoints, assignments = _sorted_out(overrides, settings)
    tree = _compose(composed)
    for assignment in (*endpoints, *assignments):
        assignment.apply(tree)
    tree["recipe"] = _recipe(tree.get("recipe"))
    try:
        config = Config.model_validate(tree)
    except ValidationError as error:
        raise UsageError(_explained(error, "", Config)) from None
    _require_time_zone(config.browser.timezone)
    # A file may describe many more models than one run uses. An override is meant for this run.
    known = ["default", *config.named]
    for name in (each.keys[1] for each in assignments if each.keys[0] == "endpoints"):
        if name not in known:
            raise UsageError(f"endpoints.{name}: this run uses no such model.{_suggestion(name, known)}")
    return config


def _require_time_zone(name: str) -> None:
    """On a machine with no list of zones, the browser is left to object."""
    if name != "UTC" and (known := sorted(zoneinfo.available_timezones())) and name not in known:
        raise UsageError(f"browser.timezone: there is no zone {name!r}.{_suggestion(name, known)}")


def _sorted_out(
    overrides: Sequence[str], settings: Mapping[str, object]
) -> tuple[list[str], list[Assignment], list[Assignment]]:
    """Hydra's overrides, what whole mappings of endpoints assign, and the other assignments."""
    composed: list[str] = []
    endpoints: list[Assignment] = []
    others: list[Assignment] = []
    for override in overrides:
        key, equals, value = override.partition("=")
        if not (key.lstrip("+~") and (equals or key.startswith("~"))):
            raise UsageError(
                f"{override!r} is not a key=value override. Quote a value that has spaces, and a glob: "
                "'tasks=my tasks/*'."
            )
        if key.startswith("-"):
            raise UsageError(f"{key}: an override takes no dashes. Write {key.lstrip('-')}=VALUE.")
        if (assigned := from_override(key.lstrip("+"), value)) is None:
            composed.append(f"++{override}" if key.startswith(_OPEN) else override)
        else:
            (endpoints if key.lstrip("+") == "endpoints" else others).extend(assigned)
    for name, setting in settings.items():
        if name in _COMPOSED and not isinstance(setting, Mapping):
            composed.append(f"{name}={setting}")
        else:
            (endpoints if name == "endpoints" else others).extend(from_python(setting, (name,)))
    return composed, endpoints, others


def _compose(overrides: list[str]) -> Tree:
    # A caller may be a Hydra application itself.
    outer, GlobalHydra.instance().hydra = GlobalHydra.instance().hydra, None
    try:
        with initialize_config_module("evalray.conf", version_base="1.3"):
            try:
                return _resolved(overrides)
            except (HydraException, OmegaConfBaseException, ValueError) as error:
                raise UsageError(_diagnosis(overrides, error)) from None
    finally:
        GlobalHydra.instance().hydra = outer


def _resolved(overrides: list[str]) -> Tree:
    tree: Tree = OmegaConf.to_container(compose("config", overrides), resolve=True)  # type: ignore[assignment]
    return tree


def _diagnosis(overrides: list[str], error: Exception) -> str:
    said = str(error).strip().partition("\n")[0]
    if isinstance(error, OverrideParseException) or "Ambiguous" in said:
        return f"{said}\nA list takes brackets, and text with spaces or symbols takes quotes: \"key='b, c'\"."
    known = list(_dotted(_resolved([])))
    for key, _, value in (each.partition("=") for each in overrides if not each.startswith(("+", "~"))):
        if key.isidentifier() and (group := files("evalray.conf") / key).is_dir():
            options = sorted(each.name.removesuffix(".yaml") for each in group.iterdir())
            if value not in options:
                return (
                    f"There is no {key} {value!r}.{_suggestion(value, options)} The choices are {', '.join(options)}."
                )
        elif key not in known:
            return f"There is no setting {key!r}.{_suggestion(key, known)}"
    return said


def _dotted(tree: Tree, prefix: str = "") -> Iterator[str]:
    for key, value in tree.items():
        yield prefix + key
        if isinstance(value, dict):
            yield from _dotted(value, f"{prefix}{key}.")


def _suggestion(word: str, known: Sequence[str]) -> str:
    close = [each for each in known if each.endswith(f".{word}")] or difflib.get_close_matches(word, known, 1)
    return f" Did you mean {close[0]!r}?" if close else ""


def _explained(error: ValidationError, prefix: str, record: Any) -> str:
    lines = []
    for each in error.errors():
        path = [str(part) for part in each["loc"]]
        key = prefix + ".".join(path)
        if each["type"] in ("extra_forbidden", "unexpected_keyword_argument"):
            known = list((_SECTIONS.get(path[0], record) if len(path) > 1 else record).model_fields)
            lines.append(f"There is no setting {key!r}.{_suggestion(path[-1], known)}")
        else:
            lines.append(f"{key.rstrip('.') or 'settings'}: {each['msg'].removeprefix('Value error, ')}")
    return "\n".join(lines)


def _recipe(settings: object) -> Stage:
    """An activity that is set to null is left out."""
    if not isinstance(settings, dict) or not isinstance(settings.get("explore"), dict):
        raise UsageError("recipe: choose one, as in recipe=checks.")
    explore = {name: _stage(f"recipe.explore.{name}", each) for name, each in settings["explore"].items() if each}
    named = {name: _stage(f"recipe.{name}", settings.get(name)) for name in ("generate", "judge")}
    return _stage("recipe", {"_target_": "evalray.stages.recipe.Recipe", **settings, "explore": explore, **named})


def _stage(key: str, settings: object) -> Stage:
    if not isinstance(settings, dict) or "_target_" not in settings:
        raise UsageError(f"{key} is not a stage of this recipe, and names no _target_.")
    try:
        kind = get_class(target := settings.pop("_target_"))
    except (ImportError, ValueError) as error:
        raise UsageError(f"{key}._target_: {target} cannot be imported. {error}") from None
    if not issubclass(kind, Stage):
        raise UsageError(f"{key}._target_: {target} is not a stage.")
    inner = {
        name: _stage(f"{key}.{name}", each)
        for name, each in settings.items()
        if isinstance(each, dict) and "_target_" in each
    }
    try:
        return kind(**settings | inner)
    except ValidationError as error:
        raise UsageError(_explained(error, f"{key}.", kind)) from None
