"""The live app: it works, with its libraries and its storage, and it reaches nothing else."""

import re
import socket

import pytest
from playwright.async_api import expect

from evalray.pipeline.store_cache import StoreCache
from evalray.storage.store import Store
from evalray.storage.writer import Committer, write_parts
from support.commands import write_tasks
from support.stores import commit, started
from support.viewer import evaluate, markup

APP = """<!doctype html><html><title>Counter</title>
<link rel="stylesheet" href="style.css">
<script src="https://unpkg.com/dayjs@1.11.13"></script>
<button onclick="this.textContent = localStorage.clicks = Number(localStorage.clicks ?? 0) + 1">0</button>
<output></output><img src="https://picsum.photos/30/20"><a href="about/">About</a>
<script type="module">
import { clsx } from "https://esm.sh/clsx@2.1.1";
document.querySelector("output").textContent = clsx("year", dayjs("2001-02-03").year());
</script></html>"""

_REACH = """async ({ listener, viewer }) => {
    const tries = {
        fetch: () => fetch(listener, { mode: "no-cors" }),
        image: () => Object.assign(new Image(), { src: listener }).decode(),
        script: () => import(listener),
        viewer: () => fetch(`${viewer}/api/overview`, { mode: "no-cors", credentials: "include" }),
        parent: () => parent.document.title,
        top: () => (top.location = listener),
        window: () => open(listener).name,
        cookie: () => document.cookie.match(/./)[0],
        own: () => fetch("/style.css"),
    };
    const ends = await Promise.allSettled(Object.values(tries).map(async (each) => each()));
    return Object.keys(tries).filter((_, at) => ends[at].status === "fulfilled");
}"""


@pytest.fixture(scope="module")
async def live(browse, tmp_path_factory):
    folder = tmp_path_factory.mktemp("live")
    files = {"index.html": APP, "style.css": "output { color: red }", "about/index.html": "<h1>About us</h1>"}
    for model in ("one", "two"):
        for path, text in files.items():
            (file := folder / model / "counter" / path).parent.mkdir(parents=True, exist_ok=True)
            file.write_text(text)
    tasks = write_tasks(folder / "tasks.jsonl", "counter")
    store = await evaluate(
        Store.create(folder / "store"), "recipe=checks", f"tasks={tasks}", f"responses={folder}/*/counter"
    )
    async with browse(store) as site:
        yield site


async def test_an_app_has_its_files_its_libraries_and_a_storage_of_its_own(live):
    app = (await live.open("/live", model="one", task="counter")).frame_locator("iframe")
    await expect(app.locator("output")).to_have_text("year 2001")
    await expect(app.locator("output")).to_have_css("color", "rgb(255, 0, 0)")
    await expect(app.locator("img")).to_have_js_property("naturalWidth", 30)
    assert await (await live.api("lacking", app=live.page.frames[1].url)).json() == {}
    for model, clicks in [("one", "1"), ("two", "1"), ("one", "2")]:
        await live.open("/live", model=model, task="counter")
        await app.locator("button").click()
        await expect(app.locator("button")).to_have_text(clicks)
    await app.get_by_text("About").click()
    await expect(app.locator("h1")).to_have_text("About us")


async def test_an_app_reaches_neither_the_viewer_nor_another_server(live):
    page = await live.open("/live", model="one", task="counter")
    await expect(page.frame_locator("iframe").locator("output")).to_have_text("year 2001")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        places = {"listener": f"http://127.0.0.1:{listener.getsockname()[1]}/", "viewer": live.address.split("/?")[0]}
        assert await page.frames[1].evaluate(_REACH, places) == ["own"]
        async with page.expect_console_message(lambda message: "frame-src" in message.text):
            await page.frames[1].evaluate("(to) => { setTimeout(() => (location = to)); }", places["listener"])
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


async def test_a_built_project_is_served_from_its_build_with_its_routes(browse, tmp_path):
    store = Store.create(tmp_path / "store")
    memory, whose = StoreCache(store), {"task_id": "t", "sample": 0}
    built = memory.keep_file(b"<a href=/shop/cart>Cart</a><h1><script>document.write(location.pathname)</script>")
    await memory.save()
    samples = [{"model": "static", "entry": "shop/"}, {"model": "served", "real_time": ["server"]}]
    rows = {
        "samples": [whose | each | {"outcome": "scored"} for each in samples],
        "built_files": [whose | {"model": it["model"], "path": "shop/index.html", "digest": built} for it in samples],
    }
    with store.writing():
        Committer(store, "run").commit(write_parts(store, "run", rows))
        store.start("run", "1", "{}")
    async with browse(store) as site:
        app = (await site.open("/live", model="static", task="t")).frame_locator("iframe")
        await expect(app.locator("h1")).to_have_text("/shop/")
        await app.get_by_text("Cart").click()
        await expect(app.locator("h1")).to_have_text("/shop/cart")
        await site.open("/live", model="served", task="t")
        await expect(app.locator("body")).to_contain_text("needs a server of its own")


async def test_an_app_is_served_only_under_its_secret(live):
    port = live.address.split(":")[2].split("/")[0]
    response = await live.page.goto(f"http://guess.localhost:{port}/api/overview")
    assert (response.status, await response.text()) == (404, "There is no such app. Open it again from the viewer.")


async def test_an_app_whose_libraries_cannot_be_fetched_runs_and_says_why(browse, tmp_path, monkeypatch):
    """The run was offline, and this machine's cache is empty."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    store, whose = started(tmp_path / "store", config='{"assets": {"offline": true}}'), {"model": "m", "task_id": "t"}
    memory = StoreCache(store)
    listed, unlisted = "https://unpkg.com/dayjs@1.11.13", "https://cdn.invalid/chart.js"
    page = memory.keep_file(f'<script src="{listed}"></script><script src="{unlisted}"></script><h1>Hello'.encode())
    await memory.save()
    asked = {"step": 0, "url": unlisted, "kind": "Script", "source": "unavailable", "detail": markup("reason")}
    rows = {"samples": {"outcome": "scored"}, "files": {"path": "index.html", "digest": page}, "requests": asked}
    commit(store, "r", {table: [whose | {"sample": 0} | row] for table, row in rows.items()})
    async with browse(store) as site:
        shown = await site.open("/live", model="m", task="t")
        await expect(shown.frame_locator("iframe").locator("h1")).to_have_text("Hello")
        reasons = [f"{unlisted}: {markup('reason')}", re.compile(f"{listed}: .*offline")]
        await expect(shown.get_by_role("status").locator("p")).to_have_text(reasons)
        await expect(shown.get_by_text("runs without 2 files")).to_be_in_viewport()
        assert not site.errors
