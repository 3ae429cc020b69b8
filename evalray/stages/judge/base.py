"""What the pipeline asks of a judge."""

from collections.abc import Mapping, Sequence
from types import UnionType
from typing import ClassVar, Self

from evalray.core.attempts import Undecided
from evalray.core.keys import content_key
from evalray.core.record import Record
from evalray.core.stages import Evidence, Stage
from evalray.core.tasks import Task
from evalray.core.traces import Trace, Verdict
from evalray.models import Models
from evalray.stages.explore.activity import Activity


class Judge(Stage):
    """A judge gets no browser, so any stored trace can be judged again."""

    needs: ClassVar[str] = "test_cases"  # what a task without a rubric lacks
    # The activities whose evidence it cannot do without. `A | B` asks for either.
    requires: ClassVar[tuple[type[Activity] | UnionType, ...]] = ()
    # Whether, given a model, it fills the dimension `visual_design` or `appearance`. A reward then counts that.
    grades_design: ClassVar[bool] = False

    def given(self, activities: Sequence[Stage]) -> Self:
        """This judge, for the traces of these activities. One that can do without some names its scale for that."""
        return self

    def untested(self, *, has_model: bool) -> Mapping[str, str]:
        """The columns of a task that a user could expect to count and that will not, each with the remedy."""
        return {}

    def rubric(self, task: Task, *, has_model: bool) -> str | None:
        """The name of the scale that this task is scored on, or None if this judge cannot score it."""
        raise NotImplementedError

    async def __call__(self, task: Task, trace: Trace, evidence: Evidence, models: Models) -> Verdict:
        raise NotImplementedError


def require_complete(verdict: Verdict, failed: Mapping[str, str] = {}) -> Verdict:
    """The verdict, or a harness fault if a ruling with weight has no value, or a dimension is in `failed`."""
    unruled = (ruling for ruling in verdict.rulings if ruling.value is None and ruling.weight)
    missing = {**failed, **{ruling.criterion_id: ruling.reason or "" for ruling in unruled}}
    if missing:
        reason = f"no verdict on {', '.join(missing)}: {' | '.join(list(dict.fromkeys(missing.values()))[:3])}"
        raise Undecided(reason, verdict.model_copy(update={"score": None}))
    return verdict


def weights_suffix(weights: Record) -> str:
    """The end of a rubric's name, where the weights are not the usual ones."""
    return f"@{content_key(weights)[:6]}" if weights != type(weights)() else ""
