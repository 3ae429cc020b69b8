"""What a judge of your own is written with. docs/extending.md has an example."""

from evalray.core.criteria import ChecklistItem, Criterion, ProseTest, Ruling
from evalray.core.stages import Evidence
from evalray.core.tasks import Task
from evalray.core.traces import Trace, Verdict
from evalray.models import Message, Model, Models
from evalray.stages.explore import Probes, ScriptedChecks
from evalray.stages.judge import Judge, grading
from evalray.stages.judge.base import decided, scale_mark
from evalray.stages.judge.grading import Grade, JudgeInput, all_of, looks, use
from evalray.stages.judge.requirements import Requirements, share_met, tally
from evalray.stages.judge.trace_summary import Cited, PromptLimits, Reason, TraceSummary, request_of, require_shown
from evalray.stages.judge.untested import untested
from evalray.stages.judge.wording import block, conversation, instructions

__all__ = [
    "ChecklistItem",
    "Cited",
    "Criterion",
    "Evidence",
    "Grade",
    "Judge",
    "JudgeInput",
    "Message",
    "Model",
    "Models",
    "Probes",
    "PromptLimits",
    "ProseTest",
    "Reason",
    "Requirements",
    "Ruling",
    "ScriptedChecks",
    "Task",
    "Trace",
    "TraceSummary",
    "Verdict",
    "all_of",
    "block",
    "conversation",
    "decided",
    "grading",
    "instructions",
    "looks",
    "request_of",
    "require_shown",
    "scale_mark",
    "share_met",
    "tally",
    "untested",
    "use",
]
