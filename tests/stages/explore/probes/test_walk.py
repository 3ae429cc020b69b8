"""The walk reaches what a person would, within its budget, and the same way each time."""

import pytest

from evalray.stages.explore import FirstLook, Probes, Viewports
from support.pages import SPINNER, WORKS, found, page

# In each, only the gesture that the name gives can call `reached`.
REACHED_BY = {
    "a listener on a plain element": ('<p id="p">Text</p>', 'p.addEventListener("click", reached)'),
    "a cursor and delegation": ('<i style="cursor: pointer">Tap</i>', 'document.onclick = (e) => e.target.localName === "i" && reached()'),
    "a double click": ('<p id="p">Text</p>', "p.ondblclick = reached"),
    "a right click": ('<p id="p">Text</p>', "p.oncontextmenu = reached"),
    "a hover menu": ('<style>li a { display: none } li:hover a { display: block }</style><li>Menu<a id="a" href="#">Item</a></li>', "a.onclick = reached"),
    "the wheel": ('<canvas id="c"></canvas>', "c.onwheel = reached"),
    "a drag on a canvas": ('<canvas id="c"></canvas>', "c.onpointerdown = () => {}; c.onpointermove = (e) => e.buttons && reached()"),
    "drag and drop": ('<p draggable="true">Card</p><p id="p" style="height: 99px">Done</p>', "p.ondragover = () => false; p.ondrop = reached"),
    "a named key": ("", 'onkeydown = (e) => e.key === "m" && reached()'),
    "Enter in a filled field": ('<input id="i">', 'i.onkeydown = (e) => e.key === "Enter" && i.value && reached()'),
    "a valid form": (
        '<form id="f"><input type="email" required><input type="number" min="30" max="40" required><input type="date" required>'
        '<select required><option value="">Choose<option>A</select><input type="checkbox" required><button>Send</button></form>',
        "f.onsubmit = () => (reached(), false)",
    ),
    "scrolling": ('<p style="height: 3000px"></p><p id="p">End</p>', "new IntersectionObserver(([e]) => e.isIntersecting && reached()).observe(p)"),
    "a fifth click": ('<button id="b">Next</button>', "let n = 0; b.onclick = () => ++n === 5 && reached()"),
    "a countdown": ("<p>25:00</p>", "let left = 1500; setInterval(() => --left || reached(), 1000)"),
    "going back": (
        '<div id="menu"><button onclick="menu.remove()">One</button><button id="b">Two</button></div>',
        "b.onclick = () => (menu.remove(), reached())",
    ),
}  # fmt: skip


@pytest.mark.parametrize("name", REACHED_BY)
async def test_code_is_reached_by(explore, name):
    body, script = REACHED_BY[name]
    seen = await explore(page(body, f"function reached() {{ console.log('reached') }}\n{script}"), Probes())
    assert "reached" in [line.text for line in seen.trace.logs]


async def test_other_pages_of_the_app_are_explored(explore):
    files = {
        "index.html": page('<a href="next.html">Next</a>' + WORKS),
        "next.html": page('<button id="b">Go</button>'),
    }
    seen = await explore(files, Probes())
    assert found(seen) == ["dead_control button#b"]
    assert seen.trace.function_coverage == 1


async def test_the_budget_holds_and_alike_controls_are_left_early(explore):
    cells = '<div id="g"></div><script>for (let i = 0; i < 60; i++) g.append(Object.assign(document.createElement("button"), {textContent: i, onclick() { this.remove() }}))</script>'
    assert (await explore(page(cells), Probes())).trace.measurements["moves"] <= 6
    assert (await explore(page(cells), Probes(steps=2))).trace.measurements["moves"] == 2


async def test_states_merge_across_clocks_and_counters(explore):
    body = WORKS + '<p id="t"></p><button onclick="d.hidden = !d.hidden">Details</button><p id="d" hidden>More</p>'
    seen = await explore(
        page(body, "setInterval(() => t.textContent = new Date().toLocaleTimeString(), 100)"), Probes()
    )
    moved = {step.target for step in seen.trace.steps if step.previous_state not in (None, step.state)}
    assert moved == {'button "Details"'}
    assert seen.trace.measurements["states"] == 2


async def test_there_are_at_most_14_keyframes(explore):
    buttons = "".join(
        f"""<button onclick="v.innerHTML = '<p style=margin-left:{40 * n}px;height:{600 - 20 * n}px;background:red>{"view " * n}'">{n}</button>"""
        for n in range(1, 21)
    )
    seen = await explore(page(buttons + '<div id="v"></div>'), FirstLook(), Viewports(), Probes())
    assert 8 <= sum(step.keyframe for step in seen.trace.steps) <= 14


async def test_a_repeat_gives_the_same_trace(explore):
    html = page(WORKS + SPINNER + '<button onclick="speed = Math.random()">Shake</button><button>Dead</button>')
    first, second = [(await explore(html, FirstLook(), Probes())).trace for _ in range(2)]
    assert first.findings
    assert first == second


PHONE_MENU = """<style>#burger, #menu { display: none }
@media (max-width: 600px) { #burger, #menu.open { display: block } }</style>
<button id="burger">Menu</button><nav id="menu"><button id="help">Help</button></nav>"""


@pytest.mark.parametrize(
    ("script", "findings"),
    [
        ("", ["dead_control button#burger"]),
        ("burger.onclick = () => menu.classList.toggle('open')", ["dead_control button#help"]),
        ("burger.onclick = () => menu.classList.toggle('open'); help.onclick = () => alert('Hello')", []),
        ("burger.addEventListener('touchstart', () => menu.classList.toggle('open'))", []),
    ],
)
async def test_a_menu_that_only_a_phone_shows_is_used(explore, script, findings):
    assert found(await explore(page(PHONE_MENU + WORKS, script), Probes())) == findings
