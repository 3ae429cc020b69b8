"""Recipes from entry points. Each plug-in here is laid out as pip would install it."""

import sys

import pytest

from evalray.cli.main import main
from evalray.core import plugins
from evalray.core.outcomes import UsageError
from evalray.pipeline.overrides import load_config
from evalray.pipeline.sweeps import expand
from evalray.rewards import Reward

STAGES = """
from evalray.exploring import Activity
from evalray.judging import Judge
from evalray.stages.judge import FiveDimensions

class Flat(Judge):
    weights: dict[str, float] = {"own": 1}
    cost: float = 1

class Derived(FiveDimensions): ...

class Walk(Activity):
    steps: int = 5
    twin_loads: int = 0
"""
RECIPE = """
defaults: [probe]
judge: {_target_: mine.Flat, cost: 2}
explore:
  probes: {_target_: mine.Walk, twin_loads: 16}
"""
COMMAND = '''"""Greet 100% of the models."""
def add_arguments(parser):
    parser.add_argument("overrides", nargs="*")
def command(context, overrides):
    context.print(f"Hello {context.job(overrides).models[0]}")
    return 7
'''


@pytest.fixture
def install(tmp_path, monkeypatch):
    site = tmp_path / "it's a, site"
    site.mkdir()
    monkeypatch.syspath_prepend(site)

    def install(package, recipe, text=RECIPE, *, entry=None, files=()):
        for path, body in {
            f"{package}-1.dist-info/METADATA": f"Name: {package}\nVersion: 1",
            f"{package}-1.dist-info/entry_points.txt": f"[evalray.recipes]\n{recipe} = {entry or package}",
            f"{package}/__init__.py": STAGES,
            f"{package}/conf/recipe/{recipe}.yaml": text,
            **{f"{package}/{path}": body for path, body in dict(files).items()},
        }.items():
            (site / path).parent.mkdir(parents=True, exist_ok=True)
            (site / path).write_text(body)
        plugins.installed.cache_clear()

    install("mine", "flat", files={"commands/say_hello.py": COMMAND})
    yield install
    plugins.installed.cache_clear()
    for name in [name for name in sys.modules if name.partition(".")[0] in ("mine", "other")]:
        del sys.modules[name]


def test_a_recipe_inherits_all_but_the_settings_of_the_stages_that_it_replaces(install):
    recipe = load_config(["recipe=flat", "recipe.explore.checks.share_loads=false"]).recipe
    assert recipe.name == "flat"
    assert dict(recipe.judge) == {"weights": {"own": 1}, "cost": 2}
    assert dict(recipe.explore["probes"]) == {"steps": 5, "twin_loads": 16}
    assert list(recipe.explore) == list(load_config([]).recipe.explore)
    assert not recipe.explore["checks"].share_loads


def test_a_plugin_inherits_from_another_and_from_a_recipe_with_global_settings(install):
    install("other", "flatter", "defaults: [flat, _self_]\njudge: {weights: {more: 3}}")
    assert dict(load_config(["recipe=flatter"]).recipe.judge) == {"weights": {"more": 3}, "cost": 2}
    install("third", "agentic", "defaults: [iwc]\njudge: {_target_: mine.Flat}")
    config = load_config([], {"recipe": "agentic"})
    assert (config.recipe.judge.weights, config.browser.per_worker) == ({"own": 1}, 8)


@pytest.mark.parametrize(
    ("overrides", "settings"),
    [
        (["recipe.judge.cost=3", "recipe.judge._target_=mine.Flat"], {}),
        (["~recipe.judge.weights", "recipe.judge._target_=mine.Flat", "recipe.judge.cost=3"], {}),
        (["recipe=htmlcure", "recipe.judge={_target_: mine.Flat, cost: 3}"], {}),
        ([], {"recipe": {"judge": {"_target_": "mine.Flat", "cost": 3}}}),
    ],
)
def test_an_override_replaces_a_stage(install, overrides, settings):
    assert dict(load_config(overrides, settings).recipe.judge) == {"weights": {"own": 1}, "cost": 3}


def test_a_subclass_keeps_the_settings_and_a_mistyped_one_is_still_refused(install):
    assert load_config(["recipe=htmlcure", "recipe.judge._target_=mine.Derived"]).recipe.judge.requirements.turns == 4
    with pytest.raises(UsageError, match="Did you mean 'cost'"):
        load_config(["recipe.judge._target_=mine.Flat", "recipe.judge.cots=1"])


def test_sweeps_help_errors_and_rewards_know_the_recipe(install, capsys):
    assert expand(["recipe=glob(f*)"]) == [["recipe=flat"]]
    with pytest.raises(UsageError, match=r"Did you mean 'flat'\? The choices are .*flat"):
        load_config(["recipe=flta"])
    for words, expected in ((["run", "--help"], " flat,"), (["--help"], "greet 100% of the models")):
        with pytest.raises(SystemExit):
            main(words)
        assert expected in capsys.readouterr().out
    assert "mine" not in sys.modules
    assert Reward("recipe=flat")._config.recipe.judge.cost == 2


def test_a_plugin_adds_a_command(install, capsys):
    assert main(["say-hello", "models=[ada]"]) == 7
    assert capsys.readouterr().out == "Hello ada\n"
    install("other", "second", files={"commands/say_hello.py": COMMAND, "commands/oops.py": "def ("})
    assert (main(["say-hello"]), main(["oops"])) == (2, 2)
    errors = capsys.readouterr().err
    assert "are both the command say-hello" in errors and "other.commands.oops cannot be imported" in errors


@pytest.mark.parametrize(
    ("recipe", "broken", "message"),
    [
        ("flat", {}, "the plug-in (mine|other) and the plug-in (mine|other) both have"),
        ("probe", {}, "the plug-in other and evalray both have"),
        ("bad", {"entry": "absent"}, "names 'absent', which is not a package that holds conf/recipe/bad.yaml"),
        ("bad", {"entry": "other:Flat"}, "names 'other:Flat'"),
        ("bad", {"text": "judge: ["}, r"(?s)not YAML.*bad\.yaml"),
        ("bad", {"text": ""}, "needs generate, explore and judge"),
        ("bad", {"text": "- probe"}, "The recipe is in .*other/conf/recipe"),
        ("bad", {"text": "defaults: [bad]"}, "inherits from itself"),
        ("bad", {"text": "defaults: [prob]"}, "Could not .* 'recipe/prob'"),
        ("bad", {"text": RECIPE.replace("mine", "other"), "files": {"__init__.py": "1 / 0"}}, "ZeroDivisionError"),
    ],
)
def test_a_broken_plugin_is_named_and_breaks_no_other_recipe(install, recipe, broken, message):
    install("other", recipe, **broken)
    with pytest.raises(UsageError, match=message):
        load_config([f"recipe={recipe}"])
    assert load_config(["recipe=htmlcure" if recipe == "flat" else "recipe=flat"]).recipe.explore["viewports"]
