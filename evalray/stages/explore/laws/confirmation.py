"""From a suspicion to a report: drop the steps that do not matter, and see it again with real input."""

from contextlib import suppress
from itertools import takewhile

from evalray.core.reproductions import UserStep
from evalray.stages.explore.laws.law import Law, Violation
from evalray.stages.explore.laws.reading.views import PageView
from evalray.stages.explore.laws.tour import Suspicion, subjects_of, watch
from evalray.stages.explore.laws.user import CannotGoOn, PageUser

_MAX_REPLAYS = 24  # to shrink one finding
_MAX_CLICKS = 8  # to set it up. So rare a state is more likely misread than broken
_PATIENCE_MS = 2500

Steps = tuple[UserStep, ...]


class Confirmation:
    def __init__(self, user: PageUser, law: Law, suspicion: Suspicion) -> None:
        self._user = user
        self._law = law
        self._suspicion = suspicion
        self._replays = 0

    async def run(self) -> Violation | None:
        suspicion = self._suspicion
        # Most faults need no earlier step, and a slide show that moves on by itself may not get in the way so soon.
        at_once = await self._violation_after(()) if suspicion.subject and suspicion.route else None
        if await self._changes_by_itself(at_once or suspicion.violation):
            return None
        route = () if at_once else await self._shrunk(suspicion.route)
        if sum(step.action == "click" for step in route) > _MAX_CLICKS:
            return None
        self._user.real_input = True
        try:
            violation = await self._violation_after(route)
        finally:
            self._user.real_input = False
        if violation and await self._comes_late(violation):
            return None
        shorter = not at_once and route != suspicion.route
        return None if not violation or (shorter and await self._changes_by_itself(violation)) else violation

    async def _comes_late(self, violation: Violation) -> bool:
        """Whether the text that is missed is only slow to fade in, or waits for a pretended server."""
        expectation, after = violation.expectation, violation.after
        if expectation.that != "shows" or not expectation.text:
            return False

        def has_it(view: PageView) -> bool:
            place = view.at(expectation.selector)
            return bool(place and expectation.text and expectation.text in place.content)

        if expectation.selector == "body" and expectation.text in after.fading:
            return True
        with suppress(CannotGoOn):
            if self._user.view is not after:
                await self._user.rewind(after)
            return not has_it(after) and has_it(await self._user.wait(_PATIENCE_MS))
        return True

    async def _changes_by_itself(self, violation: Violation) -> bool:
        before, witness = violation.before, violation.witness
        if not witness or not before.loops:
            return False
        with suppress(CannotGoOn):
            await self._user.rewind(before)
            later = (await self._user.wait(round(violation.after.time - before.time))).at(witness)
            return not later or later.state != witness.state
        return True

    async def _violation_after(self, route: Steps) -> Violation | None:
        self._replays += 1
        with suppress(CannotGoOn):
            view = await self._user.replay(route)
            if self._suspicion.subject is None:
                return watch(self._law, view)
            if subject := subjects_of(self._law, view).get(self._suspicion.subject):
                return await self._law.check(self._user, subject)
        return None

    async def _shrunk(self, route: Steps) -> Steps:
        """Short endings are tried first, then each control's last use alone. Then ever smaller runs are left out."""
        for kept in (1, 2):
            if kept >= len(route):
                return route
            if await self._violation_after(route[len(route) - kept :]):
                return route[len(route) - kept :]
        latest = {(step.action, step.selector): number for number, step in enumerate(route)}
        once_each = tuple(route[number] for number in sorted(latest.values()))
        if len(once_each) < len(route) and await self._violation_after(once_each):
            route = once_each
        size = len(route) // 2
        while size:
            for end in range(len(route), 0, -size):
                shorter = route[: max(0, end - size)] + route[end:]
                if shorter and self._replays < _MAX_REPLAYS and await self._violation_after(shorter):
                    route = shorter
            size = min(size, len(route)) // 2
        return route


def tidied(violation: Violation) -> tuple[Steps, list[int]]:
    """The steps without those of the law's own that did nothing: detours, text typed over, and waits in a row.

    Also gives, for each count of the violation's steps, how many of the tidied ones stand for them.
    """
    steps: list[UserStep] = []
    counts = [0]
    # The last action is the accused one, even if it comes before the first picture and seems to have done nothing.
    acted = max((number for number, step in enumerate(violation.after.steps, 1) if step.action != "wait"), default=0)
    detour = _detour(violation.before.history()[: acted or None])
    for number, step in enumerate(violation.after.steps, 1):
        pictured = violation.before if number <= len(violation.before.steps) else violation.after
        following = takewhile(lambda each: each.action == "fill", pictured.steps[number:])
        typed_over = step.action == "fill" and any(each.selector == step.selector for each in following)
        if number in detour:
            pass
        elif (
            step.action == "wait" and steps and steps[-1].action == "wait" and number - 1 != len(violation.before.steps)
        ):
            steps[-1] = step.model_copy(update={"wait_ms": steps[-1].wait_ms + step.wait_ms})
        elif not typed_over:
            steps.append(step)
        counts.append(len(steps))
    return tuple(steps), counts


def _detour(views: list[PageView]) -> set[int]:
    """The numbers of the steps that only led back to an earlier state."""
    states = [(view.root.state, view.stored, view.loops, view.drawn) for view in views]
    numbers: set[int] = set()
    at = len(views) - 1
    while at > 0:
        first = states.index(states[at])
        numbers |= set(range(first + 1, at + 1))
        at = first - 1
    return numbers
