"""A model uses the app. One loop serves every recipe, which gives it a mission and a stop rule."""

from evalray.stages.explore.agent.loop import Agent, AgentRun
from evalray.stages.explore.agent.mission import Finish, Hint, Mission, MissionEnd, StopRule

__all__ = ["Agent", "AgentRun", "Finish", "Hint", "Mission", "MissionEnd", "StopRule"]
