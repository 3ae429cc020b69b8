"""Whatever a page does, it gets an outcome, reaches nothing, and leaves the next app alone."""

import asyncio
import socket

import pytest

from evalray.browser.pool import BrowserPool
from evalray.browser.settings import BrowserSettings
from evalray.core.outcomes import Outcome
from evalray.stages.explore import Accessibility, FirstLook, Probes, ScriptedChecks, Viewports
from support.scripted import failures, holds, step, task_of, value

TASK = task_of({"click": [step("click", "button"), step("assert_no_horizontal_scroll")], "next": [holds("() => true")]})


def on_load(code):
    return f"<button>Go</button><script>{code}</script>"


def on_click(code):
    return f"<button onclick='go()'>Go</button><script>function go() {{ {code} }}</script>"


@pytest.fixture(scope="module")
async def impatient():
    pool = BrowserPool(BrowserSettings(deadline=1, app_deadline=20, per_worker=1))
    yield pool
    await pool.close()


HUNG = {
    "loop at load": on_load("for (;;);"),
    "loop on click": on_click("for (;;);"),
    "promises": on_click("(function again() { Promise.resolve().then(again) })()"),
    "dialogs, windows and errors": on_load("for (let i = 0; ; i++) alert(i), open('/'), console.error(i)"),
    "reloads": on_load("location.reload()"),
}


@pytest.mark.parametrize("name", HUNG)
async def test_a_page_that_never_yields_is_hung(explore, impatient, name):
    exploration = await explore(HUNG[name], ScriptedChecks(), task=TASK, pool=impatient)
    assert exploration.failure == Outcome.APP_HUNG
    assert "was not done after" not in exploration.reason
    assert len(exploration.trace.logs) <= 300
    assert failures(await explore(on_load(""), ScriptedChecks(), task=TASK, pool=impatient)) == {}


async def test_a_page_that_eats_memory_crashes_and_its_neighbour_does_not(explore, pool_with):
    pool = pool_with(memory_mb=300)
    glutton = on_load("const kept = []; while (kept.length < 40) kept.push(new Uint8Array(1e7).fill(1)); for (;;);")
    crashed, neighbour = await asyncio.gather(
        *(explore(page, ScriptedChecks(), task=TASK, pool=pool) for page in (glutton, on_load("")))
    )
    assert crashed.failure == Outcome.APP_CRASHED
    assert failures(neighbour) == {}


ODD = {
    "floods": """let i = 0; setInterval(() => {
        alert(i); open("/" + i); console.error(i); console.log("x".repeat(1e4)); throw i++ }, 2)""",
    "downloads": """setInterval(() => Object.assign(document.createElement("a"),
        {href: URL.createObjectURL(new Blob(["a"])), download: "a"}).click(), 10)""",
    "new tabs": """setInterval(() => Object.assign(document.createElement("a"),
        {href: "/", target: "_blank"}).click(), 20)""",
    "retries without end": "const image = new Image(); (image.onerror = () => (image.src = 'none.png'))()",
    "requests without end": "(function again() { fetch('none').then(again) })()",
    "messages without end": "(onmessage = () => postMessage(0))()",
    "closes": "close()",
    "stops": "stop()",
    "goes back": "history.back()",
    "goes to a blank page": "location = 'about:blank'",
    "goes to a missing page": "location = 'absent.html'",
    "goes to a download": "location = 'data.bin'",
    "goes to a drawing": "location = 'drawing.svg'",
    "goes to a script's result": "location = 'javascript:\"<p>\"'",
    "changes its mind": "location = 'absent.html'; stop()",
    "rewrites itself": "setTimeout(() => document.write('<p>'))",
    "removes itself": "document.documentElement.remove()",
    "asks to stay": "onbeforeunload = (event) => event.preventDefault()",
    "pauses": "setInterval(() => { debugger }, 50)",
    "throws the unprintable": "setTimeout(() => { throw Object.create(null) }); console.error(Symbol(), 1n)",
    "extends the built-ins": "Object.prototype.toJSON = Array.prototype.toJSON = () => 1; JSON.stringify = null",
    "animates nothing": "new Animation(null).play(); document.body.animate([], 99).onfinish = () => {}",
    "asks for odd addresses": """for (const url of ["//a..b/", "//unpkg.com/%00", "//unpkg.com/", "//esm.sh/@", "/%ff"])
        fetch(url).catch(() => {})""",
}


@pytest.mark.parametrize("name", ODD)
async def test_an_odd_page_is_judged_on_its_checks(explore, name):
    code = ODD[name]
    files = {
        "index.html": on_click(code) + f"<script>{code}</script>",
        "data.bin": b"\0",
        "drawing.svg": '<svg xmlns="http://www.w3.org/2000/svg"/>',
    }
    activities = FirstLook(), Viewports(), Probes(steps=5), ScriptedChecks(), Accessibility()
    exploration = await asyncio.wait_for(explore(files, *activities, task=TASK), 60)
    assert "next" not in failures(exploration)
    assert len(exploration.trace.logs) <= 500


ROUTES = """<link rel="prefetch" href="THERE"><link rel="preconnect" href="THERE">
<img src="THERE"><iframe src="THERE"></iframe>
<script type="speculationrules">{"prefetch": [{"urls": ["THERE"]}]}</script>
<iframe name="sink"></iframe>
<form action="THERE" method="post" target="sink"></form><form action="THERE"></form><script>
  const reach = `fetch("THERE").catch(() => {}); new EventSource("THERE");
    new WebSocket("THERE".replace("http", "ws"));`;
  eval(reach);
  navigator.sendBeacon("THERE", "data");
  new Worker(URL.createObjectURL(new Blob([reach + "postMessage(0)"]))).onmessage = () => console.log("tried");
  setTimeout(() => { for (const form of document.forms) form.submit(); open("THERE"); location = "THERE" });
</script>"""


async def test_no_route_leads_to_a_listener_on_loopback(open_tab):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setblocking(False)
        for host in ("127.0.0.1", "app.localhost"):
            async with open_tab(ROUTES.replace("THERE", f"http://{host}:{listener.getsockname()[1]}/")) as tab:
                await tab.advance(100)
                await asyncio.sleep(0.4)  # sockets open in real time
                assert "tried" in [line.text for line in tab.visit.journal.logs.values()]
                assert await value(tab, "typeof RTCPeerConnection") == "undefined"
        with pytest.raises(BlockingIOError):
            listener.accept()


async def test_no_local_file_can_be_read(open_tab, tmp_path):
    secret = tmp_path / "secret.js"
    secret.write_text("top.leaked = true")
    address = secret.as_uri()
    async with open_tab(f'<script src="{address}"></script><iframe src="{address}"></iframe>') as tab:
        for url in (address, f"/../..{secret}", f"/%2e%2e/{secret}"):
            assert await value(tab, f"fetch('{url}').then((reply) => reply.ok, () => false)") is False
        await value(tab, f"location = '{address}'")
        assert await value(tab, "[location.protocol, 'leaked' in window]") == ["http:", False]
