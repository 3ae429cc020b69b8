"""What a judge of your own is written with. docs/extending.md has an example."""

from evalray.core.stages import Evidence
from evalray.core.tasks import Task
from evalray.core.traces import Trace, Verdict
from evalray.models import Message, Models
from evalray.stages.explore import Probes, ScriptedChecks
from evalray.stages.judge import Judge

__all__ = ["Evidence", "Judge", "Message", "Models", "Probes", "ScriptedChecks", "Task", "Trace", "Verdict"]
