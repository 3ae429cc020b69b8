"""ArtifactsBench's checklist, scored item by item from what the exploration showed."""

import asyncio
from functools import partial
from typing import ClassVar

from pydantic import StrictBool

from evalray.exploring import Agent, Probes, Trace
from evalray.judging import (
    ChecklistItem,
    Criterion,
    Evidence,
    Grade,
    Judge,
    JudgeInput,
    Models,
    PromptLimits,
    Ruling,
    Task,
    TraceSummary,
    Verdict,
    blockquote,
    judge_prompt,
    require_complete,
    share_met,
    untested,
)
from evalray.recipes import HarnessFault, Role


class _ItemGrade(Grade):
    untested: StrictBool = False


class Checklist(Judge):
    needs: ClassVar[str] = "a checklist"
    requires = (Probes | Agent,)

    limits: PromptLimits = PromptLimits()

    @property
    def roles(self) -> tuple[Role, ...]:
        return ("judge",)

    def rubric(self, task: Task, *, has_model: bool) -> str | None:
        return "checklist" if task.checklist else None

    async def __call__(self, task: Task, trace: Trace, evidence: Evidence, models: Models) -> Verdict:
        summary = TraceSummary(trace, evidence)
        first = JudgeInput.from_steps(task, summary, self.limits)
        system = judge_prompt(__name__, "checklist")

        async def score(item: ChecklistItem) -> Ruling:
            text = "\n".join(filter(None, [item.title, item.description]))
            criterion = Criterion(id=item.id, text=text, weight=item.max_score)
            if summary.blank_at is not None:
                return criterion.ruled(0, "the page is blank", [summary.blank_at])
            question = (
                f"The item, worth 0 to {item.max_score:g} points:\n{blockquote(text, self.limits.characters // 10)}"
            )
            later = summary.for_criterion(item.id)
            shown = JudgeInput.from_steps(task, later, self.limits) if later.is_follow_up else first
            check = partial(shown.check, top=item.max_score)
            try:
                grade = await models.role("judge").ask(
                    shown.messages(system, question), _ItemGrade, role="judge", check=check
                )
            except HarnessFault as fault:
                return criterion.ruled(None, str(fault))
            if grade.untested or (later.broke_down and grade.score < item.max_score):
                return untested(criterion, grade.reason, grade.steps)
            return criterion.ruled(grade.score / item.max_score, grade.reason, grade.steps)

        rulings = tuple(await asyncio.gather(*map(score, task.checklist)))
        return require_complete(Verdict(score=round(100 * (share_met(rulings) or 0), 4), rulings=rulings))
