"""Each state in the graph has a picture of that state."""

import io

import pytest
from PIL import Image
from playwright.async_api import expect

from evalray.analysis import state_pictures
from evalray.storage.store import Store
from support.commands import write_rows
from support.pages import page
from support.viewer import evaluate

pytestmark = pytest.mark.slow

COLOURS = ["red", "lime", "blue", "yellow"]
# Each state has a square of its own colour, which is too small a change for a keyframe.
SQUARE = """<select id="colour" aria-label="Colour"><option>red<option>lime<option>blue<option>yellow</select>
<p id="named">red</p>
<div id="square" style="position: fixed; inset: 400px; width: 40px; height: 40px; background: red">"""
SHOWS = "colour.onchange = () => (named.textContent = square.style.background = colour.value);"


@pytest.fixture(scope="module")
async def store(tmp_path_factory):
    folder = tmp_path_factory.mktemp("states")
    answers = write_rows(folder / "a.jsonl", [{"id": "t", "model": "m", "response": page(SQUARE, SHOWS) + "</html>"}])
    return await evaluate(Store.create(folder / "store"), f"responses={answers}")


async def colour_of(site, picture):
    response = await site.page.request.get(await picture.evaluate("(image) => image.src"))
    pixel = Image.open(io.BytesIO(await response.body())).getpixel((420, 420))
    return {(1, 0, 0): "red", (0, 1, 0): "lime", (0, 0, 1): "blue", (1, 1, 0): "yellow"}[
        tuple(round(level / 255) for level in pixel)
    ]


async def test_the_missing_pictures_are_drawn_and_the_store_is_left_alone(browse, store):
    files = {path: path.stat().st_mtime_ns for path in store.root.rglob("*")}
    async with browse(store) as site:
        shown = await site.open("/sample", model="m", task="t", tab="states")
        await expect(shown.locator(".side")).to_contain_text("came from playing the moves again")
        assert [await colour_of(site, state.locator("img")) for state in await shown.locator(".state").all()] == COLOURS
        await shown.locator(".state").nth(2).click()
        assert await colour_of(site, shown.locator(".stage img")) == "blue"
        await expect(shown.locator(".stage")).to_contain_text("drawn by playing the moves again")
        assert not site.errors
    assert {path: path.stat().st_mtime_ns for path in store.root.rglob("*")} == files


async def test_a_replay_that_ends_in_another_state_gives_no_picture(browse, store, monkeypatch):
    async def no_move(*_):
        pass

    monkeypatch.setattr(state_pictures, "make_move", no_move)
    async with browse(store) as site:
        shown = await site.open("/sample", model="m", task="t", tab="states")
        await expect(shown.locator(".side")).to_contain_text("did not lead to 3 states")
        assert [await colour_of(site, picture) for picture in await shown.locator(".state img").all()] == ["red"]
