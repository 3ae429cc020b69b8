"""A task's scripted checks."""

from evalray.stages.explore.checks.runner import ScriptedChecks

__all__ = ["ScriptedChecks"]
