"""Only the app's own work is a hang. A browser that does not get to run, and our own work, are not."""

import asyncio
import os
import signal
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from evalray.browser.cdp import ProtocolError
from evalray.core.outcomes import HarnessFault, Outcome, Unscorable
from evalray.core.samples import Backend
from evalray.core.traces import Trace
from evalray.sandbox import server as servers
from evalray.stages.explore import Activity
from support.pages import WORKS, page
from support.scripted import value


async def signal_renderers(tab, number):
    found = (await tab.visit.browser.connection.browser.send("SystemInfo.getProcessInfo"))["processInfo"]
    for each in found:
        if each["type"] == "renderer" and each["id"]:
            os.kill(each["id"], number)


async def test_a_page_that_the_machine_stops_is_our_fault(open_tab, pool_with):
    with pytest.raises(HarnessFault, match="neither answered nor worked"):
        async with open_tab(page(WORKS), pool=pool_with(deadline=0.3)) as tab:
            await signal_renderers(tab, signal.SIGSTOP)
            await tab.advance(100)


async def test_a_page_that_the_machine_kills_is_our_fault(open_tab):
    with pytest.raises(HarnessFault, match="the machine ended"):
        async with open_tab(page(WORKS)) as tab:
            await signal_renderers(tab, signal.SIGKILL)
            await tab.advance(100)


async def test_a_page_that_crashes_by_itself_is_the_app_s_fault(open_tab):
    with pytest.raises(Unscorable, match="crashed"):
        async with open_tab(page(WORKS)) as tab:
            await tab.page.session.send("Page.crash")


class Waits(Activity):
    async def __call__(self, tab, task, models):
        await asyncio.Event().wait()


async def test_running_out_of_wall_clock_time_is_our_fault(explore, pool_with):
    with pytest.raises(HarnessFault, match=r"browser\.app_deadline"):
        await explore(page(WORKS), Waits(), pool=pool_with(app_deadline=0.3))


class ReadsSlowly(Activity):
    async def __call__(self, tab, task, models):
        await tab.load()
        await value(tab, "void (__evalray.inspect.markup = () => { for (;;); })")
        browser, reading = tab.visit.browser, asyncio.create_task(tab.call("inspect.markup"))
        until = browser.page_seconds + 1.8
        while browser.page_seconds < until and not reading.done():
            await asyncio.sleep(0.05)
        tab.page.session.send("Runtime.terminateExecution")
        with suppress(ProtocolError):
            await reading
        return Trace()


@pytest.mark.slow
async def test_our_reading_of_a_page_is_not_its_hang(explore, pool_with):
    assert (await explore(page(WORKS), ReadsSlowly(), pool=pool_with(deadline=0.5))).failure is None


class HangsBeforeReading(Activity):
    async def __call__(self, tab, task, models):
        await tab.load()
        tab.page.session.send("Runtime.evaluate", expression="for (;;);")
        await tab.call("inspect.markup")


async def test_a_page_that_spins_while_we_wait_to_read_it_is_hung(explore, pool_with):
    assert (await explore(page(WORKS), HangsBeforeReading(), pool=pool_with(deadline=0.3))).failure == Outcome.APP_HUNG


ENDLESS_SHADER = """const gl = document.body.appendChild(document.createElement("canvas")).getContext("webgl2");
const program = gl.createProgram();
for (const [kind, source] of [
  [gl.VERTEX_SHADER, "void main() { gl_PointSize = 100.; gl_Position = vec4(0, 0, 0, 1); }"],
  [gl.FRAGMENT_SHADER, `precision highp float; out vec4 c;
    void main() { float x = gl_FragCoord.x; while (x < 9e9) x = sin(x); c = vec4(x); }`],
]) {
  const shader = gl.createShader(kind);
  gl.shaderSource(shader, "#version 300 es\\n" + source), gl.compileShader(shader), gl.attachShader(program, shader);
}
gl.linkProgram(program), gl.useProgram(program), gl.drawArrays(gl.POINTS, 0, 1);"""


@pytest.mark.slow
async def test_a_shader_that_never_ends_is_hung(open_tab, pool_with):
    with pytest.raises(Unscorable, match="drew for"):
        async with open_tab(page("", ENDLESS_SHADER), pool=pool_with(deadline=0.4)) as tab:
            await tab.screenshot()


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux says which threads wait for a core")
async def test_a_moment_of_real_time_lasts_until_the_browser_has_been_able_to_run(open_tab):
    async with open_tab(page(WORKS)) as tab:
        await signal_renderers(tab, signal.SIGSTOP)
        breath = asyncio.create_task(tab.page.let_run(0.25))  # far more than the browser's other processes use
        finished, _ = await asyncio.wait([breath], timeout=0.4)
        await signal_renderers(tab, signal.SIGCONT)
        await breath
    assert not finished


@pytest.mark.parametrize(("work", "blame"), [("while True: pass", Unscorable), ("input()", HarnessFault)])
async def test_a_server_is_hung_only_by_its_own_work(monkeypatch, tmp_path, work, blame):
    monkeypatch.setattr(servers, "_ANSWER_SECONDS", 0.2)
    server = servers.AppServer(Backend(files={}, packages={}), Path(), tmp_path)
    process = await asyncio.create_subprocess_exec(sys.executable, "-Sc", work, stdin=asyncio.subprocess.PIPE)

    async def start():
        server._pid = process.pid
        return asyncio.create_task(process.wait())

    monkeypatch.setattr(server, "_start", start)
    async with await asyncio.start_unix_server(lambda _, writer: unanswered.append(writer), tmp_path / "socket"):
        unanswered = []
        try:
            with pytest.raises(blame):
                await server.answer({"method": "GET", "url": "http://app.localhost/", "headers": {}})
        finally:
            process.kill()
            for writer in unanswered:
                writer.close()
            await process.wait()
