"""A reward's settings: a run's, and its own under `reward`."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Literal, Self

from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException
from pydantic import ConfigDict, Field, ValidationError, model_validator
from yaml import YAMLError

from evalray.core.outcomes import UsageError
from evalray.core.record import Record
from evalray.core.resources import resource
from evalray.formats.messages import did_you_mean
from evalray.pipeline.config import Config
from evalray.pipeline.overrides import load_config
from evalray.pipeline.rewards.attempt.activity import MeasureAttempt
from evalray.stages.explore import Accessibility, FirstLook, Probes
from evalray.stages.recipe import Recipe

_Weight = Annotated[float, Field(ge=0, allow_inf_nan=False)]
_OF_A_RUN = ("tasks", "responses", "models", "repairer", "limit", "budget")
# A page that hangs is tried twice, and both tries must end well inside the deadline for it to get the blame.
_HANG_SHARE = 1 / 8
_LEAST_HANG_SECONDS = 2


class RewardWeights(Record):
    extraction: _Weight  # the answer holds an app
    build: _Weight  # it builds
    rendering: _Weight  # it loads and draws
    interaction: _Weight  # its controls work
    checks: _Weight  # it passes the task's checks
    visual: _Weight  # the judge's grade of its looks

    @model_validator(mode="after")
    def _one_counts(self) -> Self:
        if not any(weight for _, weight in self):
            raise ValueError("every weight is 0")
        return self


class RewardSettings(Record):
    model_config = ConfigDict(allow_inf_nan=False)

    weights: RewardWeights  # only their ratios matter
    attempt: bool  # with false, every page counts as a whole attempt
    deadline: float = Field(gt=0)  # seconds for one try at one completion, from when its turn comes
    retries: int = Field(ge=0)  # further tries after a fault of ours
    on_fault: Literal["raise", "skip", "mean"] | float  # after the last try: `raise`, `skip`, `mean` or a number


def load_settings(overrides: Sequence[str], settings: Mapping[str, object]) -> tuple[Config, RewardSettings]:
    own = [each for each in overrides if each.lstrip("+").startswith(("reward.", "reward="))]
    reward = _reward([each.lstrip("+") for each in own], settings.get("reward") or {})
    others = {name: value for name, value in settings.items() if name != "reward"}
    config = load_config([each for each in overrides if each not in own], others)
    if unused := [name for name in _OF_A_RUN if getattr(config, name)]:
        raise UsageError(f"{unused[0]}= is a setting of a run, and a reward has no use for it.")
    hang = min(config.browser.deadline, max(_LEAST_HANG_SECONDS, reward.deadline * _HANG_SHARE))
    config = config.model_copy(update={"browser": config.browser.model_copy(update={"deadline": hang})})
    if config.recipe.reward_scale(has_judge=bool(config.judge)):
        return config, reward
    config = config.model_copy(update={"recipe": _for_rewards(config.recipe, reward)})
    config.require_roles()
    return config, reward


def _reward(overrides: list[str], given: object) -> RewardSettings:
    defaults = OmegaConf.create(resource("evalray.conf", "reward.yaml"))
    try:
        merged = OmegaConf.merge({"reward": defaults}, OmegaConf.from_dotlist(overrides), {"reward": given})
        return RewardSettings.model_validate(OmegaConf.to_container(merged.reward, resolve=True))
    except ValidationError as error:
        first = error.errors()[0]
        path = [str(part) for part in first["loc"]]
        if first["type"] == "extra_forbidden":
            hint = did_you_mean(path[-1], [*RewardSettings.model_fields, *RewardWeights.model_fields])
            raise UsageError(f"There is no setting 'reward.{'.'.join(path)}'.{hint}") from None
        if path[:1] == ["on_fault"]:
            raise UsageError("reward.on_fault must be raise, skip, mean or a number.") from None
        raise UsageError(f"{'.'.join(['reward', *path])}: {first['msg'].removeprefix('Value error, ')}") from None
    except (OmegaConfBaseException, YAMLError, ValueError, TypeError) as error:
        raise UsageError(f"reward: {str(error).splitlines()[0]}") from None


def _for_rewards(recipe: Recipe, reward: RewardSettings) -> Recipe:
    """Whatever the recipe, the probes tell a blank or dead page. The audit of accessibility earns nothing."""
    explore = {name: each for name, each in recipe.explore.items() if not isinstance(each, Accessibility)}
    if not any(isinstance(each, Probes) for each in explore.values()):
        explore = {"reward_look": FirstLook(), "reward_probes": Probes(), **explore}
    if reward.attempt:
        for name, activity in explore.items():
            if isinstance(activity, Probes):  # the attempt is read from the walk's outlines
                explore[name] = activity.model_copy(update={"snapshots": True})
        explore["reward_attempt"] = MeasureAttempt()
    return recipe.model_copy(update={"explore": explore, "repair": None})
