"""A fault of ours passes, and gives no completion an advantage or a disadvantage under either trainer."""

import re
import sys
from pathlib import Path
from statistics import fmean
from types import ModuleType

import pytest
import yaml

from evalray import rewards
from evalray.rewards import HarnessFault, Reward
from evalray.stages.explore import Explorer
from support.judges import judging
from support.model_server import Error, ModelServer
from support.repairs import counters

PROMPT, MISSING = "Four counters.", "I cannot write that."
WORKING, LOST = counters(4), counters(4, script="'lost';")


@pytest.fixture
def dying_browser(monkeypatch):
    explore = Explorer.__call__

    async def dies(self, app, task, models):
        if any(b"'lost'" in body for body in app.files.values()):
            raise HarnessFault("the browser died")
        return await explore(self, app, task, models)

    monkeypatch.setattr(Explorer, "__call__", dies)


def test_a_model_that_was_stopped_is_called_again_in_the_next_batch():
    with ModelServer(lambda _: Error(401)) as server:
        served = f"endpoints.eyes.base_url={server.url}", "recipe.explore.viewports=null"
        with Reward("judge=eyes", "reward.retries=0", *served) as reward:
            with pytest.raises(HarnessFault, match="stopped"):
                reward([PROMPT], [WORKING])
            server.script = judging()
            assert reward([PROMPT], [WORKING]) == [round(60 / 70, 6)]


@pytest.mark.parametrize("policy", ["skip", "mean", "0"])
@pytest.mark.slow
def test_under_trl_a_fault_gives_no_advantage_beside_a_second_reward(dying_browser, policy):
    logged = {}
    with Reward("reward.retries=0", f"reward.on_fault={policy}", "recipe.explore.viewports=null") as reward:
        ours = reward([PROMPT] * 3, [WORKING, MISSING, LOST], log_metric=logged.__setitem__)
    totals = [(value or 0) + 0.25 for value in ours]  # as TRL sums them
    assert [total - fmean(totals) for total in totals] == [0.5, -0.5, 0]
    assert (logged["evalray/build"], logged["evalray/fault"]) == (0.5, 1 / 3)


def test_a_group_that_failed_whole_gets_one_value_unless_other_processes_may_share_it(dying_browser, monkeypatch):
    with Reward("reward.retries=0", "reward.on_fault=skip") as reward:
        assert reward([PROMPT, PROMPT, "Another."], [LOST, LOST, MISSING]) == [None, None, 0]
        monkeypatch.setenv("WORLD_SIZE", "2")
        with pytest.raises(HarnessFault, match="the browser died"):
            reward([PROMPT], [LOST])


@pytest.mark.parametrize("policy", ["raise", "skip", "mean", "0"])
def test_under_verl_a_fault_is_never_a_number_nor_an_exception_that_becomes_one(dying_browser, monkeypatch, policy):
    overrides = ["reward.retries=0", f"reward.on_fault={policy}"]
    assert rewards.compute_score("apps", MISSING, PROMPT, overrides=overrides)["score"] == 0
    with pytest.raises(HarnessFault, match="the browser died"):
        rewards.compute_score("apps", LOST, PROMPT, overrides=overrides)
    monkeypatch.setitem(sys.modules, "verl", ModuleType("verl"))
    with pytest.raises(BaseException, match="the browser died") as raised:
        rewards.compute_score("apps", LOST, PROMPT, overrides=overrides)
    assert not isinstance(raised.value, Exception)
    Reward(*overrides).close()


def test_the_documented_yaml_has_the_key_that_verl_reads():
    page = (Path(__file__).parents[2] / "docs" / "rewards.md").read_text()
    setting = yaml.safe_load(re.search(r"```yaml\n(.*?)```", page, re.S)[1])["reward"]["custom_reward_function"]
    function = getattr(sys.modules[setting["path"].removeprefix("pkg://")], setting["name"])
    assert function("apps", MISSING, PROMPT, **setting["reward_kwargs"])["outcome"] == "no_app"
    Reward(*setting["reward_kwargs"]["overrides"]).close()
