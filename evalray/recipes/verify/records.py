"""A test and its run, as `episodes.test` stores them. columns.yaml describes the JSON."""

from dataclasses import dataclass
from typing import Literal, Self

from pydantic import JsonValue

from evalray.exploring import Episode, Line, Trace, TraceStep, quoted
from evalray.recipes import Record

# "open": nothing failed, but a program cannot tell whether that proves the requirement.
RunResult = Literal["passed", "failed", "open", "blocked", "malformed"]
WrittenStep = dict[str, JsonValue]


class WrittenTest(Record):
    requirement: str  # its id
    steps: tuple[WrittenStep, ...]


class FoundElement(Record):
    role: str
    name: str | None = None  # its text or label
    label: str | None = None  # where it has both
    placeholder: str | None = None
    icon: str | None = None
    row: str | None = None
    selector: str | None = None

    @classmethod
    def of(cls, line: Line, selector: str | None = None) -> Self:
        facts = {"label": "label", "placeholder": "placeholder", "icon": "called"}
        named = {key: str(line.facts[fact]) for key, fact in facts.items() if fact in line.facts}
        return cls(role=line.role, name=line.text or None, row=line.row, selector=selector, **named)

    @property
    def described(self) -> str:
        name = self.label or self.name or self.placeholder or self.icon
        return " ".join(filter(None, [self.role, name and quoted(name[:60]), self.row and f"in {quoted(self.row)}"]))


class PerformedStep(Record):
    """One action or expectation. A written `fill` or `select` may take several."""

    do: str
    element: FoundElement | None = None
    onto: FoundElement | None = None
    given: dict[str, JsonValue] = {}  # the step's other keys
    problem: str | None = None  # why it could not be done, or how the expectation failed


class StoredTest(WrittenTest):
    performed: tuple[PerformedStep, ...] = ()  # one for each step of the episode after its `load`


@dataclass(frozen=True)
class FinishedRun:
    """One run of a test, with its steps in a trace."""

    episode: Episode
    test: StoredTest
    steps: tuple[TraceStep, ...]  # from its `load`

    @property
    def results_in_doubt(self) -> list[int]:
        """The steps that can show a failure: each `look` and each failed `expect`, but not one that stopped the run."""
        stopped = self.episode.ended in ("blocked", "malformed")
        carried_out = self.test.performed[: -1 if stopped else None]
        return [at for at, step in enumerate(carried_out, 1) if step.problem or step.do == "look"]

    @property
    def evidence(self) -> object:
        """All that a ruling on it rests on. It is the same for two versions of an app that behave alike here."""
        pages = [
            (step.dom, performed.given.get("picture") and step.screenshot)
            for performed, step in zip(self.test.performed, self.steps[1:], strict=True)
            if step.screenshot
        ]
        return [(step.do, step.given, step.problem) for step in self.test.performed], pages


def last_runs(trace: Trace) -> dict[str, FinishedRun]:
    """Each requirement's last run in the trace, by its id."""
    runs = {}
    for episode in trace.episodes:
        if episode.test:
            test = StoredTest.model_validate_json(episode.test)
            runs[test.requirement] = FinishedRun(episode, test, trace.steps[episode.first_step : episode.last_step + 1])
    return runs
