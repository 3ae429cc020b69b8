"""What each trainer is told after a fault of ours, so that the completion is not punished for it."""

import math
import os
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from statistics import fmean

from evalray.core.outcomes import HarnessFault
from evalray.core.samples import Sample
from evalray.pipeline.rewards.scales import Grade


class RolloutFailed(BaseException):
    """Not an Exception, since verl's `rate_limited` reward manager turns each of those into a reward of 0."""


@contextmanager
def failing_the_rollout() -> Iterator[None]:
    """Outside verl, exceptions stay as they are."""
    try:
        yield
    except Exception as error:
        if "verl" not in sys.modules:
            raise
        raise RolloutFailed(f"{type(error).__name__}: {error}") from error


def means_by_task(samples: Sequence[Sample], grades: Sequence[Grade]) -> dict[str, float]:
    """Of the completions that were graded."""
    scores = defaultdict(list)
    for sample, grade in zip(samples, grades, strict=True):
        if not grade["fault"]:
            scores[sample.task.id].append(grade["score"])
    return {task_id: fmean(group) for task_id, group in scores.items()}


def trl_rewards(samples: Sequence[Sample], grades: Sequence[Grade]) -> list[float | None]:
    """TRL adds a None to other rewards as 0, and compares within a group. Only the group's mean is no advantage."""
    means = means_by_task(samples, grades)
    rewards = []
    for sample, grade in zip(samples, grades, strict=True):
        # A group that failed whole gets one value, which is harmless unless another process holds the rest of it.
        if sample.task.id not in means and os.environ.get("WORLD_SIZE", "1") != "1":
            raise HarnessFault(f"None of this process's completions of a prompt could be graded: {grade['reason']}")
        rewards.append(means.get(sample.task.id, grade["score"]) if grade["fault"] else grade["score"])
    return rewards


def trl_metrics(grades: Sequence[Grade]) -> Iterator[tuple[str, float]]:
    """Each part's mean over what was graded. Every process must log the same names, so a missing mean is NaN."""
    graded = [grade for grade in grades if not grade["fault"]]
    for name, value in grades[0].items() if grades else ():
        if name != "score" and isinstance(value, float):
            counted = grades if name == "fault" else graded
            yield name, fmean(grade[name] for grade in counted) if counted else math.nan
