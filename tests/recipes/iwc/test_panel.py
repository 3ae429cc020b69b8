import json
from collections import Counter

import pytest

from evalray.browser.pool import BrowserPool
from evalray.core.attempts import Undecided
from evalray.core.tasks import Task
from evalray.recipes.iwc import Panel
from evalray.recipes.iwc.panel import PanelWeights
from evalray.stages.judge import Requirements
from support.agents import acting, pictures
from support.commands import rows, write_rows
from support.evaluations import run_here
from support.judges import grade, judged, judging, role_of, ruling, text_of
from support.model_server import Error, ModelServer, in_turn
from support.pages import WORKS, page
from support.traces import with_finding

TASK = Task(id="t", prompt="A counter", criteria=("Add counts",))


def on(quality, script, otherwise):
    return lambda request: script(request) if f"The quality is {quality}" in text_of(request) else otherwise


async def test_only_the_final_judge_runs_five_times_and_its_extremes_are_dropped(counter):
    votes = in_turn(*map(grade, (100, 40, 0, 50, 90)))
    verdict, requests = await judged(Panel(), TASK, counter, final=on("aesthetics", votes, grade(20)))
    assert Counter(map(role_of, requests)) == {"advocate": 2, "critic": 2, "final": 10, "retriever": 2}
    assert verdict.dimensions == pytest.approx({"aesthetics": 0.6, "usability": 0.2, "requirements": 1})
    assert verdict.score == pytest.approx(60)
    assert verdict.notes["aesthetics"].endswith("Votes: 0, 40, 50, 90, 100")
    final = next(each for each in requests if role_of(each) == "final")
    assert "It is tidy." in final.prompt and "It is bare." in final.prompt and len(pictures(final)) == 2


@pytest.mark.parametrize(
    ("role", "reply"),
    [
        ("advocate", Error(500)),
        ("critic", json.dumps({"points": [{"claim": "Ugly.", "steps": [9]}]})),
        ("final", "Lovely!"),
        ("final", grade(101)),
        ("final", grade(50, 1)),  # a step that has no screenshot
        ("final", in_turn(*[grade(50)] * 4, Error(500))),
    ],
)
async def test_an_outage_or_nonsense_leaves_its_dimension_and_the_score_null(counter, role, reply):
    usual = judging()

    def script(request):
        if "The quality is aesthetics" not in text_of(request):
            return usual(request)
        return reply(request) if callable(reply) else reply

    with pytest.raises(Undecided, match="no verdict on aesthetics") as raised:
        await judged(Panel(), TASK, counter, **{role: script})
    assert raised.value.verdict.score is None
    assert raised.value.verdict.dimensions == {"aesthetics": None, "usability": 0.6, "requirements": 1}


def test_the_rubric_follows_from_the_task_and_the_settings():
    bare = Task(id="t", prompt="A counter")
    assert [Panel().rubric(each, has_model=True) for each in (TASK, bare, Task(id="t"))] == ["iwc", "iwc+drafted", None]
    assert Panel(requirements=Requirements(draft=0)).rubric(bare, has_model=True) is None
    assert Panel(weights=PanelWeights(aesthetics=2)).rubric(TASK, has_model=True).startswith("iwc@")


async def test_a_blank_page_scores_nothing_and_costs_nothing(counter):
    trace, evidence = counter
    verdict, requests = await judged(Panel(), TASK, (with_finding(trace, "blank_page"), evidence))
    assert (verdict.score, requests) == (0, [])


@pytest.mark.slow
async def test_a_stored_run_is_resumed_and_judged_by_another_model_with_no_browser(tmp_path, monkeypatch):
    html = page(WORKS, "function never() { return 1; }")
    write_rows(tmp_path / "m.jsonl", [{"id": "t", "prompt": "Count", "criteria": ["Easy", "Hard"], "response": html}])
    settings = (
        "recipe=iwc",
        f"responses={tmp_path / 'm.jsonl'}",
        "agent=explorer",
        "recipe.explore.agent.adviser=first",
    )
    explorer = acting(*[("click", "Add")] * 5)

    def others(request):
        return explorer(request) if request.model == "explorer" else json.dumps({"hint": "Try the heading."})

    stuck = judging(others, retriever=lambda request: "Hm." if "> Hard" in text_of(request) else ruling(True, 0))
    with ModelServer(stuck) as server:
        await run_here(tmp_path, server, *settings, "judge=first")
        store = tmp_path / "store"
        assert rows(store, "SELECT outcome, score FROM samples") == [("harness_fault", None)]
        assert rows(store, "SELECT criterion, value FROM rulings ORDER BY 1") == [("Easy", 1), ("Hard", None)]
        monkeypatch.setattr(BrowserPool, "lease", None)
        server.script, paid = judging(retriever=ruling(False, 0)), len(server.requests)
        await run_here(tmp_path, server, *settings, "judge=first")
        assert len(server.requests) == paid + 1
        assert rows(store, "SELECT round(score, 1), rubric FROM samples") == [(56.7, "iwc")]
        server.script = judging(final=grade(90))
        await run_here(tmp_path, server, *settings, "judge=second")
    assert {each.model for each in server.requests[paid + 1 :]} == {"second"}
    assert rows(store, "SELECT round(score, 1) FROM samples") == [(93.3,)]
    assert rows(store, "SELECT called_model FROM usage WHERE role = 'adviser'") == [("first",)]


@pytest.mark.slow
async def test_another_judge_explores_again_where_it_is_also_the_adviser(tmp_path):
    html = page(WORKS, "function never() { return 1; }")
    write_rows(tmp_path / "m.jsonl", [{"id": "t", "prompt": "Count", "criteria": ["Easy"], "response": html}])
    explorer = acting(*[("click", "Add")] * 4)

    def others(request):
        return explorer(request) if request.model == "explorer" else json.dumps({"hint": "Try the heading."})

    with ModelServer(judging(others)) as server:
        for judge in ("judge=first", "judge=second"):
            await run_here(tmp_path, server, "recipe=iwc", f"responses={tmp_path / 'm.jsonl'}", "agent=explorer", judge)
    assert rows(tmp_path / "store", "SELECT called_model FROM usage WHERE role = 'adviser'") == [("second",)]
