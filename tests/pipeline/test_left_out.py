"""A score's name says what went into it."""

import json

import pytest

from evalray import api
from evalray.cli.main import main
from evalray.core.outcomes import UsageError
from evalray.pipeline.overrides import load_config
from evalray.pipeline.plan import FilePlan
from support.commands import CHECK, Shell, page, rows, write_rows
from support.evaluations import run_here
from support.model_server import ModelServer


@pytest.fixture
def answer(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(text, **task):
        return f"responses={write_rows(tmp_path / 'm.jsonl', [{'id': 'a', 'prompt': 'p', 'response': text, **task}])}"

    return write


@pytest.fixture
def server():
    def judge(request):
        if "criterion" in json.dumps(request.body["messages"][-1]):
            return json.dumps({"reason": "It shows 0.", "steps": [3], "met": False})
        return json.dumps({"evidence": "Plain.", "screenshots": [1], "score": 5})

    with ModelServer(judge) as server:
        yield server


def test_each_set_of_activities_has_a_rubric_of_its_own(answer):
    given = answer(page(), test_cases=[CHECK])
    names = {}
    for activity in ("look", "viewports", "probes", "checks", "laws", "accessibility"):
        config = load_config([given, f"recipe.explore.{activity}=null"])
        names[activity] = config.rubric(FilePlan(config).tasks["a"])
    assert names == {
        "look": "probe+checks@no-look",
        "viewports": "probe+checks@no-viewports",
        "probes": "look+checks",
        "checks": "probe",
        "laws": "probe+checks@no-laws",
        "accessibility": "probe+checks@no-accessibility",
    }


@pytest.mark.parametrize(("activity", "dimension"), [("probes", "interaction"), ("look", "code_quality")])
@pytest.mark.slow
async def test_what_no_activity_measured_is_null(answer, server, tmp_path, activity, dimension):
    await run_here(tmp_path, server, answer(page()), f"recipe.explore.{activity}=null")
    unmeasured = rows("store", "SELECT dimension FROM dimensions WHERE value IS NULL")
    assert set(unmeasured) == {(dimension,), ("functionality",), ("visual_design",)}


async def test_a_blank_page_earns_nothing_without_the_probes(answer, server, tmp_path):
    [result] = await run_here(
        tmp_path, server, answer("<!doctype html><html><p></p></html>"), "recipe.explore.probes=null"
    )
    assert (result.outcome, result.attempt.score) == ("scored", 0)


async def test_checks_that_did_not_run_open_no_export_gate(answer, server, tmp_path, capsys):
    await run_here(tmp_path, server, answer(page(), test_cases=[CHECK]), "recipe.explore.checks=null")
    assert main(["export", "store", "sft", "out.jsonl", "--min-score", "50"]) != 0
    assert "--accept-weak-gate" in capsys.readouterr().err


@pytest.mark.parametrize(
    "overrides", [("recipe=checks", "recipe.explore.checks=null"), ("recipe.explore={look: null, probes: null}",)]
)
def test_a_judge_without_its_evidence_is_refused(answer, overrides):
    with pytest.raises(UsageError, match="needs the activity"):
        api.run(answer(page(), test_cases=[CHECK]), *overrides)


@pytest.mark.parametrize(
    ("checks", "rubric", "functionality"),
    [([], "probe+criteria+visual", 0), ([CHECK], "probe+checks+criteria+visual", 0.5)],
)
@pytest.mark.slow
async def test_the_default_recipe_rules_on_criteria(answer, server, tmp_path, checks, rubric, functionality):
    [result] = await run_here(
        tmp_path, server, answer(page(), criteria=["It starts at 5."], test_cases=checks), "judge=j"
    )
    assert result.outcome == "scored", result.attempt.reason
    assert (result.rubric, result.attempt.verdict.dimensions["functionality"]) == (rubric, functionality)
    assert rows("store", "SELECT criterion, value FROM rulings") == [("It starts at 5.", 0)]


@pytest.mark.slow
def test_a_run_says_what_it_did_not_test_and_fails_if_that_is_everything(answer, tmp_path):
    code, output = Shell(tmp_path).run("run", answer("```php\n<?php echo 1; ?>\n```", criteria=["It counts."]))
    assert (code, rows("evalray-store", "SELECT outcome FROM samples")) == (1, [("unsupported",)]), output
    assert "Nothing was tested" in output
    assert "The `criteria` of 1 tasks are not tested, and not in the score. Set judge=MODEL." in output


async def test_an_answer_that_came_to_us_wrongly_is_flagged_or_has_no_score(answer, server, tmp_path):
    answer(None, reasoning_content=page(), test_cases=[CHECK])
    write_rows(tmp_path / "n.jsonl", [{"id": "a", "response": page().replace(" ", "Ġ") * 3}])
    await run_here(tmp_path, server, "responses=*.jsonl", "recipe=checks")
    flagged, undecoded = rows("store", "SELECT outcome, score, reason FROM samples ORDER BY model")
    assert (*flagged[:2], "under reasoning" in flagged[2]) == ("scored", 100, True)
    assert (*undecoded[:2], "decoding" in undecoded[2]) == ("harness_fault", None, True)
