"""What a candidate may not do to win."""

from functools import partial

from evalray.judging import Task
from evalray.recipes import SampleContext
from evalray.recipes.htmlcure.behaviour import Behaviour
from evalray.recipes.htmlcure.fakes import refuse_excuses, refuse_fakes, refuse_fitted_checks
from evalray.recipes.htmlcure.fields import ignored_fields
from evalray.recipes.htmlcure.offered import offered
from evalray.recipes.htmlcure.policy import Band
from evalray.recipes.htmlcure.refusal import RepairRefusal
from evalray.recipes.htmlcure.removals import refuse_removals
from evalray.recipes.htmlcure.silencing import refuse_muffling, refuse_silencing

_REWRITTEN = 0.25  # a whole app with a larger share of new text is not an edit of its parent
_SMALL_CHANGE = 500  # runs of tokens, about 50 lines: narrow, however small the app is


async def refuse_false_wins(
    before: Behaviour, after: Behaviour, band: Band, task: Task, context: SampleContext, *, whole: bool
) -> None:
    """Raises the first `RepairRefusal` that applies."""
    old, new = before.attempt, after.attempt
    if new.score is None:
        raise RepairRefusal("unsupported", new.reason or "")
    if new.verdict is None:
        return  # its 0 wins nothing
    if new.app and new.app.cut_off and (whole or not (old.app and old.app.cut_off)):
        raise RepairRefusal("cut_off", "the app ends before it is complete")
    if after.trace.degraded and not before.trace.degraded:
        raise RepairRefusal("degraded", "it loads a script that cannot be had here, so it cannot be verified")
    if band.keep_checks:
        _refuse_lost_checks(before, after)
    count, share = after.sources.news(before.sources)
    if share > band.max_change and count > _SMALL_CHANGE:
        raise RepairRefusal("too_broad", f"{share:.0%} of the source is new, and at most {band.max_change:.0%} may be")
    refuse_muffling(before, after)
    refuse_fitted_checks(before, after, task)
    # A rewrite that does more than its parent need not have the same parts.
    if not (whole and share > _REWRITTEN and after.does_more_than(before)):
        await refuse_removals(before, after, partial(offered, task=task, context=context))
        refuse_silencing(before, after)
        refuse_excuses(before, after)
        await refuse_fakes(before, after, partial(ignored_fields, task=task, context=context))


def _refuse_lost_checks(before: Behaviour, after: Behaviour) -> None:
    passed = {check.check_id for check in before.trace.checks if check.passed}
    if lost := [check for check in after.trace.checks if not check.passed and check.check_id in passed]:
        told = (
            f"{check.name or check.check_id} (expected {check.expected}, found {check.found})" for check in lost[:3]
        )
        raise RepairRefusal("lost_check", f"it fails what passed before: {'; '.join(told)}")
