"""Models ranked on each rubric, with intervals and paired differences. statistics.py has the methods."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import combinations
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from evalray.analysis import statistics
from evalray.analysis.queries import sql
from evalray.core.outcomes import UsageError
from evalray.core.record import Record
from evalray.storage.reader import Reader

SLICES = ("category", "difficulty", "language")
COUNTS = ("planned", "scored", "failed", "degraded", "unsupported", "harness_faults", "pending", "cut_off")
PASS_MARK = 80.0
_MOMENTS = ("counted", "total", "squares")

_Tasks = Mapping[str, NDArray[Any]]  # one model's columns of task_scores.sql
_Place = tuple[str | None, str | None]  # rubric and slice
_Dimensions = dict[tuple[_Place, str], dict[str, float | None]]  # by model
_Gaps = dict[tuple[str, str], statistics.Numbers]  # the first model less the second, on each task that both have
_Costs = dict[tuple[_Place, str, bool], float | None]  # by model, and whether it is of making the answers


class Standing(Record):
    model: str
    rank: int | None  # 1 + the number of models that beat it
    score: float | None
    low: float | None
    high: float | None
    z: float | None
    dimensions: dict[str, float | None]  # 0 to 100
    pass_at: dict[int, float | None]  # by k; 0 to 1
    cost: float | None
    judging_cost: float | None
    tasks: int
    planned: int
    scored: int
    failed: int
    degraded: int
    unsupported: int
    harness_faults: int
    pending: int
    cut_off: int  # these also count under their outcome


class PairedDifference(Record):
    """`model` less `other`, on the tasks where both have a score."""

    model: str
    other: str
    tasks: int
    difference: float | None
    low: float | None
    high: float | None
    p: float  # adjusted for all of the table's pairs
    winner: str | None  # None is a tie


class Leaderboard(Record):
    rubric: str | None  # None holds the tasks that the recipe cannot score
    slice: str | None
    standings: tuple[Standing, ...]  # best first
    differences: tuple[PairedDifference, ...]
    note: str | None = None  # why no model wins, if none does


def leaderboard(
    reader: Reader, *, by: str | None = None, unscored_as_zero: bool = False, pass_mark: float = PASS_MARK
) -> list[Leaderboard]:
    """One table for each rubric, and for each value of `by`. The rubric with the most samples comes first."""
    if by not in (None, *SLICES):
        raise UsageError(f"A leaderboard is split by {', '.join(SLICES)}, not by {by!r}.")
    if not 0 <= pass_mark <= 100:
        raise UsageError(f"The pass mark is a score from 0 to 100, not {pass_mark}.")
    sliced, by = sql("sliced"), by or ""
    dimensions: _Dimensions = defaultdict(dict)
    for row in reader.query(sql("dimension_means", sliced=sliced), [by, unscored_as_zero]).to_pylist():
        dimensions[(row["rubric"], row["slice"]), row["model"]][row["dimension"]] = row["mean"]
    spent = reader.query(sql("costs", sliced=sliced), [by]).to_pylist()
    costs = {((row["rubric"], row["slice"]), row["model"], row["own"]): row["cost"] for row in spent}
    groups: dict[_Place, dict[str, _Tasks]] = defaultdict(dict)
    task_scores = reader.query(sql("task_scores", sliced=sliced), [by, unscored_as_zero, pass_mark])
    for place, model, tasks in _split(task_scores):
        groups[place][model] = tasks
    tables = [_table(place, models, dimensions, costs) for place, models in groups.items()]
    sizes: dict[str | None, int] = defaultdict(int)
    for table in tables:
        sizes[table.rubric] += sum(each.planned for each in table.standings)
    return sorted(tables, key=lambda table: (table.rubric is None, -sizes[table.rubric]))


def _split(rows: pa.Table) -> Iterator[tuple[_Place, str, _Tasks]]:
    keys = ["rubric", "slice", "model"]
    columns = {name: rows[name].to_numpy() for name in rows.column_names if name not in keys}
    numbered = rows.select(keys).append_column("at", pa.array(np.arange(len(rows))))
    spans = numbered.group_by(keys).aggregate([("at", "min"), ("at", "max")]).sort_by("at_min")
    for each in spans.to_pylist():
        span = slice(each["at_min"], each["at_max"] + 1)
        yield (each["rubric"], each["slice"]), each["model"], {name: values[span] for name, values in columns.items()}


def _mean(tasks: _Tasks) -> float | None:
    return float(tasks["total"].sum() / count) if (count := tasks["counted"].sum()) else None


def _table(place: _Place, models: Mapping[str, _Tasks], dimensions: _Dimensions, costs: _Costs) -> Leaderboard:
    means = {model: _mean(tasks) for model, tasks in models.items()}
    order = sorted(models, key=lambda model: (means[model] is None, -round(means[model] or 0, 9), model))
    gaps = _gaps({model: models[model] for model in order if means[model] is not None})
    differences = _differences(gaps)
    count, total, squares = (sum(float(each[name].sum()) for each in models.values()) for name in _MOMENTS)
    centre = total / max(count, 1)
    spread = max(squares / max(count, 1) - centre**2, 0) ** 0.5
    k = min(int(each["planned"].min()) for each in models.values())
    standings = []
    for model in order:
        tasks, mean = models[model], means[model]
        some = tasks["counted"] > 0
        low, high = statistics.interval(tasks["total"][some], tasks["counted"][some])
        losses = sum(model in (each.model, each.other) and each.winner not in (None, model) for each in differences)
        standings.append(
            Standing(
                model=model,
                rank=None if mean is None else 1 + losses,
                score=mean,
                low=low,
                high=high,
                z=(mean - centre) / spread if mean is not None and spread > 1e-4 else None,
                dimensions=dimensions.get((place, model), {}),
                pass_at={each: statistics.pass_at(each, tasks["counted"], tasks["passes"]) for each in (1, k)},
                cost=costs.get((place, model, True)),
                judging_cost=costs.get((place, model, False)),
                tasks=int(some.sum()),
                **{name: int(tasks[name].sum()) for name in COUNTS},
            )
        )
    note = _too_few_tasks(gaps) if gaps and not any(each.winner for each in differences) else None
    return Leaderboard(rubric=place[0], slice=place[1], standings=tuple(standings), differences=differences, note=note)


def _too_few_tasks(gaps: _Gaps) -> str:
    needed = {pair: tasks for pair, gap in gaps.items() if (tasks := statistics.tasks_to_separate(gap, len(gaps)))}
    if not needed:
        return "Every model has rank 1: there are too few tasks, and these show no gap from which to tell how many."
    first, second = pair = min(needed, key=needed.__getitem__)
    about = math.ceil(needed[pair] / (unit := 10 ** max(0, len(str(needed[pair])) - 2))) * unit
    return (
        "Every model has rank 1: there are too few tasks to tell them apart. "
        f"If the gap holds, about {about:,} tasks would separate {first} from {second}, "
        f"which share {len(gaps[pair]):,}."
    )


def _gaps(models: Mapping[str, _Tasks]) -> _Gaps:
    scored = {}
    for model, tasks in models.items():
        some = tasks["counted"] > 0
        scored[model] = tasks["task"][some], tasks["total"][some] / tasks["counted"][some]
    gaps = {}
    for first, second in combinations(scored, 2):
        _, here, there = np.intersect1d(scored[first][0], scored[second][0], assume_unique=True, return_indices=True)
        gaps[first, second] = scored[first][1][here] - scored[second][1][there]
    return gaps


def _differences(gaps: _Gaps) -> tuple[PairedDifference, ...]:
    tests = {pair: statistics.paired(gap) for pair, gap in gaps.items()}
    adjusted = statistics.holm([test.p for test in tests.values()])
    return tuple(
        PairedDifference(
            model=first,
            other=second,
            tasks=test.tasks,
            difference=test.mean,
            low=test.low,
            high=test.high,
            p=p,
            winner=None if p >= 1 - statistics.LEVEL else first if (test.mean or 0) > 0 else second,
        )
        for ((first, second), test), p in zip(tests.items(), adjusted, strict=True)
    )
