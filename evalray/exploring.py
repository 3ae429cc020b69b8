"""What an activity of your own, which uses an app in the browser, is written with."""

from evalray.browser.cdp import Json
from evalray.browser.pictures import Screenshot
from evalray.browser.scripts import Script
from evalray.browser.tab import Tab
from evalray.core.findings import Finding, FindingKind
from evalray.core.traces import Episode, FileCoverage, Trace, TraceStep
from evalray.interaction.effects import Twins, attempt
from evalray.interaction.moves import Control, Move, Played, Route, end_of, survey_page
from evalray.interaction.observation import Line, Observation, quoted
from evalray.interaction.observer import PageObserver
from evalray.interaction.replay import open_app, prepare
from evalray.stages.explore import FirstLook, Probes
from evalray.stages.explore.activity import AFTER_LOAD_MS, Activity, record
from evalray.stages.explore.agent import Agent, Finish, Mission, MissionEnd
from evalray.stages.explore.agent.dialogue import LEAST_CONTEXT
from evalray.stages.explore.agent.loop import Play
from evalray.stages.explore.agent.mission import Hint
from evalray.stages.explore.agent.opening import blank_page
from evalray.stages.explore.checks import ScriptedChecks
from evalray.stages.explore.checks.actions import SETTLE_MS
from evalray.stages.explore.findings.blank_page import BLANK_PAGE
from evalray.stages.explore.findings.frozen import FROZEN
from evalray.stages.explore.findings.uncaught_error import UNCAUGHT_ERROR
from evalray.stages.explore.probes.controls import responded
from evalray.stages.instrument import measure_coverage

__all__ = [
    "AFTER_LOAD_MS",
    "BLANK_PAGE",
    "FROZEN",
    "LEAST_CONTEXT",
    "SETTLE_MS",
    "UNCAUGHT_ERROR",
    "Activity",
    "Agent",
    "Control",
    "Episode",
    "FileCoverage",
    "Finding",
    "FindingKind",
    "Finish",
    "FirstLook",
    "Hint",
    "Json",
    "Line",
    "Mission",
    "MissionEnd",
    "Move",
    "Observation",
    "PageObserver",
    "Play",
    "Played",
    "Probes",
    "Route",
    "Screenshot",
    "Script",
    "ScriptedChecks",
    "Tab",
    "Trace",
    "TraceStep",
    "Twins",
    "attempt",
    "blank_page",
    "end_of",
    "measure_coverage",
    "open_app",
    "prepare",
    "quoted",
    "record",
    "responded",
    "survey_page",
]
