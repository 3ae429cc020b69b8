"""Exported tests fail on the app that they came from, and pass on its sound twin."""

import json

import pytest

from evalray.analysis.specs.drafts import of_finding, of_written_test
from evalray.analysis.specs.exporting import export_tests, finding_spec
from evalray.analysis.specs.trials import Trials, _is_locator
from evalray.analysis.specs.writing import comment, js
from evalray.browser.tab import Tab, Visit
from evalray.cli.main import main
from evalray.core.checks import SpecFile
from evalray.core.outcomes import UsageError
from evalray.core.samples import App
from evalray.exploring import Laws
from evalray.stages.explore import FirstLook, Viewports
from evalray.stages.explore.checks.specs import run_one
from evalray.storage.reader import Reader
from evalray.storage.store import Store
from support.commands import write_rows
from support.evaluations import run_here
from support.model_server import ModelServer
from support.pages import page

BODY = """<ul id="list"></ul>
<button onclick="more.hidden = false">More</button>
<div id="more" hidden><button onclick="SHARE">Share</button></div>
<button id="greet">Greet</button><p id="out">Nothing yet</p>"""
SCRIPT = """
const items = ["Buy milk", "Walk dog", "Pay rent"];
const draw = () => (list.innerHTML = items.map((item, at) =>
  `<li><span>${item}</span> <button onclick="items.splice(AT, 1); draw()">Delete</button></li>`).join(""));
draw();"""
BROKEN = page(BODY.replace("SHARE", "sharer.share()"), SCRIPT.replace("AT", "0"))
SOUND = page(
    BODY.replace("SHARE", "out.textContent = 'Shared'"),
    SCRIPT.replace("AT", "${at}") + "greet.onclick = () => (out.textContent = 'Hello');",
)
LOCKED = "<style>html, body { overflow: hidden; height: 100%; margin: 0 }</style>"
WORDS = "The harvest came in early this year, and the mill ran day and night. " * 4
GROWS = "new ResizeObserver(() => requestAnimationFrame(() => c.height = Math.min({}, box.offsetHeight))).observe(box)"
SHADER = """<canvas id=c></canvas><script>const gl = c.getContext("webgl"), shader = gl.createShader(gl.VERTEX_SHADER);
gl.shaderSource(shader, "void main() {{ float x = {}; gl_Position = vec4(x); }}"); gl.compileShader(shader);
gl.getShaderParameter(shader, gl.COMPILE_STATUS)</script>"""
BAR = '<nav style="position: {}; inset: 0 0 auto; height: 80px; background: navy; color: white">Menu</nav>'
TIMER = """<p id=t>01:00</p><button onclick="timer ??= setInterval(() => t.textContent = `00:${{--left}}`, 1000)">Start</button>
<button onclick="left = 60; t.textContent = '01:00'; {}">Reset</button><script>let left = 60, timer</script>"""  # noqa: E501
GREETING = """<form onsubmit="o.textContent = `Thank you, ${{{}.value}}!`; return false"><p><label>Name <input id=n>
</label></p><p><label>Email <input id=m type=email></label></p><button>Submit</button><p id=o></p></form>"""
GAME = """<canvas id=c></canvas><div id=o hidden>Game Over <button onclick="{} play()">Restart</button></div><script>
let score = 0; const pen = c.getContext("2d");
const draw = () => (pen.clearRect(0, 0, 300, 150), pen.fillText("Score: " + score, 9, 20));
function play() {{ o.hidden = true; draw(); let left = 3; const timer = setInterval(() => {{
  score++; draw(); if (!--left) {{ clearInterval(timer); o.hidden = false }} }}, 1000) }} play()</script>"""
# A kind, a page with a gap, and what fills the gap in the broken page and in the sound one.
PAIRS = [
    ("clipped_text", f'<div style="height: 60px; width: 300px; overflow: {{}}"><p>{WORDS}</p></div>', "hidden", "auto"),
    ("offscreen_content", '{}<div style="height: 100vh"></div><p>The main result</p>', LOCKED, ""),
    ("overlapping_text", '<p>Opening hours today</p><p style="margin-top: {}px">Closed on Sundays</p>', -32, -16),
    ("overlapping_text", BAR, "fixed", "static"),
    ("growing_layout", f'<div id="box"><h2>Rain</h2><canvas id="c"></canvas></div><script>{GROWS}</script>', 1e9, 900),
    ("broken_shader", SHADER, "1", "1.0"),
    ("wrong_result", TIMER, "", "clearInterval(timer); timer = null"),
    ("wrong_result", GREETING, "m", "n"),
    ("wrong_result", GAME, "", "score = 0;"),
]


def app(html):
    return App(files={"index.html": html.encode()})


@pytest.fixture(scope="module")
async def store(tmp_path_factory):
    folder = tmp_path_factory.mktemp("exported")
    answers = write_rows(folder / "apps.jsonl", [{"id": "t", "model": "m", "response": BROKEN}])
    quick = ("recipe.explore.viewports=null", "recipe.explore.accessibility=null")
    with ModelServer(str) as server:
        await run_here(folder, server, f"responses={answers}", *quick)
    return Store(str(folder / "store"))


@pytest.fixture(scope="module")
def exported(store, tmp_path_factory):
    out = tmp_path_factory.mktemp("out") / "specs"
    assert main(["export", str(store.root), "tests", str(out)]) == 0
    return {path.name.split("-")[1].removesuffix(".spec.js"): path.read_text() for path in out.glob("m/t/0/*")}


def test_a_test_has_the_fewest_steps_and_names_its_elements_by_role(exported):
    assert set(exported) == {"dead_control", "uncaught_error", "wrong_result"}
    clicks = [line.strip() for line in exported["uncaught_error"].splitlines() if ".click(" in line]
    assert clicks == [f"await page.getByRole('button', {{ name: '{name}' }}).click();" for name in ("More", "Share")]
    assert not any("evalray" in text or "fixme" in text for text in exported.values())


async def ending(text, html, pool, assets):
    title = json.JSONDecoder().raw_decode(text.partition("\ntest(")[2])[0]
    spec = SpecFile(path="a.spec.js", files={"a.spec.js": text.encode()})
    async with pool.lease() as browser, Tab(Visit(browser, assets, app(html))) as tab:
        ended = await run_one(tab, spec, title)
    return ended.status, ended.error


@pytest.mark.parametrize("kind", ["dead_control", "uncaught_error", "wrong_result"])
@pytest.mark.slow
async def test_it_passes_on_the_sound_app(exported, kind, pool, cached_assets):
    assert await ending(exported[kind], SOUND, pool, cached_assets) == ("passed", "")


@pytest.mark.parametrize(("kind", "body", "broken", "sound"), PAIRS, ids=[kind for kind, *_ in PAIRS])
@pytest.mark.slow
async def test_a_fault_has_a_test_that_its_repair_passes(kind, body, broken, sound, explore, pool, cached_assets):
    html = page(body.format(broken))
    activities = [Laws()] if kind == "wrong_result" else [FirstLook(), Viewports(sizes=())]
    trace = (await explore(html, *activities)).trace
    [finding] = (each.model_dump() for each in trace.findings if each.kind == kind)
    spec = await Trials(app(html), pool, cached_assets, sandbox=True).spec(of_finding(finding, {}))
    assert spec.lacking == ""
    assert await ending(spec.text, page(body.format(sound)), pool, cached_assets) == ("passed", "")


@pytest.mark.slow
async def test_another_field_is_no_login_wall(pool, cached_assets):
    finding = {"kind": "login_wall", "element": "input", "detail": "it cannot be passed", "step": 0}
    walled = app(page("<input type=search><input type=password>"))
    spec = await Trials(walled, pool, cached_assets, sandbox=True).spec(of_finding(finding, {}))
    assert await ending(spec.text, page("<input type=search>"), pool, cached_assets) == ("passed", "")


@pytest.mark.slow
async def test_one_that_fails_only_for_want_of_its_element_is_off(pool, cached_assets):
    finding = {"kind": "blocked_control", "element": 'button "Absent"', "detail": "it is covered", "step": 0}
    spec = await Trials(app(SOUND), pool, cached_assets, sandbox=True).spec(of_finding(finding, {}))
    assert "test.fixme(" in spec.text


@pytest.mark.slow
async def test_a_written_test_is_on_only_if_it_ends_as_it_did(pool, cached_assets):
    greet = {"do": "click", "element": {"role": "button", "name": "Greet", "selector": "#greet"}}
    test = json.dumps({"performed": [greet, {"do": "expect", "given": {"shows": ["hello"], "lacks": ["Hell", " "]}}]})
    trials = Trials(app(SOUND), pool, cached_assets, sandbox=True)
    passed = await trials.spec(of_written_test({"test": test, "ended": "passed", "answer": "met"}, "It greets."))
    assert (passed.lacking, "getByRole('button', { name: 'Greet' })" in passed.text) == ("", True)
    failed = await trials.spec(of_written_test({"test": test, "ended": "failed", "answer": "not met"}, "It greets."))
    assert 'test.fixme("It greets."' in failed.text


def test_what_is_not_there_is_refused(store, tmp_path):
    with Reader(store) as reader, pytest.raises(UsageError, match="no finding 99"):
        finding_spec(reader, ("m", "t", 0), 99)
    with pytest.raises(UsageError, match="no findings"):
        export_tests(store, None, tmp_path / "none", ["other"])


def test_a_page_s_text_stays_text():
    assert _is_locator(r"getByRole('row', { name: 'it\'s (1)' }).getByText(/^a\/b$/).nth(2)")
    assert not _is_locator("getByText('a'); process.exit(); ('')")
    assert len([*comment("a\nb\u2028c"), *js("a\nb\u2028c").splitlines()]) == 2


def test_a_bad_value_is_matched_letter_for_letter():
    finding = {"kind": "bad_value", "element": None, "detail": "the page shows '[object Object]'", "step": 0}
    assert of_finding(finding, {}).ending[0].start.endswith(r"/(?<![a-z])\[object object\](?![a-z])/);")
