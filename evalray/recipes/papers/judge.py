"""I-WebGenBench's 100 points, and a ruling on each interaction point."""

import asyncio
from dataclasses import replace
from typing import ClassVar

from pydantic import BaseModel

from evalray.exploring import UNCAUGHT_ERROR, Trace
from evalray.judging import (
    Criterion,
    Evidence,
    Grade,
    Judge,
    JudgeInput,
    Model,
    Models,
    PromptLimits,
    Requirements,
    Task,
    TraceSummary,
    Verdict,
    describe_rulings,
    judge_prompt,
    require_complete,
    share_met,
)
from evalray.recipes import HarnessFault, Role
from evalray.recipes.papers.sweep import ControlSweep
from evalray.recipes.papers.tasks import Paper, paper_of

_POINTS = {"visual": 30, "interaction": 40, "topic": 15, "clarity": 10}
_BY_RULE, _WITH_ERRORS = 5, 3
_REFERENCE = (
    "The last {count} pictures are not of this app. They show a reference app for the same specification, which "
    "deserves full points. Use it to set your scale; another design can be as good. Cite only this app's steps."
)

_Marks = dict[str, tuple[float | None, str]]


class _Grades(BaseModel):
    visual: Grade
    interaction: Grade
    topic: Grade
    clarity: Grade


class PaperJudge(Judge):
    needs: ClassVar[str] = "a paper or a specification"
    requires = (ControlSweep,)

    limits: PromptLimits = PromptLimits(characters=100_000, screenshots=14)
    requirements: Requirements = Requirements()

    @property
    def roles(self) -> tuple[Role, ...]:
        return ("judge",)

    def rubric(self, task: Task, *, has_model: bool) -> str | None:
        if not task.prompt:
            return None
        return "iwebgen+reference" if paper_of(task).reference else "iwebgen"

    async def __call__(self, task: Task, trace: Trace, evidence: Evidence, models: Models) -> Verdict:
        paper, summary = paper_of(task), pictured_by_the_sweep(trace, evidence)
        # A specification is longer than most requests, and its end matters most.
        shown = JudgeInput.from_steps(task, summary, self.limits, request_limit=self.limits.characters // 4)
        if beside := tuple(map(evidence, paper.reference_screenshots)):
            text = f"{shown.text}\n\n{_REFERENCE.format(count=len(beside))}"
            shown = replace(shown, text=text, images=shown.images + beside)
        marks, rulings = await asyncio.gather(
            _graded(shown, summary, models.role("judge")),
            self.requirements(_criteria(task, paper), task, summary, models),
        )
        failed = {name: note for name, (value, note) in marks.items() if value is None}
        marks |= {
            "rule": _by_rule(trace, summary),
            "interaction_points": (share_met(rulings), describe_rulings(rulings)),
        }
        total = sum(points * (marks[name][0] or 0) for name, points in (_POINTS | {"rule": _BY_RULE}).items())
        verdict = Verdict(
            score=round(total, 4),
            dimensions={name: value for name, (value, _) in marks.items()},
            notes={name: note for name, (_, note) in marks.items()},
            rulings=rulings,
        )
        return require_complete(verdict, failed)


def pictured_by_the_sweep(trace: Trace, evidence: Evidence) -> TraceSummary:
    """The sweep's keyframes show each module and a control at work in it, so they go before most of the probes'."""
    steps = tuple(
        each.model_copy(update={"keyframe": False}) if each.episode == "probes" and each.action != "scroll" else each
        for each in trace.steps
    )
    return TraceSummary(trace.model_copy(update={"steps": steps}), evidence)


def _criteria(task: Task, paper: Paper) -> list[Criterion]:
    points = paper.specification.interactions if paper.specification else ()
    return [
        *(
            Criterion(id=f"i{number}", text=str(each), category="interaction", model_written=bool(paper.written_by))
            for number, each in enumerate(points, 1)
        ),
        *(Criterion(id=f"c{number}", text=text) for number, text in enumerate(task.criteria, 1)),
    ]


def _by_rule(trace: Trace, summary: TraceSummary) -> tuple[float, str]:
    if summary.blank_at is not None:
        return 0, f"the page is blank (step {summary.blank_at})"
    if error := next(iter(trace.found(UNCAUGHT_ERROR)), None):
        return _WITH_ERRORS / _BY_RULE, f"an error was not caught (step {error.step})"
    return 1, "no error was left uncaught"


async def _graded(shown: JudgeInput, summary: TraceSummary, model: Model) -> _Marks:
    if summary.blank_at is not None:
        return dict.fromkeys(_POINTS, (0, f"the page is blank (step {summary.blank_at})"))

    def check(grades: _Grades) -> None:
        for name, grade in grades:
            shown.check(grade, _POINTS[name], f"{name}.score")

    messages = shown.messages(judge_prompt(__name__, "score"))
    try:
        grades = await model.ask(messages, _Grades, role="judge", check=check)
    except HarnessFault as fault:
        return dict.fromkeys(_POINTS, (None, str(fault)))
    return {name: (grade.score / _POINTS[name], grade.note) for name, grade in grades}
