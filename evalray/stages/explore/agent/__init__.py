"""A model uses the app. One loop serves every recipe, which gives it a mission and a stop rule."""

from evalray.stages.explore.agent.loop import Agent
from evalray.stages.explore.agent.mission import Finish, Hint, Mission, MissionEnd, StopRule

__all__ = ["Agent", "Finish", "Hint", "Mission", "MissionEnd", "StopRule"]
