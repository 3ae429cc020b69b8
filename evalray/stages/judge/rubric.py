"""HTMLCure's five dimensions, each by a stated rule over the stored trace. docs/scoring.md gives the rules."""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Self

from pydantic import Field, PrivateAttr

from evalray.browser.pictures import Screenshot
from evalray.core.criteria import Ruling
from evalray.core.findings import FindingKind
from evalray.core.keys import content_key
from evalray.core.outcomes import HarnessFault
from evalray.core.record import Record
from evalray.core.stages import Evidence, Stage
from evalray.core.tasks import Task
from evalray.core.traces import Trace, Verdict
from evalray.core.wording import asks_for_motion
from evalray.models import Models
from evalray.stages.explore import Accessibility, FirstLook, Laws, Probes, ScriptedChecks, Viewports
from evalray.stages.explore.detectors import built_in_kinds, known_kinds
from evalray.stages.explore.findings.accessibility import ACCESSIBILITY
from evalray.stages.explore.findings.blank_page import BLANK_PAGE
from evalray.stages.explore.findings.dead_control import DEAD_CONTROL
from evalray.stages.explore.findings.uncaught_error import UNCAUGHT_ERROR
from evalray.stages.judge.base import Judge, require_complete, weights_suffix
from evalray.stages.judge.pass_rate import pass_rate
from evalray.stages.judge.requirements import Requirements, describe_rulings, share_met
from evalray.stages.judge.trace_summary import TraceSummary
from evalray.stages.judge.visual import grade_design

_UNUSABLE = 0.39  # the share of its points that an unusable page keeps
_LINK = re.compile(r"a[#. ]|a$")  # as an element is named
_DIMENSIONS = ("rendering", "interaction", "code_quality", "functionality", "visual_design")
_ACTIVITIES = {
    "look": FirstLook,
    "viewports": Viewports,
    "probes": Probes,
    "checks": ScriptedChecks,
    "laws": Laws,
    "accessibility": Accessibility,
}
_MARKUP = {
    "has_doctype": "a doctype",
    "has_title": "a title",
    "has_language": "a lang attribute",
    "has_viewport": "a viewport tag",
    "has_structure": "a heading or landmark",
    "has_unique_ids": "unique ids",
}
_AXE_RULES = {"html-has-lang": "has_language", "document-title": "has_title"}  # that ask what the markup's count does


class Weights(Record):
    rendering: float = Field(10, gt=0)  # points for loading and drawing without errors
    visual_design: float = Field(20, ge=0)  # points for looks, which need a judge
    functionality: float = Field(55, ge=0)  # points for passing checks and criteria
    interaction: float = Field(10, ge=0)  # points for controls that work
    code_quality: float = Field(5, ge=0)  # points for marks of sound code


class FiveDimensions(Judge):
    requires = (FirstLook | Probes,)
    grades_design = True

    weights: Weights = Weights()
    requirements: Requirements | None = Requirements(draft=0)  # with a judge, rules on the task's criteria
    _left_out: tuple[str, ...] = PrivateAttr(())
    _added_kinds: tuple[FindingKind, ...] = PrivateAttr(())

    def given(self, activities: Sequence[Stage]) -> Self:
        judge = self.model_copy()
        judge._left_out = tuple(
            name for name, kind in _ACTIVITIES.items() if not any(isinstance(run, kind) for run in activities)
        )
        judge._added_kinds = tuple(set(known_kinds(activities).values()) - set(built_in_kinds().values()))
        return judge

    def untested(self, *, has_model: bool) -> Mapping[str, str]:
        others = {"prose_tests": "Use recipe=webuiproof agent=MODEL.", "checklist": "Use recipe=checklist judge=MODEL."}
        return others if has_model else {"criteria": "Set judge=MODEL.", **others}

    def rubric(self, task: Task, *, has_model: bool) -> str:
        parts = (
            "look" if "probes" in self._left_out else "probe",
            "checks" * self._checks(task),
            self._criteria_source(task) if has_model else None,
            "visual" * has_model,
        )
        lacking = "".join(f"@no-{name}" for name in self._left_out if name not in ("probes", "checks"))
        return "+".join(filter(None, parts)) + weights_suffix(self.weights) + lacking + _kinds_suffix(self._added_kinds)

    def _checks(self, task: Task) -> bool:
        return bool(task.checks) and "checks" not in self._left_out

    def _criteria_source(self, task: Task) -> str | None:
        """None are drafted for a task whose checks say what it must do."""
        source = self.requirements.source(task) if self.requirements else None
        return None if source == "drafted" and self._checks(task) else source

    async def __call__(self, task: Task, trace: Trace, evidence: Evidence, models: Models) -> Verdict:
        counts = Counter(map(trace.kind_of, trace.findings))
        if "probes" in self._left_out:  # they are what tells a blank page
            pictures = (Screenshot(evidence(step.screenshot)) for step in trace.steps if step.screenshot)
            counts[BLANK_PAGE] = all(picture.flat for picture in pictures)
        values = _measured(task, trace, counts - _counted_in_markup(trace), self._left_out)
        notes = _notes(task, trace, counts)
        rulings: tuple[Ruling, ...] = ()
        failed: dict[str, str] = {}
        if models.has("judge") and self.requirements and self._criteria_source(task):
            criteria = await self.requirements.criteria(task, models)
            rulings = await self.requirements(criteria, task, TraceSummary(trace, evidence), models)
            met, passed = share_met(rulings), values["functionality"]
            values["functionality"] = met if met is None or passed is None else (met + passed) / 2
            notes["functionality"] = "; ".join(filter(None, [notes.get("functionality"), describe_rulings(rulings)]))
        if models.has("judge") and counts[BLANK_PAGE]:
            values["visual_design"] = 0.0
        elif models.has("judge"):
            try:
                graded = await grade_design(task, trace, evidence, models.role("judge"))
                values["visual_design"], notes["visual_design"] = graded
            except HarnessFault as fault:
                failed["visual_design"] = str(fault)
        values["usable"], notes["usable"] = _usability(task, trace, counts)
        return self.weighed(
            task, require_complete(Verdict(score=0, dimensions=values, notes=notes, rulings=rulings), failed)
        )

    def weighed(self, task: Task, verdict: Verdict) -> Verdict:
        """The verdict, with the total of its dimensions."""
        weights, values = self.weights.model_dump(), dict(verdict.dimensions)
        if not task.has_interaction and values["functionality"] is not None:
            weights["functionality"] += weights.pop("interaction")
        elif not task.has_interaction:
            # Rendering takes the weight, and a fault must not cost more for that than it does in an app with controls.
            weights["rendering"] += weights.pop("interaction")
            if values["usable"] == 1:
                values["rendering"] = (values["rendering"] or 0) ** (self.weights.rendering / weights["rendering"])
        measured = [(weight, value) for name, weight in weights.items() if (value := values[name]) is not None]
        total = sum(weight * value for weight, value in measured) / sum(weight for weight, _ in measured)
        return verdict.model_copy(update={"score": round(100 * total * (verdict.dimensions["usable"] or 0), 4)})


def _kinds_suffix(kinds: Sequence[FindingKind]) -> str:
    """Kinds of a plug-in that take points make another scale. Their wording does not."""
    costs = sorted(
        (kind.name, kind.dimension, kind.cost, kind.usable) for kind in kinds if kind.cost or kind.usable < 1
    )
    return f"@kinds-{content_key(costs)[:6]}" if costs else ""


def _in_order(counts: Counter[FindingKind]) -> list[FindingKind]:
    """A fixed order, since the last digits of a product depend on it."""
    return sorted((kind for kind, count in counts.items() if count), key=lambda kind: kind.order)


def _counted_in_markup(trace: Trace) -> Counter[FindingKind]:
    """A missing `lang` or title costs its seventh of code quality, and is not charged again as a finding."""
    lacking = {rule for rule, name in _AXE_RULES.items() if trace.measurements.get(name) == 0}
    found = trace.found(ACCESSIBILITY)
    return Counter(trace.kind_of(finding) for finding in found if finding.detail.partition(":")[0] in lacking)


def _working(measured: Mapping[str, float]) -> float:
    return max(measured.get("controls_working", 0), 1) if measured.get("responses") else 0


def _measured(
    task: Task, trace: Trace, counts: Counter[FindingKind], left_out: Sequence[str]
) -> dict[str, float | None]:
    measured = trace.measurements
    working = _working(measured)
    values = {"rendering": 1.0}
    if task.has_interaction and "probes" not in left_out:
        values["interaction"] = working / (working + measured.get("controls_failing", 0)) if working else 0.0
    if "look" not in left_out:
        values["code_quality"] = (1 + sum(measured.get(name, 0) for name in _MARKUP)) / (1 + len(_MARKUP))
    if trace.checks:
        values["functionality"] = pass_rate(trace)
    # A finding always costs something, so it moves to rendering where its own dimension has nothing to lose.
    spent = {name for name in _DIMENSIONS if not values.get(name)}
    for kind in _in_order(counts):
        values["rendering" if kind.dimension in spent else kind.dimension] *= (1 - kind.cost) ** math.sqrt(counts[kind])
    return {name: values.get(name) for name in _DIMENSIONS}


def _usability(task: Task, trace: Trace, counts: Counter[FindingKind]) -> tuple[float, str]:
    """The factor on the total, and why."""
    measured = trace.measurements
    limits = [(kind.usable, kind.usable_note or kind.explanation) for kind in _in_order(counts) if kind.usable < 1]
    if measured.get("controls_failing") and not measured["uses"]:
        limits.append((_UNUSABLE, "every control is dead or blocked"))
    if _only_links_work(trace):
        limits.append((_UNUSABLE, "every button is dead, and only links work"))
    if task.has_interaction and counts[UNCAUGHT_ERROR] and not measured.get("responses", 1):
        limits.append((_UNUSABLE, "it throws, and nothing responds"))
    still = not (measured.get("responses", 1) or measured.get("loops"))
    if counts[UNCAUGHT_ERROR] and still and asks_for_motion(task.prompt or ""):
        limits.append((_UNUSABLE, "it throws, and its animation does not run"))
    return min(limits, key=lambda limit: limit[0], default=(1, "the page can be used"))


def _only_links_work(trace: Trace) -> bool:
    """One link must not save a page of dead buttons. A page that is mostly working links is another matter."""
    dead = sum(not _LINK.match(finding.element or "") for finding in trace.found(DEAD_CONTROL))
    used = (
        step.target or ""
        for step in trace.steps
        if step.effect not in (None, "", "validation") and step.action not in ("hover", "scroll")
    )
    return dead >= max(2, 2 * trace.measurements.get("controls_working", 0)) and all(map(_LINK.match, used))


def _shortfalls(task: Task, measured: Mapping[str, float]) -> dict[str, str]:
    """Why a dimension is under 1 before any finding is counted."""
    reasons = {}
    if lacking := [words for name, words in _MARKUP.items() if measured.get(name) == 0]:
        reasons["code_quality"] = f"lacks {', '.join(lacking)}"
    if task.has_interaction and measured.get("responses") == 0:
        reasons["interaction"] = "nothing responds"
    elif task.has_interaction and (failing := measured.get("controls_failing")):
        reasons["interaction"] = f"{failing:g} of {_working(measured) + failing:g} controls failed"
    return reasons


def _notes(task: Task, trace: Trace, counts: Counter[FindingKind]) -> dict[str, str]:
    costly = [kind for kind in _in_order(counts) if kind.cost]
    notes = {
        name: ", ".join(f"{counts[kind]} {kind.name}" for kind in costly if kind.dimension == name)
        for name in _DIMENSIONS
    }
    for name, shortfall in _shortfalls(task, trace.measurements).items():
        notes[name] = "; ".join(filter(None, [shortfall, notes[name]]))
    if not task.has_interaction:
        moved = f"{notes['interaction']} counted under rendering" * bool(notes["interaction"])
        notes["interaction"] = "; ".join(filter(None, ["not measured, as the task asks for no interaction", moved]))
    if trace.checks:
        notes["functionality"] = f"{sum(check.passed for check in trace.checks)} of {len(trace.checks)} checks pass"
    return {name: note for name, note in notes.items() if note}
