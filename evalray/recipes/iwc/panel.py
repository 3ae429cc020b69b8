"""IWC-Bench's judge: a debate each on aesthetics and on usability, and a ruling on each criterion."""

import asyncio
from statistics import fmean
from typing import ClassVar

from pydantic import BaseModel, Field

from evalray.exploring import Probes, Trace
from evalray.judging import (
    CitedSteps,
    Evidence,
    Judge,
    JudgeInput,
    Model,
    Models,
    PromptLimits,
    Reason,
    Requirements,
    Task,
    TraceSummary,
    Verdict,
    blockquote,
    describe_rulings,
    gather_all,
    judge_prompt,
    require_complete,
    share_met,
    weights_suffix,
)
from evalray.recipes import HarnessFault, Record, Role
from evalray.recipes.iwc import GuidedExploration

_SHOWN = {"aesthetics": JudgeInput.from_screenshots, "usability": JudgeInput.from_steps}
_TOP = 100


class _Point(BaseModel):
    claim: Reason
    steps: CitedSteps


class _Case(BaseModel):
    points: list[_Point] = Field(json_schema_extra={"maxItems": 6})  # a side may have nothing to say


class PanelWeights(Record):
    aesthetics: float = Field(1, ge=0, allow_inf_nan=False)  # the weight of looks
    usability: float = Field(1, ge=0, allow_inf_nan=False)  # the weight of ease of use
    requirements: float = Field(1, gt=0, allow_inf_nan=False)  # the weight of the criteria


class Panel(Judge):
    needs: ClassVar[str] = "criteria, or a prompt to draft them from"
    requires = (GuidedExploration | Probes,)

    votes: int = Field(5, ge=1)  # votes of the final judge. From 3 on, the highest and the lowest are dropped
    weights: PanelWeights = PanelWeights()  # other weights add a suffix to the rubric, such as `iwc@3f9a1c`
    limits: PromptLimits = PromptLimits()
    requirements: Requirements = Requirements()

    @property
    def roles(self) -> tuple[Role, ...]:
        return ("judge",)

    def rubric(self, task: Task, *, has_model: bool) -> str | None:
        source = self.requirements.source(task)
        return source and "iwc" + "+drafted" * (source == "drafted") + weights_suffix(self.weights)

    async def __call__(self, task: Task, trace: Trace, evidence: Evidence, models: Models) -> Verdict:
        summary = TraceSummary(trace, evidence)
        criteria = await self.requirements.criteria(task, models)
        debates = asyncio.gather(*(self._debate(name, task, summary, models.role("judge")) for name in _SHOWN))
        rulings, grades = await asyncio.gather(self.requirements(criteria, task, summary, models), debates)
        marks = dict(zip(_SHOWN, grades, strict=True))
        failed = {name: note for name, (value, note) in marks.items() if value is None}
        marks["requirements"] = share_met(rulings), describe_rulings(rulings)
        values = {name: value for name, (value, _) in marks.items()}
        notes = {name: note for name, (_, note) in marks.items()}
        verdict = require_complete(Verdict(score=0, dimensions=values, notes=notes, rulings=rulings), failed)
        total = fmean([values[name] or 0 for name, _ in self.weights], [weight for _, weight in self.weights])
        return verdict.model_copy(update={"score": round(100 * total, 4)})

    async def _debate(self, name: str, task: Task, summary: TraceSummary, model: Model) -> tuple[float | None, str]:
        if summary.blank_at is not None:
            return 0, f"the page is blank (step {summary.blank_at})"
        shown = _SHOWN[name](task, summary, self.limits)
        system = judge_prompt(__name__, "final_judge", name)
        try:
            cases = await gather_all(self._argue(side, name, shown, model) for side in ("advocate", "critic"))
            grades = await gather_all(shown.grade(model, system, *cases, top=_TOP, draw=n) for n in range(self.votes))
        except HarnessFault as fault:
            return None, str(fault)
        grades.sort(key=lambda grade: grade.score)
        kept = grades[1:-1] or grades
        votes = ", ".join(f"{grade.score:g}" for grade in grades)
        return fmean(grade.score for grade in kept) / _TOP, f"{grades[len(grades) // 2].note}. Votes: {votes}"

    async def _argue(self, side: str, name: str, shown: JudgeInput, model: Model) -> str:
        def check(case: _Case) -> None:
            for point in case.points:
                shown.check_cited(point.steps)

        messages = shown.messages(judge_prompt(__name__, side, "case", name))
        case = await model.ask(messages, _Case, role=side, check=check)
        points = "\n".join(f"Steps {point.steps}: {point.claim}" for point in case.points) or "(no points)"
        return f"The {side} says:\n{blockquote(points, self.limits.characters // 10)}"
