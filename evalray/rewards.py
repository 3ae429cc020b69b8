"""The evaluation as a reward between 0 and 1, for TRL, verl or a loop of your own. See docs/rewards.md.

GRPOTrainer(model, reward_funcs=evalray.rewards.trl_reward, train_dataset=dataset)
GRPOTrainer(model, reward_funcs=evalray.rewards.Reward("reward.weights.checks=80", "judge=MODEL"), ...)
"""

import os
import threading
from collections.abc import Sequence
from functools import cache
from typing import Self

from evalray.core.keys import content_key
from evalray.core.outcomes import HarnessFault, UsageError
from evalray.core.samples import Sample
from evalray.formats.messages import at
from evalray.pipeline.rewards.batches import Batches
from evalray.pipeline.rewards.graders import Grader, LocalGrader
from evalray.pipeline.rewards.inputs import trl_samples, verl_sample
from evalray.pipeline.rewards.keeper import close_warm, grade_warm
from evalray.pipeline.rewards.scales import Grade, scale_of
from evalray.pipeline.rewards.settings import load_settings
from evalray.pipeline.rewards.trainers import failing_the_rollout, trl_metrics, trl_rewards
from evalray.pipeline.specs import SpecSource

__all__ = ["HarnessFault", "Reward", "UsageError", "compute_score", "score_batch", "trl_reward"]

_composing = threading.Lock()  # Hydra's state is global
os.register_at_fork(before=_composing.acquire, after_in_parent=_composing.release, after_in_child=_composing.release)


class Reward:
    """A reward function with its own settings: Hydra overrides, keywords or both. It can be pickled."""

    def __init__(self, *overrides: str, **settings: object) -> None:
        self.__name__ = "evalray"  # TRL's name for it in the logs
        with _composing:
            self._config, self._settings = load_settings(overrides, settings)
        self._scale = scale_of(self._config, self._settings.weights)
        self._specs = SpecSource(self._config) if self._config.tests else None
        self._key = content_key(self._config.model_dump(mode="json", serialize_as_any=True), self._settings)

    def __call__(
        self, prompts: Sequence[object], completions: Sequence[object], **columns: object
    ) -> list[float | None]:
        """TRL's convention. A completion that could not be graded gets no advantage, whatever `reward.on_fault` is."""
        samples = trl_samples(prompts, completions, columns, self._config.columns, self._specs)
        grades = self._grade(samples)
        if callable(log_metric := columns.get("log_metric")):
            for part, mean in trl_metrics(grades):
                log_metric(f"{self.__name__}/{part}", mean)
        return trl_rewards(samples, grades)

    def score_batch(self, prompts: Sequence[object], completions: Sequence[object], **columns: object) -> list[Grade]:
        """For each completion, a dict with its `score` and the parts."""
        return self._grade(trl_samples(prompts, completions, columns, self._config.columns, self._specs))

    def compute_score(
        self, data_source: object, solution_str: str, ground_truth: object, extra_info: object = None, **_: object
    ) -> Grade:
        """verl's convention. A fault always raises: any number would set the completion above or below its group."""
        with failing_the_rollout():
            [grade] = self._grade(
                [verl_sample(solution_str, ground_truth, extra_info, self._config.columns, self._specs)]
            )
            if grade["fault"]:
                raise HarnessFault(f"A completion could not be graded: {grade['reason']}")
        return grade

    def close(self) -> None:
        """End the browsers now, and not at exit. A later call starts new ones."""
        close_warm(self._key)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _grade(self, samples: Sequence[Sample]) -> list[Grade]:
        for index, sample in enumerate(samples):
            with at(f"completion {index}"):
                self._scale.blank(sample.task)
        return grade_warm(self._key, self._batches, samples) if samples else []

    def _batches(self) -> Batches:
        config, scale = self._config, self._scale
        graders: list[Grader]
        if config.workers:
            from evalray.actors.rewarder import RemoteGrader

            graders = [RemoteGrader(config, scale) for _ in range(config.workers)]
        else:
            graders = [LocalGrader(config, scale)]
        return Batches(config, self._settings, scale, graders)


@cache
def _shared(*overrides: str) -> Reward:
    return Reward(*overrides)


def trl_reward(prompts: Sequence[object], completions: Sequence[object], **columns: object) -> list[float | None]:
    """`Reward()`, as a function for TRL's `reward_funcs`."""
    return _shared()(prompts, completions, **columns)


def score_batch(prompts: Sequence[object], completions: Sequence[object], **columns: object) -> list[Grade]:
    """`Reward().score_batch`."""
    return _shared().score_batch(prompts, completions, **columns)


def compute_score(
    data_source: object,
    solution_str: str,
    ground_truth: object,
    extra_info: object = None,
    *,
    overrides: Sequence[str] | None = None,
    **_: object,
) -> Grade:
    """For verl's `reward.custom_reward_function`, whose `reward_kwargs` can give `overrides`."""
    with failing_the_rollout():
        reward = _shared(overrides) if isinstance(overrides, str) else _shared(*overrides or ())
    return reward.compute_score(data_source, solution_str, ground_truth, extra_info)
