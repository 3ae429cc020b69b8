"""`leaderboard --run all` and `--causes`, regressions in `compare`, and `export results`."""

import json

import numpy as np
import pyarrow.parquet as pq
import pytest

from evalray.analysis import statistics
from evalray.cli.main import main
from evalray.storage.store import Store
from support.runs import NEW, OLD, add_run, finding, three_runs


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    return three_runs(tmp_path_factory.mktemp("runs")).root


@pytest.fixture
def say(capsys):
    def say(*words, code=0):
        assert main(list(map(str, words))) == code
        printed = capsys.readouterr()
        return json.loads(printed.out) if "json" in words else printed.out + printed.err

    return say


def standings(say, store, *more):
    rows = say("leaderboard", store, "--run", "all", "--format", "json", *more)
    return [(row["rubric"], row["model"], row["score"], row["planned"]) for row in rows]


def test_three_runs_give_one_leaderboard(say, store):
    assert standings(say, store) == [("probe", "steady", 90, 8), ("probe", OLD, 70, 8), ("probe", NEW, 40, 8)]
    text = say("leaderboard", store, "--run", "all")
    assert f"the scoring rules differ: evalray 1 scored {OLD}, steady; 2 scored {NEW}" in text
    assert "1 task left out, because the prompt or the tests changed between the models' runs: t8" in text
    assert "steady: 8 tasks from run tuesday (2026-06-02)" in text
    assert "too few tasks" not in text


def test_the_latest_run_hides_no_earlier_one(say, store):
    assert "the latest of 3 runs. --run all" in say("leaderboard", store)
    assert "latest of" not in say("leaderboard", store, "--run", "monday")
    assert say("explain", store, "steady", "t0", "--format", "json")["run_id"] == "tuesday"
    assert "from run monday" in say("explain", store, OLD, "t0")
    assert "one of: monday, tuesday" in say("explain", store, "steady", "t0", "--run", "friday", code=2)


def test_a_wrong_clock_brings_back_no_older_answer(say, tmp_path):
    add_run(store := Store.create(tmp_path), "first", {"m": [10]}, day=9)
    add_run(store, "second", {"m": [90]}, day=2)
    assert standings(say, tmp_path) == [("probe", "m", 90, 1)]


def test_chosen_models_are_ranked_on_all_that_they_share(say, store):
    chosen = "--model", "steady", "--model", OLD
    assert [row[1:] for row in standings(say, store, *chosen)] == [
        ("steady", 80, 9),
        (OLD, pytest.approx(560 / 9), 9),
    ]
    assert "rules differ" not in say("leaderboard", store, "--run", "all", *chosen)
    assert 'no model "it\'s"' in say("leaderboard", store, "--run", "all", "--model", "it's", code=2)


def test_rubrics_stay_apart_and_a_run_without_results_hides_none(say, tmp_path):
    store = Store.create(tmp_path)
    add_run(store, "a", {"one": [60, 60, 60], "two": [20, 40]})
    add_run(store, "b", {"one": [100, 100]}, rubric="checks")
    add_run(store, "c", {"one": ["harness_fault", 80, "pending"]}, config='{"judge": "other"}')
    assert standings(say, tmp_path) == [("probe", "one", 70, 2), ("probe", "two", 30, 2), ("checks", "one", 100, 2)]
    text = say("leaderboard", tmp_path, "--run", "all")
    assert "A later run has no result for 1 of them" in text
    assert "not every model has an answer (two has the fewest" in text
    assert "the scoring settings differ" in text


def test_models_that_share_no_task_are_told_so(say, tmp_path):
    add_run(Store.create(tmp_path), "a", {"one": [60], "two": [None, 40]})
    assert "The models share no task" in say("leaderboard", tmp_path, "--run", "all")


def test_a_tie_of_all_says_how_many_tasks_would_end_it(say, tmp_path):
    add_run(Store.create(tmp_path), "a", {"one": [90, 50, 90, 50], "two": [50, 70, 50, 70]})
    assert "about 97 tasks would separate one from two, which share 4" in say("leaderboard", tmp_path)


def test_that_many_tasks_mostly_do_separate_them():
    random = np.random.default_rng(0)
    tasks = statistics.tasks_to_separate(np.array([25.0, -15, 5]), 3)
    wins = [statistics.paired(random.normal(5, 20, tasks)).p < 0.05 / 3 for _ in range(1000)]
    assert 0.75 < np.mean(wins) < 0.85
    assert statistics.tasks_to_separate(np.zeros(4), 1) is None
    assert statistics.paired(np.ones(statistics.tasks_to_separate(np.ones(1), 3))).p < 0.05 / 3


def test_causes_are_counted_by_app(say, store, tmp_path):
    first, second = say("leaderboard", store, "--causes", "--format", "json")
    assert (first["apps"], first["of_apps"], first["cause"], first["task_id"]) == (2, 9, "three has no such file", "t0")
    assert (second["apps"], second["kind"]) == (1, "dead_control")
    errors = ["total is not defined", "drawAll is not defined", "Plotly is not defined", "x is not defined"]
    findings = [finding("m", f"t{at}", "uncaught_error", f"ReferenceError: {it}") for at, it in enumerate(errors)]
    add_run(Store.create(tmp_path), "a", {"m": [1, 1, 1, "harness_fault", "no_app"]}, findings=findings)
    assert [(row["apps"], row["cause"]) for row in say("leaderboard", tmp_path, "--causes", "--format", "json")] == [
        (2, "ReferenceError: … is not defined"),
        (1, "the answer holds no page"),
        (1, "ReferenceError: Plotly is not defined"),
    ]


def test_a_bad_value_is_named_in_its_cause(say, tmp_path):
    texts = ["$NaN", "Total: NaN%", "Hi, [object Object]"]
    findings = [finding("m", f"t{at}", "bad_value", f"the page shows {it!r}") for at, it in enumerate(texts)]
    add_run(Store.create(tmp_path), "a", {"m": [1, 1, 1]}, findings=findings)
    assert [(row["apps"], row["cause"]) for row in say("leaderboard", tmp_path, "--causes", "--format", "json")] == [
        (2, "the page shows NaN"),
        (1, "the page shows [object Object]"),
    ]


def test_a_worse_checkpoint_fails_the_job(say, store):
    found = say("compare", store, "--models", OLD, NEW, "--fail-on-regression", "--format", "json", code=3)
    (change,) = found["changes"]
    assert (change["tasks"], change["difference"], change["verdict"]) == (8, -30, "worse")
    assert change["low"] < -30 < change["high"] < 0
    assert [(row["task_id"], row["appeared"]) for row in found["tasks_worse"][:2]] == [
        ("t0", ["missing_asset"]),
        ("t2", ["dead_control"]),
    ]
    assert [(row["kind"], row["second"]) for row in found["findings_worse"]] == [
        ("missing_asset", 25),
        ("dead_control", 12.5),
        ("failed_check", 12.5),
    ]
    assert "Tasks that got better (8)" in say("compare", store, "--models", NEW, OLD, "--fail-on-regression")


def test_two_runs_pair_each_model_with_itself_or_the_only_other(say, store):
    (change,) = say("compare", store, "monday", "tuesday", "--format", "json")["changes"]
    assert (change["first_model"], change["second_model"], change["verdict"]) == ("steady", "steady", "better")
    (change,) = say("compare", store, "--fail-on-regression", "--format", "json", code=3)["changes"]
    assert (change["second_model"], change["tasks"], change["left_out"], change["difference"]) == (NEW, 8, 1, -50)


def test_a_gate_that_cannot_fail_is_refused(say, tmp_path):
    store = Store.create(tmp_path)
    add_run(store, "a", {"m": [100, 100]})
    add_run(store, "b", {"m": [90, 70]})
    assert "too few tasks" in say("compare", tmp_path, "--fail-on-regression", code=2)
    assert "fell by 20.0 points" in say("compare", tmp_path, "--max-drop", 5, code=3)
    assert "regression" not in say("compare", tmp_path, "--max-drop", 20)
    add_run(store, "c", {"m": [0, 0]}, rubric="checks")
    assert "no task on which both" in say("compare", tmp_path, "--max-drop", 5, code=2)


def test_results_hold_each_current_row_once(say, store, tmp_path):
    say("export", store, "results", tmp_path)
    samples = pq.read_table(tmp_path / "samples.parquet").to_pylist()
    assert len(samples) == 27
    assert {(row["model"], row["run_id"]) for row in samples} == {
        ("steady", "tuesday"),
        (OLD, "monday"),
        (NEW, "friday"),
    }
    assert "attempt" not in samples[0]
    assert pq.read_table(tmp_path / "findings.parquet").num_rows == 4
    say("export", store, "results", tmp_path, "--run", "monday")
    assert sorted(path.name for path in tmp_path.glob("*.parquet")) == [
        "runs.parquet",
        "samples.parquet",
        "tasks.parquet",
    ]
    (tmp_path / "samples.parquet").write_text("mine")
    assert "has been changed" in say("export", store, "results", tmp_path, code=2)
