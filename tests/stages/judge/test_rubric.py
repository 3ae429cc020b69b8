import json
from functools import reduce

import pytest

from evalray.core.checks import Check, Step
from evalray.core.outcomes import HarnessFault
from evalray.core.tasks import Task
from evalray.core.traces import CheckResult, Trace, TraceStep
from evalray.stages.explore import FirstLook, Probes
from evalray.stages.explore.findings.accessibility import ACCESSIBILITY
from evalray.stages.judge import FiveDimensions
from evalray.stages.judge.rubric import Weights
from support.model_server import ModelServer, in_turn
from support.pages import SPINNER, WORKS, page
from support.roles import models_at
from support.traces import with_finding

TASK = Task(id="t", prompt="A counter")
CHECKED = TASK.model_copy(update={"checks": (Check(id="c", steps=(Step(action="assert_a11y_basic"),)),)})
MARKUP = dict.fromkeys(
    ("has_doctype", "has_title", "has_language", "has_viewport", "has_structure", "has_unique_ids"), 1
)
KINDS = "uncaught_error frozen bad_value missing_asset overflow dead_control blocked_control broken_link accessibility"
GRADE = json.dumps({"evidence": "Tidy.", "screenshots": [2], "score": 5})


def trace(*kinds, passed=(), **measured):
    bare = Trace(
        steps=tuple(
            TraceStep(step=at, episode="load", action="load", time_ms=0, screenshot=name, keyframe=name != "other")
            for at, name in enumerate(["first", "other", "last"])
        ),
        checks=tuple(CheckResult(check_id="c", name="", weight=weight, passed=ok) for weight, ok in passed),
        measurements=MARKUP
        | {"responses": 1, "controls_working": 1, "controls_failing": 0}
        | measured
        | {"uses": measured.get("responses", 1)},
    )
    return reduce(with_finding, kinds, bare)


async def judged(seen, task=TASK, server=None, **weights):
    async with models_at(server, *["judge"] * bool(server)) as models:
        judge = FiveDimensions(weights=Weights(**weights))
        return await judge(task, seen, lambda name: b"\xff\xd8\xff" + name.encode(), models)


async def test_the_total_is_over_what_was_measured():
    bare = await judged(trace(controls_failing=1))
    assert (bare.dimensions["functionality"], bare.dimensions["visual_design"]) == (None, None)
    assert bare.score == pytest.approx(100 * (10 + 5 + 5) / 25)
    checked = trace(passed=[(3, True), (1, False)])
    assert (await judged(checked, CHECKED)).score == pytest.approx(100 * (25 + 55 * 0.75) / 80)
    still = CHECKED.model_copy(update={"has_interaction": False})
    assert (await judged(checked, still)).score == pytest.approx(100 * (15 + 65 * 0.75) / 80)
    assert (await judged(checked, CHECKED, functionality=25)).score == pytest.approx(100 * (25 + 25 * 0.75) / 50)


@pytest.mark.parametrize("interactive", [True, False])
async def test_markup_is_a_fifth_of_the_total_with_or_without_interaction(interactive):
    verdict = await judged(trace(has_title=0), TASK.model_copy(update={"has_interaction": interactive}))
    assert verdict.score == pytest.approx(100 - 20 / 7, abs=1e-3)


@pytest.mark.parametrize("kind", ["uncaught_error", "bad_value", "overflow"])
async def test_a_fault_costs_about_the_same_with_or_without_interaction(kind):
    still = TASK.model_copy(update={"has_interaction": False})
    assert (await judged(trace(kind), still)).score == pytest.approx((await judged(trace(kind))).score, abs=2.5)


async def test_a_dimension_that_is_not_measured_says_why_and_where_its_findings_count():
    verdict = await judged(trace("dead_control"), TASK.model_copy(update={"has_interaction": False}))
    assert verdict.notes["interaction"] == (
        "not measured, as the task asks for no interaction; 1 dead_control counted under rendering"
    )


async def test_points_that_no_finding_took_have_a_reason_too():
    notes = (await judged(trace(controls_working=2, controls_failing=1, has_title=0, has_unique_ids=0))).notes
    assert (notes["interaction"], notes["code_quality"]) == ("1 of 3 controls failed", "lacks a title, unique ids")
    dead = await judged(trace("dead_control", responses=0, controls_failing=1))
    assert dead.notes["interaction"] == "nothing responds; 1 dead_control"
    assert list((await judged(trace())).notes) == ["usable"]


async def test_a_missing_language_is_charged_once():
    lacking = trace(has_language=0)
    finding = ACCESSIBILITY.finding(0, "html-has-lang: <html> element must have a lang attribute (1 found)")
    reported = trace("accessibility", has_language=0).model_copy(update={"findings": (finding,)})
    assert (await judged(reported)).score == (await judged(lacking)).score < (await judged(trace())).score


def test_each_scale_has_its_own_name():
    judges = FiveDimensions(), FiveDimensions(weights=Weights(interaction=30))
    names = [
        judge.rubric(task, has_model=seeing) for judge in judges for task in (TASK, CHECKED) for seeing in (False, True)
    ]
    assert names[:4] == ["probe", "probe+visual", "probe+checks", "probe+checks+visual"]
    assert len(set(names)) == 8


@pytest.mark.parametrize("kind", KINDS.split())
@pytest.mark.parametrize(("interactive", "responses"), [(True, 1), (True, 0), (False, 0)])
async def test_every_finding_costs_points(kind, interactive, responses):
    task = TASK.model_copy(update={"has_interaction": interactive})
    scores = [(await judged(trace(*[kind] * count, responses=responses), task)).score for count in (0, 1, 2, 30)]
    assert scores == sorted(set(scores), reverse=True)


@pytest.mark.parametrize("interactive", [True, False])
async def test_an_unusable_page_stays_under_40_whatever_else_it_earns(interactive):
    task, perfect = CHECKED.model_copy(update={"has_interaction": interactive}), [(1, True)]
    with ModelServer(lambda _: GRADE.replace("5", "10")) as server:
        assert (await judged(trace(passed=perfect), task, server)).score == 100
        assert (await judged(trace("login_wall", passed=perfect), task, server)).score < 40
        assert (
            await judged(trace("dead_control", passed=perfect, responses=0, controls_failing=1), task, server)
        ).score < 40
        assert (await judged(trace("blank_page", passed=perfect), task, server)).score == 0
    assert len(server.requests) == 3  # a blank page is not worth a call


async def test_the_judge_sees_the_keyframes_and_is_asked_again_for_real_evidence():
    with ModelServer(in_turn("Nice!", GRADE.replace("[2]", "[9]"), f"```json\n{GRADE}\n```")) as server:
        verdict = await judged(trace(), server=server)
    assert verdict.score == pytest.approx(100 * (25 + 10) / 45)
    assert verdict.notes["visual_design"] == "Tidy. (steps 2)"
    assert len(server.requests) == 3
    assert [part["type"] for part in server.requests[0].body["messages"][1]["content"]] == [
        "text",
        "image_url",
        "image_url",
    ]


@pytest.mark.parametrize("reply", ["", GRADE.replace("5", "11"), GRADE.replace("5", "true")])
async def test_a_judge_that_gives_no_grade_is_our_fault(reply):
    with ModelServer(lambda _: reply) as server, pytest.raises(HarnessFault, match="no usable reply"):
        await judged(trace(), server=server)


async def test_pages_that_only_look_the_part_score_below_a_plain_working_one(explore):
    stuffed = page("<main>A counter: add, count, total, reset, increment, decrement. " * 20)
    plain, *others = [
        (await judged((await explore(html, FirstLook(), Probes())).trace)).score
        for html in (f"<body>{WORKS}", stuffed, stuffed + "<button>Add</button>", page(SPINNER))
    ]
    assert max(others) < plain


@pytest.mark.parametrize(("worked", "usable"), [('a "Home"', 0.39), ('button "Add"', 1)])
async def test_one_working_link_does_not_save_a_page_of_dead_buttons(worked, usable):
    step = TraceStep(step=0, episode="probes", action="click", target=worked, effect="address", time_ms=0)
    seen = trace("dead_control", "dead_control", controls_working=1, controls_failing=2)
    assert (await judged(seen.model_copy(update={"steps": (step,)}))).dimensions["usable"] == usable


async def test_an_animation_loses_nothing_for_lack_of_controls_unless_it_throws_and_stands_still():
    task = Task(id="task", prompt="An animation of a moon")
    assert (await judged(trace(responses=0, loops=1), task)).score == 100
    assert (await judged(trace("uncaught_error", responses=0, loops=1), task)).score > 70
    assert (await judged(trace("uncaught_error", responses=0, loops=0), task)).score < 30
