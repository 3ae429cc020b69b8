"""From Hydra overrides to a `Config`, with every mistake named before anything starts."""

import difflib
import zoneinfo
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from hydra import compose, initialize_config_module
from hydra.core.global_hydra import GlobalHydra
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Quote, QuotedString
from hydra.errors import HydraException, OverrideParseException
from hydra.utils import get_class
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException
from pydantic import ValidationError
from yaml import YAMLError

from evalray import conf
from evalray.assets import AssetSettings
from evalray.browser.settings import BrowserSettings
from evalray.core import plugins
from evalray.core.outcomes import UsageError
from evalray.core.stages import Stage
from evalray.models import Endpoint
from evalray.pipeline.assignments import Assignment, Tree, from_override, from_python
from evalray.pipeline.config import ClusterSettings, Config
from evalray.pipeline.inheritance import drop_replaced_settings, file_layers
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
    composed, endpoints, assignments = _partition(overrides, settings)
    tree = _merged(composed, [*endpoints, *assignments])
    tree["recipe"] = _recipe(tree.get("recipe"))
    try:
        config = Config.model_validate(tree)
    except ValidationError as error:
        raise UsageError(_explained(error, "", Config)) from None
    _require_time_zone(config.browser.timezone)
    # A file may describe many more models than one run uses. An override is meant for this run.
    known = ["default", *config.named]
    for name in (keys[1] for keys, _ in assignments if keys[0] == "endpoints"):
        if name not in known:
            raise UsageError(f"endpoints.{name}: this run uses no such model.{_suggestion(name, known)}")
    return config


def _require_time_zone(name: str) -> None:
    """On a machine with no list of zones, the browser is left to object."""
    if name != "UTC" and (known := sorted(zoneinfo.available_timezones())) and name not in known:
        raise UsageError(f"browser.timezone: there is no zone {name!r}.{_suggestion(name, known)}")


def _partition(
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


def _merged(overrides: list[str], assignments: Sequence[Assignment]) -> Tree:
    """The recipe's files, with the overrides and then the assignments on top."""
    chosen = [override.partition("=")[2].strip("'\"") for override in overrides if override.startswith("recipe=")]
    folders = plugins.config_folders(chosen[-1]) if chosen else []
    # A plug-in's recipe is named by its entry point, never by the recipe that it inherits from.
    tree = _compose([f"++recipe.name='{chosen[-1]}'", *overrides] if folders else overrides, folders)
    for assignment in assignments:
        assignment.apply(tree)
    parsed = OverridesParser.create().parse_overrides(
        [text for text in overrides if text.lstrip("+").startswith(_OPEN)]
    )
    given = [item for one in parsed for item in from_python(one.value(), tuple(one.key_or_group.split(".")))]
    files = file_layers(chosen[-1] if chosen else plugins.DEFAULT_RECIPE, [Path(conf.__file__).parent, *folders])
    drop_replaced_settings(tree, [*files, [*given, *assignments]], _stage_class)
    return tree


def _compose(overrides: list[str], folders: Sequence[Path]) -> Tree:
    search_path = ",".join(QuotedString(f"file://{folder}", Quote.single).with_quotes() for folder in folders)
    source = f"\nThe recipe is in {folders[0] / 'recipe'}." if folders else ""
    # A caller may be a Hydra application itself.
    outer, GlobalHydra.instance().hydra = GlobalHydra.instance().hydra, None
    try:
        with initialize_config_module("evalray.conf", version_base="1.3"):
            try:
                return _resolved([f"hydra.searchpath=[{search_path}]", *overrides] if folders else overrides)
            except YAMLError as error:
                raise UsageError(f"The recipe's file is not YAML: {error}") from None
            except RecursionError:
                raise UsageError(f"The recipe inherits from itself: see its `defaults`.{source}") from None
            except (HydraException, OmegaConfBaseException, ValueError) as error:
                raise UsageError(_diagnosis(overrides, error) + source) from None
    finally:
        GlobalHydra.instance().hydra = outer


def _resolved(overrides: list[str]) -> Tree:
    tree: Tree = OmegaConf.to_container(compose("config", overrides), resolve=True)  # type: ignore[assignment]
    return tree


def _diagnosis(overrides: list[str], error: Exception) -> str:
    message = str(error).strip().partition("\n")[0]
    if isinstance(error, OverrideParseException) or "Ambiguous" in message:
        return f"{message}\nA list takes brackets, and text with spaces or symbols takes quotes: \"key='b, c'\"."
    known = list(_dotted(_resolved([])))
    for key, _, value in (override.partition("=") for override in overrides if not override.startswith(("+", "~"))):
        if choices := plugins.choices(key):
            if value not in choices:
                return (
                    f"There is no {key} {value!r}.{_suggestion(value, choices)} The choices are {', '.join(choices)}."
                )
        elif key not in known:
            return f"There is no setting {key!r}.{_suggestion(key, known)}"
    return message


def _dotted(tree: Tree, prefix: str = "") -> Iterator[str]:
    for key, value in tree.items():
        yield prefix + key
        if isinstance(value, dict):
            yield from _dotted(value, f"{prefix}{key}.")


def _suggestion(word: str, known: Sequence[str]) -> str:
    close = [name for name in known if name.endswith(f".{word}")] or difflib.get_close_matches(word, known, 1)
    return f" Did you mean {close[0]!r}?" if close else ""


def _explained(error: ValidationError, prefix: str, record: Any) -> str:
    lines = []
    for problem in error.errors():
        path = [str(part) for part in problem["loc"]]
        key = prefix + ".".join(path)
        if problem["type"] in ("extra_forbidden", "unexpected_keyword_argument"):
            known = list((_SECTIONS.get(path[0], record) if len(path) > 1 else record).model_fields)
            lines.append(f"There is no setting {key!r}.{_suggestion(path[-1], known)}")
        else:
            lines.append(f"{key.rstrip('.') or 'settings'}: {problem['msg'].removeprefix('Value error, ')}")
    return "\n".join(lines)


def _recipe(settings: object) -> Stage:
    """An activity that is set to null is left out."""
    if not isinstance(settings, dict) or not isinstance(settings.get("explore"), dict):
        raise UsageError(
            "recipe: choose one, as in recipe=checks. One of your own needs generate, explore and judge, or a recipe "
            "that it inherits them from, as in `defaults: [probe]`."
        )
    explore = {name: _stage(f"recipe.explore.{name}", stage) for name, stage in settings["explore"].items() if stage}
    named = {name: _stage(f"recipe.{name}", settings.get(name)) for name in ("generate", "judge")}
    return _stage("recipe", {"_target_": "evalray.stages.recipe.Recipe", **settings, "explore": explore, **named})


def _stage_class(key: str, target: object) -> type[Stage]:
    try:
        kind = get_class(str(target))
    except (ImportError, ValueError) as error:
        raise UsageError(f"{key}._target_: {target} cannot be imported. {error}") from None
    if not issubclass(kind, Stage):
        raise UsageError(f"{key}._target_: {target} is not a stage.")
    return kind


def _with_stages(key: str, settings: dict[str, Any]) -> dict[str, Any]:
    """The settings, with a stage in place of each mapping that names one, however deep."""
    return settings | {
        name: (_stage if "_target_" in value else _with_stages)(f"{key}.{name}", value)
        for name, value in settings.items()
        if isinstance(value, dict)
    }


def _stage(key: str, settings: object) -> Stage:
    if not isinstance(settings, dict) or "_target_" not in settings:
        raise UsageError(f"{key} is not a stage of this recipe, and names no _target_.")
    kind = _stage_class(key, settings.pop("_target_"))
    try:
        return kind(**_with_stages(key, settings))
    except ValidationError as error:
        raise UsageError(_explained(error, f"{key}.", kind)) from None
