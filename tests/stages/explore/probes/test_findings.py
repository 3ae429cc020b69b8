"""Each kind of finding, beside the sound pages that resemble it."""

import io
from base64 import b64encode

import pytest
from PIL import Image

from evalray.core.tasks import Task
from evalray.stages.explore import Accessibility, FirstLook, Probes, Viewports
from support.pages import SPINNER, WORKS, found, page

COVER = "position: fixed; inset: 0;"
SIGN_IN = """<form id="gate" style="%s background: white" onsubmit="%s; return false"><h2>Sign in</h2>
<input id="user" placeholder="Username"><input id="pass" type="password"><button>Sign in</button><p id="why"></p>%s</form>"""
REFUSED = "why.textContent = 'Wrong password'"
LOOP = """<canvas id="c"></canvas><script>let x = 0;
function animate() { c.getContext("2d").fillRect(x++, 9, 5, 5); %s } animate()</script>"""

BROKEN = {
    "no handler": (WORKS + '<button id="b">Save</button>', "dead_control button#b"),
    "empty handler": (
        WORKS + '<button id="b" onclick="save()">Save</button><script>function save() {}</script>',
        "dead_control button#b",
    ),
    "unread variable": (
        WORKS + '<button id="b">Go</button><script>let hits = 0; b.onclick = () => { hits++ }</script>',
        "dead_control button#b",
    ),
    "wrong id": (
        WORKS + """<button id="b" onclick="document.getElementById('lst')?.append(1)">Go</button>""",
        "dead_control button#b",
    ),
    "styled div": (WORKS + '<div class="btn" style="cursor: pointer">Buy</div>', "dead_control div.btn"),
    "placeholder link": (WORKS + '<a id="a" href="#">Pricing</a>', "dead_control a#a"),
    "unwired select": (WORKS + '<select id="s"><option>A<option>B</select>', "dead_control select#s"),
    "ignored slider": (
        WORKS + """<input id="s" type="range" oninput="n.title = ''; n.removeAttribute('title')">""",
        "dead_control input#s",
    ),
    "unhandled form": (
        WORKS + '<form><input name="q" required><button id="b">Send</button></form>',
        "dead_control button#b",
    ),
    "in shadow DOM": (
        WORKS
        + """<div id="h"></div><script>h.attachShadow({mode: "closed"}).innerHTML = '<button id="b">Go</button>'</script>""",
        "dead_control button#b",
    ),
    "in a frame": (WORKS + """<iframe srcdoc="<button id=b>Go</button>"></iframe>""", "dead_control button#b"),
    "revealed": (
        """<button onclick="b.hidden = false">More</button><button id="b" hidden>Go</button>""",
        "dead_control button#b",
    ),
    "far below": (WORKS + '<div style="height: 5000px"></div><button id="b">Go</button>', "dead_control button#b"),
    "beside an outside-click listener": (
        WORKS + '<button id="save">Save</button><script>onclick = (e) => { if (e.target === n) n.remove() }</script>',
        "dead_control button#save",
    ),
    "beside a sparkle": (
        WORKS
        + """<button id="save">Save</button><script>onclick = () => document.body.append(document.createElement("i"))</script>""",
        "dead_control button#save",
    ),
    "beside animation events": (
        WORKS
        + '<style>p { animation: a .25s infinite } @keyframes a { to { opacity: 0 } }</style><p onanimationiteration="this.textContent++">0</p><button id="b">Go</button>',
        "dead_control button#b",
    ),
    "slider beside a loop": (
        WORKS
        + SPINNER
        + '<input id="s" type="range"><script>let level; s.oninput = () => { level = s.value }</script>',
        "dead_control input#s",
    ),
    "smooth scroll to nowhere": (
        WORKS
        + """<a id="a" href="#faq" onclick="document.querySelector(this.hash)?.scrollIntoView(); return false">FAQ</a>""",
        "broken_link a#a",
    ),
    "a frame by any name": (WORKS + SPINNER.replace("requestAnimationFrame(spin)", ""), "frozen"),
    "missing download": (WORKS + '<a id="a" download href="50%.pdf">CV</a>', "broken_link a#a"),
    "NaN beside a guard": (
        WORKS + '<p id="p"></p><script>p.textContent = 0 / 0; p.textContent === "NaN"</script>',
        "bad_value p#p",
    ),
    "interval of a result": (
        WORKS + "<script>function move() { n.textContent++ } setInterval(move(), 16)</script>",
        "frozen",
    ),
    "overlay": (WORKS + f'<div style="{COVER}"></div>', "blocked_control button#works"),
    "faded-out dialog": (
        WORKS + f'<div style="{COVER} opacity: 0; background: black"></div>',
        "blocked_control button#works",
    ),
    "endless spinner": (
        WORKS + f'<div style="{COVER} background: white">Loading</div>',
        "blocked_control button#works",
    ),
    "no pointer events": (
        WORKS + '<button id="b" style="pointer-events: none" onclick="n.remove()">Go</button>',
        "blocked_control button#b",
    ),
    "missing page": (WORKS + '<a id="a" href="about.html">About</a>', "broken_link a#a"),
    "missing page in a new tab": (WORKS + '<a id="a" target="_blank" href="/cv.pdf">CV</a>', "broken_link a#a"),
    "missing section": (WORKS + '<a id="a" href="#faq">FAQ</a>', "broken_link a#a"),
    "login wall": (WORKS + SIGN_IN % (COVER, REFUSED, ""), "login_wall input#pass"),
    "NaN at load": (WORKS + '<p id="p"></p><script>p.textContent = "Total: $" + 0 / 0</script>', "bad_value p#p"),
    "Infinity in a row of readings": (
        WORKS + '<p id="p"></p><script>p.textContent = `Speed: ${1 / 0} Earth day: 3`</script>',
        "bad_value p#p",
    ),
    "undefined on click": (
        """<button onclick="p.textContent = 'Hello ' + window.user">Hi</button><p id="p"></p>""",
        "bad_value p#p",
    ),
    "object": (WORKS + '<p id="p"></p><script>p.textContent = {}</script>', "bad_value p#p"),
    "NaN on a canvas": (
        WORKS + '<canvas id="c"></canvas><script>c.getContext("2d").fillText(0 / 0 + " m", 9, 9)</script>',
        "bad_value canvas#c",
    ),
    "one frame": (WORKS + LOOP % "", "frozen"),
    "one frame of markup": (
        WORKS
        + '<p id="p"></p><script>function loop(t) { p.innerHTML = `<b>${t}</b>` } requestAnimationFrame(loop)</script>',
        "frozen",
    ),
    "clicked while the page still glides": (
        """<style>html { scroll-behavior: smooth }</style><nav style="position: fixed; top: 0; right: 0">
        <a href="#aims">Aims</a> <button id="b">Print</button></nav><p id="aims" style="height: 9000px">Our aims</p>""",
        "dead_control button#b",
    ),
    "loop that gives up": (WORKS + LOOP % "if (x < 20) requestAnimationFrame(animate)", "frozen"),
    "missing image": (WORKS + '<img src="logo.png" alt="">', "missing_asset"),
}

SOUND = {
    "selected tab": """<style>.active { color: red }</style><button class="tab active" onclick="show(0)">A</button><button class="tab" onclick="show(1)">B</button>
        <script>const show = (at) => document.querySelectorAll(".tab").forEach((t, i) => t.classList.toggle("active", i === at))</script>""",
    "lone selected tab": WORKS + '<button role="tab" aria-selected="true">All</button>',
    "disabled": WORKS + '<button disabled>Go</button><button aria-disabled="true">Next</button>',
    "behind a dialog": WORKS + '<dialog id="d"><button onclick="d.close()">OK</button></dialog><script>d.showModal()</script>',
    "behind a welcome screen": WORKS + f'<div id="w" style="{COVER} background: #0008"><button onclick="w.remove()">Begin</button></div>',
    "behind a loading screen": WORKS + f'<div id="w" style="{COVER} background: white">Wait</div><script>setTimeout(() => w.remove(), 2500)</script>',
    "nothing to undo": WORKS + """<button onclick="undo()">Undo</button><script>const past = []; function undo() { if (past.length) n.textContent = past.pop() }</script>""",
    "slider read later": """<input id="s" type="range"><button onclick="p.textContent = s.value">Apply</button><p id="p"></p>""",
    "handled form": """<form onsubmit="p.textContent = e.value; return false"><input id="e" type="email" required>
        <select><option>A<option>B</select><input type="checkbox"><button>Send</button></form><p id="p"></p>""",
    "CSS only": """<style>#t:not(:checked) ~ p { display: none }</style><input id="t" type="checkbox"><p>Hi</p>
        <details><summary>More</summary>Text</details>""",
    "links": """<a href="#end">End</a> <a href="https://example.com">Out</a> <a href="mailto:a@example.com">Mail</a>
        <a href="#">Home</a><p id="end">End</p>""",
    "hash routes": """<a href="#/a">A</a> <a href="#/b">B</a><p id="p"></p><script>onhashchange = () => p.textContent = location.hash</script>""",
    "closed accordion": WORKS + '<div style="max-height: 0; overflow: hidden"><button>Inside</button></div>',
    "hoverable card": WORKS + '<div class="card" style="cursor: pointer">A card</div>',
    "any password": WORKS + SIGN_IN % (COVER, "gate.remove()", ""),
    "password on display": WORKS + SIGN_IN % (COVER, "if (user.value + pass.value === 'adminopen42') gate.remove()", "Demo: admin / open42"),
    "a quoted error": WORKS + "<p>Cannot read properties of undefined (reading &#39;x&#39;) here</p>",
    "a lesson on NaN": WORKS + "<p>Dividing zero by zero gives NaN, and the result is undefined.</p><code>NaN</code><li>undefined</li>",
    "Infinity in a name": WORKS + '<p id="p"></p><script>p.textContent = "Now showing: " + "Infinity Pool"</script>',
    "turn by turn": """<canvas id="c"></canvas><button onclick="tick()">Step</button><script>let x = 0; function tick() { c.getContext("2d").fillRect(x += 9, 0, 5, 5) } tick()</script>""",
    "painting": '<canvas id="c"></canvas><script>c.onmousemove = (e) => e.buttons && c.getContext("2d").fillRect(e.offsetX, e.offsetY, 5, 5)</script>',
    "editable text": '<div contenteditable oninput="n.textContent = this.textContent.length">Hi</div><b id="n"></b>',
    "CSS theme": '<style>body:has(:checked) { background: grey }</style><input id="t" type="checkbox">',
    "hover menu": WORKS + '<style>[title="a,b"] ul { display: none } [title="a,b"]:hover ul, .m:hover ul { display: block }</style><div class="m" title="a,b"><button>Menu</button><ul><li>One</ul></div>',
    "tainted canvas": WORKS + """<canvas id="c"></canvas><img src="https://picsum.photos/a.png" onload="c.getContext('2d').drawImage(this, 0, 0)">""",
    "a field named like a method": '<form onsubmit="p.append(1); return false"><input name="matches"><button>Go</button></form><p id="p"></p>',
    "the route that is showing": WORKS + """<a href="#main">Main</a><script>location.hash = "main"; onhashchange = () => n.title = location.hash</script>""",
    "running loop": WORKS + SPINNER,
    "transition that ends": WORKS + LOOP % "const progress = x / 20; if (progress < 1) requestAnimationFrame(animate)",
}  # fmt: skip


@pytest.mark.parametrize("name", BROKEN)
async def test_a_defect_is_named(explore, blobs, name):
    body, expected = BROKEN[name]
    seen = await explore(page(body), FirstLook(), Probes())
    assert found(seen) == [expected]
    (finding,) = seen.trace.findings
    assert blobs[finding.screenshot].startswith(b"\xff\xd8")
    assert seen.trace.steps[finding.step].step == finding.step


@pytest.mark.parametrize("name", SOUND)
async def test_a_sound_page_has_no_findings(explore, name):
    seen = await explore(page(SOUND[name]), Probes())
    assert found(seen) == []
    assert seen.trace.measurements["responses"] > 0


async def test_an_error_cites_its_step_element_and_source_line(explore):
    seen = await explore(page('<button id="b">Go</button>', "\nb.onclick = () => {\n  missing.go();\n};"), Probes())
    (finding,) = seen.trace.findings
    assert (finding.kind, finding.element, finding.line, finding.source) == (
        "uncaught_error",
        'button#b "Go"',
        3,
        "missing.go();",
    )
    assert finding.detail == "ReferenceError: missing is not defined"
    assert seen.trace.steps[finding.step].screenshot == finding.screenshot


async def test_an_error_that_ends_a_loop_freezes_the_page(explore):
    seen = await explore(page(WORKS + LOOP % "if (x > 30) boom(); requestAnimationFrame(animate)"), Probes())
    assert found(seen) == ["frozen", "uncaught_error"]


async def test_a_hung_page_is_frozen_at_the_move_that_hung_it(explore, pool_with):
    seen = await explore(page('<button id="b" onclick="for (;;);">Go</button>'), Probes(), pool=pool_with(deadline=1.5))
    assert seen.failure == "app_hung"
    assert [(each.kind, each.element) for each in seen.trace.findings] == [("frozen", 'button#b "Go"')]


@pytest.mark.parametrize(
    "html",
    [
        "<!doctype html><title>App</title>",
        '<body style="background: linear-gradient(red, blue)"><div id="root"></div>',
        '<body style="color: white"><h1>Unseen</h1>',
        '<body style="display: none"><h1>Unseen</h1>',
        "<canvas></canvas>",
    ],
)
async def test_a_blank_page(explore, html):
    assert found(await explore(html, FirstLook(), Probes())) == ["blank_page"]


@pytest.mark.parametrize("html", ["Hi", "<script>setTimeout(() => document.body.append('Hello'), 3000)</script><body>"])
async def test_a_sparse_or_late_page_is_not_blank(explore, html):
    assert found(await explore(html, FirstLook(), Probes())) == []


async def test_a_task_may_ask_for_a_sign_in_form(explore):
    html = page(SIGN_IN % ("", REFUSED, ""))
    assert found(await explore(html, Probes(), task=Task(id="t", prompt="Make a login page"))) == []
    assert found(await explore(html, Probes(), task=Task(id="t", prompt="Make a notebook"))) == [
        "login_wall input#pass"
    ]


async def test_a_page_that_only_moves_fails_a_task_that_asks_for_use(explore):
    asked = Task(id="t", prompt="A game steered by clicks")
    assert found(await explore(page(SPINNER), Probes(), task=asked)) == ["dead_control body"]
    assert found(await explore(page(SPINNER), Probes(), task=asked.model_copy(update={"has_interaction": False}))) == []


async def test_a_canvas_that_listens_at_one_spot_is_not_accused(explore):
    script = "logo.onmousedown = (e) => { if (e.offsetX === 1) speed = 0 }"
    assert found(await explore(page(SPINNER, script), Probes(), task=Task(id="t", prompt="Drag the dot"))) == []


async def test_overflow_is_found_in_each_viewport_that_has_it(explore):
    seen = await explore(page('<div id="wide" style="width: 900px">Wide</div>'), FirstLook(), Viewports())
    assert found(seen) == ["overflow div#wide"] * 2
    assert [seen.trace.steps[each.step].detail for each in seen.trace.findings] == ["768x1024", "375x667"]


async def test_a_finding_s_picture_shows_it(explore, blobs):
    wide = '<div style="margin: 3000px 0; width: 500px; height: 400px; background: black"></div>'
    body = f'{WORKS}<p id="p"></p>{wide}'
    seen = await explore(page(body, "p.textContent = 0 / 0"), FirstLook(), Viewports(), Probes())
    pictures = {each.kind: Image.open(io.BytesIO(blobs[each.screenshot])) for each in seen.trace.findings}
    assert pictures["bad_value"].size == (1280, 720)
    assert max(pictures["overflow"].getpixel((200, 400))) < 20


async def test_a_line_in_the_system_s_font_is_as_wide_as_on_a_person_s_phone(explore):
    line = '<p style="font: 24px system-ui; white-space: nowrap">Hamburgefonstiv Quality Health</p>'  # 339 px in Arial
    assert found(await explore(page(line), FirstLook(), Viewports())) == []


async def test_an_app_that_measures_the_screen_once_does_not_overflow(explore):
    assert (
        found(await explore(page('<canvas id="c"></canvas>', "c.width = innerWidth - 20"), FirstLook(), Viewports()))
        == []
    )


async def test_only_grave_accessibility_violations_are_reported(explore):
    script = "class Node {}; const Map = 0"  # axe-core must not see these
    seen = await explore(
        page('<button id="b"></button><h4>A skipped level is no grave matter</h4>', script), Accessibility()
    )
    assert [(each.element, each.detail.partition(":")[0]) for each in seen.trace.findings] == [
        ("button#b", "button-name")
    ]


async def test_our_own_reading_of_a_picked_value_is_not_the_app_s(explore):
    script = "function redraw() { c.getContext('2d').fillRect(0, 0, 9, 9) } redraw(); tint.oninput = redraw"
    seen = await explore(page(WORKS + '<input id="tint" type="color"><canvas id="c"></canvas>', script), Probes())
    assert seen.trace.measurements["controls_working"] == 1


async def test_a_library_s_button_that_goes_after_its_click_is_not_dead(explore):
    library = """const toast = document.body.appendChild(document.createElement('button'));
    toast.textContent = 'Dismiss'; toast.addEventListener('click', () => setTimeout(() => toast.remove(), 100));
    (function idle() { requestAnimationFrame(idle) })()"""
    seen = await explore(page(WORKS, f"eval(atob('{b64encode(library.encode()).decode()}'))"), Probes())
    assert 'button "Dismiss"' in [step.target for step in seen.trace.steps]
    assert found(seen) == []
