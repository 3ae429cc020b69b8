"""Using an app in a browser. A recipe lists the activities; `Explorer` runs them and writes the trace."""

from evalray.stages.explore.activity import Activity
from evalray.stages.explore.checks import ScriptedChecks
from evalray.stages.explore.explorer import Explorer
from evalray.stages.explore.first_look import FirstLook

__all__ = ["Activity", "Explorer", "FirstLook", "ScriptedChecks"]
