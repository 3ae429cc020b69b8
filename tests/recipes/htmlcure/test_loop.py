"""Bands, stop reasons and the choice of the checkpoint, with a scripted repairer and a real browser."""

import pytest

from evalray.core.attempts import Attempt
from evalray.core.keys import digest
from evalray.core.outcomes import UsageError
from evalray.core.tasks import Task
from evalray.core.traces import Trace, TraceStep, Verdict
from evalray.formats.checks import parse_checks
from evalray.pipeline.overrides import load_config
from evalray.recipes.htmlcure.diagnosis import diagnose
from evalray.recipes.htmlcure.operators import choose_orders
from evalray.recipes.htmlcure.policy import hidden_checks
from evalray.recipes.htmlcure.sources import AppSources
from evalray.stages.explore.detectors import built_in_kinds
from support.agents import pictures
from support.judges import judging
from support.model_server import Completion, Error
from support.pages import page
from support.repairs import CHECKS, NAMES, QUICK, counters, handler, mend, patch, spoil

SOUND = counters(4)


@pytest.mark.parametrize(
    ("first", "band", "operator"),
    [
        (counters(0, dead=4), "low", "rewrite"),
        ("I cannot help with that.", "low", "rewrite"),
        (counters(2), "middle", "add_features"),
        (counters(2, dead=1), "middle", "fix_interaction"),
        (counters(2, script="ready();"), "middle", "fix_errors"),
        (counters(3), "high", "refine"),
    ],
    ids=["dead", "no app", "wrong", "dead control", "error", "nearly right"],
)
@pytest.mark.slow
async def test_the_band_and_the_evidence_choose_the_operator(repair, first, band, operator):
    done = await repair(first, f"Here it is.\n```html\n{SOUND}\n```")
    assert (done.column("band"), done.column("operator"), done.column("form")) == ([band], [operator], ["whole"])
    assert (done.ending.stop, done.ending.band, done.ending.score, done.result.attempt.score) == (
        "target",
        band,
        100,
        100,
    )
    assert done.rounds[0].answer == done.rounds[1].parent == digest(first.encode())
    assert ("<<<<<<< SEARCH" in done.requests[0].prompt) == (operator != "rewrite")


async def test_a_game_gets_its_own_operator_and_each_candidate_another(repair):
    done = await repair(counters(2), "No.", prompt="A counting game.", candidates=2, rounds=1)
    assert done.column("operator") == ["fix_gameplay", "add_features"]


async def test_an_app_that_hangs_is_rewritten(repair, pool_with):
    done = await repair(counters(4, script="for (;;);"), SOUND, pool=pool_with(deadline=0.5))
    assert (done.rounds[0].outcome, done.column("operator"), done.ending.score) == ("app_hung", ["rewrite"], 100)
    assert "app_hung" in done.requests[0].prompt


@pytest.mark.parametrize(
    ("first", "settings", "stop", "rounds"),
    [
        (SOUND, {}, "target", 0),
        (counters(3), {"bands.high.operators": "[]"}, "kept", 0),
        (counters(3), {}, "plateau", 2),
        (counters(2), {}, "plateau", 3),
        (counters(2), {"rounds": 2}, "max_rounds", 2),
        (counters(2), {"max_source": 100}, "too_long", 0),
        ("No.", {"prompt": None}, "no_prompt", 0),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 12 else "",
)
async def test_each_stop_reason(repair, first, settings, stop, rounds):
    done = await repair(first, "I see nothing wrong.", **settings)
    assert (done.ending.stop, done.ending.rounds, len(done.requests)) == (stop, rounds, rounds)
    assert (done.ending.best_round, done.result.attempt.answer.text) == (0, first)


async def test_gains_below_the_least_are_a_plateau(repair):
    slow = {"bands.middle.min_gain": 30, "bands.middle.patience": 1}
    done = await repair(counters(1), mend("beta"), mend("gamma"), **slow)
    assert (done.ending.stop, done.ending.rounds, done.ending.best_round) == ("plateau", 1, 1)


async def test_the_best_round_is_kept_though_it_is_not_the_last(repair):
    no_title = patch("<title>App</title>", "")
    done = await repair(counters(1), mend("beta"), no_title, spoil("alpha"), rounds=3)
    assert done.column("accepted") == [True, False, False]
    assert [each.best for each in done.rounds] == [False, True, False, False]
    assert done.column("parent")[1:] == [done.rounds[1].answer] * 2
    assert done.result.attempt.answer.text.strip() == counters(2)
    assert done.result.attempt.score == done.ending.score == done.rounds[1].score > done.rounds[3].score


@pytest.mark.parametrize(
    ("first", "start"),
    [(f"Here:\n```html\n{counters(3)}\n```", "```html\n<!"), ({"index.html": counters(3).encode()}, "<!")],
    ids=["code block", "file"],
)
async def test_a_repaired_page_is_wrapped_as_the_first_answer_was(repair, first, start):
    assert (await repair(first, mend("delta"))).result.attempt.answer.text.startswith(start)


async def test_a_patch_does_not_pass_a_cut_off_page_off_as_complete(repair):
    done = await repair(counters(3).removesuffix("</body></html>") + "<p>To use", mend("delta"))
    assert (done.ending.best_round, done.column("cut_off")) == (1, [True])


async def test_from_40_points_a_candidate_may_not_lose_a_check_whatever_it_gains(repair):
    trade = spoil("alpha") + mend("beta") + mend("gamma")
    done = await repair(counters(1), trade, rounds=2)
    assert done.column("refusal") == ["lost_check"] * 2
    assert done.rounds[1].score > done.ending.score == done.ending.score_before
    assert "refused" in done.requests[1].prompt.partition("Earlier tries")[2]
    below = await repair(counters(1), trade, rounds=1, **{"bands.middle.start": 60})
    assert (below.column("refusal"), below.column("accepted")) == ([None], [True])


async def test_the_composite_and_not_the_total_decides(repair):
    careless = counters(3, extra='<div style="width: 3000px">Wide</div>', script="ready();")
    done = await repair(
        counters(2),
        careless,
        rounds=1,
        overrides=["recipe.explore.viewports={_target_: evalray.stages.explore.Viewports}"],
    )
    [row] = done.rounds[1:]
    assert (row.score > row.score_before > row.composite, row.refusal, row.accepted) == (True, None, False)


async def test_the_better_of_two_candidates_wins(repair):
    done = await repair(counters(1), mend("beta"), mend("beta") + mend("gamma"), candidates=2, rounds=1)
    assert sorted(zip(done.column("score"), done.column("accepted"), strict=True))[1] == (done.ending.score, True)
    assert sum(done.column("accepted")) == 1


@pytest.mark.parametrize(
    ("reply", "refusal", "why"),
    [
        (mend("gamma") + patch("  gama.onclick", ""), "bad_patch", "patch 2"),
        (counters(2), "no_change", "the same"),
        ("Looks fine to me.", "no_candidate", "no patch"),
        (Completion(mend("gamma"), finish_reason="length"), "cut_off", "tokens"),
        (SOUND.partition("delta.onclick")[0], "cut_off", "complete"),
    ],
    ids=["bad patch", "same", "prose", "out of tokens", "half a page"],
)
async def test_a_reply_that_cannot_be_used_is_refused_and_the_repairer_told_why(repair, reply, refusal, why):
    done = await repair(counters(2), reply, rounds=2)
    assert (done.column("refusal"), done.ending.best_round) == ([refusal] * 2, 0)
    assert why in done.rounds[1].reason
    assert why in done.requests[1].prompt.partition("Earlier tries")[2]


async def test_from_80_points_a_broad_change_is_refused(repair):
    essay = " ".join(f"word{number}" for number in range(600))
    done = await repair(counters(3), counters(4, extra=f"<p>{essay}</p>"), rounds=1)
    assert (done.column("refusal"), done.column("score")) == (["too_broad"], [100])


async def test_the_diagnosis_comes_from_the_trace(repair):
    done = await repair(counters(2, dead=1, script="function unused() { return 1; }\nready();"), "No.", rounds=1)
    diagnosis = done.requests[0].prompt.partition("# What using it showed")[2]
    for part in ("ready is not defined", 'the line "ready();"', "button#delta", '"gamma counts" fails at step 2'):
        assert part in diagnosis
    assert 'function "unused"' in diagnosis
    assert pictures(done.requests[0])


async def test_a_repairer_that_takes_no_images_gets_text(repair):
    def blind(request):
        return Error(400, "unknown variant `image_url`") if pictures(request) else SOUND

    done = await repair(counters(2), script=blind)
    assert (done.ending.score, len(done.result.calls)) == (100, 1)
    assert "screenshots" not in done.requests[-1].prompt


async def test_a_rewrite_does_without_a_source_that_the_model_cannot_hold(repair):
    def small(request):
        return Error(400, "maximum context length") if "# The source" in request.prompt else SOUND

    assert (await repair(counters(0, dead=4), script=small)).ending.score == 100
    assert (await repair(counters(2), script=small)).result.outcome == "harness_fault"


async def test_a_spent_budget_or_a_failing_server_leaves_the_repair_resumable(repair):
    priced = ["endpoints.fixer.input_price=0", "endpoints.fixer.output_price=1e6", "budget=10"]  # a call costs 20
    spent = await repair(counters(1), mend("beta"), overrides=priced)
    failed = await repair(counters(1), mend("gamma"), Error(500))
    done = await repair(counters(1), mend("delta"))
    assert [(each.result.outcome, each.result.attempt.score, len(each.requests)) for each in (spent, failed, done)] == [
        ("pending", None, 1),
        ("harness_fault", None, 2),
        ("scored", 100, 1),
    ]


async def test_a_patch_reaches_any_file_and_the_others_stay(repair):
    page = counters(3).partition("<script>")[0]
    code = "\r\n".join(handler(name, 1 + (name == "delta")) for name in NAMES)
    files = {
        "app.js": code.encode(),
        "index.html": f'{page}<script src="app.js"></script></html>'.encode(),
        "a.bin": b"\0\xff",
    }
    reply = patch(f"{handler('gamma')}\n{handler('delta', 2)}", f"{handler('gamma')}\n{handler('delta')}", "app.js")
    done = await repair(files, reply)
    assert (done.ending.score, done.result.attempt.app.files["a.bin"]) == (100, b"\0\xff")


async def test_without_checks_a_judge_measures_functionality_on_drafted_criteria(repair):
    done = await repair(counters(0, dead=4), script=judging(SOUND), checks=[], overrides=["judge=eyes"], rounds=1)
    assert done.result.rubric == "probe+drafted+visual@no-viewports@no-accessibility"
    assert done.result.attempt.verdict.dimensions["functionality"] == 1
    [asked] = [each.prompt for each in done.requests if each.model == "fixer"]
    assert "Add raises the count." in asked.partition("Criteria that are not met")[2]


async def test_held_out_checks_reach_neither_the_repairer_nor_the_choice(repair):
    hidden = (await repair(SOUND, held_out=0.25)).ending.held_out_checks
    [name] = hidden
    shown = next(each for each in NAMES if each != name)
    first = SOUND.replace(handler(shown), handler(shown, 2))
    done = await repair(first, mend(shown) + spoil(name), held_out=0.25)
    assert f"{name} counts" not in done.requests[0].prompt
    assert f"{shown} counts" in done.requests[0].prompt
    assert (done.column("refusal"), done.ending.stop, done.ending.held_out_checks) == ([None], "target", hidden)
    assert (done.ending.held_out_before, done.ending.held_out) == (100, 0)
    assert len(done.result.attempt.trace.checks) == len(CHECKS)
    assert done.ending.score == done.result.attempt.score < 97


@pytest.mark.parametrize(
    "override",
    ["bands.low.start=5", "bands.high.start=40", "penalties.speed=1", "held_out=1", "bands.low.operators=[x]"],
)
def test_settings_that_make_no_sense_are_refused(override):
    with pytest.raises(UsageError, match=r"recipe\.repair"):
        load_config([*QUICK, f"recipe.repair.{override}"])


def test_some_checks_are_held_out_by_default():
    settings = load_config(list(QUICK)).recipe.repair
    task = Task(id="task", checks=parse_checks(CHECKS))
    assert len(hidden_checks(task, settings.held_out, settings.seed)) == 1


@pytest.mark.parametrize("kind", built_in_kinds().values(), ids=lambda kind: kind.name)
def test_each_kind_of_finding_reaches_the_repairer_and_calls_for_a_fix(kind):
    steps = (TraceStep(step=0, episode="probes", action="load", time_ms=0),)
    trace = Trace(steps=steps, findings=(kind.finding(0, "what was seen"),), kinds={kind.name: kind})
    attempt, task = Attempt(outcome="scored", trace=trace, verdict=Verdict(score=60)), Task(id="task", prompt="A game.")
    diagnosis = diagnose(attempt, task, AppSources(), {})
    assert f'{kind.name}: "what was seen"' in diagnosis
    assert (kind.hint in diagnosis) == kind.hint_in_prompt
    operators = load_config(list(QUICK)).recipe.repair.bands["middle"].operators
    [order] = choose_orders(operators, 1, attempt, task, {}, [])
    assert (order.operator == "refine") == (not kind.breaks)


async def test_the_repairer_is_told_the_cause_once_with_what_follows_from_it(repair):
    first = page('<button id="save">Save</button><button id="load">Load</button><script src="app.js"></script>')
    [request] = (await repair(first, "No.", checks=[], rounds=1)).requests
    findings = [line for line in request.prompt.splitlines() if "dead_control " in line]
    assert len(findings) == 1 and all(words in findings[0] for words in ("app.js", "#save", "#load"))
