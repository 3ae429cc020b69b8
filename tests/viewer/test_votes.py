"""A vote counts once, for the apps that were shown."""

import json
import os
import time

import pytest
from playwright.async_api import expect

from evalray.cli.main import main
from support.commands import write_rows
from support.stores import commit, started


def add_run(folder, run, answers):
    """Two models' apps for one task. Runs with the same `answers` have the same apps."""
    whose = [{"model": model, "task_id": "t", "sample": 0} for model in ("good", "poor")]
    scored = {"outcome": "scored", "rubric": "probe", "screenshot": "0" * 32}
    rows = {
        "tasks": [{"task_id": "t"}],
        "samples": [each | scored | {"score": score} for each, score in zip(whose, (90, 10), strict=True)],
        "files": [each | {"path": "index.html", "digest": answers + each["model"]} for each in whose],
    }
    commit(store := started(folder, run), run, rows)
    return store


@pytest.fixture
def counted(capsys):
    """How many votes count in a run, and why the others do not."""

    def counted(store, run, votes, *more):
        assert main(["compare", str(store.root), run, "--preferences", str(votes), "--format", "json", *more]) == 0
        seen = json.loads(capsys.readouterr().out)
        return seen["preferences"][-1]["choices"], [name for name, n in seen["preferences_left_out"][0].items() if n]

    return counted


async def test_a_vote_counts_only_in_runs_with_the_apps_that_were_shown(browse, tmp_path, counted):
    async with browse(store := add_run(tmp_path, "first", "old")) as site:
        ballot = await (await site.api("ballot")).json()
        add_run(tmp_path, "judged-again", "old")
        add_run(tmp_path, "second", "new")
        assert (await site.api("vote", {"id": ballot["id"], "winner": "a"})).ok
        offered = ["id" in await (await site.api("ballot", run=run)).json() for run in store.run_ids()]
    assert offered == [False, False, True]
    assert json.loads(site.votes.read_text())["run_id"] == "first"
    assert [counted(store, run, site.votes) for run in store.run_ids()] == [(1, []), (1, []), (0, ["other_apps"])]


@pytest.mark.slow
def test_a_vote_that_names_no_run_counts_where_its_apps_can_be_known(tmp_path, counted):
    vote = {"task_id": "t", "model_a": "good", "sample_a": 0, "model_b": "poor", "sample_b": 0, "winner": "a"}
    store, votes = add_run(tmp_path / "store", "first", "old"), tmp_path / "votes.jsonl"
    add_run(store.root, "judged-again", "old")
    os.utime(write_rows(votes, [vote]), (time.time(), time.time()))
    assert [counted(store, run, votes) for run in store.run_ids()] == [(1, [])] * 2
    add_run(store.root, "second", "new")
    assert [counted(store, run, votes) for run in ("first", "second")] == [(1, []), (0, ["other_apps"])]
    os.utime(votes, (time.time(), time.time()))
    assert [counted(store, run, votes) for run in ("first", "second")] == [(0, ["unknown_apps"])] * 2
    assert counted(store, "second", votes, "--voted-on", "sec") == (1, [])
    assert counted(store, "first", write_rows(votes, [vote | {"run_id": "first"}])) == (1, [])


async def test_a_pair_that_is_open_twice_takes_one_vote(site):
    ballots = [await (await site.api("ballot", task="todo")).json() for _ in range(2)]
    statuses = [(await site.api("vote", {"id": each["id"], "winner": "a"})).status for each in ballots]
    lines = site.votes.read_text().splitlines()
    site.votes.unlink()
    assert (statuses, len(lines)) == ([200, 400], 1)


async def test_keys_for_a_live_app_cast_no_vote(site):
    page = await site.open("/vote", task="todo")
    await page.get_by_text("Try it live").first.click()
    await expect(page.locator("iframe")).to_be_focused()
    await page.locator("h1").click()
    await site.press("a", "t", "b", "n", "1")
    await page.get_by_role("button", name="Tie").click(timeout=5000)
    await expect(page.locator(".identity a")).to_have_count(2)
    winner = json.loads(site.votes.read_text())["winner"]
    site.votes.unlink()
    assert winner == "tie"


async def test_a_vote_can_be_undone_at_once_or_from_the_next_page(site):
    page = await site.open("/vote", task="todo")
    for key, names in (("a", 2), ("u", 0), ("b", 2)):
        await site.press(key)
        await expect(page.locator(".identity a")).to_have_count(names)
    assert json.loads(site.votes.read_text())["winner"] == "b"
    later = '{"task_id": "other", "model_a": "x", "model_b": "y", "winner": "tie"}\n'
    site.votes.write_text(site.votes.read_text() + later)
    await site.press("n")
    await expect(page.locator("main")).to_contain_text("No pair is left")
    await page.get_by_role("button", name="Undo").click()
    await expect(page.locator(".identity")).to_have_count(2)
    left = site.votes.read_text()
    site.votes.unlink()
    assert left == later
