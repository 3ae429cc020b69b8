"""What an activity or a law of your own is written with. docs/extending.md has an example.

Every activity
    Activity               the class to subclass. `__call__(tab, task, models)` returns a Trace of findings and
                           measurements. Tasks that agree on `reads(task)` share one trace
    open_app(tab)          a fresh load, and 1.2 s for the app to start
    record(tab, episode, action, ...)
                           ends a step, and returns its TraceStep. It takes `target`, `detail`, `effect`,
                           `screenshot`, and `with_dom=True` or `outline=`
    Tab                    `advance(ms)` lets page time pass, and `now` reads it. `screenshot()` gives a Screenshot,
                           with `jpeg` and `difference(other)`
    Script                 your own JavaScript, for `tab.call("name", *args, script=Script(__name__, "mine.js"))`.
                           The file holds one function: `(ray) => { ray.name = (...args) => ...; }`. In it,
                           `ray.elements.visible(element, level)` tests visibility: `displayed` by its styles, also
                           `opaque` or `sized`, or `seen` for both
    coverage_so_far(tab)   a FileCoverage for each of the app's files
    Finding, FindingKind   a fault and its kind. BLANK_PAGE, FROZEN and UNCAUGHT_ERROR are built-in kinds
    FirstLook, Probes, ScriptedChecks, Laws
                           built-in activities that yours can call

Reading and acting
    PageObserver(tab)      `look()` gives an Observation: the page as an agent reads it, in `lines`, `by_id` and
                           `whole()`. Ids last as long as the observer
    Line                   has `id`, `role`, `text`, `name`, `facts` and `states`
    actions                Click, DoubleClick, RightClick, Hover, Drag, Wheel, Type, Select, Slide, Upload, Press,
                           Scroll, Wait, Resize and Go, with the keys of an agent's actions
    act(tab, action, observation)
                           performs one. The ActionResult has the page's `refusal`, or the `effect`: "" for none, and
                           None if the page also changes by itself. `effect_in_words` describes it

Moves, which can be replayed after a fresh load
    survey_page(tab)       its `controls` has each Control, with its `name` and the `kinds` of move that it takes
    Move(kind, control)    one move. `turn` below counts its earlier tries, so that a field gets another value
    Route                  a tuple of `Played(move, turn, ended_at)`. `open_app(tab, route)` replays it, until
                           `end_of(route)`
    prepare(tab, move, turn)
                           scrolls to the control and returns the aim, or None if it is out of reach
    attempt(tab, move, turn, route, aim)
                           makes the move. The result has its `effect`, and whether the app `responded`
    Twins(tab)             `compare(move, turn, route)` gives what differs between replays with and without the move

Agents
    Agent(steps=15)        `run(tab, model, mission, rule)` lets a model use the app, and returns the Episode. The
                           optional `rule` gets each step, and returns a Hint, a MissionEnd or None
    AgentRun(agent, tab, model, mission)
                           also keeps the `observations` and `results`
    Mission(episode, instructions, brief, finish)
                           what the model is told. Subclass Finish to ask for a report, and pass the page's words
                           through `quoted`
    blank_page(tab, episode)
                           loads the app, and gives a finding if there is nothing to show a model
    manual, read_choice    describe actions to a model, and read the one that it chose

Laws, which docs/laws.md explains
    Law                    the class to subclass. `subjects(view)` gives the controls to try it on, and
                           `check(user, subject)` a Violation or None. It has six trials in an app. Optional are
                           `watch(before, after)`, for each step of any law, and `rank`, its turn on a screen (50)
    PageUser               `click`, `fill`, `choose`, `press`, `wait`, `reload` and `rewind(view)` each give the next
                           PageView, which is also `view`. A step on a control that is gone ends the trial
    PageView               the page at one moment: `text`, `controls`, `meant_to("delete")`, `dialog`, `stored`,
                           `messages`, `steps`, `at(part)`, `like(part)` and `new_since(view)`
    Part                   a visible element: `role`, `name`, `text`, `value`, `checked`, `marked`, `selector`,
                           `parent` and `children`
    Violation              the views before and after, two phrases and an Expectation. With `witness=part`, it is
                           dropped if that part also changes by itself
    Reproduction           a finding's `steps` from 1.2 s after a load, how many come `before` its first picture, what
                           was `expected`, what `happened`, and the `expectation`. A step has an `action`, `selector`,
                           `role`, `name`, `value`, and `wait_ms` to pass after it
    Expectation            what a right app would do. Its `that` is one of:
        shows, lacks       the visible text and fields in `selector` have `text`, or do not
        count              `number` visible elements match `selector`
        looks, changed     `selector` is as it was after the first `number` steps, or is not
        still, moves       `selector` stays the same for `number` milliseconds, or does not
        ordered, total     the matches are in the order `text`; their numbers add up to `number`
        draws, says        a canvas draws `text`; the last step's alert has it
        loops              at most `number` frame callbacks and intervals are waiting

In evalray.exploring.reading, for laws
    lists, rows_like, row_of, titles, grown
                           repeated rows, a control's row, the text that tells rows apart, and lists that got longer
    choices, chosen        sets such as tabs, and the marked one
    figures, changed_figures, clocks
                           numbers with their labels, and timers
    forms, form_of, fill_in, thanks, complains
                           forms, valid values for them, and signs that one was taken or refused
"""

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
