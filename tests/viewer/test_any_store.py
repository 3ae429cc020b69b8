"""Each page against the store's own rows. EVALRAY_TEST_STORE=PATH runs these on a store of yours."""

import pytest
from playwright.async_api import expect

from evalray.viewer.gallery import PAGE

_EVENTFUL = """SELECT model, task_id, sample FROM findings WHERE line IS NOT NULL
    GROUP BY ALL ORDER BY count(*) DESC, 1, 2, 3 LIMIT 1"""
_OVERFLOW = "document.documentElement.scrollWidth - innerWidth"
_BROKEN_PICTURES = """async () => {
    for (const each of document.images) each.loading = "eager";
    return (await Promise.allSettled([...document.images].map((each) => each.decode())))
        .filter((each) => each.status === "rejected").length;
}"""


@pytest.fixture
def site(any_site):
    any_site.errors.clear()
    yield any_site
    assert not any_site.errors


@pytest.fixture(scope="module")
async def eventful(any_site):
    return dict(zip(("model", "task", "sample"), (await any_site.sql(_EVENTFUL))[0], strict=True))


async def own_rows(site, key, columns, table):
    model, task = (key[name].replace("'", "''") for name in ("model", "task"))
    whose = f"model = '{model}' AND task_id = '{task}' AND sample = {key['sample']}"
    return await site.sql(f"SELECT {columns} FROM {table} WHERE {whose}")


async def test_the_leaderboard_shows_each_mean_best_first(site):
    largest = "SELECT rubric FROM samples WHERE rubric IS NOT NULL GROUP BY ALL ORDER BY count(*) DESC LIMIT 1"
    means = await site.sql(f"SELECT model, mean_score FROM summary WHERE rubric = ({largest}) ORDER BY 2 DESC, 1")
    table = (await site.open("/")).locator("table").first
    assert await table.locator("th.name").all_text_contents() == [model for model, _ in means]
    shown = [float(each) for each in await table.locator("td b").all_text_contents()]
    assert shown == pytest.approx([float(mean) for _, mean in means], abs=0.051)
    dots = [(await each.bounding_box())["x"] for each in await table.locator(".dot").all()]
    assert len(dots) == len(means)
    assert dots == sorted(dots, reverse=True)
    assert dots[0] > dots[-1]


async def test_a_count_of_findings_opens_those_samples(site):
    cell = (await site.open("/")).locator("section", has_text="What went wrong").locator("td a").first
    number = await cell.text_content()
    await cell.click()
    await expect(site.page.locator("h1").first).to_contain_text(f"{number} sample")
    assert len(await site.texts(".tile")) == min(PAGE, int(number.replace(",", "")))


async def test_the_gallery_is_worst_first_through_its_pages(site):
    expected = await site.sql(f"SELECT score FROM samples WHERE score >= 0 ORDER BY score LIMIT {2 * PAGE}")
    await site.open("/samples", **{"from": 0})
    shown = await site.texts(".tile .score")
    if len(expected) > PAGE:
        await site.press("]")
        shown += await site.texts(".tile .score")
    assert list(map(float, shown)) == pytest.approx([float(score) for (score,) in expected], abs=0.051)


async def test_a_sample_shows_its_steps_states_and_unrun_lines(site, eventful):
    await site.open("/sample", **eventful, tab="states")
    counts = "count(*), count(DISTINCT state) FILTER (episode <> 'laws')"
    ((steps, states),) = await own_rows(site, eventful, counts, "steps")
    assert (len(await site.texts(".step")), len(await site.texts(".state"))) == (int(steps), int(states))
    file, missed = (await own_rows(site, eventful, "file, array_to_string(lines_not_run, ' ')", "coverage"))[0]
    page = await site.open("/sample", **eventful, tab="source", file=file)
    marked = await page.locator(".line.missed").evaluate_all("lines => lines.map((line) => line.dataset.number)")
    assert marked == missed.split()


async def test_a_finding_leads_to_its_line(site, eventful):
    page = await site.open("/sample", **eventful)
    finding = page.locator(".side article:has(a[href*='line='])").first
    source = await finding.locator("pre").text_content()
    await finding.locator("a[href*='line=']").click()
    await expect(page.locator(".line[aria-current]")).to_contain_text(source.rstrip("…")[:40])
    await expect(page.locator(".line[aria-current]")).to_be_in_viewport()


@pytest.mark.slow
async def test_every_page_and_tab_fits_a_phone_and_a_desktop_and_has_its_pictures(site, eventful):
    async def check():
        assert await site.texts("[role=alert]") == []
        assert await site.page.evaluate(_BROKEN_PICTURES) == 0
        for width in (375, 1440):
            await site.page.set_viewport_size({"width": width, "height": 860})
            assert await site.page.evaluate(_OVERFLOW) == 0, (site.page.url, width)

    for path in ("/", "/samples", "/task", "/vote", "/sql", "/live", "/sample"):
        await site.open(path, **eventful)
        await check()
    for tab in await site.page.get_by_role("tab").all():
        await tab.click()
        await check()
