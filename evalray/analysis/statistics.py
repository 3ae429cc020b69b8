"""Intervals and tests in which a task is the unit, since answers to one task are not independent."""

import math
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from numpy.typing import NDArray
from scipy import special

Numbers = NDArray[np.float64]
LEVEL = 0.95
_POWER = 0.8
_TOP = 100
_NOTHING = 1e-9  # a spread below this is rounding


def _critical(tasks: int) -> float:
    return float(special.stdtrit(tasks - 1, (1 + LEVEL) / 2))


def interval(sums: Numbers, counts: Numbers) -> tuple[float, float] | tuple[None, None]:
    """For the mean of scores from 0 to 100, given each task's sum and count.

    Wilson's interval at the sample size that the clustered variance implies. It is Student's where scores are
    spread evenly, and stays honest where they pile up at an end.
    """
    if (tasks := len(sums)) < 2:
        return None, None
    share = min(max(float(sums.sum() / counts.sum()) / _TOP, 0), 1)
    variance = tasks / (tasks - 1) * float(((sums / _TOP - share * counts) ** 2).sum() / counts.sum() ** 2)
    size = share * (1 - share) / variance if variance > _NOTHING**2 and 0 < share < 1 else tasks
    pull = _critical(tasks) ** 2 / size
    centre, reach = share + pull / 2, math.sqrt(pull * share * (1 - share) + pull**2 / 4)
    low, high = (centre - reach) / (1 + pull), (centre + reach) / (1 + pull)
    return _TOP * max(0, min(low, share)), _TOP * min(1, max(high, share))


@dataclass(frozen=True)
class Paired:
    tasks: int
    mean: float | None = None
    low: float | None = None
    high: float | None = None
    p: float = 1


def paired(differences: Numbers) -> Paired:
    """Student's paired test, but never surer than the signs alone allow: three wins in three prove little.

    The differences are of scores or percentages, so the interval ends at -100 and 100.
    """
    if (tasks := len(differences)) < 2:
        return Paired(tasks, float(differences[0]) if tasks else None)
    mean, error = float(differences.mean()), float(differences.std(ddof=1)) / math.sqrt(tasks)
    floor = min(1.0, 2.0 ** (1 - int((abs(differences) > _NOTHING).sum())))
    if error < _NOTHING:
        return Paired(tasks, mean, mean, mean, floor)
    reach = _critical(tasks) * error
    p = 2 * float(special.stdtr(tasks - 1, -abs(mean) / error))
    return Paired(tasks, mean, max(mean - reach, -_TOP), min(mean + reach, _TOP), max(p, floor))


def tasks_to_separate(differences: Numbers, pairs: int) -> int | None:
    """How many tasks like these give a winner four times in five, among that many pairs. None if there is no gap."""
    if not len(differences) or (gap := abs(float(differences.mean()))) < _NOTHING:
        return None
    level = (1 - LEVEL) / pairs
    spread = float(differences.std(ddof=1)) if len(differences) > 1 else 0
    sure, likely = float(special.ndtri(1 - level / 2)), float(special.ndtri(_POWER))
    by_size = ((sure + likely) * spread / gap) ** 2 + sure**2 / 2  # the last term allows for Student's test
    by_signs = (math.floor(-math.log2(level)) + 2) / float((abs(differences) > _NOTHING).mean())
    return max(math.ceil(by_size), math.ceil(by_signs), len(differences) + 1)


def holm(ps: list[float]) -> list[float]:
    """Adjusted so that the chance of any false win among all the pairs is at most the level."""
    adjusted, highest = [1.0] * len(ps), 0.0
    for place, at in enumerate(sorted(range(len(ps)), key=ps.__getitem__)):
        adjusted[at] = highest = min(1.0, max(highest, ps[at] * (len(ps) - place)))
    return adjusted


def pass_at(k: int, counts: Numbers, passes: Numbers) -> float | None:
    """The chance that any of k answers passes, without bias, over the tasks that have k."""
    enough = counts >= k
    if not enough.any():
        return None
    n, failures = counts[enough], (counts - passes)[enough]
    return float(1 - np.prod([np.maximum(failures - at, 0) / (n - at) for at in range(k)], axis=0).mean())


def _ranks(values: Numbers) -> Numbers:
    _, places, counts = np.unique(values, return_inverse=True, return_counts=True)
    return np.asarray((np.cumsum(counts) - (counts - 1) / 2)[places], dtype=np.float64)


def spearman(first: Numbers, second: Numbers) -> float | None:
    """None where it is undefined: with under three points, or if either side never varies."""
    if len(first) < 3 or np.ptp(first) == 0 or np.ptp(second) == 0:
        return None
    # scipy.stats has this, but takes a second to import.
    return float(np.corrcoef(_ranks(first), _ranks(second))[0, 1])


def kept_in_order(first: Numbers, second: Numbers) -> tuple[int, int]:
    """How many pairs both sides order alike, and how many there are."""
    pairs = list(combinations(range(len(first)), 2))
    kept = sum(np.sign(first[a] - first[b]) == np.sign(second[a] - second[b]) for a, b in pairs)
    return int(kept), len(pairs)
