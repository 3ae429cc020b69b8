from dataclasses import dataclass

import pytest

from evalray.core.traces import Trace
from evalray.interaction.replay import open_app
from evalray.stages.explore import Activity, Agent
from evalray.stages.explore.agent import Mission
from support.agents import texts
from support.model_server import ModelServer
from support.roles import models_at


class Errand(Activity):
    agent: Agent

    async def __call__(self, tab, task, models):
        await open_app(tab)
        mission = Mission("errand", "Run the errand.", "The errand: use the app.")
        return Trace(episodes=(await self.agent.run(tab, models.role("agent"), mission),))


@dataclass
class Played:
    trace: Trace
    requests: list
    pages: list  # the stored outline of each step

    @property
    def episode(self):
        return self.trace.episodes[0]

    @property
    def told(self):
        """The last message of each request."""
        return [texts(each)[-1] for each in self.requests]


@pytest.fixture(scope="session")
def play(explore, blobs):
    """`await play(html, script)` runs one episode against a scripted model, or else the given activity."""

    async def play(html, script, activity=None, *, roles=("agent",), task=None, pool=None, **settings):
        activity = activity or Errand(agent=Agent(**settings))
        with ModelServer(script) as server:
            async with models_at(server, *roles) as models:
                exploration = await explore(html, activity, models=models, task=task, **{"pool": pool} if pool else {})
        assert exploration.failure is None, exploration.reason
        pages = [blobs[step.dom].decode() for step in exploration.trace.steps if step.dom]
        return Played(exploration.trace, server.requests, pages)

    return play
