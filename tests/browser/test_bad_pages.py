"""Whatever a page does, it gets an outcome, reaches nothing, and leaves the next app alone."""

import asyncio
import os
import select
import socket
import subprocess
from pathlib import Path

import pytest

from evalray.browser.pool import BrowserPool
from evalray.browser.settings import BrowserSettings
from evalray.browser.tab import Tab, Visit
from evalray.core.outcomes import Outcome
from evalray.core.samples import App
from evalray.stages.explore import Accessibility, FirstLook, Probes, ScriptedChecks, Viewports
from support.scripted import failures, holds, step, task_of, value

TASK = task_of({"click": [step("click", "button"), step("assert_no_horizontal_scroll")], "next": [holds("() => true")]})


def on_load(code):
    return f"<button>Go</button><script>{code}</script>"


def on_click(code):
    return f"<button onclick='go()'>Go</button><script>function go() {{ {code} }}</script>"


@pytest.fixture(scope="module")
async def impatient():
    pool = BrowserPool(BrowserSettings(deadline=1, per_worker=1))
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
@pytest.mark.slow
async def test_a_page_that_never_yields_is_hung(explore, impatient, name):
    exploration = await explore(HUNG[name], ScriptedChecks(), task=TASK, pool=impatient)
    assert exploration.failure == Outcome.APP_HUNG
    assert len(exploration.trace.logs) <= 300
    assert failures(await explore(on_load(""), ScriptedChecks(), task=TASK, pool=impatient)) == {}


GLUTTONS = {
    "typed arrays": "const kept = []; while (kept.length < 40) kept.push(new Uint8Array(1e7).fill(1)); for (;;);",
    "blobs": """const kept = [], bytes = new Uint8Array(1e7).fill(1);
        setInterval(() => { kept.push(new Blob([bytes])); if (kept.length > 45) for (;;); }, 1)""",
}


@pytest.mark.parametrize("name", GLUTTONS)
@pytest.mark.slow
async def test_a_page_that_eats_memory_crashes_and_its_neighbour_does_not(explore, pool_with, name):
    pool, glutton = pool_with(memory_mb=300), on_load(GLUTTONS[name])
    crashed, neighbour = await asyncio.gather(
        *(explore(page, ScriptedChecks(), task=TASK, pool=pool) for page in (glutton, on_load("")))
    )
    assert crashed.failure == Outcome.APP_CRASHED
    assert failures(neighbour) == {}


ODD = {
    "floods": """let i = 0; setInterval(() => {
        alert(i); open("/" + i); console.error(i); console.log("x".repeat(1e4)); throw i++ }, 2)""",
    "huge log lines": "for (let i = 0, line = 'x'.repeat(2e7); i < 200; i++) console.log(line, i)",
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
@pytest.mark.slow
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


async def test_webrtc_and_webtransport_reach_nothing_where_they_are_not_removed(open_tab):
    with socket.socket(type=socket.SOCK_DGRAM) as datagrams, socket.create_server(("127.0.0.1", 0)) as listener:
        datagrams.bind(("127.0.0.1", 0))
        udp, tcp = (f"127.0.0.1:{each.getsockname()[1]}" for each in (datagrams, listener))
        servers = f"{{urls: ['stun:{udp}', 'turn:{udp}', 'turn:{tcp}?transport=tcp'], username: 'a', credential: 'b'}}"
        code = f"""new WebTransport('https://{udp}/'); const peer = new RTCPeerConnection({{iceServers: [{servers}]}});
            peer.createDataChannel('a'); peer.setLocalDescription().then(() => console.log('tried'))"""
        async with open_tab(f'<iframe sandbox="allow-scripts" srcdoc="<script>{code}</script>"></iframe>') as tab:
            async with asyncio.timeout(30):
                while "tried" not in [line.text for line in tab.visit.journal.logs.values()]:
                    await asyncio.sleep(0.05)
            await asyncio.sleep(0.5)
        assert select.select([datagrams, listener], [], [], 0)[0] == []


async def test_no_local_file_can_be_read(open_tab, tmp_path):
    secret = tmp_path / "secret.js"
    secret.write_text("top.leaked = true")
    address = secret.as_uri()
    async with open_tab(f'<script src="{address}"></script><iframe src="{address}"></iframe>') as tab:
        for url in (address, f"/../..{secret}", f"/%2e%2e/{secret}"):
            assert await value(tab, f"fetch('{url}').then((reply) => reply.ok, () => false)") is False
        await value(tab, f"location = '{address}'")
        assert await value(tab, "[location.protocol, 'leaked' in window]") == ["http:", False]


async def test_pages_run_in_the_sandbox_where_the_system_allows_one(pool):
    if subprocess.run(["unshare", "--user", "--net", "true"], user=65534 if os.geteuid() == 0 else None).returncode:
        pytest.skip("this system gives an ordinary user no namespaces")
    async with pool.lease() as browser, Tab(Visit(browser, None, App(files={"index.html": b"<p>"}))) as tab:
        await tab.load()
        found = (await browser.connection.browser.send("SystemInfo.getProcessInfo"))["processInfo"]
        networks = {Path(f"/proc/{each['id']}/ns/net").readlink() for each in found if each["type"] == "renderer"}
    assert browser.sandboxed and networks and Path("/proc/self/ns/net").readlink() not in networks
