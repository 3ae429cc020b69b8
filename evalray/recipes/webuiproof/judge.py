"""WebUIProof's accuracy over a task's prose tests, and its grade for appearance."""

import asyncio
from typing import ClassVar, Literal

from pydantic import BaseModel, Field

from evalray.exploring import Trace
from evalray.judging import (
    CitedSteps,
    Criterion,
    Evidence,
    Grade,
    Judge,
    JudgeInput,
    Models,
    PromptLimits,
    ProseTest,
    Reason,
    Ruling,
    Task,
    TraceSummary,
    Verdict,
    judge_prompt,
    require_complete,
    share_met,
    untested,
)
from evalray.recipes import HarnessFault, resource
from evalray.recipes.webuiproof.tester import ProseTests, described

_VALUES = {"YES": 1.0, "PARTIAL": 0.5, "NO": 0.0}
_TOP = 5
_LONGEST_TEST = 8000


class _Answer(BaseModel):
    reason: Reason
    steps: CitedSteps
    answer: Literal["YES", "PARTIAL", "NO", "UNKNOWN"]


class _Appearance(Grade):
    score: float = Field(ge=1, le=_TOP, strict=True, json_schema_extra={"enum": list(range(1, _TOP + 1))})


class ProseAccuracy(Judge):
    views_sql = resource(__name__, "views.sql")

    needs: ClassVar[str] = "prose_tests, as WebUIProof's and WebGen-Bench's have"
    requires = (ProseTests,)
    grades_design = True

    limits: PromptLimits = PromptLimits(screenshots=4)

    def rubric(self, task: Task, *, has_model: bool) -> str | None:
        """The appearance grade stands beside the score, so a judge does not change the scale."""
        return "webuiproof" if task.prose_tests else None

    async def __call__(self, task: Task, trace: Trace, evidence: Evidence, models: Models) -> Verdict:
        rulings = await asyncio.gather(*(self._rule(test, trace, evidence, models) for test in task.prose_tests))
        share, grade, note = share_met(rulings), None, ""
        if models.has("judge"):
            grade, note = await self._appearance(task, trace, evidence, models)
        verdict = Verdict(
            score=None if share is None else 100 * share,
            dimensions={"accuracy": share, "appearance": grade and grade / _TOP},
            notes={"appearance": note} if note else {},
            rulings=tuple(rulings),
        )
        return require_complete(verdict, {"appearance": note} if note and grade is None else {})

    async def _rule(self, test: ProseTest, trace: Trace, evidence: Evidence, models: Models) -> Ruling:
        criterion = Criterion(id=test.id, text=f"{test.objective} {test.expected}".strip(), category=test.category)
        episode = next((episode for episode in trace.episodes if episode.episode == test.id), None)
        # An agent that has no steps left is made to answer, and its NO may only mean that it did not get there.
        if episode and episode.answer and (episode.answer == "YES" or episode.ended != "out of steps"):
            return criterion.ruled(_VALUES[episode.answer], episode.reason or "", episode.steps)
        if episode:
            summary = TraceSummary(trace, evidence, test.id).for_criterion(test.id)
            try:
                late = await self._from_the_record(test, summary, models)
            except HarnessFault as fault:
                return criterion.ruled(None, str(fault))
            reason = f"The agent did not finish. {late.reason}"
            if late.answer == "UNKNOWN":
                return untested(criterion, reason, late.steps, described(test, _LONGEST_TEST))
            return criterion.ruled(_VALUES[late.answer], reason, late.steps)
        if (blank_at := TraceSummary(trace, evidence).blank_at) is not None:
            return criterion.ruled(0, "the page is blank", [blank_at])
        return criterion.ruled(None, "no agent carried this test out: the recipe needs ProseTests in `explore`")

    async def _from_the_record(self, test: ProseTest, summary: TraceSummary, models: Models) -> _Answer:
        """The evidence of an agent that kept failing, or that had no steps left, is still judged."""
        limits = self.limits if models.has("judge") else self.limits.model_copy(update={"screenshots": 0})
        shown = JudgeInput.from_steps(Task(id=""), summary, limits)
        return await models.role("judge" if models.has("judge") else "agent").ask(
            shown.messages(judge_prompt(__name__, "prose"), described(test, limits.characters // 5)),
            _Answer,
            role="judge",
            check=lambda answer: shown.check_cited(answer.steps),
        )

    async def _appearance(
        self, task: Task, trace: Trace, evidence: Evidence, models: Models
    ) -> tuple[float | None, str]:
        summary = TraceSummary(trace, evidence)
        if summary.blank_at is not None and not trace.episodes:
            return 1, f"the page is blank (step {summary.blank_at})"
        shown = JudgeInput.from_screenshots(task, summary, self.limits)
        try:
            grade = await models.role("judge").ask(
                shown.messages(judge_prompt(__name__, "appearance")),
                _Appearance,
                role="judge",
                check=lambda grade: shown.check_cited(grade.steps),
            )
        except HarnessFault as fault:
            return None, str(fault)
        return grade.score, grade.note
