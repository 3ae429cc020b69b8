"""`leaderboard`, `compare` and `explain`."""

import asyncio
import json
import shlex
from pathlib import Path

import pytest

from evalray.cli.main import main
from evalray.core.attempts import Attempt
from evalray.core.samples import ModelCall, Sample
from evalray.core.tasks import Task
from evalray.core.traces import Verdict
from evalray.pipeline.evaluation import Evaluation, Result
from evalray.pipeline.ledger import Ledger
from evalray.pipeline.overrides import load_config
from evalray.pipeline.plan import FilePlan, Plan
from evalray.pipeline.store_cache import StoreCache
from evalray.storage.store import Store
from support.commands import CHECK, write_rows
from support.stores import commit, started


def record(store, run, scores, rubric=lambda task: "r"):
    """`scores` gives each model's result on each task: a number, or an outcome."""
    results = []
    for model, some in scores.items():
        for at, score in enumerate(some):
            sample = Sample(model=model, task=Task(id=f"t{at}", category="odd" if at % 2 else "even"))
            attempt = Attempt(outcome=score) if isinstance(score, str) else None
            if not attempt:
                parts = {"aesthetics": 1 - score / 100, "usability": score / 100}
                attempt = Attempt(outcome="scored", verdict=Verdict(score=score, dimensions=parts))
            call = ModelCall(role="generator", model=model, parameters={}, text="", cost=0.5, seconds=1)
            results.append(Result(sample, rubric(at), attempt, calls=[call] * attempt.outcome.final))
    store = Store.create(store)
    with store.writing():
        ledger = Ledger(store, run)
        ledger.begin(load_config([]), Plan([each.sample for each in results]))
        ledger.record(results)
        ledger.finish()


@pytest.fixture
def say(capsys):
    def say(*words, code=0):
        assert main(list(map(str, words))) == code
        printed = capsys.readouterr()
        return json.loads(printed.out) if "json" in words and not code else printed.out + printed.err

    return say


GOOD = [90, 80, 85, 95, 70, 88, 91, 79, 84, 99]
POOR = [30, 25, 35, 20, 10, 40, 31, 22, "no_app", "harness_fault"]


def test_the_leaderboard_is_best_first_with_ties_and_counts(tmp_path, say):
    record(tmp_path, "a", {"poor": POOR, "good": GOOD, "twin": GOOD, "absent": ["harness_fault"] * 10})
    good, twin, poor, absent = say("leaderboard", tmp_path, "--format", "json")
    assert [(each["model"], each["rank"]) for each in (good, twin, poor, absent)] == [
        ("good", 1),
        ("twin", 1),
        ("poor", 3),
        ("absent", None),
    ]
    assert (poor["score"], poor["usability"]) == (pytest.approx(213 / 9), pytest.approx(213 / 9))
    assert (poor["planned"], poor["scored"], poor["failed"], poor["harness_faults"]) == (10, 8, 1, 1)
    assert (good["pass@1"], good["cost"], absent["score"]) == (pytest.approx(0.8), 5, None)
    assert good["low"] < good["score"] < good["high"] and good["z"] > 0 > poor["z"]
    strict = say("leaderboard", tmp_path, "--unscored-as-zero", "--format", "json")
    assert [each["score"] for each in strict[2:]] == [pytest.approx(21.3), 0]
    pairs = say("leaderboard", tmp_path, "--pairs", "--format", "json")
    assert [(each["other"], each["tasks"], each["winner"]) for each in pairs[:2]] == [
        ("twin", 10, None),
        ("poor", 9, "good"),
    ]


def test_rubrics_and_slices_are_never_mixed(tmp_path, say):
    record(tmp_path, "a", {"m": [10, 20, 30, 100]}, lambda at: "few" if at == 3 else "many")
    assert [(row["rubric"], row["score"]) for row in say("leaderboard", tmp_path, "--format", "json")] == [
        ("many", 20),
        ("few", 100),
    ]
    rows = say("leaderboard", tmp_path, "--by", "category", "--format", "json")
    assert [(row["category"], row["planned"]) for row in rows] == [("even", 2), ("odd", 1), ("odd", 1)]


def write(store, **tables):
    """Rows of model `m`, each with the number of its task."""

    def whose(row):
        return {"model": "m", "sample": 0, **row, "task_id": f"t{row['task_id']}"}

    tasks = [{"task_id": f"t{at}", "category": "odd" if at % 2 else "even"} for at in range(len(tables["samples"]))]
    commit(started(store), "r", {"tasks": tasks, **{name: list(map(whose, some)) for name, some in tables.items()}})


def test_a_dimension_counts_only_where_it_was_measured_in_a_scored_sample(tmp_path, say):
    ends = [("scored", 50), ("scored", 50), ("harness_fault", None), ("no_app", 0)]
    marks = [(0, "visual"), (0, "interaction"), (1, "visual"), (2, "visual"), (2, "interaction")]
    write(
        tmp_path,
        samples=[{"task_id": at, "outcome": it, "score": score, "rubric": "r"} for at, (it, score) in enumerate(ends)],
        dimensions=[{"task_id": at, "dimension": name, "value": 1 if at == 2 else 0.5} for at, name in marks],
    )
    rows = say("leaderboard", tmp_path, "--by", "category", "--format", "json")
    assert [(row["visual"], row["interaction"]) for row in rows] == [(50, 50), (25, None)]
    assert {each["points"] for each in say("compare", tmp_path, "--format", "json")["looks_and_usability"]} == {1}


def test_a_dialogue_is_told_and_neither_it_nor_a_pending_sample_is_replayed(tmp_path, say):
    difference = json.dumps([{"path": "orders/1", "expected": ["lamp"], "found": None}])
    episode = {"goal": "Return the lamp", "answers": ["{}"], "failure": "wrong_arguments", "difference": difference}
    write(
        tmp_path,
        samples=[{"task_id": 0, "outcome": "scored", "score": 0}, {"task_id": 1, "outcome": "pending"}],
        answers=[{"task_id": 0, "text": "export default function Form() {}"}],
        genui_episodes=[{"task_id": 0, **episode}],
        genui_forms=[
            {"task_id": 0, "round": 1, "rung": "rendered", "reward": 0.5},
            {"task_id": 0, "round": 2, "rung": "no_code", "detail": "none"},
        ],
    )
    story = say("explain", tmp_path, "m", "t0")
    for part in ("Return the lamp", "wrong_arguments", "differs at orders/1", 'expected    ["lamp"]'):
        assert part in story
    assert "round 1: rendered, reward 0.50\n  round 2: no_code: none\n" in story
    assert "--replay" not in story
    told = say("explain", tmp_path, "m", "t1", "--format", "json")
    assert (told["task_id"], told["score"], told["findings"]) == ("t1", None, [])
    assert "repeat that command" in say("explain", tmp_path, "m", "t1")
    assert "it is a dialogue" in say("explain", tmp_path, "m", "t0", "--replay", code=2)
    assert "neither its answer" in say("explain", tmp_path, "m", "t1", "--replay", code=2)


def test_a_name_stays_text_in_each_format(tmp_path, say):
    record(tmp_path, "a", {"=a|<b>\x1b": GOOD})
    assert r"| =a\|\<b\>\\x1b |" in say("leaderboard", tmp_path, "--format", "markdown")
    assert "\n'=a|<b>" in say("leaderboard", tmp_path, "--format", "csv")
    assert r"=a|<b>\x1b" in say("leaderboard", tmp_path)


@pytest.mark.slow
def test_two_runs_side_by_side(tmp_path, say):
    record(tmp_path, "one", {"a": [90, 80], "b": [50, 60], "c": [10, 20]})
    assert "one run" not in say("compare", tmp_path)  # it still has looks and usability to compare
    record(tmp_path, "two", {"a": [90, 80], "b": [0, 5], "c": [10, "harness_fault"]})
    seen = say("compare", tmp_path, "--format", "json")
    (agreement,) = seen["agreement"]
    assert (agreement["samples"], agreement["pairs_in_order"], agreement["pairs"]) == (5, 2, 3)
    assert agreement["model_spearman"] == pytest.approx(0.5)
    assert [(each["task_id"], each["first"], each["second"]) for each in seen["moved"]] == [
        ("t1", 60, 5),
        ("t0", 50, 0),
    ]
    assert [each["spearman"] for each in seen["looks_and_usability"][:3]] == [-1, pytest.approx(-1), None]
    assert "Samples that moved" in say("compare", tmp_path, "two", "one")
    assert "three" in say("compare", tmp_path, "one", "three", code=2)


@pytest.mark.slow
def test_runs_of_two_versions_are_said_to_be_so(tmp_path, say):
    for run in ("one", "two"):
        record(tmp_path, run, {"a": [90, 80]})
    assert "versions" not in say("compare", tmp_path)
    Store(tmp_path).start("two", "9.9+abc", "{}")
    assert " and 9.9+abc." in say("compare", tmp_path)
    seen = say("compare", tmp_path, "--format", "json")
    assert (seen["versions"][1], seen["versions_differ"]) == ("9.9+abc", True)
    say("export", tmp_path, "report", tmp_path / "report.html")
    assert "evalray 9.9+abc" in (tmp_path / "report.html").read_text()


def test_agreement_with_people_by_gap(tmp_path, say):
    record(tmp_path / "s", "one", {"a": [90, 52, 40], "b": [50, 50, 40]})
    votes = tmp_path / "votes.csv"
    lines = [
        "Task ID;Model_A;model_b;Winner",
        "t0;a;b;A",
        "t0;b;a; b ",
        "t1;a;b;Model_B",
        "t2;a;b;a",
        "t1;a;b;Tie",
        "t9;a;b;a",
    ]
    votes.write_text("\r\n".join(lines).replace("; b ", ";B"), encoding="utf-8-sig")
    seen = say("compare", tmp_path / "s", "--preferences", votes, "--format", "json")
    assert [(each["choices"], each["agreeing"]) for each in seen["preferences"]] == [
        *((1, 0), (1, 0), (0, 0), (0, 0), (2, 2), (4, 2))
    ]
    assert seen["preferences_left_out"] == [{"ties": 1, "unscored": 1}]
    votes.write_text("task_id,model_a,model_b,winner\n0.0,a,b,a")
    assert "'b' on '0.0'" in say("compare", tmp_path / "s", "--preferences", votes, code=2)
    votes.write_text("task_id,model_a,model_b,winner\nt0,a,b,left")
    assert "votes.csv:2: 'winner' is 'left'" in say("compare", tmp_path / "s", "--preferences", votes, code=2)


@pytest.mark.slow
async def test_a_story_names_the_cause_and_replays(tmp_path, say, monkeypatch):
    monkeypatch.chdir(tmp_path)
    html = "<!doctype html><button onclick='add()'>0</button>\n<script>\nfunction add() { totl++ }</script>"
    write_rows(tmp_path / "my model.jsonl", [{"id": "t", "prompt": "Count", "test_cases": [CHECK], "response": html}])
    config, store = (
        load_config(["responses=my model.jsonl", "seed=3", "recipe.explore.accessibility=null"]),
        Store.create("s"),
    )
    plan, ledger, evaluate = FilePlan(config), Ledger(store, "run"), Evaluation(config, StoreCache(store))
    with store.writing():
        results = [await evaluate(sample) for sample in plan.samples(ledger.begin(config, plan))]
        await evaluate.memory.save()
        await evaluate.close()
        ledger.record(results)
    mine = [write_rows(Path(f"mine/step-{step}.jpg"), [{}]) for step in range(20)]
    assert "-2.jpg" in say("explain", "s", "my model", "t", "--out", "mine")
    assert {each.read_text() for each in mine} == {"{}\n"}
    story = say("explain", "s", "my model", "t", "--out", "shots")
    for part in ("index.html, ", "totl is not defined", "index.html:3  function add()", "its step 2", "found "):
        assert part in story
    assert {each.read_bytes()[:2] for each in Path("shots").iterdir()} == {b"\xff\xd8"}
    monkeypatch.setattr("signal.signal", lambda *_: None)  # which only the main thread may call
    again = await asyncio.to_thread(say, *shlex.split(story.splitlines()[-1])[1:], "--out", "shots")
    assert again.replace("replay-", "step-").partition("\nThis was")[0] == story.partition("\nTo replay")[0]
    assert "It has: my model" in say("explain", "s", "other", "t", code=2)
    assert "for example: t" in say("explain", "s", "my model", "u", code=2)
