import json

import pytest

from evalray.core.outcomes import HarnessFault
from evalray.core.tasks import Task
from evalray.core.traces import FileCoverage
from evalray.recipes.iwc import GuidedExploration
from evalray.recipes.iwc.adviser import require_plain_words, unexecuted
from evalray.stages.explore import Agent
from support.agents import acting, element, reply, step_of, texts
from support.model_server import Error
from support.pages import WORKS, page

SAFE = page(
    """<input id="wordField" placeholder="Word"><button onclick="tryWord(wordField.value)">Try</button>
    <a href="javascript:void tryWord">Help</a><p id="verdictLine">Locked</p>""",
    """
    // PLANTED_COMMENT
    function revealVault() {
      verdictLine.textContent = "Open";
    }
    function tryWord(given) {
      if (given === "sesame") {
        revealVault();
      }
    }
    """,
)
TASK = Task(id="safe", prompt="A safe with a secret word.", criteria=("PLANTED_CRITERION holds.",))
HINT = "Type sesame into the Word field, then click Try."
ROLES = {"roles": ("agent", "judge"), "task": TASK}


def cast(*advice):
    """An explorer that clicks Try until it is given the word, and an adviser that says these things in turn."""
    remaining = iter(advice)

    def script(request):
        if request.model == "judge":
            said = next(remaining, advice[-1])
            return json.dumps({"hint": said}) if isinstance(said, str) else said
        if '"Open"' in request.prompt:
            return reply("finish")
        if "Type sesame" in request.prompt:
            return reply("type", element=element(request, "Word"), text="sesame")
        return reply("click", element=element(request, "Try"))

    return script


def sent_to(played, model):
    return [json.dumps(each.body) for each in played.requests if each.model == model]


async def test_a_hint_comes_after_exactly_three_idle_steps_and_opens_the_missed_path(play):
    played = await play(SAFE, cast(HINT), GuidedExploration(), **ROLES)
    # The first click runs new code, and the next three do not.
    assert [each.action for each in played.trace.steps] == ["load", *["click"] * 4, "hint", "type", "click"]
    assert [each.model for each in played.requests] == [*["agent"] * 4, "judge", *["agent"] * 3]
    assert "! revealVault();" in played.requests[4].prompt and "> function tryWord" in played.requests[4].prompt
    assert (played.trace.function_coverage, played.trace.statement_coverage) == (1, 1)
    assert played.trace.measurements["hints"] == 1


async def test_without_a_hint_the_path_stays_shut_and_the_episode_ends(play):
    played = await play(SAFE, cast(""), GuidedExploration(idle_rounds=2), **ROLES)
    assert (played.episode.ended, played.episode.last_step) == ("nothing new", 7)
    assert played.trace.coverage[0].functions_not_run == ("revealVault:4",)
    assert played.trace.coverage[0].lines_not_run == (5, 9)


async def test_no_request_of_the_explorer_holds_source_or_criteria(play):
    leaks = ("Call revealVault() now.", "Fill in wordField.")
    played = await play(SAFE, cast(*leaks, HINT), GuidedExploration(), **ROLES)
    explorer, adviser = "".join(sent_to(played, "agent")), "".join(sent_to(played, "judge"))
    assert TASK.prompt in explorer and HINT in explorer
    for secret in ("revealVault", "tryWord", "wordField", "verdictLine", "PLANTED_COMMENT", "onclick"):
        assert secret in adviser and secret not in explorer
    assert "PLANTED_CRITERION" not in explorer + adviser


async def test_an_adviser_s_nonsense_is_counted_and_its_outage_is_our_fault(play):
    activity = GuidedExploration(agent=Agent(steps=5))
    played = await play(SAFE, cast("run tryWord('sesame')"), activity, **ROLES)
    assert played.trace.measurements == {"hints": 0, "hints_unusable": 1}
    assert "sesame" not in "".join(sent_to(played, "agent"))
    with pytest.raises(HarnessFault, match="Model 'judge'"):
        await play(SAFE, cast(Error(503)), activity, **ROLES)


@pytest.mark.slow
async def test_after_the_probes_the_agent_gets_only_what_is_left(play):
    activity = GuidedExploration(probes_first=True)
    done = await play(page(WORKS), cast(HINT), activity, **ROLES)
    assert (done.requests, done.trace.episodes, done.trace.function_coverage) == ([], (), 1)
    assert 'text "1"' in done.pages[1]
    left = await play(SAFE, cast(HINT), activity, **ROLES)
    assert [each.model for each in left.requests] == ["judge", *["agent"] * 3]
    assert step_of(left.requests[1]) == 0 and "made these moves already" in texts(left.requests[1])[1]
    assert left.trace.function_coverage == 1


async def test_a_blank_page_costs_no_call_but_a_slow_one_is_explored(play):
    blank = await play("<body><script>start()</script>", cast(HINT), GuidedExploration(), **ROLES)
    assert (blank.requests, sorted(each.kind for each in blank.trace.findings)) == (
        [],
        ["blank_page", "uncaught_error"],
    )
    slow = "<body><script>setTimeout(() => document.body.append('Open'), 5000)</script>"
    assert (await play(slow, cast(HINT), GuidedExploration(), **ROLES)).episode.ended == "finished"


@pytest.mark.parametrize(
    "hint",
    ["Call save().", "Click #undo-btn.", "Set is_admin.", "Use `x`.", "See App.jsx", "Make state.level 3", "a => b"],
)
def test_code_is_no_hint(hint):
    with pytest.raises(ValueError, match="code"):
        require_plain_words(hint, "undo-btn is_admin state.level", "")


@pytest.mark.parametrize(
    "hint",
    ["Buy the iPhone (the first card); then pay 3.50.", "Sign in as al@site.com.", "Pick #ff0000, e.g. in Colour."],
)
def test_plain_words_pass(hint):
    assert require_plain_words(hint, "iPhone al@site.com", '[1] button "iPhone"') is None


def test_long_code_is_shown_in_turns_until_all_that_was_missed_has_been():
    source = {"app.js": "\n".join(f"line{number}();" for number in range(1, 2001)).encode()}
    missed = (100, 900, 1700)
    counts = dict.fromkeys(("functions", "functions_run", "statements", "statements_run"), 0)
    coverage = [FileCoverage(file="app.js", lines_not_run=missed, functions_not_run=(), **counts)]
    turns = [unexecuted(source, coverage, 400, turn) for turn in range(3)]
    assert all(len(text) <= 400 and f"! line{line}();" in text for text, line in zip(turns, missed, strict=True))


async def test_filling_a_form_is_not_being_stuck_but_typing_in_one_field_again_is(play):
    fields = "".join(f'<p>Field {name}</p><input placeholder="{name}">' for name in "ABCD")
    typing = acting(*(("type", name, "x") for name in "ABCDDDD"))
    advice = json.dumps({"hint": "Click Add."})
    played = await play(
        page(fields + WORKS),
        lambda request: advice if request.model == "judge" else typing(request),
        GuidedExploration(),
        **ROLES,
    )
    assert [each.action for each in played.trace.steps] == ["load", *["type"] * 7, "hint"]
