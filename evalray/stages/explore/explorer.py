"""Run a recipe's activities on one app, and decide whose fault it is when that goes wrong."""

from collections.abc import Sequence
from dataclasses import dataclass

from evalray.assets import Assets
from evalray.browser.async_scripts import with_async_order
from evalray.browser.cdp import ProtocolError
from evalray.browser.pool import BrowserPool
from evalray.browser.tab import Tab, Visit
from evalray.core.findings import Finding, FindingKind, kind_of
from evalray.core.outcomes import HarnessFault, Outcome, Unscorable
from evalray.core.record import Record
from evalray.core.samples import App
from evalray.core.tasks import Task
from evalray.core.traces import Trace
from evalray.models import Calls, Models
from evalray.sandbox.server import serving
from evalray.stages.explore.activity import Activity, record
from evalray.stages.explore.causes import with_causes
from evalray.stages.explore.citations import with_evidence
from evalray.stages.explore.deadline import Deadline, OutOfTime
from evalray.stages.explore.detectors import detectors, known_kinds
from evalray.stages.explore.findings.frozen import FROZEN
from evalray.stages.instrument import measure_coverage

_ATTEMPTS = 3


class Exploration(Record):
    """A trace, which stops short if the app hung or crashed."""

    trace: Trace
    failure: Outcome | None = None
    reason: str | None = None
    calls: Calls = {}


@dataclass(frozen=True)
class Explorer:
    activities: Sequence[Activity]
    pool: BrowserPool
    assets: Assets

    async def __call__(self, app: App, task: Task, models: Models) -> tuple[Exploration, dict[str, bytes]]:
        """Returns the exploration, and its screenshots and DOMs by digest."""
        await self.assets.prefetch(app)  # before a tab is taken, since this may wait for the registry
        alone, faults = False, 0
        while True:
            deadline = Deadline(self.pool.settings.app_deadline)
            try:
                async with serving(app, self.assets) as server, self.pool.lease(alone=alone) as browser:
                    visit = Visit(browser, self.assets, app.for_a_visit(), server=server, second_try=alone)
                    exploration = await self._attempt(visit, task, deadline.paused_for(models), deadline)
            except (HarnessFault, ProtocolError, TimeoutError) as fault:
                if fault is deadline.model_fault:
                    raise  # the model's client has tried again already, and a new browser would not help
                late = isinstance(fault, OutOfTime)
                if (faults := faults + 1) == _ATTEMPTS or (late and alone):
                    raise HarnessFault(str(fault) or "the browser stopped answering") from fault
                alone |= late
            else:
                if alone or not exploration.failure:
                    return exploration, visit.journal.blobs
                alone = True  # a neighbour may have starved it or taken its browser down

    async def _attempt(self, visit: Visit, task: Task, models: Models, deadline: Deadline) -> Exploration:
        parts: list[Trace] = []
        kinds = known_kinds(self.activities)
        try:
            async with deadline.running(), Tab(await with_async_order(visit)) as tab:
                for activity in self.activities:
                    parts.append(await activity(tab, task, models))
                if not visit.journal.steps and _findings(visit, parts):
                    await record(tab, "load", "load")  # a finding needs a step to cite
        except Unscorable as failure:
            journal = visit.journal
            end = journal.add(
                episode="end", action=failure.outcome, target=journal.acting_on, detail=failure.reason, time_ms=0
            )
            frozen = Trace(findings=(FROZEN.finding(end.step, failure.reason),))
            journal.real_time.add("deadline")
            return Exploration(trace=_trace(visit, [frozen], kinds), failure=failure.outcome, reason=failure.reason)
        uncounted = task.spec and all(step.action == "test" for step in visit.journal.steps)  # in another browser
        coverage = () if uncounted else measure_coverage(visit.app, visit.executions, visit.journal)
        return Exploration(trace=_trace(visit, parts, kinds).model_copy(update={"coverage": coverage}))


def _findings(visit: Visit, parts: Sequence[Trace]) -> list[Finding]:
    findings = [finding for detect in detectors("in_journal").values() for finding in detect(visit.journal, visit.app)]
    findings += (finding for part in parts for finding in part.findings)
    return sorted(findings, key=lambda finding: (finding.step, finding.kind, finding.detail))


def _trace(visit: Visit, parts: Sequence[Trace], kinds: dict[str, FindingKind]) -> Trace:
    journal = visit.journal
    findings = _findings(visit, parts)
    trace = Trace(
        steps=tuple(journal.steps),
        checks=tuple(check for part in parts for check in part.checks),
        episodes=tuple(episode for part in parts for episode in part.episodes),
        findings=tuple(with_evidence(finding, journal, visit.app) for finding in findings),
        kinds={finding.kind: kind_of(finding, kinds) for finding in findings},
        logs=tuple(journal.logs.values()),
        requests=tuple(sorted(journal.requests.values(), key=lambda request: (request.step, request.url))),
        measurements={name: value for part in parts for name, value in part.measurements.items()},
        real_time=tuple(sorted(journal.real_time)),
    )
    return trace.model_copy(update={"findings": _with_causes(trace, visit.app)})


def _with_causes(trace: Trace, app: App) -> tuple[Finding, ...]:
    explainers = {kind.name: explains for kind, explains in detectors("explains").items()}
    causes = (finding for finding in trace.findings if finding.kind in explainers)
    return with_causes(trace.findings, causes, lambda cause, other: explainers[cause.kind](cause, other, trace, app))
