"""What an activity or a law of your own, which uses an app in the browser, is written with. See docs/exploring.md."""

from evalray.browser.pictures import Screenshot
from evalray.browser.scripts import Script
from evalray.browser.tab import Tab
from evalray.core.findings import Finding, FindingKind
from evalray.core.reproductions import Expectation, Reproduction
from evalray.core.traces import Episode, FileCoverage, Trace, TraceStep
from evalray.interaction import actions
from evalray.interaction.acting import ActionResult, act, effect_in_words
from evalray.interaction.effects import Twins, attempt
from evalray.interaction.moves import Control, Move, Played, Route, end_of, survey_page
from evalray.interaction.observation import Line, Observation, quoted
from evalray.interaction.observer import PageObserver
from evalray.interaction.replay import open_app, prepare
from evalray.stages.explore import FirstLook, Probes
from evalray.stages.explore.activity import Activity, coverage_so_far, record
from evalray.stages.explore.agent import Agent, AgentRun, Finish, Hint, Mission, MissionEnd
from evalray.stages.explore.agent.opening import blank_page
from evalray.stages.explore.agent.replies import manual, read_choice
from evalray.stages.explore.checks import ScriptedChecks
from evalray.stages.explore.findings.blank_page import BLANK_PAGE
from evalray.stages.explore.findings.frozen import FROZEN
from evalray.stages.explore.findings.uncaught_error import UNCAUGHT_ERROR
from evalray.stages.explore.laws import Laws
from evalray.stages.explore.laws.law import Law, Violation
from evalray.stages.explore.laws.reading.parts import Part
from evalray.stages.explore.laws.reading.views import PageView
from evalray.stages.explore.laws.user import PageUser

__all__ = [
    "BLANK_PAGE",
    "FROZEN",
    "UNCAUGHT_ERROR",
    "ActionResult",
    "Activity",
    "Agent",
    "AgentRun",
    "Control",
    "Episode",
    "Expectation",
    "FileCoverage",
    "Finding",
    "FindingKind",
    "Finish",
    "FirstLook",
    "Hint",
    "Law",
    "Laws",
    "Line",
    "Mission",
    "MissionEnd",
    "Move",
    "Observation",
    "PageObserver",
    "PageUser",
    "PageView",
    "Part",
    "Played",
    "Probes",
    "Reproduction",
    "Route",
    "Screenshot",
    "Script",
    "ScriptedChecks",
    "Tab",
    "Trace",
    "TraceStep",
    "Twins",
    "Violation",
    "act",
    "actions",
    "attempt",
    "blank_page",
    "coverage_so_far",
    "effect_in_words",
    "end_of",
    "manual",
    "open_app",
    "prepare",
    "quoted",
    "read_choice",
    "record",
    "survey_page",
]
