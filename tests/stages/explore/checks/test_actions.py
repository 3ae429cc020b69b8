import pytest

from evalray.stages.explore import ScriptedChecks
from support.scripted import failures, holds, run, step, task_of, wait

CONTROLS = """<!doctype html><body style="height: 3000px"><script>seen = []</script>
<button hidden class="go">Hidden</button><button class="go" onclick="seen.push(event.isTrusted)">Go on</button>
<button id="off" disabled>Off</button><button id="late" disabled onclick="seen.push('late')">Late</button>
<p style="position: relative"><button id="under">Under</button><i id="veil" style="position: absolute; inset: 0"></i>
<p><input id="box" type="checkbox"><input id="on" type="checkbox" checked>
<input id="stuck" type="checkbox" onclick="return false">
<select onchange="seen.push(value)"><option>a<option value="b">Bee</select>
<input id="text" value="old" oninput="seen.push(value)"><input id="range" type="range"><input id="n" type="number">
<p contenteditable id="rich">old</p>
<p id="area" onmouseenter="seen.push('enter')" oncontextmenu="seen.push('menu')">Twice</p><p>Twice</p>
<p id="soon" hidden>Soon</p><button id="far" style="margin-top: 2000px" onclick="seen.push('far')">Far</button>
<script>
  onkeydown = (event) => seen.push((event.ctrlKey ? "^" : "") + event.code);
  setTimeout(() => (soon.hidden = late.disabled = false), 1000);
</script>"""
WORKING = {
    "click": [step("click", ".go"), holds("seen", [True])],
    "click waits": [step("click", "#late"), holds("seen", ["late"])],
    "click scrolls": [step("click", "#far"), holds("seen", ["far"])],
    "click_text": [step("click_text", text_pattern="Go|Start"), holds("seen", [True])],
    "check": [step("check", "#box"), step("check", "#on"), holds("box.checked && on.checked")],
    "select by value": [step("select_option", "select", value="b"), holds("seen", ["b"])],
    "select by label": [step("select_option", "select", value="Bee"), holds("seen", ["b"])],
    "type": [step("type", "#text", text="新 😀"), holds("seen", ["新 😀"])],
    "type nothing": [step("type", "#text", text=""), holds("text.value", "")],
    "type a range": [step("type", "#range", text=7), holds("range.value", "7")],
    "type rich text": [step("type", "#rich", text="new"), holds("rich.innerText", "new")],
    "keys": [step("press_key", key="Space", repeat=2), holds("seen", ["Space", "Space"])],
    "chord": [step("press_key", key="Control+k"), holds("seen", ["^ControlLeft", "^KeyK"])],
    "key scrolls": [step("press_key", key="PageDown"), holds("scrollY > 300")],
    "hover": [step("hover", "#area"), holds("seen", ["enter"]), holds("area.matches(':hover')")],
    "focus": [step("focus", "#text"), holds("document.activeElement.id", "text")],
    "contextmenu": [step("contextmenu", "#area"), holds("seen", ["enter", "menu"])],
    "scroll": [step("scroll", amount=500), step("scroll", direction="up", amount=100), holds("scrollY", 400)],
    "resize": [step("resize", width=375, height=667), holds("[innerWidth, innerHeight]", [375, 667])],
    "wait": [wait(790), holds("soon.hidden"), wait(20), holds("soon.hidden", False)],
    "wait_for": [step("wait_for", "#soon"), holds("Math.round(performance.now())", 1000)],
    "eval_js": [run("seen.push(1)"), holds("seen", [1])],
}
BROKEN = {
    "absent": (step("click", "#nothing"), "0 matches, none visible"),
    "hidden": (step("hover", "#soon"), "1 matches, none visible"),
    "disabled": (step("click", "#off"), 'button#off "Off" is disabled'),
    "covered": (step("click", "#under"), 'button#under "Under" is covered by i#veil'),
    "ambiguous": (step("click_text", text="Twice"), '2 visible matches: p#area "Twice", p "Twice"'),
    "letter case": (step("click_text", text="go on"), "0 visible matches"),
    "stuck": (step("check", "#stuck"), "it is not"),
    "no option": (step("select_option", "select", value="z", timeout=0), 'select "aBee" has no option "z"'),
    "no field": (step("type", "#area", text="x"), 'p#area "Twice" takes no text'),
    "no number": (step("type", "#n", text="x"), "input#n takes numbers only"),
    "no colour": (step("type", "#range", text="x"), 'input#range does not take "x"'),
    "too late": (step("wait_for", "#soon", timeout=500), "it is not"),
    "no handle": (step("drag", "#nothing", dx=5), "0 matches, none visible"),
    "throws": (run("null.x"), "TypeError: Cannot read properties of null (reading 'x')"),
}


async def check(explore, page, checks):
    return failures(await explore(page, ScriptedChecks(), task=task_of(checks)))


async def test_each_action_does_its_work(explore):
    assert await check(explore, CONTROLS, WORKING) == {}


async def test_an_action_that_cannot_be_done_says_why(explore):
    found = await check(explore, CONTROLS, {name: [action] for name, (action, _) in BROKEN.items()})
    assert found == {name: reason for name, (_, reason) in BROKEN.items()}


async def test_every_spelling_of_a_drag(explore):
    page = """<style>div { position: absolute; top: 100px; width: 100px; height: 100px }</style>
    <div id="a" style="left: 100px"></div><div id="b" style="left: 400px"></div>
    <div id="card" draggable="true" style="left: 600px" ondragstart="event.dataTransfer.setData('text', 'ace')"></div>
    <div id="pile" style="left: 800px" ondragover="return false"
      ondrop="got = event.dataTransfer.getData('text')"></div>
    <script>path = []; onpointerdown = onpointerup = (event) => path.push(event.x, event.y)</script>"""
    spellings = [
        ({"from": [10, 20], "to": [30, 40]}, [10, 20, 30, 40]),
        ({"from_pos": {"x": 10, "y": 20}, "to_pos": {"x": 50, "y": 60}}, [10, 20, 50, 60]),
        ({"selector": "#a", "from": [1, 2], "to": [30, 40]}, [101, 102, 130, 140]),
        ({"selector": "#a", "dx": 25, "dy": -5}, [150, 150, 175, 145]),
        ({"from_selector": "#a", "to_selector": "#b"}, [150, 150, 450, 150]),
        ({"from_selector": "#a", "from_offset": [5, 5], "to_offset": [9, 9]}, [105, 105, 109, 109]),
        ({"from_selector": "#a", "to_selector": "#b", "to_offset": [9, 9]}, [150, 150, 409, 109]),
    ]
    checks = {str(keys): [step("drag", **keys), holds("path", path)] for keys, path in spellings}
    native = [step("drag", from_selector="#card", to_selector="#pile"), holds("got", "ace")]
    assert await check(explore, page, {"native": native, **checks}) == {}


async def test_keys_reach_a_canvas_that_was_never_clicked(explore):
    page = "<canvas onkeydown='got = event.key'></canvas>"
    assert await check(explore, page, {"key": [step("press_key", key="w"), holds("got", "w")]}) == {}


@pytest.mark.parametrize(
    "place",
    [
        "{}",
        "<div id=host></div><script>host.attachShadow({{mode: 'open'}}).innerHTML = `{}`</script>",
        "<div><template shadowrootmode=open>{}</template></div>",
        "<meta http-equiv=Content-Security-Policy content=\"script-src 'unsafe-inline'\">{}",
    ],
    ids=["document", "shadow root", "declared shadow root", "no eval"],
)
async def test_playwright_selectors(explore, place):
    page = (
        place.format("<nav><button>One</button><button onclick='n++'>Save it</button></nav>") + "<script>n=0</script>"
    )
    selectors = [
        "button + button",
        ":is(button:has-text('save'))",
        "text=save it",
        "button:has-text('Save')",
        "nav >> button >> nth=1",
        "role=button[name='Save it']",
        *(() if "hadow" in place else ("//button[2]", "xpath=//nav/button[last()]")),
    ]
    clicks = [*(step("click", each) for each in selectors), step("click_text", text="Save")]
    assert await check(explore, page, {"all": [*clicks, holds("n", len(clicks))]}) == {}


async def test_click_text_takes_python_patterns(explore):
    patterns = [
        r"\AGo on\Z",
        r"G(?P<vowel>o) (?P=vowel)n",
        r"(?i)GO ON",
        r"(?x) Go \s on  # a comment",
        r"Go(?#gap) {,2}on",
        r"(?>Go)\s++on",
        r"G\N{LATIN SMALL LETTER O} on",
        r"^\w{2} Go",
    ]
    page = "<button onclick='n++'>Go on</button><button onclick='n++'>开始 Go</button><script>n = 0</script>"
    clicks = [step("click_text", text_pattern=each) for each in patterns]
    assert await check(explore, page, {"all": [*clicks, holds("n", len(clicks))]}) == {}


async def test_expressions_are_called_and_awaited(explore):
    checks = {
        "arrow": [holds("() => 1 + 1", 2)],
        "function": [holds("function () { return secret }", 7)],
        "statements": [holds("const a = 2; a * secret", 14), holds("const a = 3; a", 3)],
        "timer": [holds("async () => { await new Promise((go) => setTimeout(go, 9000)); return true }")],
        "throws": [holds("missing.x")],
        "rejects": [holds("Promise.reject(new Error('no'))")],
        "never": [holds("new Promise(() => {})")],
        "syntax": [holds("(")],
    }
    assert await check(explore, "<script>let secret = 7</script>", checks) == {
        "throws": "ReferenceError: missing is not defined",
        "rejects": "Error: no",
        "never": "the promise never settled",
        "syntax": "SyntaxError: Unexpected end of input",
    }


async def test_a_check_has_fifteen_seconds(explore):
    checks = {
        "within": [wait(15_000), holds("true")],
        "beyond": [wait(8000), wait(7001), holds("true")],
        "an hour": [wait(3_600_000), holds("true")],
        "in a promise": [wait(10_000), holds("new Promise((go) => setTimeout(go, 6000, true))")],
    }
    assert await check(explore, "<p>", checks) == dict.fromkeys(list(checks)[1:], "it took longer")


async def test_a_check_may_reload_or_navigate(explore):
    files = {
        "index.html": """<a href="next.html">Next</a><form action="next.html"><button name="q" value="1">Send</button>
        </form><script>localStorage.loads = +(localStorage.loads ?? 0) + 1</script>""",
        "next.html": "<h1 hidden>Arrived</h1><script>setTimeout(() => (document.all[3].hidden = false), 100)</script>",
    }
    reload = "(() => { location.reload(); return true })()"
    late = "new Promise((go) => setTimeout(() => { location.reload(); go(true) }, 50))"
    checks = {
        "reload": [*[holds(reload)] * 5, holds("localStorage.loads", "6")],
        "reload in a timer": [*[holds(late)] * 5, holds("localStorage.loads", "6")],
        "cut short": [holds("new Promise(() => location.reload())")],
        "link": [step("click", "a"), step("assert_visible", "h1")],
        "form": [step("click", "button"), holds("location.search", "?q=1")],
        "redirect": [run("setTimeout(() => (location = 'next.html'), 500)"), step("wait_for", "h1")],
        "back": [step("click", "a"), run("history.back()"), wait(100), step("assert_visible", "a")],
    }
    assert await check(explore, files, checks) == {"cut short": "the page navigated away"}


BY_HAND = """<!doctype html><input id="q" value="old" onkeyup="seen.push(value)"><input id="r" type="range" step="10">
<label><input id="hid" type="checkbox" style="opacity: 0; width: 0; height: 0">Switch</label>
<label for="gone">On</label><input id="gone" type="checkbox" checked hidden><input id="plain" type="checkbox">
<input id="file" type="file" hidden onchange="files[0].text().then((text) => seen.push(files[0].name, text))">
<button id="pick" onclick="file.click()">Pick</button><a href="#two">Two</a>
<p id="area" ondblclick="seen.push('twice')" onwheel="seen.push(event.deltaY)">Area</p>
<script>
  [seen, held, frames] = [[], false, 0];
  localStorage.loads = +(localStorage.loads ?? 0) + 1;
  onkeydown = onkeyup = (event) => (held = event.type === "keydown", last = event.key);
  (function frame() { frames += held; requestAnimationFrame(frame) })();
</script>"""


async def test_what_a_person_does_can_be_said(explore):
    notes = {"name": "a.txt", "text": "hi"}
    checks = {
        "a tap is between frames": [step("press_key", key="a"), holds("frames", 0)],
        "held": [step("press_key", key="a", hold_ms=100), holds("frames", 6)],
        "type has no keys": [step("type", "#q", text="ab"), holds("seen", [])],
        "keys": [step("type", "#q", text="A+新", delay=10), holds("seen", ["A", "A+", "A+新"])],
        "keys for the page": [step("type_keys", text="go"), holds("last", "o")],
        "switches": [
            step("check", "#hid", force=True),
            step("set_checked", "#hid"),
            step("uncheck", "#gone"),
            step("toggle", "#plain"),
            holds("[hid.checked, gone.checked, plain.checked]", [True, False, True]),
        ],
        "pointer": [step("dblclick", "#area"), step("wheel", "#area", direction="down"), holds("seen", ["twice", 240])],
        "slide": [step("slide", "#r", value=72), holds("r.value", "70")],
        "upload": [
            step("upload", "#file", **notes),
            step("upload", "#pick", **notes),
            holds("seen", ["a.txt", "hi"] * 2),
        ],
        "history": [step("click", "a"), step("back"), step("reload"), holds("location.hash + localStorage.loads", "2")],
        "check needs a visible box": [step("check", "#hid")],
        "no slider": [step("slide", "#q", value=1)],
        "no chooser": [step("upload", "#area", **notes)],
        "held too long": [step("hold_key", key="a", ms=10**9), holds("true")],
    }
    assert await check(explore, BY_HAND, checks) == {
        "check needs a visible box": "1 matches, none visible",
        "no slider": "input#q is not a range input",
        "no chooser": "the click asked for no file",
        "held too long": "it took longer",
    }
