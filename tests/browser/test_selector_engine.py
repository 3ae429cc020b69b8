"""Selectors mean the same whichever Playwright is installed."""

import pytest

from evalray.assets import Assets, AssetSettings
from evalray.browser import selector_engine
from evalray.core.outcomes import HarnessFault
from evalray.pipeline.overrides import load_config
from evalray.pipeline.warming import warm_cache
from evalray.stages.explore import ScriptedChecks
from support.scripted import failures, step, task_of

PAGE = "<input type=reset value=Clear>"
BY_CSS = task_of({"css": [step("click", "input")]})
BY_TEXT = task_of({"text": [step("click", "text=Clear")]})  # Playwright 1.59 finds no text in a reset button


@pytest.fixture
def another_playwright(tmp_path, monkeypatch):
    (tmp_path / "playwright-1.0.dist-info").mkdir()
    (tmp_path / "playwright-1.0.dist-info/METADATA").write_text("Name: playwright\nVersion: 1.0\n")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setattr(selector_engine, "_source", None)


async def test_the_engine_is_of_one_release(explore):
    assert failures(await explore(PAGE, ScriptedChecks(), task=BY_TEXT)) == {}


async def test_with_another_playwright_the_engine_comes_from_the_asset_cache(explore, another_playwright, monkeypatch):
    offline = Assets(AssetSettings(offline=True))
    assert failures(await explore(PAGE, ScriptedChecks(), task=BY_CSS, assets=offline)) == {}
    with pytest.raises(HarnessFault, match="playwright-core"):
        await explore(PAGE, ScriptedChecks(), task=BY_TEXT, assets=offline)

    await warm_cache(load_config(["recipe=checks"]))
    monkeypatch.setattr(selector_engine, "_source", None)
    assert failures(await explore(PAGE, ScriptedChecks(), task=BY_TEXT, assets=offline)) == {}
