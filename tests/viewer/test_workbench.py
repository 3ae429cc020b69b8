"""The SQL box and its examples."""

import csv
from pathlib import Path

import pytest
from playwright.async_api import expect

from evalray.viewer.workbench import examples
from support.viewer import HASTY

NOTHING_TO_SHOW = {"Addresses that could not be supplied", "Samples without a score", "Tokens and cost"}


@pytest.mark.parametrize("example", examples(), ids=lambda example: example["title"])
@pytest.mark.slow
async def test_each_example_runs(site, example):
    assert bool(await site.sql(example["query"])) == (example["title"] not in NOTHING_TO_SHOW)


async def test_the_views_can_be_listed_and_described(site):
    assert ["samples"] in await site.sql("SHOW TABLES")
    assert "score" in [row[0] for row in await site.sql("DESCRIBE samples")]


async def test_pivots_and_last_comments_run_and_an_error_has_its_line(site):
    await site.open("/sql", q="SELECT 'é;'; -- the end; really")
    assert await site.texts(".result td") == ["é;"]
    await site.open("/sql", q="PIVOT (SELECT outcome FROM samples) ON outcome -- two")
    assert await site.texts(".result td") == ["1", "4"]
    for wrong in ("nope", "'a'::INT", "a b c"):
        page = await site.open("/sql", q=f"SELECT 1,\n  {wrong}\nFROM samples")
        await expect(page.get_by_role("alert")).to_contain_text("LINE 2:")


async def test_a_query_can_only_read_the_store(site, tmp_path):
    (private := tmp_path / "private.csv").write_text("secret\n42\n")
    refused = [f"FROM '{private}'", f"FROM read_text('{private}')", f"COPY samples TO '{tmp_path}/out.csv'"]
    refused += ["PIVOT duckdb_settings() ON scope", "PIVOT samples ON outcome; DROP VIEW samples"]
    for query in [*refused, "DROP VIEW samples", "SELECT 1; SELECT 2", " ", None]:
        assert [(await site.api(route, {"query": query})).status for route in ("sql", "csv")] == [400, 400], query
    assert list(tmp_path.iterdir()) == [private]
    assert await site.sql("SELECT count(*), 9007199254740993, NULL FROM samples") == [["5", "9007199254740993", None]]


async def test_a_result_links_to_its_sample_and_its_csv_stays_text(site):
    page = await site.open("/sql", q="SELECT 1")
    await page.get_by_label("Query").fill("SELECT model, task_id, sample, step FROM findings WHERE task_id = 'todo'")
    await site.press("Control+Enter")
    async with page.expect_download() as download:
        await page.get_by_text("Download CSV").click()
    with Path(await (await download.value).path()).open() as file:
        (row,) = csv.DictReader(file)
    assert row["model"] == f"'{HASTY}"
    await page.locator(".result").get_by_role("link", name="todo").click()
    await expect(page.locator(".stage h2")).to_have_text(f"Step {row['step']}")


async def test_a_cut_result_says_so(site):
    await site.open("/sql", q="FROM range(5000)")
    assert await site.texts(".result h2") == ["The first 1,000 rows"]


@pytest.mark.parametrize("count", [0, 2500])
async def test_the_csv_holds_every_row(site, count):
    page = await site.open(
        "/sql", q=f"SELECT range AS n, '=' || range AS n, DATE '2001-02-03' AS d FROM range({count})"
    )
    async with page.expect_download() as download:
        await page.get_by_text("Download CSV").click()
    with Path(await (await download.value).path()).open() as file:
        assert list(csv.reader(file)) == [["n", "n", "d"], *([f"{n}", f"'={n}", "2001-02-03"] for n in range(count))]


async def test_a_csv_that_breaks_off_is_not_saved(site):
    page, saved = await site.open("/sql", q="SELECT 1"), []
    page.once("download", lambda download: saved.append(download))
    await page.get_by_label("Query").fill("SELECT if(range < 200000, range, error('late')) FROM range(300000)")
    await page.get_by_text("Download CSV").click()
    await expect(page.get_by_role("alert")).to_contain_text("broke off")
    assert saved == []


async def test_a_carriage_return_in_a_cell_starts_no_row(site):
    answer = await site.api("csv", {"query": "SELECT 'x' || chr(13) || '=1' AS a"})
    assert await answer.body() == b'a\n"x\r=1"\n'
