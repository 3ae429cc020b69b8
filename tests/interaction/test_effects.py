"""A move is credited with what it caused, and with nothing else."""

import pytest

from evalray.stages.explore import Probes
from support.pages import SPINNER, WORKS, effects, found, page

BUTTON = '<button id="b">Go</button><p id="out"></p>'
SLIDER = '<input id="s" type="range">'
GL = """<canvas id="c" width="64" height="64"></canvas><script>
let red = 0, t = 0; const gl = c.getContext("webgl");
(function frame() { gl.clearColor(red, (t++ % 60) / 60, 0, 1); gl.clear(gl.COLOR_BUFFER_BIT);
  requestAnimationFrame(frame) })()
</script>"""


@pytest.mark.parametrize(
    ("handler", "channel"),
    [
        ("out.textContent = 'done'", "dom"),
        ("setTimeout(() => out.textContent = 'done', 2000)", "dom"),
        ("fetch('/index.html').then(() => out.textContent = 'done')", "dom"),
        ("c.getContext('2d').fillRect(5, 5, 3, 3)", "canvas"),
        ("history.pushState(0, '', '?page=2')", "address"),
        ("localStorage.saved = 'yes'", "storage"),
        ("alert('hello')", "dialog"),
        ("Object.assign(document.createElement('a'), {href: 'data:,x', download: 'x.txt'}).click()", "download"),
        ("window.open('https://example.com')", "window"),
        ("navigator.clipboard.writeText('x')", "clipboard"),
        ("new AudioContext().createOscillator().start()", "sound"),
        ("out.animate({opacity: [0, 1]}, 500)", "animation"),
    ],
)
async def test_each_channel_shows_an_effect(explore, handler, channel):
    script = f"c.getContext('2d').fillRect(50, 50, 90, 60); b.onclick = () => {{ {handler} }}"
    seen = await explore(page(f'{BUTTON}<canvas id="c"></canvas>', script), Probes())
    assert effects(seen, "#b") == {channel}
    assert found(seen) == []


@pytest.mark.parametrize(
    "motion",
    [
        SPINNER,
        GL,
        '<p id="t"></p><script>setInterval(() => t.textContent = Date.now(), 100)</script>',
        '<p id="t"></p><script>setInterval(() => t.textContent = Math.random(), 1000)</script>',
        "<style>h1 { animation: a 1s infinite } @keyframes a { 50% { opacity: 0; visibility: hidden } }</style>",
        "<style>button { transition: .3s } button:hover, button:focus, button:active { background: red }</style>",
    ],
)
@pytest.mark.slow
async def test_idle_motion_does_not_revive_dead_controls(explore, motion):
    stub = '<button id="stub" onclick="console.log(1)">Save</button>'
    seen = await explore(page(WORKS + BUTTON + stub + SLIDER + motion), Probes())
    assert found(seen) == ["dead_control button#b", "dead_control button#stub", "dead_control input#s"]
    assert effects(seen, "#works") == {"dom"}
    assert not effects(seen, "#b") | effects(seen, "#stub") | effects(seen, "#s")


@pytest.mark.parametrize(
    ("body", "script", "target"),
    [
        (SPINNER + SLIDER, "s.oninput = () => speed = s.value / 100", "#s"),
        (SPINNER + SLIDER, "setInterval(() => speed = s.value / 100, 50)", "#s"),
        (SPINNER + BUTTON, "b.onclick = () => speed = 0", "#b"),
        (GL + BUTTON, "b.onclick = () => red = 1", "#b"),
    ],
)
async def test_a_twin_shows_what_a_control_does_to_a_running_canvas(explore, body, script, target):
    seen = await explore(page(body, script), Probes())
    assert effects(seen, target) == {"canvas"}
    assert any(step.episode == "twin" for step in seen.trace.steps)
    assert found(seen) == []


async def test_work_that_never_shows_is_not_credited_on_a_running_page(explore):
    script = "let kept = []; b.onclick = () => kept.push(1)"
    seen = await explore(page(WORKS + SPINNER + BUTTON, script), Probes())
    assert {step.effect for step in seen.trace.steps if step.episode == "twin"} == {""}


async def test_a_game_is_started_and_played(explore):
    script = """let x = 0, held = false;
    onkeydown = (e) => held = e.key === "ArrowRight"; onkeyup = () => held = false;
    function steer() { x += 3 }
    function loop() { if (held) steer(); c.getContext("2d").fillRect(x, 0, 5, 5); requestAnimationFrame(loop) }
    b.onclick = () => { b.remove(); loop() }"""
    seen = await explore(page(BUTTON + '<canvas id="c"></canvas>', script), Probes())
    assert seen.trace.function_coverage == 1
    assert found(seen) == []
