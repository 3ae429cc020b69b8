"""The static report."""

import pytest

from evalray.core.outcomes import UsageError
from evalray.storage.store import Store
from evalray.viewer.report import write_report
from support.commands import rows
from support.viewer import HASTY, evaluate, markup


@pytest.fixture(scope="module")
def report(store, tmp_path_factory):
    write_report(store, out := tmp_path_factory.mktemp("report") / "new" / "report.html")
    return out


async def test_it_tells_the_story_with_no_script_and_no_other_file(report, chromium):
    async with await chromium.new_context(java_script_enabled=False) as context:
        page, asked = await context.new_page(), []
        page.on("request", lambda request: asked.append(request.url))
        await page.goto(report.as_uri())
        assert asked == [report.as_uri()]
        assert await page.locator("table").first.locator("th.name").all_text_contents() == ["careful", HASTY, "mute"]
        broken = page.locator("article", has_text="list.removeItem is not a function (index.html:42)")
        assert markup("prompt") in await broken.text_content()
        assert await broken.locator("img").evaluate("(image) => image.naturalWidth") > 0
        assert await page.locator("#planted, script").count() == 0


@pytest.mark.slow
async def test_evalray_finds_nothing_wrong_with_it(report, tmp_path):
    await evaluate(Store.create(tmp_path), f"responses={report}")
    assert rows(tmp_path, "SELECT kind, element, detail FROM findings") == []
    assert rows(tmp_path, "SELECT outcome, round(score) FROM samples") == [("scored", 100)]


def test_it_says_why_it_cannot_be_written(store, tmp_path):
    with pytest.raises(UsageError, match="cannot be written"):
        write_report(store, tmp_path)
    with pytest.raises(UsageError, match="no samples"):
        write_report(Store.create(tmp_path / "empty"), tmp_path / "report.html")
