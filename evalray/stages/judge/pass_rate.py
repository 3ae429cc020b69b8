"""The weighted pass rate of the scripted checks."""

from collections.abc import Mapping

from evalray.core.stages import Evidence
from evalray.core.tasks import Task
from evalray.core.traces import Trace, Verdict
from evalray.models import Models
from evalray.stages.explore import ScriptedChecks
from evalray.stages.judge.base import Judge


def pass_rate(trace: Trace) -> float:
    return sum(check.weight for check in trace.checks if check.passed) / sum(check.weight for check in trace.checks)


class PassRate(Judge):
    requires = (ScriptedChecks,)

    def untested(self, *, has_model: bool) -> Mapping[str, str]:
        return {"criteria": "Use the default recipe with judge=MODEL."}

    def rubric(self, task: Task, *, has_model: bool) -> str | None:
        return "checks" if task.checks else None

    async def __call__(self, task: Task, trace: Trace, evidence: Evidence, models: Models) -> Verdict:
        return Verdict(score=100 * pass_rate(trace))
