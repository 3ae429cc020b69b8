"""What an agent never reached is not held against the app, and what the app lacks is."""

import json
import re

import pytest

from evalray.core.outcomes import UsageError
from evalray.pipeline.overrides import load_config
from support.agents import acting, reply, step_of
from support.commands import rows, write_rows
from support.evaluations import run_here
from support.judges import grade, judging, opening, role_of, ruling, text_of
from support.model_server import ModelServer
from support.pages import WORKS, page

APPS = {"works": page(WORKS), "dead": page("<button>Add</button> <b>0</b>"), "lacks": page("<p>Adding works.</p>")}
TASK = {
    "id": "t",
    "prompt": "A tally.",
    "criteria": ["Add raises the count."],
    "checklist": [{"id": "c1", "title": "Add raises the count.", "maxScore": 10}],
    "prose_tests": [{"id": "c1", "task": "Click Add.", "expected_result": "It shows 1."}],
}
DONE = reply("finish")


def last_click(request):
    """Its step, and whether it had an effect."""
    clicks = re.findall(r"^(\d+)\. click(.*)", text_of(request), re.M)
    return (int(clicks[-1][0]), "NO EFFECT" not in clicks[-1][1]) if clicks else (None, None)


def first_page(request):
    return int(re.search(r"The page after step (\d+)", text_of(request))[1])


def omitted(request, **reply):
    unreached = '"Add"' in text_of(request) or "] Add" in text_of(request)
    return json.dumps({"reason": "No step.", "steps": [first_page(request)], "untested": unreached, **reply})


def retriever(request):
    step, worked = last_click(request)
    if step is None:
        return omitted(request, met=False)
    return opening(("step", step)) if len(request.body["messages"]) == 2 else ruling(worked, step)


def item(request):
    step, worked = last_click(request)
    return omitted(request, score=0) if step is None else grade(10 * worked, step)


def agents(first, later=acting(("click", "Add"))):  # noqa: B008
    def script(request):
        if text_of(request).startswith("A tester carried"):
            step, worked = last_click(request)
            answer = "UNKNOWN" if step is None else "YES" if worked else "NO"
            return json.dumps({"reason": "Seen.", "steps": [step or first_page(request)], "answer": answer})
        return (later if "Put one requirement" in text_of(request) else first)(request)

    return judging(script, retriever=retriever, item=item)


async def run(folder, server, apps, *overrides):
    write_rows(folder / "tasks.jsonl", [TASK])
    write_rows(folder / "answers.jsonl", [{"id": "t", "model": name, "response": APPS[name]} for name in apps])
    files = f"tasks={folder}/tasks.jsonl", f"responses={folder}/answers.jsonl"
    await run_here(folder, server, *files, "judge=j", "browser.per_worker=1", *overrides)
    return dict(rows(folder / "store", "SELECT model, value FROM rulings"))


async def test_a_tester_tries_what_the_explorer_left_out_but_not_what_the_app_lacks(tmp_path):
    with ModelServer(agents(lambda _: DONE)) as server:
        assert await run(tmp_path, server, APPS, "recipe=iwc", "agent=a") == {"works": 1, "dead": 0, "lacks": 0}
    cited = "SELECT model, episode, action FROM rulings r JOIN steps s USING (model) WHERE s.step IN r.steps"
    assert set(rows(tmp_path / "store", cited)) == {
        ("works", "follow-up 1 of c1", "click"),
        ("dead", "follow-up 1 of c1", "click"),
        ("lacks", "explore", "load"),
    }
    assert not any(
        "follow-up" in text_of(each) or "click" in each.prompt for each in server.requests if role_of(each) == "final"
    )


@pytest.mark.slow
async def test_an_agent_that_breaks_down_leaves_no_score_and_a_resumed_run_sends_another(tmp_path):
    """The judge does not even notice that nothing was tried."""
    with ModelServer(judging(lambda _: "Hm.")) as server:
        assert await run(tmp_path, server, ["works"], "recipe=iwc", "agent=a") == {"works": None}
        assert rows(tmp_path / "store", "SELECT outcome, score FROM samples") == [("harness_fault", None)]
        server.script = agents(lambda _: DONE)
        assert await run(tmp_path, server, ["works"], "recipe=iwc", "agent=a") == {"works": 1}
    assert rows(tmp_path / "store", "SELECT max(episode) FROM episodes") == [("follow-up 2 of c1",)]


@pytest.mark.slow
async def test_without_an_agent_the_judge_s_model_tries_an_item_of_a_checklist(tmp_path):
    def unmoved(request):
        return item(request) if "sent to try" in request.prompt else omitted(request, score=0)

    script = agents(None)
    with ModelServer(lambda request: (unmoved if role_of(request) == "item" else script)(request)) as server:
        assert await run(tmp_path, server, ["works"], "recipe=checklist") == {"works": 1}


@pytest.mark.parametrize(("app", "value"), [("works", 1), ("dead", 0)])
@pytest.mark.slow
async def test_a_tester_that_runs_out_of_steps_has_not_failed_the_test(tmp_path, app, value):
    def dawdles(request):
        return (
            reply("finish", reason="No time.", steps=[0], answer="NO") if step_of(request) else reply("press", key="x")
        )

    script = agents(dawdles)
    with ModelServer(lambda request: grade(3) if "You grade how" in text_of(request) else script(request)) as server:
        overrides = "recipe=webuiproof", "agent=a", "recipe.explore.tests.agent.steps=1"
        assert await run(tmp_path, server, [app], *overrides) == {app: value}
    assert rows(tmp_path / "store", "SELECT action FROM rulings r, steps s WHERE s.step IN r.steps") == [("click",)]


@pytest.mark.parametrize(
    ("recipe", "activity"), [("iwc", "agent"), ("checklist", "probes"), ("webuiproof", "tests"), ("iwebgen", "sweep")]
)
def test_a_recipe_that_would_try_nothing_is_refused(recipe, activity):
    with pytest.raises(UsageError, match="needs the activity"):
        load_config([f"recipe={recipe}", f"recipe.explore.{activity}=null", "agent=a", "judge=j"]).require_roles()
