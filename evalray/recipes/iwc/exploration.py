"""IWC-Bench's exploration: an agent that knows only the request, and gets a hint when coverage stops growing."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from pydantic import Field

from evalray.exploring import (
    BLANK_PAGE,
    Activity,
    Agent,
    FileCoverage,
    Hint,
    Mission,
    MissionEnd,
    PageObserver,
    Probes,
    Tab,
    Trace,
    TraceStep,
    blank_page,
    coverage_so_far,
    quoted,
)
from evalray.judging import Models, Task
from evalray.recipes import Role, clipped, prompt
from evalray.recipes.iwc.adviser import Adviser

_EPISODE = "explore"
_ENTRIES = ("type", "select", "slide")


def briefing(request: str | None, tried: Sequence[TraceStep], hint: Hint | None, room: int) -> Mission:
    """The explorer is told nothing else. It is given no task and no app, so neither criteria nor source."""
    parts = [f"The app was built for this request: {quoted(clipped(request, room))}" if request else "Explore the app."]
    if moves := dict.fromkeys(quoted(f"{step.action} {step.target}") for step in tried if step.target):
        done = clipped("\n".join(moves), room // 2)
        parts.append(f"A program has made these moves already. Do only what it could not.\n{done}")
    return Mission(_EPISODE, prompt(__name__, "explorer"), "\n\n".join([*parts, *([hint.told] if hint else [])]))


class GuidedExploration(Activity):
    agent: Agent = Agent(steps=100)
    adviser: str | None = None  # the model that reads unrun code and gives hints; by default the judge
    idle_steps: int = Field(3, ge=1)  # steps without new coverage before each hint
    # The episode ends after this many times `idle_steps` with neither new coverage nor a new state.
    idle_rounds: int = Field(5, ge=1)
    probes_first: bool = False  # the model-free probes go first, and the agent gets what is left
    probes: Probes = Probes(snapshots=True)

    @property
    def roles(self) -> tuple[Role, ...]:
        return ("agent",)

    @property
    def optional_roles(self) -> tuple[Role, ...]:
        return () if self.adviser else ("judge",)

    @property
    def named_models(self) -> tuple[str, ...]:
        return (self.adviser,) if self.adviser else ()

    def reads(self, task: Task) -> object:
        return task.prompt, self.probes.reads(task) if self.probes_first else None

    async def __call__(self, tab: Tab, task: Task, models: Models) -> Trace:
        journal, first = tab.visit.journal, tab.visit.journal.step
        probed = await self.probes(tab, task, models) if self.probes_first else Trace()
        if probed.found(BLANK_PAGE):
            return probed
        tried = journal.steps[first:]
        if blank := await blank_page(tab, _EPISODE):
            return probed.model_copy(update={"findings": (*probed.findings, blank)})
        default: Role = "judge" if models.has("judge") else "agent"
        model = models.named(self.adviser) if self.adviser else models.role(default)
        guide = _Guide(self, tab, Adviser(model, tab.visit.app.source, self.agent.context))
        await guide.measure()
        if tried and guide.complete:
            return probed
        hint = await guide.opening_hint(tried) if tried else None
        mission = briefing(task.prompt, tried, hint, self.agent.context // 4)
        episode = await self.agent.run(tab, models.role("agent"), mission, guide)
        counts = {"hints": len(guide.adviser.given), "hints_unusable": guide.adviser.unusable}
        return probed.model_copy(update={"episodes": (episode,), "measurements": probed.measurements | counts})


@dataclass
class _Guide:
    """The stop rule."""

    settings: GuidedExploration
    tab: Tab
    adviser: Adviser
    coverage: Sequence[FileCoverage] = ()
    states: set[str | None] = field(default_factory=set)
    filled: set[tuple[str | None, str | None]] = field(default_factory=set)  # each field, with its page's state
    idle: int = 0  # steps since the last new code or hint
    stale: int = 0  # steps since the last new code or state

    @property
    def complete(self) -> bool:
        return bool(self.coverage) and not any(file.lines_not_run or file.functions_not_run for file in self.coverage)

    async def measure(self) -> bool:
        """Whether any of the app's own code has run for the first time."""
        before, self.coverage = self.coverage, await coverage_so_far(self.tab)
        return _amount(self.coverage) > _amount(before)

    async def opening_hint(self, tried: Sequence[TraceStep]) -> Hint | None:
        return await self.adviser(self.coverage, tried, (await PageObserver(self.tab).look()).whole())

    def _fills_a_new_field(self, step: TraceStep) -> bool:
        """A form runs no code until it is sent, so filling it is no sign of being stuck."""
        ticks = step.action == "click" and (step.target or "").startswith(("checkbox", "radio"))
        if not (step.target and (ticks or step.action in _ENTRIES)) or (step.state, step.target) in self.filled:
            return False
        self.filled.add((step.state, step.target))
        return True

    async def __call__(self, step: TraceStep) -> MissionEnd | Hint | None:
        self.states.add(step.previous_state)
        grew = await self.measure()
        if self._fills_a_new_field(step) and not grew:
            return None
        self.idle = 0 if grew else self.idle + 1
        self.stale = 0 if grew or step.state not in self.states else self.stale + 1
        if self.stale >= self.settings.idle_steps * self.settings.idle_rounds:
            return MissionEnd("nothing new")
        if self.idle < self.settings.idle_steps:
            return None
        self.idle, journal = 0, self.tab.visit.journal
        return await self.adviser(self.coverage, journal.steps, journal.blobs[step.dom or ""].decode())


def _amount(coverage: Sequence[FileCoverage]) -> int:
    return sum(file.functions_run + file.statements_run for file in coverage)
