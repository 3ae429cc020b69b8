"""The world that a page finds itself in."""

import base64
import hashlib
import io

import pytest
from PIL import Image

from evalray.assets import Assets, AssetSettings
from evalray.stages.explore import FirstLook, ScriptedChecks
from support.registry import Registry
from support.scripted import failures, holds, step, task_of, value

WIDGET = "self.widget = 1"
CDN = "https://cdn.jsdelivr.net/npm/widget@1.0.0"


@pytest.fixture(scope="module")
def widgets(tmp_path_factory):
    with Registry() as registry, pytest.MonkeyPatch.context() as patch:
        registry.publish("widget", "1.0.0", {"widget.js": WIDGET, "widget.css": "p { color: red }"})
        for name, setting in registry.environment(tmp_path_factory.mktemp("cache")).items():
            patch.setenv(name, setting)
        yield Assets(AssetSettings())


def logged(exploration, kind="log"):
    return [line.text for line in exploration.trace.logs if line.kind == kind]


async def test_the_page_is_served_as_it_is_from_a_secure_origin(open_tab):
    page = b"<p>\xe4\xbd\xa0\xe5\xa5\xbd \xf0\x9f\x98\x80</p>\r\n<!-- \xff -->"
    async with open_tab(page) as tab:
        assert await value(tab, "[location.protocol, isSecureContext, document.scripts.length]") == ["http:", True, 0]
        assert await value(tab, "document.body.innerText") == "你好 😀"
        assert bytes(await value(tab, "fetch('').then((r) => r.bytes()).then((all) => [...all])")) == page


async def test_an_app_of_several_files(open_tab):
    picture = io.BytesIO()
    Image.new("RGB", (3, 2)).save(picture, "PNG")
    files = {
        "index.html": '<link rel=stylesheet href="a b.css?v=1"><img src="图/a.png"><script type=module src=js/a.mjs>'
        "</script>",
        "a b.css": "img { opacity: 0.5 }",
        "图/a.png": picture.getvalue(),
        "js/a.mjs": "import b from './b.js'; window.b = b",
        "js/b.js": "export default 'é'",
    }
    async with open_tab(files) as tab:
        seen = "[b, document.images[0].naturalWidth, getComputedStyle(document.images[0]).opacity]"
        assert await value(tab, seen) == ["é", 3, "0.5"]


async def test_webgl_and_audio_work(open_tab):
    sound = """async () => {
      const audio = new AudioContext(), tone = audio.createOscillator();
      await audio.resume(); tone.connect(audio.destination); tone.start();
      return audio.state;
    }"""
    async with open_tab("<canvas id=c></canvas>") as tab:
        assert await value(tab, "c.getContext('webgl2').isContextLost()") is False
        assert await value(tab, sound) == "running"


async def test_dialogs_are_recorded_and_accepted(explore):
    page = "<script>alert('a'); console.log(confirm('b'), prompt('c', 'd'), prompt('e'))</script>"
    exploration = await explore(page, FirstLook())
    assert logged(exploration, "dialog") == ["alert: a", "confirm: b", "prompt: c", "prompt: e"]
    assert logged(exploration) == ["true d 12"]


async def test_falsy_values_are_logged_as_they_are(explore):
    exploration = await explore("<script>console.log(false, null, undefined, 0, '', NaN)</script>", FirstLook())
    assert logged(exploration) == ["false null undefined 0  NaN"]


async def test_lone_surrogates_are_replaced(explore, blobs):
    page = r"""<p id=p></p><script>const bad = "a\ud800b";
    p.textContent = bad; console.log(bad); alert(bad); fetch(bad); throw new Error(bad)</script>"""
    task = task_of({"text": [step("assert_text_contains", "p", text="z")], "value": [holds("p.textContent")]})
    exploration = await explore(page, FirstLook(), ScriptedChecks(), task=task)
    assert exploration.model_dump_json()
    assert [line.text[-3:] for line in exploration.trace.logs] == ["a\ufffdb"] * 3
    assert set(failures(exploration).values()) == {'"a\ufffdb"'}
    assert "a\ufffdb" in blobs[exploration.trace.steps[0].dom].decode()


async def test_a_cdn_script_comes_from_its_package(explore, widgets):
    page = f'<script src="{CDN}/widget.js"></script><script>console.log(widget)</script>'
    exploration = await explore(page, FirstLook(), assets=widgets)
    assert logged(exploration) == ["1"]
    assert [(each.source, each.status) for each in exploration.trace.requests] == [("package", 200)]


def tag(address, signed=None):
    digest = base64.b64encode(hashlib.sha384((signed or "").encode()).digest()).decode()
    integrity = f'integrity="sha384-{digest}" crossorigin' if signed else ""
    if address.endswith(".css"):
        return f'<link rel="stylesheet" href="{address}" {integrity}>'
    return f'<script src="{address}" {integrity}></script>'


@pytest.mark.parametrize(
    ("page", "degraded", "blamed"),
    [
        pytest.param(tag("absent.js"), False, True, id="own file missing"),
        pytest.param(tag(f"{CDN}/absent.js"), False, True, id="never on the CDN"),
        pytest.param(tag("https://unknown-host.dev/lib.js"), True, False, id="unknown host"),
        pytest.param(tag(f"{CDN}/widget.js", WIDGET), False, False, id="right digest"),
        pytest.param(tag(f"{CDN}/widget.js", "other"), False, True, id="wrong digest"),
        pytest.param(tag(f"{CDN}/widget.min.js"), False, False, id="other bytes"),
        pytest.param(tag(f"{CDN}/widget.min.js", "minified"), True, False, id="digest of a minified script"),
        pytest.param(tag(f"{CDN}/widget.min.css", "minified"), True, False, id="digest of a minified style"),
        pytest.param(
            tag("https://fonts.googleapis.com/css?family=a.css", "theirs"), True, False, id="digest of a stand-in"
        ),
    ],
)
async def test_whose_fault_a_missing_file_is(explore, widgets, page, degraded, blamed):
    trace = (await explore(page, FirstLook(), assets=widgets)).trace
    assert trace.degraded == degraded
    assert [finding.kind for finding in trace.findings] == ["missing_asset"] * blamed


WORK = f"importScripts('{CDN}/widget.js'); const job = fetch('data.txt').then((r) => r.text()).then((t) => t + widget);"
WORKERS = {
    "dedicated": ("job.then(postMessage)", "new Worker('work.js').onmessage = hear"),
    "shared": (
        "onconnect = ({ports}) => job.then((text) => ports[0].postMessage(text))",
        "new SharedWorker('work.js').port.onmessage = hear",
    ),
    "service": (
        "onmessage = ({source}) => job.then((text) => source.postMessage(text))",
        """const all = navigator.serviceWorker; all.onmessage = hear; all.register('work.js');
        all.ready.then(({active}) => active.postMessage(0))""",
    ),
}


@pytest.mark.parametrize("kind", WORKERS)
async def test_workers_are_served_and_flagged(open_tab, widgets, kind):
    reply, start = WORKERS[kind]
    page = f"<script>heard = new Promise((done) => {{ const hear = (event) => done(event.data); {start} }})</script>"
    await widgets.resolve(f"{CDN}/widget.js", "Script")
    async with open_tab({"index.html": page, "work.js": WORK + reply, "data.txt": "data"}, assets=widgets) as tab:
        assert await value(tab, "heard") == "data1"
        assert tab.visit.journal.real_time == {"worker"}


async def test_a_file_that_only_a_library_wants_is_not_missing(explore, widgets):
    wanted = [base64.b64encode(address.encode()).decode() for address in ("en-US.json", f"{CDN}/en.json")]
    own = "fetch('scores.json'); fetch(`level${1}.txt`)"
    page = f"<script>{own}; for (const address of {wanted}) fetch(atob(address))</script>"
    trace = (await explore(page, FirstLook(), assets=widgets)).trace
    assert [request.url.rpartition("/")[2] for request in trace.requests] == ["level1.txt", "scores.json"]
