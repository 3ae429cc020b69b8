"""What a judge is written with. docs/extending.md has an example.

Every judge
    Judge                  the class to subclass. It is given a Task, a Trace, its Evidence and the Models
    Judge.rubric           the name of the scale, or None if the task is `unsupported`
    Task                   `id`, its columns from `prompt` to `tags`, its `checks`, and its other columns in `metadata`
    Trace                  `steps`, `checks`, `findings`, `logs`, `requests` and `coverage`, whose fields are those
                           tables' columns; `measurements`; `function_coverage`
    Evidence               `evidence(digest)` gives the bytes of a step's `screenshot` or `dom`
    Verdict                what it returns: `score` from 0 to 100, and perhaps `dimensions` from 0 to 1, their `notes`,
                           and `rows` for its own tables
    Probes, ScriptedChecks activities for `Judge.requires`, which lists those that it cannot do without
    weights_suffix         the end of a rubric's name, where the weights are not the defaults

One that asks a model
    Models                 `has("judge")` says whether `judge=` is set, and `role("judge")` gives that Model
    Model.complete         `complete(messages, role="judge")` gives the reply, as `.text`
    Model.ask              `ask(messages, Kind, role="judge")` gives a reply that fits the pydantic model `Kind`. Others
                           go back with the reason, and the third is a `harness_fault`
    Message                `Message(role=, text=, images=)`
    conversation           a system and a user message. `blockquote` marks other people's words in them
    judge_prompt           the judge's own prompt files, followed by the rules for citing evidence
    TraceSummary           a trace in words
    JudgeInput             as much of a summary as fits the PromptLimits, and the steps that a reply may cite
    Grade                  a reply with a score. Reason and CitedSteps are its fields' types, for a reply of your own
    gather_all             awaits calls together, and lets them all finish if one fails

One that rules on criteria
    Criterion, Ruling      a requirement, and how far it is met. A task also has ChecklistItems and ProseTests
    Requirements           a stage that drafts criteria and rules on each
    Tester                 a stage among a judge's settings that first tests the app further:
                           `test(app, task, trace, context, earlier)` returns a longer trace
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
