"""Verdicts that the small store lacks: a logic bug, a failed expression, a server's error, an episode, each outcome."""

from pathlib import Path

import pytest
from playwright.async_api import expect

from evalray.storage.store import Store
from support.commands import write_rows
from support.pages import page
from support.runs import add_run
from support.viewer import evaluate

EXPRESS = Path(__file__).parents[1] / "support/back_ends/express"
WRONG_ROW = """<h1>Shopping</h1><ul id="list"></ul><script>
const items = ["Apples", "Bread", "Cheese"];
function show() {
  const row = (item) => `<li><span>${item}</span> <button onclick="drop()">Delete</button></li>`;
  list.innerHTML = items.map(row).join("");
}
function drop() { items.splice(0, 1); show(); }
show();
</script>"""


@pytest.mark.slow
async def test_a_finding_s_link_gives_its_playwright_test(browse, tmp_path):
    answers = write_rows(
        tmp_path / "answers.jsonl", [{"id": "t", "model": "m", "response": page(WRONG_ROW) + "</html>"}]
    )
    async with browse(await evaluate(Store.create(tmp_path / "store"), f"responses={answers}")) as site:
        bug = (await site.open("/sample", model="m", task="t")).locator(".side article", has_text="wrong result").first
        async with site.page.expect_download() as downloading:
            await bug.get_by_role("link", name="Playwright test").click()
        text = (await (await downloading.value).path()).read_text()
    assert text.startswith('// wrong_result: button "Delete"')
    assert "test.fixme" not in text


async def test_a_logic_bug_has_its_pictures_and_a_failed_check_its_expression(browse, tmp_path):
    check = {"id": "c", "steps": [{"action": "assert_js_value", "expression": "items.length > 5", "expected": True}]}
    row = {"id": "t", "model": "m", "response": page(WRONG_ROW) + "</html>", "test_cases": [check]}
    left_out = (f"recipe.explore.{name}=null" for name in ("viewports", "accessibility"))
    answers = write_rows(tmp_path / "answers.jsonl", [row])
    async with browse(await evaluate(Store.create(tmp_path / "store"), f"responses={answers}", *left_out)) as site:
        side = (await site.open("/sample", model="m", task="t")).locator(".side")
        bug = side.locator("article", has_text="wrong result").first
        await expect(bug.locator("dt")).to_have_text(["steps", "expected", "happened"])
        await expect(bug.locator("dd").first).to_contain_text('1. Click "Delete"')
        before, after = await bug.locator("img").evaluate_all("(pictures) => pictures.map((each) => each.src)")
        assert before != after
        failed = side.locator("article", has_text="true from items.length > 5")
        await failed.get_by_role("link").click()
        await expect(site.page.locator(".stage .facts")).to_contain_text("failed: items.length > 5")
        assert not site.errors


@pytest.mark.slow
async def test_a_dimension_that_was_not_measured_says_why(browse, tmp_path):
    row = {"id": "t", "model": "m", "response": page("<button>Save</button>") + "</html>", "prompt": "A poster"}
    answers = write_rows(tmp_path / "answers.jsonl", [row | {"has_interaction": False}])
    async with browse(await evaluate(Store.create(tmp_path / "store"), f"responses={answers}")) as site:
        gauge = (await site.open("/sample", model="m", task="t")).locator(".gauge", has_text="not measured, as")
        await expect(gauge).to_contain_text("the task asks for no interaction; 1 dead_control counted under rendering")


@pytest.mark.slow
async def test_a_server_s_error_has_its_log_and_its_line(browse, tmp_path):
    store = await evaluate(Store.create(tmp_path / "store"), f"responses={EXPRESS}", "recipe.explore.laws=null")
    async with browse(store) as site:
        shown = await site.open("/samples")
        await shown.locator(".tile").click()
        error = shown.locator(".side article", has_text="POST /api/brew answered 500")
        await expect(error.locator("details", has_text="The server's log")).to_contain_text("at server.js:12")
        await error.get_by_role("link", name="server.js:12").click()
        await expect(shown.locator(".line[aria-current]")).to_contain_text("request.body.pot.size")
        await shown.get_by_role("tab", name="Console").click()
        await expect(shown.locator(".side .log:has(.chip.bad)", has_text="spilled is not defined")).to_be_visible()
        await shown.get_by_role("tab", name="States").click()
        await expect(shown.locator(".side")).to_contain_text("the app needs a server of its own")
        assert not site.errors


@pytest.mark.slow
async def test_an_agent_s_episode_and_each_outcome(browse, tmp_path):
    store, whose = Store.create(tmp_path), {"model": "m", "task_id": "t0", "sample": 0}
    outcomes = ["build_failed", "app_hung", "app_crashed", "unsupported", "harness_fault", "pending"]
    steps = [whose | {"step": at, "episode": "buy", "action": "click", "time_ms": 0} for at in range(3)]
    episode = whose | {"episode": "buy", "first_step": 1, "last_step": 2, "ended": "gave_up", "reason": "No cart"}
    add_run(store, "run", {"m": [50, *outcomes]}, steps=steps, episodes=[episode])
    async with browse(store) as site:
        for at, outcome in enumerate(outcomes, 1):
            shown = await site.open("/sample", model="m", task=f"t{at}")
            await expect(shown.locator(".toolbar .chip")).to_have_text(outcome.replace("_", " "))
            await expect(shown.locator(".toolbar .score")).to_have_text("–")
        shown = await site.open("/sample", model="m", task="t0", tab="verdict")
        await shown.locator("article", has_text="No cart").get_by_role("link").click()
        await expect(shown.locator(".stage h2")).to_have_text("Step 1")
        assert not site.errors
