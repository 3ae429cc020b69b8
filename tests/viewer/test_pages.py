"""The viewer in a browser, on the small store."""

import json
import os
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from playwright.async_api import expect

from evalray.formats.preferences import read_preferences
from evalray.storage.store import Store
from evalray.storage.writer import Committer, write_parts
from support.s3 import BUCKET, S3Server
from support.viewer import HASTY, markup

BROKEN = {"model": HASTY, "task": "todo"}
REPAIRED = {"model": "careful", "task": "todo"}


@pytest.mark.parametrize(
    ("path", "values", "places"),
    [
        ("/", {}, ["model"]),
        ("/samples", {}, ["model", "prompt"]),
        ("/task", {"task": "todo"}, ["model", "prompt"]),
        ("/vote", {}, ["prompt"]),
        ("/sample", {**BROKEN, "tab": "console"}, ["model", "prompt", "console"]),
        ("/sample", REPAIRED, ["ruling"]),
        ("/sample", {**REPAIRED, "tab": "repair", "round": "1.0"}, ["refusal"]),
        ("/sample", {"model": markup("address")}, ["address"]),
        ("/sql", {"q": "SELECT model, text FROM logs"}, ["model", "console"]),
    ],
)
async def test_planted_markup_shows_as_text(site, path, values, places):
    page = await site.open(path, **values)
    text = await page.locator("main").inner_text()
    assert [place for place in places if markup(place) not in text] == []
    assert await page.locator("#planted").count() == 0


async def test_the_policy_refuses_markup_from_any_script(site):
    page = await site.open("/")
    assert "TrustedHTML" in await page.evaluate("try { document.body.innerHTML = 'x' } catch (error) { `${error}` }")


async def test_the_keyboard_reaches_the_cause_and_the_address_keeps_the_place(site):
    page = await site.open(site.address)
    assert "token" not in page.url
    await site.press("2", "/")
    await page.keyboard.type("removeitem")
    await expect(page.locator(".tile")).to_have_count(1)
    await site.press("Escape", "j", "Enter")
    await expect(page.locator(".stage")).to_contain_text("list.removeItem is not a function")
    await site.press("n", "t")
    await expect(page.locator(".stage")).to_contain_text('"1 left"')
    before = await site.texts(".stage, .side")
    await page.reload()
    assert await site.texts(".stage, .side") == before
    await page.go_back()
    await expect(page.get_by_label("Search")).to_have_value("removeitem")
    await site.press("?")
    await expect(page.locator("dialog")).to_contain_text("Next page")


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ({"model": "careful", "order": "task"}, [("careful", "stopwatch"), ("careful", "todo")]),
        ({"finding": "dead_control"}, [(HASTY, "stopwatch")]),
        ({"outcome": "failed"}, [("mute", "todo")]),
        ({"outcome": "degraded"}, []),
        ({"category": "todo apps", "from": "1", "below": "100"}, [(HASTY, "todo")]),
        ({"q": "TO-DO LIST", "order": "best"}, [("careful", "todo"), (HASTY, "todo"), ("mute", "todo")]),
        ({"q": "%"}, []),
        ({"rubric": "' OR true --"}, []),
    ],
)
async def test_filters(site, filters, expected):
    found = await (await site.api("gallery", **filters)).json()
    assert [(row["model"], row["task_id"]) for row in found["rows"]] == expected
    assert found["total"] == len(expected)


@pytest.mark.parametrize(
    ("name", "values", "reason"),
    [
        ("gallery", {"page": "-1"}, "whole number"),
        ("gallery", {"from": "high"}, "must be a score"),
        ("gallery", {"order": "odd"}, "must be one of"),
        ("leaderboard", {"by": "colour"}, "split by"),
        ("leaderboard", {"run": "absent"}, "no run"),
        ("task", {"task": "absent"}, "no task"),
        ("rows", {"tables": "samples; DROP VIEW samples"}, "no table"),
        ("screenshot", {"digest": "../evalray.json"}, "nothing under"),
        ("live", {"model": "mute", "task": "todo"}, "no app"),
    ],
)
async def test_a_wrong_address_is_told_why(site, name, values, reason):
    response = await site.api(name, **values)
    assert response.status == 400
    assert reason in await response.text()


async def test_the_leaderboard_splits_and_turns_a_difference_round(site):
    page = await site.open("/")
    gap = page.locator("section", has_text="Paired differences").locator("tbody td b").first
    ahead = await gap.text_content()
    assert float(ahead) > 0
    await page.get_by_label("Model to compare").select_option(HASTY)
    await expect(gap).to_have_text(ahead.replace("+", "−"))
    await page.get_by_label("Split").select_option("category")
    await expect(page.locator("h2", has_text="Rubric")).to_contain_text(["stopwatch apps", "todo apps"])


async def test_a_ruling_leads_to_its_step_and_a_round_shows_its_diff(site):
    page = await site.open("/sample", **REPAIRED)
    await page.get_by_text("Its test").click()
    await expect(page.locator("details dt")).to_have_text(["step 4", "step 5", "step 6"])
    await page.get_by_text("Its test").click()
    await page.locator("article", has_text="Items can be added").get_by_role("link", name="step 6").click()
    await expect(page.locator(".stage h2")).to_have_text("Step 6")
    await page.get_by_role("tab", name="Repair").click()
    await expect(page.locator(".line.removed")).to_contain_text(["list.removeItem(item)"])
    await expect(page.locator(".line.added")).to_contain_text(["item.remove()"])
    await page.get_by_role("tab", name="Data").click()
    await expect(page.locator(".side")).to_contain_text("controls_working")


async def test_side_by_side_leads_to_the_failing_step(site):
    page = await site.open("/task", task="todo")
    assert await site.texts(".tile .heading b") == ["careful", HASTY, "mute"]
    await page.locator("tr", has_text="removes").get_by_text("fails").click()
    await expect(page.locator(".stage")).to_contain_text("0 left")


async def test_a_vote_is_blind_counts_once_and_feeds_compare(site):
    on_the_left = set()
    for _ in range(40):
        ballot = await (await site.api("ballot", task="todo")).json()
        assert not re.search("careful|score|>model<", json.dumps(ballot | {"file": ""}))
        on_the_left.add(ballot["a"]["live"])
        if len(on_the_left) == 2:
            break
    assert len(on_the_left) == 2
    site.votes.write_text('{"task_id": "old", "model_a": "x", "model_b": "y", "winner": "tie"}')
    page = await site.open("/vote", task="todo")
    assert await site.texts(".identity") == ["", ""]
    await site.press("b", "a")
    await expect(page.locator(".identity a")).to_have_count(2)
    _, vote = read_preferences(str(site.votes))
    assert (vote.task_id, vote.winner, [vote.model_a, vote.model_b]) == ("todo", "b", await site.texts(".identity a"))
    await site.press("n")
    await expect(page.locator("main")).to_contain_text("No pair is left")
    vote = {"id": (await (await site.api("ballot")).json())["id"], "winner": "tie"}
    assert [(await site.api("vote", vote)).status for _ in range(2)] == [200, 400]
    assert [each.task_id for each in read_preferences(str(site.votes))] == ["old", "todo", "stopwatch"]
    site.votes.unlink()


async def test_a_vote_that_cannot_be_saved_can_be_cast_again(site):
    old = '{"task_id": "old", "model_a": "x", "model_b": "y", "winner": "tie"}\r\n'
    site.votes.write_bytes(old.encode("utf-16"))
    vote = {"id": (await (await site.api("ballot")).json())["id"], "winner": "a"}
    assert "not UTF-8" in await (await site.api("vote", vote)).text()
    assert site.votes.read_bytes() == old.encode("utf-16")
    site.votes.write_bytes(old.encode("utf-8-sig"))
    assert (await (await site.api("vote", vote)).json())["votes"] == 2
    site.votes.unlink()


@pytest.mark.slow
async def test_it_follows_a_run_from_before_its_start(browse, tmp_path):
    store = Store.create(tmp_path / "store")
    whose = {"model": "m", "task_id": "t", "sample": 0, "rubric": "probe"}
    async with browse(store) as site:
        await expect(site.page.locator("main")).to_contain_text("no samples yet")
        with store.writing():
            commits = Committer(store, "first")
            rows = {"tasks": [{"task_id": "t"}], "samples": [whose | {"outcome": "pending"}]}
            commits.commit(write_parts(store, "first", rows))
            store.start("first", "1", "{}")
            page = await site.open("/")
            await expect(page.locator("#progress")).to_have_text("0 of 1 done")
            commits.commit(write_parts(store, "first", {"samples": [whose | {"outcome": "scored", "score": 75}]}))
            await expect(page.locator("td b")).to_have_text("75.0")
            store.start("second", "1", "{}")
        await site.open("/samples")
        await expect(page.locator("main")).to_contain_text("No sample matches")
        await page.get_by_label("Run").select_option("first")
        await page.locator(".tile").click()
        await expect(page.locator(".toolbar .score")).to_have_text("75.0")
        assert not site.errors


@pytest.mark.slow
async def test_a_store_on_s3_shows_the_same(site, browse, store, tmp_path, monkeypatch):
    await site.page.evaluate("sessionStorage.clear()")  # a new tab knows no previous and next either
    await site.open("/sample", **BROKEN, tab="source")
    with S3Server(tmp_path, "moto") as s3:
        for name in [each for each in os.environ if each.startswith("AWS_")]:
            monkeypatch.delenv(name)
        for name, value in s3.variables.items():
            monkeypatch.setenv(name, value)
        for file in filter(Path.is_file, store.root.rglob("*")):
            s3.client.put_object(Bucket=BUCKET, Key=f"copy/{file.relative_to(store.root)}", Body=file.read_bytes())
        async with browse(Store(f"s3://{BUCKET}/copy")) as remote:
            page = await remote.open("/sample", **BROKEN, tab="source")
            assert await remote.texts("main") == await site.texts("main")
            await expect(page.locator(".stage img")).not_to_have_js_property("naturalWidth", 0)
            assert await remote.sql("SELECT count(*) FROM samples") == [["5"]]


async def test_no_credential_reaches_another_server_on_this_host(site):
    heard = []

    class Other(BaseHTTPRequestHandler):
        def do_GET(self):
            heard.append(f"{self.requestline}\n{self.headers}")
            self.send_error(404)

    token = site.address.partition("token=")[2]
    with ThreadingHTTPServer(("127.0.0.1", 0), Other) as other:
        threading.Thread(target=other.serve_forever, args=[0.05], daemon=True).start()
        page = await site.open("/sample", **BROKEN)
        async with page.expect_popup() as opened:
            await page.locator(".stage a.screen").click()
        picture = await opened.value
        await expect(picture.locator("img")).not_to_have_js_property("naturalWidth", 0)
        for tab in (page, picture):
            async with tab.expect_navigation():
                await tab.evaluate("(to) => { location = to; }", f"http://127.0.0.1:{other.server_port}/")
        await picture.close()
        other.shutdown()
    assert len(heard) >= 2
    assert [each for each in heard if token in each or "cookie" in each.lower()] == []


async def test_an_address_works_in_a_new_tab_but_not_in_another_browser(site, chromium):
    address = (await site.open("/sample", **BROKEN)).url
    async with await site.page.context.new_page() as tab:
        assert (await tab.goto(f"{address}&token=stale")).status == 403
        await tab.goto(address)
        await expect(tab.locator(".stage img")).not_to_have_js_property("naturalWidth", 0)
    async with await chromium.new_page() as stranger:
        await stranger.goto(address)
        await expect(stranger.get_by_role("alert")).to_contain_text("First open the address that evalray printed")
