"""Did it get worse? One model against its earlier self, or against another, task by task."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from evalray.analysis import statistics
from evalray.analysis.queries import sql
from evalray.core.cells import tuples
from evalray.core.record import Record
from evalray.storage.reader import Reader


@dataclass(frozen=True)
class TaskResult:
    definition: str
    score: float
    apps: int
    kinds: Counter[str]  # apps, by finding, failed outcome or `failed_check`


Results = Mapping[tuple[str, str], Mapping[str, TaskResult]]  # by model and rubric, then by task
_Pairs = Mapping[str, tuple[TaskResult, TaskResult]]  # by task


class Change(Record):
    """`second` less `first`, on the tasks where both have a score for the same prompt and tests."""

    first_model: str
    second_model: str
    rubric: str
    tasks: int
    left_out: int
    first: float
    second: float
    difference: float
    low: float | None
    high: float | None
    p: float  # adjusted for all of the comparison's rows
    verdict: Literal["better", "worse", "no clear change"]
    tasks_better: int
    tasks_worse: int


class TaskChange(Record):
    model: str  # the second
    rubric: str
    task_id: str
    first: float
    second: float
    difference: float
    appeared: tuple[str, ...]  # kinds of finding
    went: tuple[str, ...]


class FindingChange(Record):
    """The share of apps with that kind of finding, in percent."""

    model: str  # the second
    rubric: str
    kind: str
    first: float
    second: float
    difference: float
    low: float | None
    high: float | None


def task_results(reader: Reader) -> Results:
    results: dict[tuple[str, str], dict[str, TaskResult]] = defaultdict(dict)
    for model, rubric, task, definition, score, apps, kinds in tuples(reader.query(sql("task_results"))):
        results[model, rubric][task] = TaskResult(definition, score, apps, Counter(kinds))
    return dict(results)


def counterparts(first: Results, second: Results) -> list[tuple[str, str]]:
    """Each model with itself; or, of two runs with one model each, the one with the other."""
    old, new = (sorted({model for model, _ in results}) for results in (first, second))
    return [(old[0], new[0])] if len(old) == len(new) == 1 else [(model, model) for model in old if model in new]


def changes(
    first: Results, second: Results, models: Sequence[tuple[str, str]]
) -> tuple[list[Change], list[TaskChange], list[FindingChange]]:
    """Tasks and findings come worst first."""
    groups = {}
    for old, new in models:
        for rubric in sorted(rubric for model, rubric in first if model == old and (new, rubric) in second):
            before, after = first[old, rubric], second[new, rubric]
            both = {task: (result, after[task]) for task, result in before.items() if task in after}
            if pairs := {task: pair for task, pair in both.items() if pair[0].definition == pair[1].definition}:
                groups[old, new, rubric] = pairs, len(before.keys() | after.keys()) - len(pairs)
    adjusted = statistics.holm([statistics.paired(np.diff(_scores(pairs))[:, 0]).p for pairs, _ in groups.values()])
    totals, tasks, findings = [], [], []
    for ((old, new, rubric), (pairs, left_out)), p in zip(groups.items(), adjusted, strict=True):
        totals.append(_change(old, new, rubric, pairs, left_out, p))
        tasks += _by_task(new, rubric, pairs)
        findings += _by_finding(new, rubric, pairs)
    return totals, sorted(tasks, key=lambda it: it.difference), sorted(findings, key=lambda it: -it.difference)


def _scores(pairs: _Pairs) -> statistics.Numbers:
    return np.array([(before.score, after.score) for before, after in pairs.values()]).round(9)


def _change(old: str, new: str, rubric: str, pairs: _Pairs, left_out: int, p: float) -> Change:
    scores = _scores(pairs)
    test = statistics.paired(gaps := scores[:, 1] - scores[:, 0])
    return Change(
        first_model=old,
        second_model=new,
        rubric=rubric,
        tasks=len(pairs),
        left_out=left_out,
        first=scores[:, 0].mean(),
        second=scores[:, 1].mean(),
        difference=gaps.mean(),
        low=test.low,
        high=test.high,
        p=p,
        verdict="no clear change" if p >= 1 - statistics.LEVEL else "better" if gaps.mean() > 0 else "worse",
        tasks_better=int((gaps > 0).sum()),
        tasks_worse=int((gaps < 0).sum()),
    )


def _by_task(model: str, rubric: str, pairs: _Pairs) -> list[TaskChange]:
    return [
        TaskChange(
            model=model,
            rubric=rubric,
            task_id=task,
            first=before.score,
            second=after.score,
            difference=gap,
            appeared=tuple(sorted(after.kinds.keys() - before.kinds)),
            went=tuple(sorted(before.kinds.keys() - after.kinds)),
        )
        for task, (before, after) in pairs.items()
        if (gap := round(after.score - before.score, 9))
    ]


def _by_finding(model: str, rubric: str, pairs: _Pairs) -> list[FindingChange]:
    found = []
    for kind in sorted({kind for pair in pairs.values() for result in pair for kind in result.kinds}):
        shares = np.array([[100 * result.kinds[kind] / result.apps for result in pair] for pair in pairs.values()])
        if (gaps := shares[:, 1] - shares[:, 0]).any():
            first, second = shares.mean(axis=0)
            test = statistics.paired(gaps)
            found.append(
                FindingChange(
                    model=model,
                    rubric=rubric,
                    kind=kind,
                    first=first,
                    second=second,
                    difference=gaps.mean(),
                    low=test.low,
                    high=test.high,
                )
            )
    return found
