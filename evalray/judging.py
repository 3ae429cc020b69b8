"""What a judge is written with. docs/extending.md has an example.

Every judge
    Judge                  the class to subclass. It is given a Task, a Trace, its Evidence and the Models
    Verdict                what it returns
    Probes, ScriptedChecks activities, for `Judge.requires`
    weights_suffix         the end of a rubric's name, where the weights are not the defaults

One that asks a model
    Model, Message         a model of `Models`, and a message to it
    conversation           a system and a user message. `blockquote` marks other people's words in them
    judge_prompt           the judge's own prompt files, followed by the rules for citing evidence
    TraceSummary           a trace in words
    JudgeInput             as much of a summary as fits the PromptLimits, and the steps that a reply may cite
    Grade                  a reply with a score. Reason and CitedSteps are its fields' types, for a reply of your own
    gather_all             awaits calls together, and lets them all finish if one fails

One that rules on criteria
    Criterion, Ruling      a requirement, and how far it is met. A task also has ChecklistItems and ProseTests
    Requirements           a stage that drafts criteria and rules on each
    Tester                 a stage among a judge's settings that first tests the app further
    untested               the ruling that sends a tester to try what nobody tried
    share_met              the rulings' weighted mean. `describe_rulings` gives the note for it
    require_complete       refuses a verdict that lacks a ruling, so that it never counts as a low score
"""

from evalray.core.criteria import ChecklistItem, Criterion, ProseTest, Ruling
from evalray.core.stages import Evidence
from evalray.core.tasks import Task
from evalray.core.traces import Trace, Verdict
from evalray.models import Message, Model, Models
from evalray.stages.explore import Probes, ScriptedChecks
from evalray.stages.judge.base import Judge, require_complete, weights_suffix
from evalray.stages.judge.grading import Grade, JudgeInput, gather_all
from evalray.stages.judge.messages import blockquote, conversation, judge_prompt
from evalray.stages.judge.requirements import Requirements, describe_rulings, share_met
from evalray.stages.judge.trace_summary import CitedSteps, PromptLimits, Reason, TraceSummary
from evalray.stages.judge.untested import untested
from evalray.stages.tester import Tester

__all__ = [
    "ChecklistItem",
    "CitedSteps",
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
    "Tester",
    "Trace",
    "TraceSummary",
    "Verdict",
    "blockquote",
    "conversation",
    "describe_rulings",
    "gather_all",
    "judge_prompt",
    "require_complete",
    "share_met",
    "untested",
    "weights_suffix",
]
