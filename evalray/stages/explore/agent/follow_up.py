"""A tester tries one thing that the exploration left out. A judge rules on its steps."""

from evalray.browser.tab import Tab
from evalray.core.resources import prompt
from evalray.core.stages import Role
from evalray.core.tasks import Task
from evalray.core.traces import Trace
from evalray.models import Models
from evalray.stages.explore.activity import Activity
from evalray.stages.explore.agent.loop import Agent
from evalray.stages.explore.agent.mission import Mission
from evalray.stages.explore.agent.opening import blank_page

_PREFIX = "follow-up "


def episode_name(criterion_id: str, number: int) -> str:
    return f"{_PREFIX}{number} of {criterion_id}"


def followed_up(episode: str) -> str | None:
    """The id of the criterion that this episode is a follow-up of, if it is one."""
    return episode.partition(" of ")[2] or None if episode.startswith(_PREFIX) else None


class FollowUp(Activity):
    test: str
    number: int  # of the try
    agent: Agent
    role: Role

    @property
    def roles(self) -> tuple[Role, ...]:
        return (self.role,)

    def reads(self, task: Task) -> object:
        return None

    async def __call__(self, tab: Tab, task: Task, models: Models) -> Trace:
        if await blank_page(tab, "test"):
            return Trace()
        brief = f"{self.test}\n\nThis is try number {self.number + 1}. The earlier ones stopped short."
        mission = Mission("test", prompt(__name__, "follow_up"), brief)
        return Trace(episodes=(await self.agent.run(tab, models.role(self.role), mission),))
