"""The arithmetic of a repair: bands, points by dimension, the composite, and the checks that are held out."""

from collections.abc import Collection, Mapping

from pydantic import Field

from evalray.judging import Task
from evalray.recipes import Attempt, Record, content_key
from evalray.recipes.htmlcure.operators import Operator


class Band(Record):
    """How an app is treated from `start` points up to the next band."""

    start: float = Field(ge=0, le=100)  # the band's lowest score
    operators: tuple[Operator, ...]  # those that it may use, in order. With none, the app is kept as it is
    keep_checks: bool = True  # whether losing a check is refused
    max_change: float = Field(1, gt=0, le=1)  # the share of a candidate's text that may be new
    min_gain: float = Field(2, ge=0, le=100)  # points that count as progress
    patience: int = Field(3, ge=1)  # rounds without progress before it stops


def dimension_points(attempt: Attempt, task: Task, weights: Mapping[str, float]) -> dict[str, tuple[float, float]]:
    """For each measured dimension, the points that it earned and those that it could have."""
    values = attempt.verdict.dimensions if attempt.verdict else {}
    shares = dict(weights)
    if not task.has_interaction:
        shares["functionality"] = shares.get("functionality", 0) + shares.pop("interaction", 0)
    measured = {name: value for name, share in shares.items() if share and (value := values.get(name)) is not None}
    total, usable = sum(shares[name] for name in measured), values.get("usable", 1) or 0
    possible = {name: 100 * shares[name] / total for name in measured}
    return {name: (possible[name] * value * usable, possible[name]) for name, value in measured.items()}


def composite(
    candidate: Attempt, parent: Attempt, task: Task, weights: Mapping[str, float], penalties: Mapping[str, float]
) -> float:
    """The total, less each dimension's drop from the parent times its penalty."""
    before, after = (dimension_points(attempt, task, weights) for attempt in (parent, candidate))
    drops = {name: max(0, before[name][0] - after[name][0]) for name in before.keys() & after.keys()}
    return round((candidate.score or 0) - sum(penalties.get(name, 0) * drop for name, drop in sorted(drops.items())), 4)


def hidden_checks(task: Task, share: float, seed: int) -> tuple[str, ...]:
    """The same for every answer to the task. Of the checks that have a weight, one at least is on each side."""
    weighed = [check.id for check in task.checks if check.weight]
    if not share or len(weighed) < 2:
        return ()
    count = min(max(1, round(share * len(weighed))), len(weighed) - 1)
    drawn = sorted(weighed, key=lambda name: content_key(seed, task.id, name))[:count]
    return tuple(name for name in weighed if name in drawn)


def held_out_rate(attempt: Attempt, hidden: Collection[str]) -> float | None:
    """0 to 100. An app that did not run passes none."""
    if not hidden or attempt.score is None:
        return None
    results = [check for check in attempt.trace.checks if check.check_id in hidden] if attempt.trace else []
    passed = sum(check.weight for check in results if check.passed)
    return round(100 * passed / sum(check.weight for check in results), 4) if passed else 0.0
