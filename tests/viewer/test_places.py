"""What the reader was looking at is still there after Back, a reload or a detour; and links lead to what they name."""

import pytest
from playwright.async_api import expect

from evalray.storage.store import Store
from support.runs import add_run
from support.viewer import HASTY

BROKEN = {"model": HASTY, "task": "todo"}


@pytest.fixture
async def phone(site):
    await site.page.set_viewport_size({"width": 375, "height": 667})
    yield site
    await site.page.set_viewport_size({"width": 1440, "height": 860})


async def test_back_to_the_trace_keeps_the_step_and_the_tab(site):
    page = await site.open("/sample", **BROKEN, step=2)
    await site.press("j", "t")
    await page.get_by_text("Try it live").click()
    await page.get_by_text("Back to the trace").click()
    await expect(page.locator(".stage h2")).to_have_text("Step 3")
    await expect(page.get_by_role("tab", selected=True)).to_have_text("Source")


async def test_a_reload_keeps_previous_and_next(site):
    page = await site.open("/samples", order="task")
    await page.locator(".tile").nth(1).click()
    await expect(page.locator("[rel=next]")).to_be_visible()
    await page.reload()
    await expect(page.locator("[rel=prev], [rel=next]")).to_have_count(2)


async def test_back_after_a_vote_shows_the_revealed_pair(site):
    page = await site.open("/vote")
    await site.press("a")
    await expect(page.locator(".identity a")).to_have_count(2)
    names = await site.texts(".identity a")
    await page.locator(".identity a").first.click()
    await expect(page.locator(".stage")).to_be_visible()
    await page.go_back()
    await expect(page.locator(".identity a")).to_have_text(names)
    await expect(page.get_by_role("button", name="B is better")).to_be_disabled()
    site.votes.unlink()


async def test_an_example_does_not_destroy_the_query(site):
    page = await site.open("/sql")
    await page.get_by_label("Query").fill("SELECT 'mine'")
    for at in (1, 2):
        await page.locator(".menu button").nth(at).click()
        await site.settled()
    await expect(page.get_by_label("Query")).not_to_have_value("SELECT 'mine'")
    await page.get_by_text("Back to your own query").click()
    await expect(page.get_by_label("Query")).to_have_value("SELECT 'mine'")


async def test_on_a_phone_a_source_link_shows_its_line(phone):
    page = await phone.open("/sample", **BROKEN)
    await page.locator(".stage a[href*='line=']").first.click()
    await expect(page.locator(".line[aria-current]")).to_be_in_viewport()


async def test_a_wide_graph_fits_and_marks_the_current_state(browse, tmp_path):
    store, whose = Store.create(tmp_path), {"model": "m", "task_id": "t0", "sample": 0, "episode": "probes"}
    moves = [{"step": at, "action": "click", "previous_state": "s0", "state": f"s{at}"} for at in range(1, 13)]
    steps = [whose | step | {"time_ms": 0} for step in [{"step": 0, "action": "load", "state": "s0"}, *moves]]
    add_run(store, "run", {"m": [50]}, steps=steps)
    async with browse(store) as site:
        for width in (1440, 375):
            await site.page.set_viewport_size({"width": width, "height": 860})
            page = await site.open("/sample", model="m", task="t0", tab="states", step=0)
            await expect(page.locator(".state")).to_have_count(13)
            assert await page.locator(".side .panel").evaluate("(panel) => panel.scrollWidth <= panel.clientWidth")
            await page.locator(".state").last.click()
            await expect(page.locator(".state[aria-current]")).to_have_text(["12 click"])
        await expect(page.locator(".side")).to_contain_text("this run did not record its moves")
        assert not site.errors


async def test_a_dimension_leads_to_the_step_that_cost_it(site):
    page = await site.open("/sample", **BROKEN, step=0)
    await page.locator(".gauge", has_text="functionality").get_by_role("link").first.click()
    await expect(page.locator(".stage .chip", has_text="fails")).to_be_visible()


async def test_side_by_side_has_the_rulings(site):
    page = await site.open("/task", task="todo")
    await page.locator("tr", has_text="Items can be added").get_by_text("passes").click()
    await expect(page.locator(".stage h2")).to_have_text("Step 4")


async def test_a_sample_without_an_app_says_why(site):
    page = await site.open("/sample", model="mute", task="todo")
    await expect(page.locator(".toolbar .chip")).to_have_text("no app")
    await expect(page.locator(".notice")).not_to_be_empty()
    await page.get_by_role("tab", name="Answer").click()
    await expect(page.locator(".side")).to_contain_text("I would rather not")
