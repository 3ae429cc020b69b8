"""What the reward says of each kind of answer, and what it does after a fault of ours."""

import json
import pickle
import time
from unittest.mock import AsyncMock

import numpy as np
import pyarrow as pa
import pytest

from evalray import rewards
from evalray.pipeline.rewards.settings import load_settings
from evalray.rewards import HarnessFault, Reward, UsageError
from evalray.stages.explore import Explorer
from support.agents import acting, reply
from support.judges import judging
from support.model_server import Error, ModelServer, in_turn
from support.pages import page
from support.repairs import CHECKS, counters
from support.scripted import step

PROMPT = "Four counters, named alpha, beta, gamma and delta."
WORDS = [{"id": "words", "weight": 9, "steps": [step("assert_text_contains", "body", text="named alpha")]}]
WORKING, DEAD = counters(4), counters(0, dead=4)
STUFFED = page(f"<main><p>{PROMPT} 1</p></main>") + "</html>"
BLANK = "<!doctype html><html><head><title>App</title></head><body><div></div></body></html>"
MISSING = "I cannot write that."
ANSWERS = [WORKING, DEAD, STUFFED, BLANK, MISSING]


@pytest.fixture(scope="module", autouse=True)
def closed():
    yield
    Reward().close()


@pytest.mark.parametrize("checks", [None, CHECKS + WORDS], ids=["no checks", "checks, some for words"])
@pytest.mark.slow
def test_a_working_app_is_above_a_dead_a_stuffed_a_blank_and_a_missing_one(checks):
    grades = rewards.score_batch([PROMPT] * 5, ANSWERS, test_cases=[checks] * 5)
    working, dead, stuffed, blank, missing = (each["score"] for each in grades)
    assert 1 >= working > max(dead, stuffed) + 0.1
    assert min(dead, stuffed) > blank > missing == 0
    assert len({tuple((name, type(value)) for name, value in each.items()) for each in grades}) == 1
    assert {"checks" in each["rubric"] for each in grades} == {bool(checks)}


def test_trl_s_conversations_keywords_and_arrow_columns():
    column = pa.array([CHECKS, CHECKS, None]).to_pylist()
    assert None in column[0][0]["steps"][0].values()
    prompts = [[{"role": "system", "content": "Be brief."}, {"role": "user", "content": PROMPT}]] * 3
    in_parts = [{"type": "text", "text": WORKING[:50]}, {"type": "text", "text": WORKING[50:]}]
    completions = [[{"role": "assistant", "content": each}] for each in (in_parts, counters(2), None)]
    logged = {}
    trainers = {"completion_ids": [[1]] * 3, "trainer_state": object(), "log_metric": logged.__setitem__}
    reward = pickle.loads(pickle.dumps(rewards.trl_reward))
    assert reward(prompts=prompts, completions=completions, test_cases=column, id=[7] * 3, **trainers) == [1, 0.75, 0]
    assert (reward.__name__, logged["evalray/checks"], logged["evalray/fault"]) == ("trl_reward", 0.5, 0)
    assert reward([], []) == []


@pytest.mark.parametrize(
    ("truth", "extra"),
    [
        (json.dumps(CHECKS), {"prompt": PROMPT, "index": 3, "num_turns": None}),
        (np.array(CHECKS), None),
        ({"prompt": PROMPT, "test_cases": CHECKS}, {}),
        (f"[Tools] {PROMPT}", {"test_cases": CHECKS}),
    ],
    ids=["json", "array", "task", "prompt"],
)
@pytest.mark.slow
def test_verl_s_keywords(truth, extra):
    result = rewards.compute_score(
        data_source="apps", solution_str=counters(2), ground_truth=truth, extra_info=extra, reward_router_address="x"
    )
    assert (result["score"], result["checks"]) == (0.75, 0.5)


@pytest.mark.parametrize("truth", [None, ""])
def test_verl_needs_no_ground_truth(truth):
    assert rewards.compute_score("apps", WORKING, truth)["score"] == 1


def test_weights_and_columns_are_settings_that_survive_a_pickle():
    only_checks = dict.fromkeys(("extraction", "build", "rendering"), 0)
    reward = Reward(
        "recipe=checks", "reward.weights.interaction=0", "columns.test_cases=tests", reward={"weights": only_checks}
    )
    with pickle.loads(pickle.dumps(reward)) as copy:
        assert (copy([PROMPT] * 2, [counters(2), BLANK], tests=[CHECKS] * 2), copy.__name__) == ([0.5, 0], "evalray")
        with pytest.raises(UsageError, match="completion 0: recipe checks needs"):
            copy([PROMPT], [WORKING], tests=[None])
        with pytest.raises(UsageError, match="no such column"):
            copy([PROMPT], [WORKING], test_cases=[CHECKS])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Reward("reward.weights.check=1"), "Did you mean 'checks'"),
        (lambda: Reward("reward.weights.checks=-1"), "reward.weights.checks"),
        (lambda: Reward("reward.on_fault=.nan"), "raise, skip, mean or a number"),
        (lambda: Reward("tasks=x.jsonl"), "no use"),
        (lambda: Reward("recipe=genui"), "judge=NAME"),
        (lambda: Reward("workers=1")([PROMPT], [MISSING]), r"ray\.init"),
        (lambda: rewards.trl_reward([PROMPT], []), "same length"),
        (lambda: rewards.trl_reward(PROMPT, PROMPT), "two lists"),
        (lambda: rewards.trl_reward([PROMPT], [7]), "completion 0: expected text"),
        (lambda: rewards.trl_reward([PROMPT], [WORKING], test_cases=CHECKS), "a cell for each"),
        (lambda: rewards.trl_reward([PROMPT], [WORKING], test_cases=[[{"steps": [{"action": "clik"}]}]]), "'click'"),
        (lambda: rewards.compute_score("a", WORKING, "[{"), "JSON"),
    ],
)
def test_bad_input_is_an_error_and_never_a_reward(call, message):
    with pytest.raises(UsageError, match=message):
        call()


def judged_by(server, *overrides):
    served = (f"endpoints.eyes.base_url={server.url}", "endpoints.eyes.retries=0")
    return Reward("judge=eyes", "recipe.explore.viewports=null", *served, *overrides)


def test_a_fault_is_retried_and_then_raises():
    with ModelServer(judging(visual=Error(500))) as server, judged_by(server, "reward.retries=1") as reward:
        with pytest.raises(HarnessFault, match="2 tries"):
            reward([PROMPT], [WORKING])
        assert len(server.asked) == 2
        server.script = in_turn(Error(500), judging()(server.asked[0]))
        [grade] = reward.score_batch([PROMPT], [WORKING])
    assert (grade["visual"], grade["score"], grade["fault"]) == (0.5, round(60 / 70, 6), 0)


@pytest.mark.parametrize(("policy", "score"), [("skip", None), ("mean", 0), ("-1", -1)])
def test_another_policy_says_what_it_did(policy, score, caplog, monkeypatch):
    monkeypatch.setattr(Explorer, "__call__", AsyncMock(side_effect=HarnessFault("the browser died")))
    with Reward("reward.retries=0", f"reward.on_fault={policy}") as reward:
        failed, missing = reward.score_batch([PROMPT] * 2, [WORKING, MISSING])
    assert (failed["score"], failed["fault"], failed["outcome"]) == (score, 1, "harness_fault")
    assert list(failed) == list(missing)
    assert "could not be graded" in caplog.text


@pytest.mark.slow
def test_a_missed_deadline_is_our_fault_and_a_hang_is_the_app_s():
    with ModelServer(lambda request: time.sleep(5)) as server:
        reward = judged_by(server, "reward.deadline=0.3", "reward.retries=0")
        with reward, pytest.raises(HarnessFault, match=r"reward\.deadline"):
            reward([PROMPT], [WORKING])
    with Reward("browser.deadline=0.5") as reward:
        [grade] = reward.score_batch([PROMPT], [counters(4, script="for (;;);")])
    assert (grade["outcome"], grade["score"], grade["fault"]) == ("app_hung", 0.2, 0)


def test_no_wall_clock_can_blame_the_app_before_the_deadline_has_passed():
    config, settings = load_settings([], {})
    assert config.browser.app_deadline > settings.deadline > 2 * config.browser.deadline


def test_an_agent_s_tests_stand_for_the_checks():
    tests = [{"task": "Click Add alpha.", "expected_result": "Its count rises."}]
    script = acting(("click", "Add alpha"), then=reply("finish", reason="It rose.", steps=[1], answer="PARTIAL"))
    with ModelServer(script) as server:
        reward = Reward("recipe=webuiproof", "agent=user", f"endpoints.user.base_url={server.url}")
        with reward:
            working, blank = reward.score_batch([PROMPT] * 2, [WORKING, BLANK], ui_instruct=[tests] * 2)
    assert (working["checks"], working["interaction"], working["score"], blank["score"]) == (0.5, 1, 0.75, 0.1)


def test_a_form_climbs_its_own_ladder():
    with Reward("recipe=genui", "judge=eyes", "endpoints.eyes.base_url=http://127.0.0.1:9/v1") as reward:
        [grade] = reward.score_batch(["Ask for an address."], [MISSING])
    assert (grade["score"], grade["rung"], grade["fault"]) == (0, "no_code", 0)
