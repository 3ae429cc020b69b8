"""Every table that ranks models says how many answers were cut off."""

import csv
import json
import re

import pytest
from playwright.async_api import expect

from evalray.cli.main import main
from evalray.core.finishes import _SPELLINGS
from support.commands import rows
from support.stores import commit, started

# The outcome, score, `cut_off` and finish reason of each answer of the model `long`. Four are cut off.
ENDS = [
    ("scored", 40, True, "length"),
    ("scored", 40, True, None),
    ("no_app", 0, None, "MAX_TOKENS"),
    ("harness_fault", None, None, "length"),
    ("scored", 40, False, "stop"),
]


@pytest.fixture(scope="module")
def cut_store(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cut")
    for run, ends in (("whole", ENDS[-1:] * 5), ("cut", ENDS)):
        tables = {"samples": [], "answers": [], "tasks": [{"task_id": f"t{at}"} for at in range(5)]}
        for model, some in (("long", ends), ("short", [("scored", 90, False, "stop")] * 5)):
            for at, (outcome, score, cut_off, finish) in enumerate(some):
                whose = {"model": model, "task_id": f"t{at}", "sample": 0}
                tables["samples"].append(
                    whose | {"outcome": outcome, "score": score, "cut_off": cut_off, "rubric": "r"}
                )
                tables["answers"].append(whose | {"finish_reason": finish})
        commit(store := started(folder, run), run, tables)
    return store


def test_in_the_summary_and_the_commands(cut_store, capsys):
    def say(command, *words):
        assert main([command, str(cut_store.root), *words]) == 0
        return capsys.readouterr().out

    assert [(row[0], row[3], row[-1]) for row in rows(cut_store.root, "FROM summary")] == [
        ("short", 5, 0),
        ("long", 5, 4),
    ]
    assert [row["cut_off"] for row in json.loads(say("leaderboard", "--format", "json"))] == [0, 4]
    assert [row["cut_off"] for row in csv.DictReader(say("leaderboard", "--format", "csv").splitlines())] == ["0", "4"]
    assert re.search(r"pending +cut_off\n.*\n.* 0\n.* 4\n", say("leaderboard"))
    assert "| cut_off |" in say("leaderboard", "--format", "markdown")
    (pair,) = json.loads(say("leaderboard", "--pairs", "--format", "json"))
    assert (pair["cut_off"], pair["other_cut_off"]) == (0, 4)
    models = json.loads(say("compare", "--format", "json"))["models"]
    assert [(row["first_cut_off"], row["second_cut_off"]) for row in models] == [(0, 0), (0, 4)]


def test_the_view_knows_each_provider_s_word_for_it(tmp_path):
    finishes = [{"model": "m", "task_id": word, "sample": 0} for words in _SPELLINGS.values() for word in words]
    commit(started(tmp_path), "r", {"answers": [each | {"finish_reason": each["task_id"]} for each in finishes]})
    assert {word for (word,) in rows(tmp_path, "SELECT task_id FROM cut_off_samples()")} == set(_SPELLINGS["length"])


@pytest.mark.slow
async def test_in_the_viewer_and_the_report(cut_store, browse, tmp_path):
    report = tmp_path / "report.html"
    assert main(["export", str(cut_store.root), "report", str(report)]) == 0
    async with browse(cut_store) as site:
        for address in (report.as_uri(), site.address):
            await site.page.goto(address)
            last = site.page.locator("table").first.locator("tr > :last-child")
            await expect(last).to_have_text(["cut off", "0", "4"])
        await last.get_by_role("link").click()
        await expect(site.page.locator(".tile")).to_have_count(4)
        await expect(site.page.get_by_label("outcome")).to_contain_text("cut off (4)")
