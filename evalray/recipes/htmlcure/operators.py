"""The kinds of change that a repairer can be asked for, and which of them the evidence calls for."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import cycle, islice
from typing import Literal

from evalray.judging import Task, Trace
from evalray.recipes import Attempt

Operator = Literal["rewrite", "fix_errors", "fix_gameplay", "fix_interaction", "add_features", "refine"]

_GAME = re.compile(r"\bgames?\b|gameplay|游戏", re.IGNORECASE)


@dataclass(frozen=True)
class Order:
    operator: Operator
    dimension: str | None = None  # the one to refine


def choose_orders(
    allowed: Sequence[Operator],
    count: int,
    attempt: Attempt,
    task: Task,
    points: Mapping[str, tuple[float, float]],
    tried: Sequence[Order],
) -> list[Order]:
    """Those least `tried` on this checkpoint come first. Where no local fix applies, the app is refined."""
    if attempt.verdict is None:
        return [Order("rewrite")] * count
    lost = {name: possible - earned for name, (earned, possible) in points.items() if earned < possible}
    weakest = [Order("refine", name) for name in sorted(lost, key=lambda name: -lost[name])[:count]]
    refinements = weakest or [Order("refine")]
    called_for = _called_for(attempt, task)
    orders = [
        order
        for operator in allowed
        if operator in called_for
        for order in (refinements if operator == "refine" else [Order(operator)])
    ]
    return list(islice(cycle(sorted(orders or refinements, key=tried.count)), count))


def _called_for(attempt: Attempt, task: Task) -> set[str]:
    trace = attempt.trace or Trace()
    broken = {part for finding in trace.findings for part in trace.kind_of(finding).breaks}
    functionality = attempt.verdict.dimensions.get("functionality") if attempt.verdict else None
    failed = any(not check.passed for check in trace.checks)
    unmet = failed or (functionality is not None and functionality < 1)
    is_game = _GAME.search(f"{task.category} {task.prompt}".replace("_", " "))
    signs = {
        "fix_errors": "code" in broken,
        "fix_gameplay": is_game and (unmet or broken & {"motion", "controls"}),
        "fix_interaction": "controls" in broken,
        "add_features": unmet,
    }
    return {"rewrite", "refine", *(operator for operator, sign in signs.items() if sign)}
