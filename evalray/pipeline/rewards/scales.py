"""From how far an answer got to a reward between 0 and 1. docs/rewards.md gives the rules."""

from dataclasses import dataclass
from typing import Any, Protocol

from evalray.core.outcomes import HarnessFault, Outcome, UsageError
from evalray.core.samples import Answer, Sample
from evalray.core.tasks import Task
from evalray.core.traces import Trace, Verdict
from evalray.models import Models
from evalray.pipeline.config import Config
from evalray.pipeline.evaluation import Evaluation
from evalray.pipeline.rewards.attempt.activity import attempt_in
from evalray.pipeline.rewards.attempt.request import read_prompt
from evalray.pipeline.rewards.settings import RewardWeights
from evalray.stages.judge import FiveDimensions
from evalray.stages.reward_scale import RewardScale

Grade = dict[str, Any]
"""Trainers average each numeric key over a batch, so a scale gives all its keys on every path, and no None."""

_CUT_OFF = 0.5
_INERT = 0.39  # the share that a page keeps when nothing on it can be used, as in the score
_SHOWS_SOMETHING = 0.1  # the share of rendering that any page earns, so that it is above a blank one


class Scale(Protocol):
    def blank(self, task: Task) -> Grade:
        """Every key, as after a fault of ours. Raises `UsageError` if the task cannot be graded."""

    async def grade(self, sample: Sample, evaluate: Evaluation) -> Grade:
        """Raises `HarnessFault` where the fault is not the answer's."""


def scale_of(config: Config, weights: RewardWeights) -> Scale:
    own = config.recipe.reward_scale(has_judge=bool(config.judge))
    return _RecipeScale(own) if own else _AppScale(config, weights)


def _blank(*numbers: str, **texts: str) -> Grade:
    ending = {"fault": 1.0, "outcome": Outcome.HARNESS_FAULT.value, "reason": ""}
    return {"score": None, **dict.fromkeys(numbers, 0.0), **ending, **texts}


def _graded(score: float, outcome: Outcome, reason: str | None, **numbers: float | None) -> Grade:
    parts = {name: round(float(value or 0), 6) for name, value in {"score": score, **numbers}.items()}
    return parts | {"fault": 0.0, "outcome": outcome.value, "reason": (reason or "")[:1000]}


@dataclass(frozen=True)
class _AppScale:
    config: Config
    weights: RewardWeights

    def blank(self, task: Task) -> Grade:
        return _blank(*RewardWeights.model_fields, "attempt", "degraded", rubric="+".join(self._counted(task)))

    async def grade(self, sample: Sample, evaluate: Evaluation) -> Grade:
        attempt = (await evaluate(sample)).attempt
        if not attempt.outcome.final:
            raise HarnessFault(attempt.reason)
        app, trace, parts = attempt.app, attempt.trace or Trace(), self._counted(sample.task)
        in_use, losses = await self._in_use(sample.task, trace, attempt.verdict) if attempt.verdict else ({}, [])
        values = {
            "extraction": 0 if attempt.outcome is Outcome.NO_APP else _CUT_OFF if app and app.cut_off else 1,
            "build": float(app is not None),
            **in_use,
        }
        score = sum(weight * values.get(name, 0) for name, weight in parts.items()) / sum(parts.values())
        kinds = ", ".join(dict.fromkeys(finding.kind for finding in trace.findings))
        cut_off = "the answer is cut off" if app and app.cut_off else None
        reason = "; ".join(filter(None, [attempt.reason or kinds, cut_off, *losses]))
        return self.blank(sample.task) | _graded(score, attempt.outcome, reason, **values, degraded=trace.degraded)

    @property
    def _by_dimensions(self) -> bool:
        """Any other judge's whole score stands for the checks."""
        return isinstance(self.config.recipe.judge, FiveDimensions)

    def _counted(self, task: Task) -> dict[str, float]:
        """The weights of the parts that apply. They follow from the task and the settings, never from the answer."""
        recipe, rubric = self.config.recipe, self.config.rubric(task)
        if rubric is None:
            raise UsageError(f"recipe {recipe.name} needs a task with {recipe.judge.needs}.")
        measures = set(rubric.partition("@")[0].split("+"))
        applies = {
            "interaction": _wants_use(task),
            "checks": not self._by_dimensions or bool(measures - {"probe", "visual"}),
            "visual": bool(self.config.judge) and recipe.judge.grades_design,
        }
        if not (parts := {name: weight for name, weight in self.weights if weight and applies.get(name, True)}):
            raise UsageError("none of the parts that have a weight can be measured on this task. See reward.weights.")
        return parts

    async def _in_use(self, task: Task, trace: Trace, verdict: Verdict) -> tuple[dict[str, float], list[str]]:
        """The parts, and why they are below 1.

        A page with nothing on it has no faults, and many checks only look for words. So all that a page earns is
        scaled by whether it can be used, and by how far it attempts what was asked.
        """
        probed = verdict if self._by_dimensions else await FiveDimensions()(task, trace, lambda _: b"", Models())
        dimensions, attempt = probed.dimensions, attempt_in(trace)
        usable, losses = dimensions["usable"] or 0, list(attempt.reasons)
        if usable > _INERT and _wants_use(task) and not trace.measurements.get("uses"):
            usable = _INERT
            losses.append("nothing on the page responds")
        elif usable < 1:
            losses.append(probed.notes["usable"])
        values = {
            "rendering": dimensions["rendering"],
            "interaction": dimensions["interaction"],
            "checks": dimensions["functionality"] if self._by_dimensions else (verdict.score or 0) / 100,
            "visual": verdict.dimensions.get("visual_design", verdict.dimensions.get("appearance")),
        }
        if "checks" in (counted := self._counted(task)) and (values["checks"] or 0) < 1:
            losses.append(verdict.notes.get("functionality") or f"the tests give {values['checks'] or 0:.0%}")
        if "visual" in counted and (values["visual"] or 0) < 1:
            losses.append(f"the judge gives the design {values['visual'] or 0:.0%}")
        parts = {name: attempt.value * usable * (value or 0) for name, value in values.items()}
        if usable:
            parts["rendering"] += _SHOWS_SOMETHING * (1 - parts["rendering"])
        return parts | {"attempt": attempt.value}, losses


def _wants_use(task: Task) -> bool:
    """A clock or a page of text need not respond."""
    return task.has_interaction and (not task.prompt or read_prompt(task.prompt).wants_use)


@dataclass(frozen=True)
class _RecipeScale:
    scale: RewardScale

    def blank(self, task: Task) -> Grade:
        self.scale.validate(task)
        return _blank(*self.scale.numbers, **dict.fromkeys(self.scale.texts, ""))

    async def grade(self, sample: Sample, evaluate: Evaluation) -> Grade:
        graded = await self.scale(sample.task, sample.answer or Answer(), evaluate.context(sample))
        if not 0 <= graded.score <= 1:
            raise HarnessFault(f"{type(self.scale).__name__} gave the reward {graded.score}, not one from 0 to 1")
        numbers = _graded(graded.score, graded.outcome, graded.reason, **graded.numbers)
        return self.blank(sample.task) | numbers | graded.texts
