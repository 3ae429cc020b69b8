"""What was seen while an app was used, and the verdict drawn from it.

A screenshot or a DOM is named by its digest; its bytes are stored apart.
"""

from pydantic import Field

from evalray.core.criteria import Ruling
from evalray.core.findings import Finding, FindingKind, kind_of
from evalray.core.record import Record
from evalray.core.tables import TableRow


class TraceStep(Record):
    step: int
    episode: str  # "load", a check's id or a probe's name
    action: str
    target: str | None = None
    detail: str | None = None
    time_ms: float  # page time since the load
    effect: str | None = None  # what the action caused, "" for nothing, None where it was not measured
    state: str | None = None
    previous_state: str | None = None
    screenshot: str | None = None
    keyframe: bool = False
    dom: str | None = None  # HTML or, after a move, the outline that an agent reads
    mutated: bool | None = None  # whether a MutationObserver fired after the action, where one was watching
    outline_name: str | None = None  # a probe's target as the outline names it, with its row, where outlines are kept
    replay: str | None = None  # a probe's move in JSON, with the step that it came after


class CheckResult(Record):
    check_id: str
    name: str
    weight: float
    passed: bool
    step: int | None = None  # the trace step that decided it
    failed_at: int | None = None  # the position, from 1, of the failing step in the check
    action: str | None = None
    expected: str | None = None
    found: str | None = None
    screenshot: str | None = None


class LogLine(Record):
    step: int
    kind: str  # a console level, "exception", "dialog", "download", "window" or "exit"
    text: str
    file: str | None = None
    line: int | None = None


class Request(Record):
    """An address that the page asked for, and what it got."""

    step: int
    url: str
    kind: str
    status: int | None
    # "app", "package", "cdn", "stand_in", "not_found", "unavailable", or "altered": the page's `integrity`
    # attribute refused bytes of ours that differ from the real host's
    source: str
    detail: str


class FileCoverage(Record):
    file: str
    functions: int
    functions_run: int
    statements: int
    statements_run: int
    lines_not_run: tuple[int, ...]
    functions_not_run: tuple[str, ...]  # as "name:line"


class Episode(Record):
    """One mission of an agent, or one run of a written test."""

    episode: str  # as in its steps
    first_step: int
    last_step: int
    ended: str  # why it stopped
    flagged: bool = False  # the agent kept failing, so the evidence stops short
    answer: str | None = None
    reason: str | None = None
    steps: tuple[int, ...] = ()  # the evidence that it cites
    saved_check: str | None = None  # the episode as one of `test_cases`, in JSON
    test: str | None = None  # in JSON, where the episode carried out a written test


class Trace(Record):
    steps: tuple[TraceStep, ...] = ()
    checks: tuple[CheckResult, ...] = ()
    episodes: tuple[Episode, ...] = ()
    findings: tuple[Finding, ...] = ()
    kinds: dict[str, FindingKind] = {}  # of the findings, by name; the explorer fills it in
    logs: tuple[LogLine, ...] = ()
    requests: tuple[Request, ...] = ()
    coverage: tuple[FileCoverage, ...] = ()
    measurements: dict[str, float] = {}
    real_time: tuple[str, ...] = ()  # what ran on a clock that we do not control

    def followed_by(self, later: "Trace") -> "Trace":
        """With the steps, logs and episodes of a later visit to the app, numbered on from this one's.

        Findings and keyframes stay out: an app must not score otherwise elsewhere because it was used for longer.
        """
        start = len(self.steps)
        steps = (step.model_copy(update={"step": start + step.step, "keyframe": False}) for step in later.steps)
        logs = (line.model_copy(update={"step": start + line.step}) for line in later.logs)
        episodes = (
            episode.model_copy(
                update={"first_step": start + episode.first_step, "last_step": start + episode.last_step}
            )
            for episode in later.episodes
        )
        added = {"steps": (*self.steps, *steps), "logs": (*self.logs, *logs), "episodes": (*self.episodes, *episodes)}
        return self.model_copy(update=added | {"real_time": tuple(sorted({*self.real_time, *later.real_time}))})

    def kind_of(self, finding: Finding) -> FindingKind:
        return kind_of(finding, self.kinds)

    @property
    def causes(self) -> list[Finding]:
        """The findings that follow from no other."""
        return [finding for finding in self.findings if finding.cause is None]

    def consequences(self, cause: Finding) -> list[Finding]:
        return [finding for finding in self.findings if finding.cause is not None and finding.cause == cause.number]

    def found(self, *kinds: FindingKind) -> list[Finding]:
        names = {kind.name for kind in kinds}
        return [finding for finding in self.findings if finding.kind in names]

    @property
    def degraded(self) -> bool:
        return bool(self._unsupplied)

    @property
    def spoiled(self) -> str | None:
        """Why the app cannot be judged: it went wrong without a script that we could not supply."""
        if not self._unsupplied:
            return None
        first = min(self._unsupplied, key=lambda request: request.step)
        faults = [finding.step for finding in self.findings if self.kind_of(finding).may_follow_missing_script]
        if any(step >= first.step for step in faults) or not all(check.passed for check in self.checks):
            return f"the app went wrong without {first.url}, which evalray could not supply: {first.detail}"
        return None

    @property
    def _unsupplied(self) -> list[Request]:
        return [
            request
            for request in self.requests
            if request.source == "altered" or (request.kind == "Script" and request.source == "unavailable")
        ]

    @property
    def function_coverage(self) -> float | None:
        total = sum(file.functions for file in self.coverage)
        return sum(file.functions_run for file in self.coverage) / total if total else None

    @property
    def statement_coverage(self) -> float | None:
        total = sum(file.statements for file in self.coverage)
        return sum(file.statements_run for file in self.coverage) / total if total else None


class Verdict(Record):
    score: float | None  # 0 to 100; None only in the verdict of a judge that could not decide
    dimensions: dict[str, float | None] = {}  # each 0 to 1; None where it was not measured
    notes: dict[str, str] = {}  # by dimension: the evidence behind it
    rulings: tuple[Ruling, ...] = ()
    rows: tuple[TableRow, ...] = Field((), exclude=True)  # for the tables that the judge declares
