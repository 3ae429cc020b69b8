"""A task's requirements, and a ruling on each from a test that was written for it."""

from collections.abc import Sequence
from itertools import count
from typing import ClassVar

from pydantic import Field

from evalray.exploring import Trace
from evalray.generating import App
from evalray.judging import Criterion, Models, Requirements, Ruling, Task, Tester, TraceSummary
from evalray.recipes import Role, SampleContext, is_new_try, prompt, resource
from evalray.recipes.verify.app_map import draw_map
from evalray.recipes.verify.asking import Asker, RequestLimits
from evalray.recipes.verify.records import StoredTest, last_runs
from evalray.recipes.verify.verification import Verification

_VALUES = {"met": 1.0, "not met": 0.0, "missing": 0.0}
_OPENINGS = {"missing": "The app lacks this. ", "unknown": "Unknown, which is not held against the app. "}


class TestedRequirements(Requirements, Tester):
    __test__ = False  # for pytest, which takes such a name for a test
    views_sql = resource(__name__, "views.sql")
    drafting: ClassVar[str] = prompt(__name__, "drafting")

    draft: int = Field(15, ge=0)
    retries: int = Field(2, ge=0)  # how often a test can be mended and run again
    max_unknown: float = Field(0.2, ge=0, lt=1)  # the share of the requirements that a score can do without
    sizes: RequestLimits = RequestLimits()

    @property
    def roles(self) -> tuple[Role, ...]:
        return ("judge",)

    def source(self, task: Task) -> str | None:
        return "verify" if _stated(task) else super().source(task) and "verify+drafted"

    async def criteria(self, task: Task, models: Models) -> list[Criterion]:
        return _stated(task) or await super().criteria(task, models)

    async def test(self, app: App, task: Task, trace: Trace, context: SampleContext, earlier: Trace | None) -> Trace:
        if not self.source(task) or TraceSummary(trace, context.evidence).blank_at is not None:
            return trace
        criteria = dict(enumerate(await self.criteria(task, context.models), 1))
        asker = Asker(
            context.models.role("judge"), task, draw_map(trace, context.evidence), context.evidence, self.sizes
        )
        before = last_runs(earlier) if earlier else {}
        verification = Verification(criteria, app, task, context, asker, self.retries, trace, before)
        numbers = list(criteria)
        for draw in count():  # a resumed run gets past the stored tries, to new tests for what stayed unknown
            await verification.verify(numbers, draw)
            numbers = verification.unknown
            bearable = self._bearable([criteria[number] for number in numbers], list(criteria.values()))
            if bearable or await is_new_try(context, draw, verification.trace):
                break
        return verification.trace

    def _bearable(self, unknown: Sequence[Criterion | Ruling], every: Sequence[Criterion | Ruling]) -> bool:
        return round(sum(item.weight for item in unknown) / sum(item.weight for item in every), 9) <= self.max_unknown

    async def __call__(
        self, criteria: Sequence[Criterion], task: Task, summary: TraceSummary, models: Models
    ) -> tuple[Ruling, ...]:
        """While few are unknown, those have no weight. Otherwise they leave the sample without a score."""
        if summary.blank_at is not None:
            return tuple(criterion.ruled(0, "the page is blank", [summary.blank_at]) for criterion in criteria)
        tested = (episode for episode in summary.episodes if episode.test)
        last = {StoredTest.model_validate_json(episode.test or "").requirement: episode for episode in tested}
        rulings = []
        for criterion in criteria:
            answer, episode = last[criterion.id].answer or "unknown", last[criterion.id]
            reason = _OPENINGS.get(answer, "") + (episode.reason or "")
            rulings.append(criterion.ruled(_VALUES.get(answer), reason, episode.steps))
        if not self._bearable([ruling for ruling in rulings if ruling.value is None], rulings):
            return tuple(rulings)
        return tuple(
            ruling if ruling.value is not None else ruling.model_copy(update={"weight": 0}) for ruling in rulings
        )


def _stated(task: Task) -> list[Criterion]:
    """The task's criteria, or else its checklist, or else its prose tests."""
    categories = {test.id: test.category for test in task.prose_tests}
    criteria = [Criterion(id=f"c{number}", text=text) for number, text in enumerate(task.criteria, 1)]
    checklist = [
        Criterion(
            id=item.id,
            text=": ".join(filter(None, [item.title, item.description])),
            category=categories.get(item.id),
            weight=item.max_score,
        )
        for item in task.checklist
    ]
    prose = [
        Criterion(id=test.id, text=f"{test.objective} {test.expected}".strip(), category=test.category)
        for test in task.prose_tests
    ]
    return criteria or checklist or prose
