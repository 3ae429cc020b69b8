"""Try the laws on an app, and write a bug report for each that it breaks."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from pydantic import Field, field_validator

from evalray.browser.budget import over_budget
from evalray.browser.cdp import ProtocolError
from evalray.browser.tab import Tab
from evalray.core.findings import Finding
from evalray.core.outcomes import HarnessFault, Unscorable
from evalray.core.reproductions import Reproduction, UserStep
from evalray.core.tasks import Task
from evalray.core.traces import Trace
from evalray.models import Models
from evalray.stages.explore.activity import Activity, record
from evalray.stages.explore.citations import with_line
from evalray.stages.explore.findings.wrong_result import WRONG_RESULT
from evalray.stages.explore.laws.confirmation import Confirmation, tidied
from evalray.stages.explore.laws.law import Law, Violation, built_in_laws
from evalray.stages.explore.laws.reading.views import PageView
from evalray.stages.explore.laws.tour import Tour, sort_of
from evalray.stages.explore.laws.user import CannotGoOn, PageUser

_OVERDRAFT = 1.25  # of the budget, since the walk and its twins may take all of that
_MAX_SUSPICIONS = 4
_MAX_FINDINGS = 3
_GAME_OVER = re.compile(r"game over|游戏结束", re.I)
_USES = ("click", "toggle", "fill", "select", "slide")


class Laws(Activity):
    finding_kinds = (WRONG_RESULT,)

    work: int = Field(55_000, ge=0)  # the budget for one app, in elements read. A step or a load counts as several
    more: dict[str, Law] = {}  # laws of your own, by the name that their findings get
    skip: tuple[str, ...] = ()  # built-in laws to leave out, by name

    @field_validator("skip")
    @classmethod
    def _known(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        if unknown := sorted(set(names) - set(built_in_laws())):
            raise ValueError(f"there is no law {unknown[0]!r}. There are: {', '.join(built_in_laws())}")
        return names

    def reads(self, task: Task) -> object:
        return None

    async def __call__(self, tab: Tab, task: Task, models: Models) -> Trace:
        if _nothing_responded(tab) or over_budget(tab, "no law was tried", _OVERDRAFT):
            return Trace(measurements={"laws_tried": 0})
        laws = {name: law for name, law in built_in_laws().items() if name not in self.skip} | self.more
        user = PageUser(tab)
        user.limit = self.work
        tour = Tour(user, laws)
        findings = []
        with _unrecorded(tab):
            try:
                await tour.run()
                user.limit = float("inf")
                findings = await _confirmed(tab, user, tour, laws)
            except (HarnessFault, ProtocolError, TimeoutError, Unscorable):
                raise
            except Exception as error:
                if self.more:
                    raise  # it may be the user's to mend
                # A page that cannot be read keeps the score that the other activities give it.
                tab.visit.journal.log("limit", f"the laws stopped early, on {error!r}")
        await record(tab, "laws", "try", detail=f"{tour.trials} trials", state=tour.digest[:12] or None)
        return Trace(findings=tuple(findings), measurements={"laws_tried": tour.trials})


@contextmanager
def _unrecorded(tab: Tab) -> Iterator[None]:
    """Scripted events and made-up addresses can cause errors and missing files that no person would meet."""
    journal = tab.visit.journal
    requests = dict(journal.requests)
    tab.page.console.muted = True
    try:
        yield
    finally:
        tab.page.console.muted = False
        journal.requests = requests


def _nothing_responded(tab: Tab) -> bool:
    """If the probes have used the app and no control had an effect, no law can apply, and a load is saved."""
    steps = [step for step in tab.visit.journal.steps if step.episode == "probes"]
    used = (step for step in steps if step.action in _USES and step.target and not step.target.startswith("canvas"))
    may_end = any(_GAME_OVER.search(body.decode(errors="replace")) for body in tab.visit.app.source.values())
    return bool(steps) and all(step.effect == "" for step in used) and not may_end


async def _confirmed(tab: Tab, user: PageUser, tour: Tour, laws: dict[str, Law]) -> list[Finding]:
    """One fault often breaks several laws, so no report goes by way of a control that is accused already."""
    findings: list[Finding] = []
    accused: set[str] = set()
    for suspicion in sorted(tour.suspicions, key=lambda suspicion: suspicion.subject is None)[:_MAX_SUSPICIONS]:
        if len(findings) == _MAX_FINDINGS or accused.intersection(_used(suspicion.violation)[-1:]):
            continue
        violation = await Confirmation(user, laws[suspicion.name], suspicion).run()
        if violation and not accused.intersection(_used(violation)):
            accused.update(_used(violation)[-2:])
            with suppress(CannotGoOn):
                findings.append(with_line(await _report(tab, user, suspicion.name, violation), tab.visit.app))
    return findings


def _used(violation: Violation) -> list[str]:
    """The sorts of control that its steps use, in order."""
    return [sort_of(view.target) for view in violation.after.history() if view.target]


async def _ends_as(user: PageUser, steps: tuple[UserStep, ...], view: PageView) -> bool:
    with suppress(CannotGoOn):
        end = await user.replay(steps)
        return (end.root.state, end.loops, end.drawn) == (view.root.state, view.loops, view.drawn)
    return False


async def _report(tab: Tab, user: PageUser, name: str, violation: Violation) -> Finding:
    """Take the steps once more, for the trace and the two pictures."""
    steps, counts = tidied(violation)
    if steps != violation.after.steps and not await _ends_as(user, steps, violation.after):
        steps, counts = violation.after.steps, list(range(len(violation.after.steps) + 1))
    episode, pictured = f"law:{name}", (counts[len(violation.before.steps)], len(steps))
    expectation = violation.expectation
    if expectation.that in ("looks", "changed"):
        expectation = expectation.model_copy(update={"number": counts[int(expectation.number or 0)]})
    user.real_input = True
    try:
        await user.replay(())
        recorded = [await record(tab, episode, "load", screenshot=await tab.screenshot() if 0 in pictured else None)]
        for number, step in enumerate(steps, 1):
            await user.repeat(step)
            target = f'{step.role} "{step.name}"' if step.role else None
            picture = await tab.screenshot() if number in pictured else None
            recorded.append(
                await record(tab, episode, step.action, target=target, detail=step.value, screenshot=picture)
            )
    finally:
        user.real_input = False
    told = " ".join(f"{number}. {step}." for number, step in enumerate(steps, 1)) or "Open the page."
    report = Reproduction(
        steps=steps,
        before=min(pictured),
        expected=violation.expected,
        happened=violation.happened,
        expectation=expectation,
    )
    return Finding(
        kind=WRONG_RESULT.name,
        step=recorded[-1].step,
        detail=f"Expected: {violation.expected}. Happened: {violation.happened}. Steps: {told}",
        element=next((step.target for step in reversed(recorded) if step.target), None),
        law=name,
        screenshot_before=recorded[min(pictured)].screenshot,
        reproduction=report.model_dump_json(exclude_none=True),
    )
