"""Using an app in a browser. A recipe lists the activities; `Explorer` runs them and writes the trace."""

from evalray.stages.explore.activity import Activity
from evalray.stages.explore.agent import Agent
from evalray.stages.explore.checks import ScriptedChecks
from evalray.stages.explore.explorer import Explorer
from evalray.stages.explore.findings.accessibility import Accessibility
from evalray.stages.explore.first_look import FirstLook
from evalray.stages.explore.laws import Laws
from evalray.stages.explore.probes import Probes
from evalray.stages.explore.viewports import Viewports

__all__ = [
    "Accessibility",
    "Activity",
    "Agent",
    "Explorer",
    "FirstLook",
    "Laws",
    "Probes",
    "ScriptedChecks",
    "Viewports",
]
