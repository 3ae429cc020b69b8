"""What only a browser can confirm. The page has no network: each answer is handed to it."""

import base64
import shutil

import pytest
from playwright.async_api import async_playwright

TAILWIND_PAGE = """<!doctype html><script>{compiler}</script>
<script>tailwind.config = {{ theme: {{ extend: {{ colors: {{ brand: "#123456" }} }} }} }}</script>
<style type="text/tailwindcss">.card {{ @apply rounded-lg; }}</style>
<p class="card bg-brand w-[33px]">text</p><input type="text">
"""
STYLE = "(element, name) => getComputedStyle(element)[name]"


@pytest.fixture(scope="module")
async def page():
    chromium = shutil.which("chromium-headless-shell") or shutil.which("chromium")
    if chromium is None:
        pytest.skip("no Chromium on PATH")
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=chromium)
        yield await browser.new_page(offline=True)
        await browser.close()


async def test_tailwind_follows_its_config_and_later_changes(real, page):
    [compiler] = (await real('<script src="https://cdn.tailwindcss.com?plugins=forms">')).values()
    messages = []
    page.on("console", lambda message: messages.append(message.text))
    await page.set_content(TAILWIND_PAGE.format(compiler=compiler.body.decode()))

    styles = [await page.eval_on_selector("p", STYLE, name) for name in ("backgroundColor", "borderRadius", "width")]
    assert styles == ["rgb(18, 52, 86)", "8px", "33px"]
    assert await page.eval_on_selector("input", STYLE, "padding") == "8px 12px"

    await page.eval_on_selector("p", "p => p.classList.add('hidden')")
    assert await page.eval_on_selector("p", STYLE, "display") == "none"
    await page.evaluate("tailwind.config.theme.extend.colors.brand = 'red'")
    assert await page.eval_on_selector("p", STYLE, "backgroundColor") == "rgb(255, 0, 0)"
    assert messages == []


async def test_the_stand_ins_for_fonts_and_sound_load(assets, page):
    async def data_url(kind):
        asset = await assets.resolve("https://a.example/file", kind)
        return f"data:{asset.content_type};base64,{base64.b64encode(asset.body).decode()}"

    load_font = "async url => (await new FontFace('blank', `url(${url})`).load()).status"
    load_sound = """url => new Promise((done) => {
        const sound = new Audio(url);
        sound.oncanplay = sound.onerror = () => done(sound.duration);
    })"""
    assert await page.evaluate(load_font, await data_url("Font")) == "loaded"
    assert await page.evaluate(load_sound, await data_url("Media")) == 10
