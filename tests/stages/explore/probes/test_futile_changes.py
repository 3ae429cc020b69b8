"""A change that amounts to nothing is no effect, and an effect that leaves the markup as it was is one."""

import pytest

from evalray.core.tasks import Task
from evalray.stages.explore import Probes
from support.pages import SPINNER, WORKS, effects, found, page

RIPPLE = """<style>button { position: relative; overflow: hidden }
.ripple { position: absolute; width: 9px; height: 9px; background: grey; animation: grow .6s }
@keyframes grow { to { transform: scale(4) } }</style>
<script>for (const button of document.querySelectorAll("button")) button.addEventListener("click", function (e) {
  const circle = document.createElement("span");
  circle.className = "ripple"; circle.style.left = e.offsetX + "px";
  const last = this.querySelector("span"); if (last) last.remove();
  this.appendChild(circle); setTimeout(() => circle.remove(), 600);
})</script>"""
COVER = """<style>#cover { position: fixed; inset: 0; display: flex; background: #123 } %s</style>
<div id="cover"><button id="go">Start</button></div><p>Targets hit: <b id="n">0</b></p>"""
NOTE = '<form id="f"><input id="t" required>%s</form><ul id="l"></ul>'
ADD = "l.insertAdjacentHTML('beforeend', `<li>${t.value} <button onclick='this.parentNode.remove()'>x</button>`)"


def slider(name):
    return f'<label>{name} <input id="{name}" type="range" max="9" value="2"></label><b id="{name}Out">2</b>'


async def dead(explore, body, script="", prompt=None):
    seen = await explore(page(body, script), Probes(), task=Task(id="t", prompt=prompt))
    return [each.removeprefix("dead_control ") for each in found(seen)]


async def test_a_mark_that_changes_nothing_is_no_effect(explore):
    body = """<style>.shut { display: none } .shut.open {} #firm { display: block } .menu.wide { color: red }</style>
    <button id="empty">A</button><button id="beaten">B</button><button id="other">C</button>
    <button id="saved">D</button><button id="unused">E</button><label><input id="night" type="checkbox">Night</label>
    <p id="help" class="shut">Help</p><p id="firm">Firm</p>"""
    script = """empty.onclick = () => help.classList.toggle("open");
    beaten.onclick = () => { firm.hidden = !firm.hidden };
    other.onclick = () => { if (firm.classList.contains("wide")) firm.classList.remove("wide"); else firm.classList.add("wide") };
    saved.onclick = () => localStorage.setItem("theme", document.body.classList.toggle("dark"));
    unused.onclick = () => document.documentElement.style.setProperty("--accent", "red");
    night.onchange = () => document.body.setAttribute("data-theme", night.checked ? "dark" : "light")"""
    assert await dead(explore, WORKS + body, script) == [
        "button#beaten",
        "button#empty",
        "button#other",
        "button#saved",
        "button#unused",
        "input#night",
    ]


async def test_a_theme_or_a_menu_that_never_shows_is_no_effect_whatever_code_sets_it(explore):
    body = """<style>.light { color: grey }</style><nav id="links" hidden>Home</nav><p id="p">Text</p>
    <button id="menu">Menu</button><button id="night">Night</button><button id="theme">Theme</button>"""
    script = """const state = new Map(), flip = (name) => state.set(name, !state.get(name)).get(name);
    menu.onclick = () => menu.setAttribute("aria-expanded", links.classList.toggle("active"));
    night.onclick = () => { document.body.className = flip("night") ? "dark" : "" };
    theme.onclick = () => { p.className = flip("theme") ? "dark" : "light" }"""
    assert await dead(explore, WORKS + body, script) == ["button#menu", "button#night"]


async def test_a_mark_that_means_something_is_an_effect(explore):
    body = """<style>.brief .done { display: none } .dark { color: grey } .on { display: block }</style>
    <button id="read">A</button><button id="uses">B</button><button id="aria">C</button><button id="later">D</button>
    <button id="light">E</button><button id="keeps">F</button><button id="shown">G</button><p id="p">Text</p>"""
    script = """let level = 0;
    read.onclick = () => p.classList.add("picked");
    uses.onclick = () => n.append(document.querySelectorAll(".picked").length, level);
    aria.onclick = () => aria.setAttribute("aria-expanded", "true");
    later.onclick = () => document.body.classList.toggle("brief");
    light.onclick = () => { p.classList.remove("dark"); p.classList.add("light") };
    keeps.onclick = () => { level = 2; keeps.classList.add("chosen") };
    shown.onclick = () => p.classList.add("on")"""
    assert await dead(explore, WORKS + body, script) == []


@pytest.mark.parametrize(("prompt", "expected"), [("A shop", ["button#buy", "button#press"]), ("A ripple button", [])])
@pytest.mark.slow
async def test_a_flourish_is_no_effect_unless_it_was_asked_for(explore, prompt, expected):
    body = '<button id="buy">Buy</button><button id="undo">Undo</button><button id="press">Order</button>'
    script = """const past = []; undo.onclick = () => { if (past.length) n.textContent = past.pop() };
    press.onclick = function () { this.style.transform = "scale(.9)"; setTimeout(() => this.style.transform = "", 150) }"""
    assert await dead(explore, WORKS + body + RIPPLE, script, prompt) == expected


async def test_a_slider_must_do_more_than_show_its_number(explore):
    body = "".join(map(slider, ("idle", "stale", "copied", "fetched", "loud", "pace"))) + '<button id="b">Go</button>'
    script = """let kept = 2; const first = +stale.value, audio = new Audio();
    idle.oninput = (e) => { const kept = e.target.value; idleOut.textContent = kept };
    stale.oninput = () => { staleOut.textContent = stale.value; n.title = first };
    copied.oninput = () => { kept = copied.value; copiedOut.textContent = kept };
    fetched.oninput = () => fetchedOut.textContent = fetched.value;
    loud.oninput = () => { loudOut.textContent = loud.value; audio.volume = loud.value / 9 };
    pace.oninput = () => { paceOut.textContent = pace.value; speed = pace.value / 20 };
    b.onclick = () => n.append(kept * fetched.value); n.title = first"""
    assert await dead(explore, body + '<i id="n"></i>' + SPINNER, script) == ["input#idle", "input#stale"]


@pytest.mark.parametrize(("ending", "expected"), [("", ["input#f"]), ("pen.stroke()", [])])
async def test_a_lone_slider_must_change_its_plot(explore, ending, expected):
    script = f"""const pen = c.getContext("2d"); pen.fillRect(0, 0, 99, 9);
    f.oninput = () => {{ fOut.textContent = f.value; pen.moveTo(0, 0); pen.lineTo(99, f.value * 9); {ending} }}"""
    assert await dead(explore, slider("f") + '<canvas id="c"></canvas>', script) == expected


@pytest.mark.parametrize(
    ("button", "ending", "expected"),
    [
        ('<button id="b">Add</button>', "", ["button#b"]),
        ("", "", ["input#t"]),
        ('<button id="b">Add</button>', "localStorage.list = l.innerHTML", []),
    ],
)
@pytest.mark.slow
async def test_a_form_must_not_reload_its_work_away(explore, button, ending, expected):
    script = f"l.innerHTML = localStorage.list ?? ''; f.onsubmit = () => {{ {ADD}; {ending} }}; t.onkeyup = () => {{}}"
    assert await dead(explore, NOTE % button, script) == expected


async def test_a_shared_handler_needs_a_branch_for_each_control(explore):
    body = """<p id="a"><button class="rename">Rename</button><button class="star">Star</button></p>
    <p id="b"><button data-do="copy" class="copy">Copy</button><button data-do="undo" class="undo">Undo</button></p>"""
    script = """const past = []; function render() { n.title = past.length } render();
    a.onclick = (e) => { if (e.target.matches(".star")) a.append("*") };
    b.onclick = (e) => {
      const button = e.target.closest("button");
      if (!button) return;
      const action = button.dataset.do;
      if (action === "undo") past.pop(); else if (action === "duplicate") past.push(1);
      render();
    }"""
    assert await dead(explore, WORKS + body, script) == ["button.copy", "button.rename"]


@pytest.mark.parametrize(
    ("style", "handler", "expected"),
    [
        ("", "cover.hidden = true", ["stuck_screen button#go"]),
        (".hidden { display: none }", "cover.classList.add('hidden'); n.textContent = 5", ["stuck_screen button#go"]),
        ("", "n.textContent = 5; setTimeout(() => cover.remove(), 5000)", []),
    ],
)
async def test_a_start_screen_must_leave(explore, style, handler, expected):
    assert await dead(explore, COVER % style, f"go.onclick = () => {{ {handler} }}") == expected


async def test_a_start_screen_over_a_small_canvas_must_leave(explore):
    body = """<style>#c, #cover { position: absolute; top: 90px; width: 300px; height: 300px; background: #123 }</style>
    <canvas id="c"></canvas><div id="cover"><button id="go">Play</button></div>"""
    script = "go.onclick = () => { cover.style.display = 'hidden'; c.getContext('2d').fillRect(0, 0, 99, 99) }"
    assert await dead(explore, body, script) == ["stuck_screen button#go"]


async def test_asking_for_hardware_is_an_effect(explore):
    calls = {"buzz": "vibrate(99)", "awake": "wakeLock.request('screen')", "piano": "requestMIDIAccess()"}
    body = "".join(f'<button id="{name}" onclick="navigator.{call}">{name}</button>' for name, call in calls.items())
    seen = await explore(page(body), Probes())
    assert (found(seen), [effects(seen, f"#{name}") for name in calls]) == ([], [{"device"}] * 3)


async def test_effects_that_leave_the_markup_as_it_was(explore):
    handlers = {
        "clone": ("w.replaceChildren(w.firstChild.cloneNode())", "animation"),
        "reflow": ("bar.className = ''; bar.offsetWidth; bar.className = 'bar'", "animation"),
        "rewind": ("bar.getAnimations()[0].currentTime = 0", "animation"),
        "smil": ("move.beginElement()", "animation"),
        "drawing": ("art.innerHTML = art.innerHTML", "animation"),
        "rule": ("document.styleSheets[0].insertRule('h1 { color: red }')", "style"),
        "mute": ("new Audio().muted = true", "sound"),
    }
    body = """<style>.bar { height: 9px; animation: grow 1s both } @keyframes grow { from { width: 0 } }</style>
    <div id="w"><p class="bar"></p></div><p id="bar" class="bar"></p>
    <svg id="art"><rect width="9" height="9"><animate id="move" attributeName="x" to="99" dur="1s"/></rect></svg>"""
    buttons = "".join(f'<button id="{name}" onclick="{code}">{name}</button>' for name, (code, _) in handlers.items())
    seen = await explore(page(body + buttons), Probes())
    assert {name: effects(seen, f"#{name}") for name in handlers} == {
        name: {channel} for name, (_, channel) in handlers.items()
    }
