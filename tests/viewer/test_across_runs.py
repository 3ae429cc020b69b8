"""The viewer and the report on a store of several runs."""

import re

import pytest
from playwright.async_api import expect

from evalray.storage.store import Store
from evalray.viewer.report import write_report
from support.runs import NEW, OLD, add_run, three_runs

# The elements in which the end of this text is out of sight.
_CUT = """(body, text) => {
    const cut = [], texts = document.createTreeWalker(body, NodeFilter.SHOW_TEXT), end = new Range();
    while (texts.nextNode()) {
        const node = texts.currentNode, at = node.data.indexOf(text) + text.length;
        if (at < text.length || node.parentElement.closest("select")) continue;
        end.setStart(node, at - 1);
        end.setEnd(node, at);
        const last = end.getBoundingClientRect();
        for (let box = node.parentElement; box !== body; box = box.parentElement) {
            const { right, bottom } = box.getBoundingClientRect();
            const hides = ["hidden", "clip"].includes(getComputedStyle(box).overflowX);
            if (hides && (last.right > right + 1 || last.bottom > bottom + 1)) cut.push(box.outerHTML.slice(0, 80));
        }
    }
    return cut;
}"""


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    return three_runs(tmp_path_factory.mktemp("runs"))


@pytest.fixture(scope="module")
async def site(browse, store):
    async with browse(store) as site:
        yield site
        assert not site.errors


async def test_one_leaderboard_in_the_viewer_and_the_report(site, store, tmp_path):
    async def check(page):
        await expect(page.locator("table").first.locator("th.name")).to_have_text(["steady", OLD, NEW])
        await expect(page.locator("table").first.locator("td b")).to_have_text(["90.0", "70.0", "40.0"])
        for text in ("the scoring rules differ", "changed between the models' runs: t8", "three has no such file"):
            await expect(page.get_by_text(text)).to_be_visible()
        assert await page.locator("body").evaluate(_CUT, OLD) == []

    page = await site.open("/")
    await page.get_by_label("Run").select_option("all")
    await check(page)
    await expect(page.locator("section", has_text="Paired").locator("tbody tr").first).to_contain_text(
        f"steadybeats{OLD}"
    )
    write_report(store, report := tmp_path / "report.html", "all")
    await page.goto(report.as_uri())
    await page.emulate_media(media="print")
    await check(page)
    await expect(page.get_by_label("Paired differences")).to_be_visible()
    await expect(page.get_by_text("It does not say that the app does what was asked")).to_be_visible()
    await page.emulate_media(media="screen")


@pytest.mark.parametrize(
    ("path", "values"), [("/samples", {}), ("/task", {"task": "t0"}), ("/sample", {"model": OLD, "task": "t0"})]
)
async def test_a_long_name_keeps_its_end(site, path, values):
    main = (await site.open(path, run="monday", **values)).get_by_role("main")
    await expect(main).to_contain_text(OLD)
    assert await main.evaluate(_CUT, OLD) == []


async def test_a_tie_of_all_says_how_many_tasks_would_end_it(browse, tmp_path):
    add_run(store := Store.create(tmp_path / "store"), "run", {"a": [90, 80, 70], "b": [70, 70, 40]})
    write_report(store, report := tmp_path / "report.html")
    async with browse(store) as site:
        await expect(site.page.get_by_text(re.compile(r"too few tasks.* \d+ "))).to_be_visible()
        await site.page.goto(report.as_uri())
        await expect(site.page.get_by_text(re.compile(r"too few tasks.* \d+ "))).to_be_visible()


async def test_a_sample_opens_from_its_own_run(site):
    page = await site.open("/samples", run="all", model=OLD)
    await page.locator(".tile").first.click()
    await expect(page.locator(".toolbar .score")).to_have_text("70.0")
    await page.get_by_role("main").get_by_role("link", name="Side by side").click()
    await expect(page.locator(".tile .score")).to_have_text(["89.0", "70.0", "38.0"])


async def test_a_count_with_no_label_opens_just_its_samples(site):
    page = await site.open("/", by="category")
    await page.locator("section", has_text="no category").locator("td a").first.click()
    await expect(page.locator(".tile .heading b")).to_have_text(["t0", "t2", "t4", "t6", "t8"])
    await expect(page.get_by_label("category").locator(":checked")).to_have_text("no category (5)")


@pytest.mark.parametrize(
    ("words", "tasks"),
    [
        ("dead control", ["t2"]),
        ("missing_asset ", ["t0", "t1"]),
        ("#WIPE", ["t2"]),
        ("tally keeps", ["t3"]),
        ("fly build", ["t1"]),
        ("fly wipe", []),
    ],
)
async def test_the_search(site, words, tasks):
    page = await site.open("/samples")
    await page.get_by_label("Search").fill(words)
    await expect(page.locator(".tile .heading b")).to_have_text(tasks)


async def test_menus_count_within_the_other_filters_and_escape_hides_no_filter(site):
    page = await site.open("/samples", finding="missing_asset")
    await expect(page.get_by_label("category").locator("option")).to_contain_text(["games (1)", "no category (1)"])
    await page.get_by_label("category").select_option("games")
    await expect(page.get_by_label("finding").locator("option")).to_have_text(["Any finding", "missing asset (1)"])
    await page.get_by_label("Search").fill("orbit")
    await expect(page.locator(".tile")).to_have_count(0)
    await site.press("Escape")
    await expect(page.get_by_label("Search")).to_have_value("orbit")


async def test_the_menu_leads_to_side_by_side(site):
    page = await site.open("/", run="monday")
    await page.get_by_role("navigation").get_by_role("link", name="Side by side").click()
    await page.locator("section", has_text="Choose a task").get_by_role("link").first.click()
    await expect(page.locator(".tile .heading b")).to_have_text([OLD, "steady"])


async def test_a_bookmark_outlives_a_later_run(site, store):
    page = await site.open("/")
    bookmark = page.url
    add_run(store, "saturday", {"late": [5]}, rubric=None)
    await page.goto(bookmark)
    await expect(page.locator("table").first.locator("th.name")).to_have_text([NEW])
    await site.open("/", run="all")
    await page.locator("section", has_text="No rubric").locator("td a").first.click()
    await expect(page.locator(".tile")).to_have_count(1)
