"""Audit the evaluator with planted defects, and the tasks with pages that do nothing."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from evalray.analysis.defects import DEFECTS, Defect, decoys
from evalray.analysis.mutations import Mutation, mutations
from evalray.core.checks import Check
from evalray.core.outcomes import UsageError
from evalray.core.samples import Answer, App, Sample
from evalray.core.tasks import Task
from evalray.formats import read_tasks
from evalray.pipeline.config import Config
from evalray.pipeline.plan import FilePlan, SampleId, id_of, stratified
from evalray.pipeline.specs import with_specs
from evalray.stages.explore.checks.actions import ACTIONS
from evalray.stages.explore.findings.wrong_result import WRONG_RESULT
from evalray.stages.extract import extract_app
from evalray.storage.reader import query
from evalray.storage.store import Store

MOVING = "only a moving page"
Evaluate = Callable[[Sequence[Sample]], Store]  # afterwards, the store's latest run holds these samples


@dataclass(frozen=True)
class PlantedDefect:
    defect: str
    model: str
    task_id: str
    sample: int
    intact_score: float
    score: float | None  # None after a fault of ours
    named: bool

    @property
    def lower(self) -> bool:
        return self.score is not None and self.score < self.intact_score

    @property
    def caught(self) -> bool:
        return self.named and self.lower


@dataclass(frozen=True)
class PlantedBug:
    edit: str
    model: str
    task_id: str
    sample: int
    file: str
    line: int
    old: str
    new: str
    changes_behaviour: bool
    intact_score: float
    score: float | None  # None after a fault of ours
    new_findings: str  # their kinds

    @property
    def breaks_a_law(self) -> bool:
        return WRONG_RESULT.name in self.new_findings.split()

    @property
    def caught(self) -> bool:
        return bool(self.new_findings) and self.score is not None and self.score < self.intact_score


@dataclass(frozen=True)
class WeakCheck:
    task_id: str
    check_id: str
    name: str
    passed_by: str


@dataclass(frozen=True)
class Audit:
    store: Path
    apps: int
    working: int
    plantings: list[PlantedDefect]
    bugs: list[PlantedBug]
    checks: int
    weak_checks: list[WeakCheck]
    faults: int  # samples without a result, which the figures therefore lack


@dataclass
class _AuditedSample:
    score: float | None
    working: bool
    measurements: dict[str, float]
    findings: dict[str, set[tuple[str, str]]]
    repeatable: bool = True
    behaviour: list[object] = field(default_factory=list)  # all that its steps and checks showed
    lines_not_run: dict[str, set[int]] = field(default_factory=dict)  # by file


def subjects(config: Config) -> tuple[list[Sample], list[Task]]:
    """The apps and the tasks that a configuration names."""
    if config.models:
        raise UsageError("audit plants defects in apps that exist. Give responses= in place of models=.")
    if config.responses:
        plan = FilePlan(config)
        return list(plan.samples()), list(plan.tasks.values())
    if not config.tasks:
        raise UsageError("Nothing to audit. Give responses= for the evaluator, tasks= for their checks, or both.")
    tasks = list(read_tasks(config.tasks, config.columns))
    chosen = stratified(tasks, config.limit or len(tasks), config.seed)
    kept = {task.id: task for task in tasks if task.id in chosen}
    return [], list(with_specs(config, kept, []) if config.tests else kept.values())


def audit(samples: Sequence[Sample], tasks: Sequence[Task], evaluate: Evaluate) -> Audit:
    intact, faults = _outcomes(evaluate(samples)) if samples else ({}, 0)
    working = [sample for sample in samples if intact[id_of(sample)].working]
    planted = [
        (sample, defect, _sample(f"{sample.model} + {defect.name}", sample.task, app, sample.index))
        for sample in working
        for defect in DEFECTS
        if sample.answer and (app := defect.plant(extract_app(sample.answer), intact[id_of(sample)].measurements))
    ]
    mutated = [
        (sample, mutation, _sample(f"{sample.model} + {mutation.name}", sample.task, mutation.app, sample.index))
        for sample in working
        if sample.answer and intact[id_of(sample)].repeatable
        for mutation in mutations(extract_app(sample.answer), intact[id_of(sample)].lines_not_run)
    ]
    idle = [_sample(name, task, app) for task in tasks if task.checks for name, app in decoys(task).items()]
    if not planted and not idle:
        raise UsageError("Nothing to audit: no app works without a build or a server, and no task has test_cases.")
    store = evaluate([*(each[2] for each in (*planted, *mutated)), *idle])
    broken, more_faults = _outcomes(store)
    passed = query(store, "SELECT task_id, check_id, name, model FROM checks WHERE passed ORDER BY ALL").to_pylist()
    decoy_names = {each.model for each in idle}
    weak = [WeakCheck(*row.values()) for row in passed if row["model"] in decoy_names]
    return Audit(
        store=Path(store.root),
        apps=len(samples),
        working=len(working),
        plantings=[_planting(each, defect, intact[id_of(each)], broken[id_of(twin)]) for each, defect, twin in planted],
        bugs=[_bug(each, edit, intact[id_of(each)], broken[id_of(twin)]) for each, edit, twin in mutated],
        checks=sum(len(task.checks) for task in tasks),
        weak_checks=[*weak, *_needing_motion(tasks)],
        faults=faults + more_faults,
    )


def _sample(model: str, task: Task, app: App, index: int = 0) -> Sample:
    return Sample(model=model, task=task, index=index, answer=Answer(files=app.files))


def _planting(sample: Sample, defect: Defect, intact: _AuditedSample, broken: _AuditedSample) -> PlantedDefect:
    named = bool(broken.findings[defect.kind.name] - intact.findings[defect.kind.name])
    return PlantedDefect(defect.name, *id_of(sample), intact.score or 0, broken.score, named)


def _bug(sample: Sample, mutation: Mutation, intact: _AuditedSample, broken: _AuditedSample) -> PlantedBug:
    """A finding is new if there are more of its kind, since an edit may reword one that was there."""
    kinds = sorted(kind for kind, found in broken.findings.items() if len(found) > len(intact.findings[kind]))
    changed = broken.score is not None and (bool(kinds) or broken.behaviour != intact.behaviour)
    edit = (*id_of(sample), mutation.file, mutation.line, mutation.old, mutation.new)
    return PlantedBug(mutation.name, *edit, changed, intact.score or 0, broken.score, " ".join(kinds))


def _outcomes(store: Store) -> tuple[Mapping[SampleId, _AuditedSample], int]:
    def rows(columns: str, source: str) -> Iterator[tuple[SampleId, Any]]:
        for row in query(store, f"SELECT model, task_id, sample, {columns} FROM {source}").to_pylist():
            model, task_id, sample, *rest = row.values()
            yield (model, task_id, sample), rest

    found, faults = {}, 0
    for name, (score, outcome, real_time) in rows("score, outcome, real_time", "samples"):
        found[name] = _AuditedSample(score, outcome == "scored" and score > 0, {}, defaultdict(set), not real_time)
        faults += outcome in ("harness_fault", "pending")
    for name, (usable,) in rows("value", "dimensions WHERE dimension = 'usable'"):
        found[name].working &= usable == 1
    for name, _ in rows("path", "built_files"):  # a defect cannot be planted through a build or a server
        found[name].working = False
    for name, (measured, value) in rows("name, value", "measurements"):
        found[name].measurements[measured] = value
    for name, (kind, element, detail) in rows("kind, element, detail", "findings"):
        found[name].findings[kind].add((element, detail))
    for name, seen in rows("action, target, effect, state, screenshot", "steps ORDER BY step"):
        found[name].behaviour.append(seen)
    for name, seen in rows("check_id, passed", "checks ORDER BY check_id"):
        found[name].behaviour.append(seen)
    for name, (file, lines) in rows("file, lines_not_run", "coverage"):
        found[name].lines_not_run[file] = set(lines)
    return found, faults


def needs_motion(check: Check) -> bool:
    """Whether it wants two screenshots to differ with nothing done between them."""
    acted = True
    for step in check.steps:
        if step.action == "assert_screenshot_changed" and not acted:
            return True
        if step.action in ("screenshot", "assert_screenshot_changed"):
            acted = False
        acted |= step.action in ACTIONS and step.action not in ("wait", "wait_for")
    return False


def _needing_motion(tasks: Sequence[Task]) -> Iterator[WeakCheck]:
    for task in tasks:
        yield from (WeakCheck(task.id, check.id, check.name, MOVING) for check in task.checks if needs_motion(check))
