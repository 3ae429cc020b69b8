"""A recipe: its stages, and a sample's way through them."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, get_args

from evalray.core.attempts import Attempt, Undecided
from evalray.core.checks import TEST_FAULT
from evalray.core.outcomes import HarnessFault, Outcome, Unscorable, UsageError
from evalray.core.record import well_formed
from evalray.core.samples import Answer, Sample
from evalray.core.stages import Stage
from evalray.core.tasks import Task
from evalray.core.traces import Trace
from evalray.formats import read_tasks
from evalray.stages.build import Builder
from evalray.stages.build.servers.hosting import note_on_substitutes
from evalray.stages.context import SampleContext
from evalray.stages.explore import Activity
from evalray.stages.extract import is_under_reasoning, require_intact
from evalray.stages.follow_ups import Judging
from evalray.stages.generate import Generator
from evalray.stages.judge import Judge
from evalray.stages.repairer import Repairer
from evalray.stages.reward_scale import RewardScale
from evalray.stages.tester import Tester


class Recipe(Stage):
    """One with tasks of its own kind, or another way through its stages, is a subclass."""

    name: str
    generate: Generator
    build: Builder = Builder()
    explore: dict[str, Activity]  # the activities, in order. Set one to null to leave it out
    judge: Judge
    repair: Repairer | None = None  # the stage that repairs answers, if any

    @property
    def activities(self) -> list[Stage]:
        return [part for activity in self.explore.values() for part in activity.parts()]

    @property
    def bound_judge(self) -> Judge:
        """The judge, knowing which activities run."""
        return self.judge.given(self.activities)

    def require_activities(self) -> None:
        for needed in self.judge.requires:
            if not any(isinstance(activity, needed) for activity in self.activities):
                kinds: Sequence[Any] = get_args(needed) or [needed]
                names = " or ".join(kind.__name__ for kind in kinds)
                raise UsageError(
                    f"recipe.explore: the judge {type(self.judge).__name__} needs the activity {names}, and it is "
                    "left out. Put it back, or choose another recipe."
                )

    def tasks(self, location: str, columns: Mapping[str, str], seed: int) -> Iterator[Task]:
        return read_tasks(location, columns)

    def complete_task(self, task: Task) -> Task:
        """The task with its bulky parts, which are read only as its sample is sent off."""
        return task

    def reward_scale(self, *, has_judge: bool) -> RewardScale | None:
        """The scale of `evalray.rewards`, or None for the shared one. Raises `UsageError` if a setting is missing."""
        return None

    async def __call__(self, sample: Sample, context: SampleContext) -> Attempt:
        first = await self.evaluate(sample.task, context, sample.answer or await self.generate(sample.task, context))

        async def evaluate(answer: Answer, task: Task = sample.task) -> Attempt:
            return await self.evaluate(task, context, answer, first.trace)

        return await self.repair(sample.task, first, evaluate, context) if self.repair else first

    async def evaluate(
        self, task: Task, context: SampleContext, answer: Answer, earlier: Trace | None = None
    ) -> Attempt:
        """`earlier` is the trace of the answer that this one repairs."""
        app = trace = None
        try:
            require_intact(answer)
            app = await self.build.for_task(task)(answer, context)
            exploration = await context.explore(app, task, list(self.explore.values()))
            trace = exploration.trace
            if trace.spoiled:
                raise Unscorable(Outcome.UNSUPPORTED, trace.spoiled)
            if exploration.failure:
                raise Unscorable(exploration.failure, exploration.reason or "")
            substituted = note_on_substitutes(app, trace)
            if task.spec and task.checks and not any(check.weight for check in trace.checks):
                fault = next((line.text for line in reversed(trace.logs) if line.kind == TEST_FAULT), None)
                if fault:
                    raise Unscorable(Outcome.UNSUPPORTED, f"none of its tests gave a verdict. {fault}")
            for tester in (part for part in self.judge.parts() if isinstance(part, Tester)):
                trace = await tester.test(app, task, trace, context, earlier)
            judging = Judging(self.bound_judge, task, app, list(self.explore.values()), context, trace)
            try:
                verdict = await judging()
            finally:
                trace = judging.trace
            if verdict.score is None or not 0 <= round(verdict.score, 6) <= 100:
                raise HarnessFault(f"{type(self.judge).__name__} gave the score {verdict.score}, not one from 0 to 100")
        except Unscorable as end:
            return Attempt(outcome=end.outcome, reason=well_formed(end.reason), answer=answer, app=app, trace=trace)
        except HarnessFault as fault:
            given = fault.verdict if isinstance(fault, Undecided) else None
            context.partial = Attempt(outcome=Outcome.HARNESS_FAULT, answer=answer, app=app, trace=trace, verdict=given)
            raise
        flag = "the answer was filed under reasoning, and is scored from there" if is_under_reasoning(answer) else None
        reason = "; ".join(filter(None, (flag, substituted))) or None
        return Attempt(outcome=Outcome.SCORED, reason=reason, answer=answer, app=app, trace=trace, verdict=verdict)
