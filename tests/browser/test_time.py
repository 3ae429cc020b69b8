"""Time and chance. Each case is a promise, which the page settles with what it saw."""

import asyncio
from unittest.mock import AsyncMock

import pytest

from evalray.browser.executable import Executable
from evalray.browser.tab import EPOCH_MS
from evalray.core.samples import App
from evalray.interaction import inputs
from evalray.stages.explore import Probes, ScriptedChecks
from support.pages import REACT, found, page
from support.scripted import failures, holds, step, task_of, value, wait

FILES = {
    "index.html": """<!doctype html><style>
      #box { width: 100px; height: 9px; transition: width 1s linear } @keyframes grow { to { width: 500px } }
    </style><div id="box"></div><iframe src="frame.html"></iframe>
    <svg><rect id="bar" width="0" height="9"><animate id="smil" attributeName="width" to="100" dur="1s"/></rect></svg>
    <a href="#end">Down</a><div style="height: 4000px"></div><p id="end">End</p><script>
      today = () => Temporal.Now.plainDateTimeISO().toString().slice(0, 19);
      now = () => Math.round(performance.now());
      sleep = (ms) => new Promise((done) => setTimeout(done, ms));
      when = (target, type) => new Promise((done) => target.addEventListener(type, () => done(now())));
    </script>""",
    "frame.html": "<script>setTimeout(() => (parent.heard = Math.round(performance.now())), 700)</script>",
    "data.json": "[1]",
    "plain.js": "window.plain = 1",
}
CASES = {
    "order": (
        """const seen = []; setTimeout(() => seen.push("b"), 20); setTimeout(() => seen.push("c"), 20);
        setTimeout(() => { seen.push("a"); Promise.resolve().then(() => seen.push("!")) }, 10);
        clearTimeout(setTimeout(() => seen.push("x"))); await sleep(30); return seen.join("")""",
        "a!bc",
    ),
    "interval": ("let n = 0; setInterval(() => n++, 100); await sleep(1050); return n", 10),
    "zero delay": ("let n = 0; (function f() { n++; setTimeout(f) })(); await sleep(100); return n < 40", True),
    "frames": (
        "let n = 0; (function f() { requestAnimationFrame(() => (n++, f())) })(); await sleep(1005); return n",
        60,
    ),
    "date": ("await sleep(2000); return [Date.now(), +new Date(), now()]", [EPOCH_MS + 2000, EPOCH_MS + 2000, 2000]),
    "temporal": ("await sleep(2000); return today()", "2025-06-15T10:30:47"),
    "busy-wait": ("const end = Date.now() + 300; while (Date.now() < end); return now()", 300),
    "transition": (
        """box.style.width = "200px"; const ended = when(box, "transitionend");
        await sleep(500); return [box.offsetWidth, await ended]""",
        [150, 1000],
    ),
    "animation": (
        """box.style.animation = "grow 400ms 100ms linear 2";
        return Promise.all(["start", "iteration", "end"].map((type) => when(box, "animation" + type)))""",
        [100, 500, 900],
    ),
    "paused": ("box.style.animation = 'grow 1s paused'; await sleep(500); return box.offsetWidth", 100),
    "web animation": ("await box.animate({opacity: [0, 1]}, 700).finished; return now()", 700),
    "reversed": (
        """const fade = box.animate({opacity: [0, 1]}, 700); await sleep(200); fade.reverse();
        await fade.finished; return now()""",
        400,
    ),
    "smil": ("await sleep(500); return Math.round(bar.width.animVal.value)", 50),
    "smooth scroll": (
        """scrollTo({top: 900, behavior: "smooth"}); const start = scrollY; await sleep(150); const middle = scrollY;
        await sleep(900); return [start, middle > 0 && middle < 900, scrollY]""",
        [0, True, 900],
    ),
    "observer": (
        """setTimeout(() => end.scrollIntoView(), 500); return new Promise((done) => new IntersectionObserver(
          ([entry]) => entry.isIntersecting && done(now() >= 500 && now() <= 600)).observe(end))""",
        True,
    ),
    "frame": ("await sleep(800); return heard", 700),
    "new frame": (
        """const frame = document.body.appendChild(document.createElement("iframe")); frame.src = "frame.html?2";
        await when(frame, "load"); return now()""",
        0,
    ),
    "fetch": ("return [await (await fetch('data.json')).json(), now()]", [[1], 0]),
    "stream": ("await (await fetch('data.json')).body.getReader().read(); return now()", 0),
    "request": ("const r = new XMLHttpRequest(); r.open('GET', 'data.json'); r.send(); return when(r, 'load')", 0),
    "script": (
        "const tag = document.createElement('script'); tag.src = 'plain.js'; return when(box.appendChild(tag), 'load')",
        0,
    ),
    "image": ("const image = new Image(); image.src = 'none.png'; return when(image, 'error')", 0),
    "reader": ("const r = new FileReader(); r.readAsText(new Blob(['a'])); return when(r, 'load')", 0),
    "database": ("await when(indexedDB.open('a'), 'success'); await indexedDB.databases(); return now()", 0),
    "cache": ("await (await caches.open('a')).put('/a', new Response('b')); return now()", 0),
    "place": ("return new Promise((done) => navigator.geolocation.getCurrentPosition(() => done(now())))", 0),
    "history": ("history.pushState(1, ''); history.back(); return when(window, 'popstate')", 0),
    "replaced frame": (
        "frames[0].frameElement.srcdoc = '<p>'; await sleep(800); return 'heard' in window",
        False,
    ),
    "message": ("postMessage(1); return when(window, 'message')", 0),
}


@pytest.fixture
async def unstepped(pool_with, monkeypatch):
    """A browser that draws frames by itself, as full Chromium does and as any does on macOS."""
    monkeypatch.setattr(Executable, "is_shell", False)
    return pool_with()


async def outcomes(tab, names):
    seen = {}
    for name in names:
        await tab.load()
        reply = await tab.call("steps.evaluate", f"async () => {{ {CASES[name][0]} }}", 5000)
        seen[name] = reply.get("value", reply)
    return seen


async def test_the_page_lives_on_the_virtual_clock(open_tab):
    async with open_tab(FILES) as tab:
        assert await outcomes(tab, CASES) == {name: case[1] for name, case in CASES.items()}


async def test_a_browser_that_is_not_stepped_keeps_the_same_time(open_tab, unstepped):
    names = ["frames", "transition", "animation", "web animation", "smil", "smooth scroll", "observer", "fetch"]
    async with open_tab(FILES, pool=unstepped) as tab:
        assert not tab.visit.browser.stepped
        assert await outcomes(tab, names) == {name: CASES[name][1] for name in names}


@pytest.mark.parametrize("mode", ["unstepped", "real"])
@pytest.mark.slow
async def test_checks_run_in_the_other_modes(explore, pool_with, unstepped, mode):
    page = "<button onclick=\"setTimeout(() => (document.body.style.background = 'black'), 50)\">Dark</button>"
    checks = {
        "changes": [step("screenshot"), step("click", "button"), step("assert_screenshot_changed")],
        "stays": [step("screenshot"), wait(50), step("assert_screenshot_changed")],
        "reloads": [holds("location.reload(), true"), step("assert_visible", "button")],
    }
    pool = unstepped if mode == "unstepped" else pool_with(clock="real")
    assert list(failures(await explore(page, ScriptedChecks(), task=task_of(checks), pool=pool))) == ["stays"]


async def test_the_real_clock_is_left_alone(open_tab, pool_with):
    async with open_tab("<p>", pool=pool_with(clock="real")) as tab:
        assert "[native code]" in await value(tab, "String(Date.now)")
        before = await value(tab, "Date.now()")
        await tab.advance(200)
        assert await value(tab, "Date.now()") - before >= 199
        assert before > EPOCH_MS + 86_400_000


async def test_time_and_chance_go_on_across_a_reload(open_tab):
    """Or an app that makes ids from them would repeat an id that it has saved."""
    async with open_tab(FILES) as tab:
        first = await value(tab, "window.name = 'kept'; Math.random()")
        await tab.advance(3000)
        await value(tab, "location.reload()")
        assert await value(tab, "[Date.now(), now(), window.name]") == [EPOCH_MS + 3000, 0, "kept"]
        assert await value(tab, "Math.random()") != first
        assert await value(tab, f"async () => {{ {CASES['transition'][0]} }}") == [150, 1000]


async def test_an_inline_handler_hears_an_animation_end(open_tab):
    page = '<style>@keyframes a {}</style><p style="animation: a 0.3s" onanimationend="at = performance.now()">'
    async with open_tab(page) as tab:
        await tab.advance(1000)
        assert await value(tab, "Math.round(at)") == 300


async def test_observers_hear_of_what_a_checks_script_did(open_tab):
    async with open_tab("<p style='height: 3000px'><script>onscroll = () => (heard = scrollY)</script>") as tab:
        await value(tab, "scrollTo(0, 500)")
        await tab.advance(50)
        assert await value(tab, "heard") == 500


async def test_real_frames_run_only_while_something_watches_the_layout(open_tab, monkeypatch):
    """React's root listens for scrolling, whether or not the app does."""
    script = """const app = ReactDOM.createRoot(root), sizes = new ResizeObserver(() => {});
    const list = React.createElement("p", { style: { height: 9, overflow: "auto" },
      onScroll: (event) => (window.heard = event.target.scrollTop) }, "Tea");
    app.render("Tea");
    setInterval(() => (document.title += "."), 50);"""
    async with open_tab(page(f"{REACT}<div id=root></div>", script)) as tab:
        draw = AsyncMock(wraps=tab.page.draw)
        monkeypatch.setattr(tab.page, "draw", draw)

        async def draws_after(statement):
            await value(tab, f"void ({statement})")
            draw.reset_mock()
            await tab.advance(500)
            return draw.called

        assert not await draws_after("0")
        assert await draws_after("sizes.observe(root)")
        assert not await draws_after("sizes.unobserve(root)")
        assert await draws_after("app.render(list), setTimeout(() => root.firstChild.scrollTo(0, 5), 200)")
        assert await value(tab, "heard") == 5
        assert not await draws_after("ReactDOM.flushSync(() => app.render('Tea'))")


@pytest.mark.parametrize(("handler", "heard"), [("onTransitionEnd", 300), ("onAnimationEnd", 200)])
async def test_a_built_apps_handlers_hear_of_motion_on_time(open_tab, handler, heard):
    script = f"""const style = {{ transition: "opacity 0.3s", animation: "grow 0.2s" }};
    const box = React.createElement("p", {{ style, {handler}: () => (window.heard = Math.round(performance.now())) }});
    ReactDOM.flushSync(() => ReactDOM.createRoot(root).render(box));
    root.offsetWidth, (root.firstChild.style.opacity = 0);"""
    files = {"index.html": page(f"{REACT}<style>@keyframes grow {{}}</style><div id=root></div>", script).encode()}
    async with open_tab(App(files=files, sources=files)) as tab:
        await tab.advance(1000)
        assert await value(tab, "heard") == heard


async def test_a_late_import_is_waited_for_and_flagged(open_tab):
    files = {"index.html": "<script>setTimeout(() => import('./late.js'), 50)</script>", "late.js": "window.late = 5"}
    async with open_tab(files) as tab:
        await tab.advance(100)
        assert await value(tab, "late") == 5
        assert tab.visit.journal.real_time == {"import"}


async def test_a_link_glides_to_its_fragment(open_tab):
    async with open_tab(FILES | {"index.html": FILES["index.html"] + "<style>* {scroll-behavior: smooth}"}) as tab:
        point = await tab.call("steps.click", {"selector": "a"}, 0)
        await inputs.click(tab, (point["x"], point["y"]))
        places = []
        for ms in (0, 200, 2000):
            await tab.advance(ms)
            places.append(await value(tab, "scrollY"))
        assert 0 == places[0] < places[1] < places[2]


async def test_seed_zone_and_locale_are_settings(open_tab, pool, pool_with):
    chance = "[Math.random(), crypto.randomUUID(), [...crypto.getRandomValues(new Uint8Array(8))]]"
    place = "[new Date().getHours(), (1234.5).toLocaleString(), navigator.language]"
    seen = []
    for each in (pool, pool, pool_with(seed=1, timezone="Asia/Tokyo", locale="de-DE")):
        async with open_tab("<p>", pool=each) as tab:
            seen.append((await value(tab, chance), await value(tab, place)))
    assert seen[0] == seen[1]
    assert all(ours != theirs for ours, theirs in zip(seen[0][0], seen[2][0], strict=True))
    assert (seen[0][1], seen[2][1]) == ([10, "1,234.5", "en-US"], [19, "1.234,5", "de-DE"])


async def test_a_repeat_gives_the_same_trace(explore):
    page = """<style>@keyframes turn { to { rotate: 1turn } }</style><h1 style="animation: turn 3s infinite">Spin</h1>
    <canvas id="sky"></canvas><script>(function draw(time) {
      sky.getContext("2d").fillText(time, Math.random() * 300, Math.random() * 150); requestAnimationFrame(draw);
    })(0)</script>"""
    task = task_of({"moves": [step("screenshot"), step("click", "canvas"), step("assert_screenshot_changed")]})
    first, second = [await explore(page, ScriptedChecks(), task=task) for _ in range(2)]
    assert first == second
    assert len({each.screenshot for each in first.trace.steps if each.screenshot}) == 2


NAMES = """Node Map Set WeakMap Promise Image Event Element Text Range Array Object String Number Symbol Error RegExp
JSON Math URL Function Proxy Reflect Date Document Window MutationObserver history open close closed name parent self
frames length origin status event screen performance navigation scheduler localStorage reportError getComputedStyle
isNaN isFinite innerWidth visualViewport frameElement addEventListener scrollTo"""


@pytest.mark.parametrize("declaration", ["function {}() {{ throw 'mine' }}", "let {} = null;"])
async def test_an_app_may_use_the_names_of_the_browser(explore, declaration):
    page = f"""<input type="number"><select><option>a<option>b</select><button onclick="setTimeout(count)">Add</button>
    <script>{" ".join(map(declaration.format, NAMES.split()))}
    var n = 0, count = () => n++; setTimeout(() => null.x); requestAnimationFrame(count);</script>"""
    steps = [
        step("type", "input", text="1"),
        step("select_option", "select", value="b"),
        step("click", "role=button[name='Add']"),
        step("click", "button:has-text('Add')"),
        step("click_text", text="Add"),
        holds("async () => n", 4),
    ]
    exploration = await explore(page, ScriptedChecks(share_loads=False), task=task_of({"a": steps, "b": steps}))
    assert failures(exploration) == {}
    assert [line.text for line in exploration.trace.logs] == ["TypeError: Cannot read properties of null (reading 'x')"]


async def test_the_probes_work_on_the_real_clock(explore, pool_with):
    late = "<button onclick=\"setTimeout(() => (this.textContent = 'Saved'), 700)\">Save</button>"
    seen = await explore(page(late + '<button id="b">Dead</button>'), Probes(steps=4), pool=pool_with(clock="real"))
    assert found(seen) == ["dead_control button#b"]


async def test_the_caret_does_not_blink(open_tab):
    async with open_tab("<input autofocus style='font-size: 99px'>") as tab:
        pictures = set()
        for _ in range(4):
            await asyncio.sleep(0.3)
            pictures.add((await tab.screenshot()).jpeg)
        assert await value(tab, "document.activeElement.localName") == "input"
    assert len(pictures) == 1


async def test_the_bubble_on_an_invalid_field_is_never_caught_fading(open_tab):
    shown, hidden = set(), set()
    async with open_tab("<form><input required style='outline: 0'></form>") as tab:
        for pause in (0, 0.05, 0.2):
            await tab.load()
            for script, pictures in (("reportValidity()", shown), ("elements[0].blur()", hidden)):
                await value(tab, f"document.forms[0].{script}")
                await tab.react()
                await asyncio.sleep(pause)
                pictures.add((await tab.screenshot()).jpeg)
    assert (len(shown), len(hidden), len(shown | hidden)) == (1, 1, 2)


@pytest.mark.parametrize("other", ["", "<script defer src=b.js></script>"])
async def test_an_async_script_waits_for_the_parser_on_every_load(open_tab, other):
    page = "<script>order = []</script><script async src=a.js></script><script src=b.js></script>"
    page += f"{'<p>x' * 5000}<script>order.push('inline')</script>{other}"
    async with open_tab({"index.html": page, "a.js": "order.push('async')", "b.js": ""}) as tab:
        for _ in range(4):
            assert await value(tab, "order") == ["inline", "async"]
            await tab.load()
        assert tab.visit.journal.real_time == set()


async def test_a_worker_that_is_asked_in_each_frame_keeps_up(open_tab):
    script = """const worker = new Worker(URL.createObjectURL(new Blob(["onmessage = (e) => postMessage(e.data)"])));
    let asked = 0; lag = answers = 0;
    worker.onmessage = ({ data }) => { if (++answers > 20) lag = Math.max(lag, asked - data) };
    (function frame() { worker.postMessage(++asked); requestAnimationFrame(frame) })()"""
    async with open_tab(f"<script>{script}</script>") as tab:
        await tab.advance(1500)
        assert await value(tab, "answers") > 80
        assert await value(tab, "lag") <= 4
