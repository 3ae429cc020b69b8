"""The recipe from files to views, without Ray."""

import asyncio
import json

import pytest

from evalray.pipeline.evaluation import Evaluation
from evalray.pipeline.identity import run_identity
from evalray.pipeline.ledger import Ledger
from evalray.pipeline.overrides import load_config
from evalray.pipeline.plan import FilePlan
from evalray.pipeline.store_cache import StoreCache
from evalray.stages.explore import Explorer
from evalray.storage.store import Store
from support.agents import acting, pictures, reply, step_of, texts
from support.commands import rows, write_rows
from support.model_server import Error, ModelServer
from support.pages import WORKS, page

BROKEN = page("<button id='works'>Add</button> <b>0</b>")
TESTS = [
    {"id": "adds", "task": "Click Add.", "expected_result": "It shows 1.", "category": "Functional Testing"},
    {"id": "title", "task": "Read the title.", "expected_result": "It is there.", "category": "Data Display Testing"},
]
RECIPE = (
    "recipe=webuiproof",
    "tasks=tasks.jsonl",
    "responses=answers.jsonl",
    "agent=agent",
    "endpoints.default.retries=0",
)


def answer(word, *steps):
    return reply("finish", reason="As seen.", steps=list(steps), answer=word)


def careful(request):
    if "Read the title" in texts(request)[1]:
        return answer("partial", 0)
    return acting(("click", "Add"), then=answer("YES" if '"1"' in request.prompt else "NO", 1))(request)


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tasks = [{"id": name, "prompt": "A tally.", "prose_tests": TESTS, "tags": [name]} for name in ("flat", "3D")]
    write_rows(tmp_path / "tasks.jsonl", tasks)
    write_rows(tmp_path / "answers.jsonl", [{"id": "flat", "model": "sound", "response": page(WORKS)}])
    with ModelServer(careful) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        yield server


async def run(*overrides):
    config, store = load_config(overrides), Store.create("store")
    evaluate, plan = Evaluation(config, StoreCache(store)), FilePlan(config)
    ledger = Ledger(store, run_identity(config, plan, "a browser"))
    results = await asyncio.gather(*map(evaluate, plan.samples(ledger.begin(config, plan))))
    await evaluate.memory.save()
    await evaluate.close()
    ledger.record(results)
    ledger.finish()
    return results


async def test_accuracy_counts_failed_builds_and_a_saved_check_replays_without_a_model(server, tmp_path):
    apps = [("sound", "flat", page(WORKS)), ("sound", "3D", "Sorry, no."), ("broken", "flat", BROKEN)]
    write_rows(tmp_path / "answers.jsonl", [dict(zip(("model", "id", "response"), each, strict=True)) for each in apps])
    await run(*RECIPE)
    assert rows("store", "SELECT model, task_id, score FROM samples ORDER BY ALL") == [
        ("broken", "flat", 25),
        ("sound", "3D", 0),
        ("sound", "flat", 75),
    ]
    figures = "SELECT kind, category, accuracy, build_failure_rate, tests FROM accuracy WHERE model = 'sound'"
    assert {
        ("all", "all", 37.5, 50, 4),
        ("all", "functionality", 50, 50, 2),
        ("all", "data_display", 25, 50, 2),
        ("general", "all", 75, 0, 2),
        ("3d", "all", 0, 100, 2),
    } <= set(rows("store", figures))
    cited = "SELECT criterion_id, episode, action FROM rulings r JOIN steps s USING (model) WHERE s.step IN r.steps"
    assert set(rows("store", cited)) == {("adds", "adds", "click"), ("title", "title", "load")}
    assert rows("store", "SELECT grade, graded FROM appearance") == [(None, 0)] * 2

    [saved] = rows("store", "SELECT id, prompt, test_cases FROM saved_checks")
    write_rows(tmp_path / "saved.jsonl", [dict(zip(("id", "prompt", "test_cases"), saved, strict=True))])
    calls = len(server.requests)
    await run("recipe=checks", "tasks=saved.jsonl", "responses=answers.jsonl")
    assert rows("store", "SELECT model, check_id, passed FROM checks ORDER BY ALL") == [
        ("broken", "adds", False),
        ("sound", "adds", True),
    ]
    assert len(server.requests) == calls


@pytest.mark.slow
async def test_a_judge_grades_the_look_of_a_stored_run_without_a_browser(server, monkeypatch):
    await run(*RECIPE)
    monkeypatch.setattr(Explorer, "__call__", None)
    server.script = lambda request: '{"reason": "Plain.", "steps": [0], "score": 9}'
    [result] = await run(*RECIPE, "judge=judge")
    assert (result.outcome, result.attempt.score) == ("harness_fault", None)
    server.script = lambda request: '{"reason": "Plain.", "steps": [0], "score": 3}'
    await run(*RECIPE, "judge=judge")
    assert rows("store", "SELECT score, grade FROM samples JOIN appearance USING (model)") == [(75, 3)]
    assert pictures(server.requests[-1])


@pytest.mark.slow
async def test_an_answer_without_real_evidence_is_asked_for_again_and_then_left_null(server):
    server.script = lambda request: answer("NO", 7) if "Click Add" in texts(request)[1] else answer("YES", 0)
    await run(*RECIPE)
    assert "which are 0 to 0" in server.requests[1].prompt
    assert rows("store", "SELECT outcome, score FROM samples") == [("harness_fault", None)]
    assert rows("store", "SELECT criterion_id, value FROM rulings ORDER BY ALL") == [("adds", None), ("title", 1)]
    assert rows("store", "SELECT accuracy, unscored, flagged FROM accuracy LIMIT 1") == [(None, 2, 1)]


@pytest.mark.parametrize(("late", "score"), [("YES", 75), ("UNKNOWN", None)])
@pytest.mark.slow
async def test_the_evidence_of_a_flagged_episode_is_still_judged(server, late, score):
    def script(request):
        if "stopped without giving an answer" in texts(request)[0]:
            return json.dumps({"reason": "It went up.", "steps": [1], "answer": late})
        return "Hmm." if step_of(request) else careful(request)

    server.script = script
    [result] = await run(*RECIPE)
    assert result.attempt.score == score
    assert ("adds",) in rows("store", "SELECT episode FROM episodes WHERE flagged")
    assert any('1. click button "Add" | changed dom' in request.prompt for request in server.requests)


@pytest.mark.slow
async def test_an_outage_fails_no_test_and_the_episode_goes_on_from_its_stored_calls(server):
    server.script = lambda request: Error(400) if step_of(request) == 2 else acting(*[("click", "Add")] * 2)(request)
    overrides = (*RECIPE, "recipe.explore.tests.agent.steps=2")
    [result] = await run(*overrides)
    assert (result.outcome, result.attempt.score) == ("harness_fault", None)
    server.requests.clear()
    server.script = lambda request: answer("YES", 0)
    [result] = await run(*overrides)
    assert [step_of(each) for each in server.requests] == [2, 0]
    assert "No steps are left" in server.requests[0].prompt
    assert [each.ended for each in result.attempt.trace.episodes] == ["out of steps", "finished"]


@pytest.mark.slow
async def test_a_blank_page_fails_every_test_without_a_call(server, tmp_path):
    write_rows(tmp_path / "answers.jsonl", [{"id": "flat", "response": "<html><body><script>go()</script></html>"}])
    [result] = await run(*RECIPE)
    assert (result.outcome, result.attempt.score, server.requests) == ("scored", 0, [])
