"""Judging a trace, and sending a tester after whatever the judge finds that nobody tried."""

from collections.abc import Sequence
from dataclasses import dataclass

from evalray.core.attempts import Undecided
from evalray.core.samples import App
from evalray.core.stages import Role
from evalray.core.tasks import Task
from evalray.core.traces import Trace, Verdict
from evalray.stages.context import SampleContext
from evalray.stages.explore import Activity
from evalray.stages.explore.agent import Agent
from evalray.stages.explore.agent.follow_up import FollowUp, episode_name
from evalray.stages.judge import Judge
from evalray.stages.judge.grading import gather_all
from evalray.stages.judge.untested import Untested
from evalray.stages.tries import is_new_try

_STEPS = 30


@dataclass
class Judging:
    """Each call allows one new round of follow-ups. The rulings that stood before it come from stored replies."""

    judge: Judge
    task: Task
    app: App
    activities: Sequence[Activity]
    context: SampleContext
    trace: Trace  # grows by each follow-up

    async def __call__(self) -> Verdict:
        number = 0
        while True:
            try:
                return await self.judge(self.task, self.trace, self.context.evidence, self.context.models)
            except Undecided as undecided:
                missing = [ruling for ruling in undecided.verdict.rulings if ruling.value is None]
                untested = [ruling for ruling in missing if isinstance(ruling, Untested)]
                if not untested or untested != missing:
                    raise
                if number and await is_new_try(self.context, number, self.trace):
                    raise
            number += 1
            await self._follow_up(untested, number)

    async def _follow_up(self, untested: Sequence[Untested], number: int) -> None:
        agents = (part for activity in self.activities for part in activity.parts() if isinstance(part, Agent))
        agent = next(agents, Agent()).model_copy(update={"steps": _STEPS})
        role: Role = "agent" if self.context.models.has("agent") else "judge"
        tests = (FollowUp(test=ruling.test, number=number, agent=agent, role=role) for ruling in untested)
        explorations = await gather_all(self.context.explore(self.app, self.task, [test]) for test in tests)
        for ruling, exploration in zip(untested, explorations, strict=True):
            self.trace = self.trace.followed_by(_renamed(exploration.trace, episode_name(ruling.criterion_id, number)))


def _renamed(trace: Trace, name: str) -> Trace:
    steps = tuple(step.model_copy(update={"episode": name}) for step in trace.steps)
    episodes = tuple(episode.model_copy(update={"episode": name}) for episode in trace.episodes)
    return trace.model_copy(update={"steps": steps, "episodes": episodes})
