"""The share of a task's requirements that an app meets."""

from typing import ClassVar

from evalray.judging import (
    Evidence,
    Judge,
    Models,
    Probes,
    Task,
    Trace,
    TraceSummary,
    Verdict,
    describe_rulings,
    require_complete,
    share_met,
)
from evalray.recipes.verify.requirements import TestedRequirements


class RequirementsMet(Judge):
    needs: ClassVar[str] = "criteria, a checklist, or a prompt to draft requirements from"
    requires = (Probes,)

    requirements: TestedRequirements = TestedRequirements()

    def rubric(self, task: Task, *, has_model: bool) -> str | None:
        return self.requirements.source(task)

    async def __call__(self, task: Task, trace: Trace, evidence: Evidence, models: Models) -> Verdict:
        criteria = await self.requirements.criteria(task, models)
        rulings = await self.requirements(criteria, task, TraceSummary(trace, evidence), models)
        met = share_met(rulings)
        decided = sum(ruling.value is not None for ruling in rulings) / len(rulings)
        verdict = Verdict(
            score=None if met is None else round(100 * met, 4),
            dimensions={"requirements": met, "decided": decided},
            notes={"requirements": describe_rulings(rulings)},
            rulings=rulings,
        )
        return require_complete(verdict)
