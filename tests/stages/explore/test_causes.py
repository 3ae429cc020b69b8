"""What follows from a fault is listed under it."""

import pytest

from evalray.core.findings import Finding
from evalray.core.tasks import Task
from evalray.models import Models
from evalray.stages.explore import Probes
from evalray.stages.explore.causes import with_causes
from evalray.stages.judge.rubric import FiveDimensions
from support.pages import WORKS, page

BUTTONS = '<button id="save">Save</button><button id="load">Load</button><button onclick="wipe()">Wipe</button>'
WIRING = """
const wipe = () => (document.title = "");
for (const button of [document.getElementById("save"), document.getElementById("load")])
  button.onclick = () => button.append("d");"""


def outline(trace):
    def name(finding):
        return finding.element.partition(" ")[0] if finding.kind == "dead_control" else finding.kind

    return {name(cause): sorted(map(name, trace.consequences(cause))) for cause in trace.causes}


@pytest.mark.parametrize(
    ("html", "cause"),
    [
        pytest.param(page(f'{BUTTONS}<script src="app.js"></script>'), "missing_asset", id="missing"),
        pytest.param(page(BUTTONS, f"const = 1;{WIRING}"), "uncaught_error", id="does not parse"),
        pytest.param(page(BUTTONS, f"try {{ null.start();{WIRING} }} catch {{}}"), "uncaught_error", id="swallowed"),
    ],
)
@pytest.mark.slow
async def test_a_script_that_fails_at_the_start_is_one_finding(explore, html, cause):
    trace = (await explore(html, Probes())).trace
    assert outline(trace) == {cause: ["button#load", "button#save", "uncaught_error"]}


async def test_a_control_that_is_dead_anyway_stays_apart_and_the_score_stays(explore, blobs):
    html = page(f'{WORKS}{BUTTONS}<button id="share">Share</button>', f"null.start();{WIRING}")
    trace = (await explore(html, Probes())).trace
    assert outline(trace) == {"uncaught_error": ["button#load", "button#save", "uncaught_error"], "button#share": []}
    apart = tuple(finding.model_copy(update={"cause": None}) for finding in trace.findings)
    verdicts = [
        await FiveDimensions()(Task(id="task"), seen, blobs.get, Models())
        for seen in (trace, trace.model_copy(update={"findings": apart}))
    ]
    assert verdicts[0] == verdicts[1]


@pytest.mark.slow
async def test_controls_that_are_wired_as_a_group_or_from_a_closure_have_one_cause(explore):
    keys = '<button class="key">One</button><button class="key">Two</button>'
    script = "null.start();\ndocument.querySelectorAll('.key').forEach((key) => (key.onclick = () => n.append(1)))"
    trace = (await explore(page(WORKS + keys, script), Probes())).trace
    assert outline(trace) == {"uncaught_error": ["button.key", "button.key"]}
    inline = '<button onclick="one()">One</button><button onclick="two()">Two</button>'
    trace = (await explore(page(WORKS + inline, "(() => { function one() {} function two() {} })()"), Probes())).trace
    assert [finding.kind for finding in trace.causes] == ["uncaught_error"] and len(trace.findings) == 2


async def test_a_handler_that_is_only_a_comment_is_one_finding(explore):
    buttons = '<button id="save">Save</button><button onclick="wipe()">Wipe</button><button id="share">Share</button>'
    script = """const keeper = document.getElementById("save");
    function store() { /* TODO */ }
    function wipe() { /* TODO */ }
    keeper.addEventListener("click", store);
    share.onclick = () => {};"""
    trace = (await explore(page(WORKS + buttons, script), Probes())).trace
    assert outline(trace) == {"omitted_code": ["button", "button#save"], "button#share": []}


async def test_an_answer_that_stops_inside_its_script_is_one_finding(explore):
    trace = (await explore(f"<!doctype html><h1>Notes</h1>{BUTTONS}\n<script>{WIRING}", Probes())).trace
    assert outline(trace) == {"omitted_code": ["button#load", "button#save", "uncaught_error"]}
    assert trace.causes[0].line == 2


async def test_a_function_that_many_controls_lack_is_one_finding_and_none_of_them_is_dead(explore):
    sliders = "".join(f'\n<input id="{name}" type="range" oninput="redraw()">' for name in ("mass", "speed", "drag"))
    trace = (await explore(page(WORKS + sliders), Probes())).trace
    assert outline(trace) == {"uncaught_error": ["uncaught_error"] * 2}


async def test_a_scene_that_is_empty_for_want_of_a_size_is_one_finding(explore):
    canvas = '<canvas id="sky" style="width: 100vw; height: 100vh; display: block"></canvas>'
    script = """const pen = sky.getContext("2d");
    pen.fillRect(0, 0, innerWidth, innerHeight);
    pen.fillStyle = "gold";
    pen.fillRect(innerWidth / 2, innerHeight / 2, 90, 90);"""
    trace = (await explore(page(canvas, script), Probes())).trace
    assert outline(trace) == {"unsized_canvas": ["empty_scene"]}


def test_a_chain_or_a_circle_has_one_root():
    findings = [Finding(kind="fault", step=0, detail=letter) for letter in "abcd"]

    def causes(*pairs):
        linked = with_causes(findings, findings, lambda cause, other: cause.detail + other.detail in pairs)
        return [finding.cause for finding in linked]

    assert causes("cb", "ba") == [2, 2, None, None]
    assert causes("ab", "ba", "dd") == [1, None, None, None]
