"""The live form in an ordinary browser tab, which reaches nothing but loopback."""

import json
import urllib.error
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from queue import Queue

import pytest
from playwright.async_api import async_playwright

from evalray import forms
from evalray.browser.executable import find_executable
from evalray.browser.serving import HttpResponse, LoopbackServer
from support.commands import Shell, finish
from support.genui import SOUND, call, cast, fenced, form
from support.model_server import ModelServer, in_turn


@pytest.fixture(scope="module")
async def browser(toolchain):
    async with async_playwright() as playwright:
        closed = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server"]
        browser = await playwright.chromium.launch(executable_path=find_executable(None).path, args=closed)
        yield browser
        await browser.close()


@pytest.fixture
def waiting():
    """Runs a call on a thread, and gives the addresses that it shows."""
    with ThreadPoolExecutor(1) as thread:

        def start(function, *arguments):
            addresses = Queue()
            return thread.submit(function, *arguments, model="m", show=addresses.put, timeout=60), addresses

        yield start


async def opened(browser, address):
    page = await browser.new_page()
    await page.goto(address)
    return page, page.frame_locator("iframe")


def status(address, data=None, **headers):
    try:
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        return opener.open(urllib.request.Request(address, data, headers)).status
    except urllib.error.HTTPError as error:
        return error.code


async def test_the_command_finishes_the_task_with_what_a_person_submits(browser, shop, tmp_path):
    before = (shop / "db.json").read_bytes()
    with ModelServer(cast({"m": fenced(SOUND)})) as server:
        shell = Shell(tmp_path, OPENAI_BASE_URL=server.url)
        process = shell.start("form", f"tasks={shop}", "models=m", "--request=A return", "--no-browser", "--timeout=60")
        address = process.stdout.readline().split()[-1]
        end, forged = address.replace("/?", "/end?"), json.dumps({"submission": "{}"}).encode()
        assert status(address.partition("?")[0]) == status(end.partition("?")[0], forged) == 403
        assert status(address, Host="other.example") == status(end, forged, Origin="null") == 403

        page, frame = await opened(browser, address)
        assert await page.context.cookies() == []  # one would go to every server on this host
        await frame.get_by_label("Pen").check()
        await frame.get_by_label("Refund to").click()
        await frame.get_by_role("option", name="Visa 4242").click()
        await frame.get_by_role("button", name="Send").click()
        await page.get_by_text("Your answers were sent").wait_for()
        code, output = finish(process)
    assert code == 0
    assert '"item_ids": ["pen1"], "payment_method_id": "card"' in output
    assert "orders/#1/status delivered return requested" in " ".join(output.split())
    assert (shop / "db.json").read_bytes() == before


async def test_a_form_reaches_no_server_and_not_the_page_around_it(browser, serve, waiting):
    heard = []
    with LoopbackServer(lambda request: heard.append(request) or HttpResponse(b"")) as other:
        source = """const attempt = async (act) => { try { await act(); return "done" } catch { return "refused" } };
        const load = (tag) => new Promise((onload, onerror) =>
          document.body.append(Object.assign(document.createElement(tag), { src: "OTHER", onload, onerror })));
        const acts = [() => fetch("OTHER", { mode: "no-cors" }), () => load("img"), () => load("script"),
          () => parent.document.title, () => document.cookie, () => new RTCPeerConnection()];
        export default ({ submitData }) => <form onSubmit={async () => submitData(
          { text: "</script><!--<script> é", token: /token/.test([location, document.referrer]),
            acts: await Promise.all(acts.map(attempt)) })}>
          <a href="OTHER">Leave</a><button>Go</button></form>;""".replace("OTHER", other.address)
        server = serve(cast({"m": fenced(source)}))
        asked, addresses = waiting(forms.ask, "Ready?", {"seats": ["3A"]})
        page, frame = await opened(browser, addresses.get(timeout=60))
        async with page.expect_console_message(lambda message: "frame-src" in message.text):
            await frame.get_by_text("Leave").click()
        await page.reload()
        await frame.get_by_text("Go").click()
        await page.get_by_text("Your answers were sent").wait_for()
        assert asked.result() == {"text": "</script><!--<script> é", "token": False, "acts": ["refused"] * 6}
        assert heard == []
        assert (status(other.address), len(heard)) == (200, 1)  # it would have heard
    assert '{"seats":["3A"]}' in server.requests[0].prompt


async def test_a_form_that_does_not_work_is_written_again(browser, serve, waiting):
    def note(db, text: str):
        """Keep a note."""
        db["notes"]["1"] = {"text": text}

    domain = forms.Domain(name="notes", rules="", data=lambda _: {"notes": {}}, reads=(), writes=(note,))
    works = "export default ({ submitData }) => <button onClick={() => submitData('Hi')}>Go</button>"
    coder = in_turn(
        fenced(form("returns", ("</Stack>", ""))), fenced(form("returns", ("(items)", "(itemz)"))), fenced(works)
    )
    server = serve(
        cast({}, coder=coder, tool_agent=in_turn(call("ask_user", message="What?"), call("note", text="Hi")))
    )
    done, addresses = waiting(forms.carry_out, "Note this.", domain)
    page, _ = await opened(browser, addresses.get(timeout=60))
    await page.get_by_text("This form does not work").wait_for()
    _, frame = await opened(browser, addresses.get(timeout=60))
    await frame.get_by_text("Go").click()
    assert done.result().changes == {("notes", "1"): (None, {"text": "Hi"})}
    prompts = [each.prompt for each in server.requests]
    assert ["does not compile" in prompts[2], "itemz is not defined" in prompts[3], '> "Hi"' in prompts[4]] == [
        True
    ] * 3


async def test_nobody_answers(serve, toolchain):
    serve(cast({"m": fenced(SOUND)}))
    with pytest.raises(TimeoutError, match="not submitted within"):
        forms.ask("Ready?", model="m", show=lambda _: None, timeout=0.01)
