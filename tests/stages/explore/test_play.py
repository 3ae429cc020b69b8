"""What only playing or watching shows: keys, the camera, and scenes that stand still or lose their objects."""

import pytest

from evalray.core.outcomes import HarnessFault
from evalray.core.samples import App
from evalray.core.tasks import Task
from evalray.stages.explore import Probes
from evalray.stages.explore.findings.lost_object import count_lost
from evalray.stages.explore.play.openings import named_in
from support.pages import WORKS, found, page

BRIEFLY = Probes(steps=3)
CANVAS = '<canvas id="c" width="200" height="100"></canvas>'
LOOP = """const pen = c.getContext("2d"), held = {{}}; let x = 50, y = 50, speed = 3;
(function frame() {{
  {step};
  pen.clearRect(0, 0, 200, 100); pen.fillRect(0, 95, 200, 5); pen.beginPath(); pen.arc(x, y, 9, 0, 7); pen.fill();
  requestAnimationFrame(frame);
}})();"""
KEYS = "onkeydown = onkeyup = (event) => (held[event.key] = event.type === 'keydown');"
THREE = '<script src="https://cdn.jsdelivr.net/npm/three@0.128.0/build/three.min.js"></script>'
WALKER = """const view = new THREE.WebGLRenderer({{canvas: c}}), scene = new THREE.Scene(), held = {{}};
const eye = new THREE.PerspectiveCamera();
scene.add(new THREE.GridHelper(40, 40)); eye.position.y = 1; eye.rotation.order = "{order}";
onclick = () => c.requestPointerLock();
onmousemove = (event) => {{
  if (!document.pointerLockElement) return;
  eye.rotation.y -= event.movementX / 400; eye.rotation.x -= {pitch} * event.movementY / 400;
}};
view.setAnimationLoop(() => {{
  const step = new THREE.Vector3(!!held.d - !!held.a, 0, {ahead} * (!!held.s - !!held.w)).multiplyScalar(0.05);
  eye.position.add(step.applyAxisAngle(eye.up, {follows} * eye.rotation.y));
  view.render(scene, eye);
}});"""
SOUND_WALKER = {"order": "YXZ", "pitch": 1, "ahead": 1, "follows": 1}


async def findings(explore, html, prompt):
    return found(await explore(html, BRIEFLY, task=Task(id="t", prompt=prompt)))


@pytest.mark.parametrize(
    ("prompt", "names"),
    [
        ("Usual WASD+mouse controls", ["W, A, S and D"]),
        ("用W/A/S/D或方向键移动", ["W, A, S and D", "the arrow keys"]),
        ("It was drawn with an arrow", []),
    ],
)
def test_the_keys_that_a_prompt_names(prompt, names):
    assert [steering.name for steering in named_in(prompt)] == names


@pytest.mark.parametrize(
    ("step", "expected"),
    [
        ("if (held.ArrowLeft && performance.now() > 3000) x--", []),  # only while held, and after a countdown
        ("if (held.a) x--", ["dead_keys"]),
        ("if (held.Left) x--", ["dead_keys", "unplayable"]),
    ],
)
@pytest.mark.slow
async def test_a_game_must_answer_the_keys_that_its_task_names(explore, step, expected):
    html = page(WORKS + CANVAS, LOOP.format(step=step) + KEYS)
    kinds = await findings(explore, html, "A game. Steer with the arrow keys")
    assert [kind.partition(" ")[0] for kind in kinds] == expected


@pytest.mark.slow
async def test_keys_are_not_accused_behind_a_menu_that_we_cannot_see(explore):
    menu = "let begun; c.onclick = (event) => (begun ||= event.offsetX < 9);"
    html = page(CANVAS, menu + LOOP.format(step="if (begun && held.w) y--") + KEYS)
    assert await findings(explore, html, "A game with WASD") == []


@pytest.mark.parametrize(
    ("faults", "expected"),
    [
        ({}, []),
        ({"ahead": -1, "pitch": -1}, ["moving the mouse down turns the view up", "w moves the view backwards"]),
        (
            {"follows": 0, "order": "XYZ"},
            [
                "after a turn, looking up or down tilts the horizon by 20 degrees",
                "after a turn, w moves 65 degrees away from where the view points",
            ],
        ),
    ],
)
@pytest.mark.slow
async def test_a_camera_must_go_where_a_player_expects(explore, cached_assets, faults, expected):
    start = '<button onclick="this.remove()">Start</button>'  # it locks the pointer far from the middle
    html = page(start + CANVAS + THREE, WALKER.format(**SOUND_WALKER | faults) + KEYS)
    try:
        await cached_assets.prefetch(App(files={"index.html": html.encode()}))
    except HarnessFault as fault:
        pytest.skip(f"needs the package registry: {fault}")
    exploration = await explore(html, BRIEFLY, task=Task(id="t", prompt="A first-person game with WASD"))
    assert sorted(finding.detail for finding in exploration.trace.findings) == expected


@pytest.mark.parametrize(
    ("step", "expected"),
    [
        ("if ((x += speed) > 190 || x < 10) speed = -speed", []),
        ("if (performance.now() > 2500) x = 100 + 80 * Math.sin(performance.now() / 300)", []),
        ("if ((x += speed) === 190) speed = -speed", ["lost_object"]),
        ("document.querySelector('h1').textContent = `Frame ${speed++}`", ["still_scene canvas#c"]),
    ],
)
@pytest.mark.slow
async def test_an_animation_must_move_and_keep_its_ball(explore, step, expected):
    assert await findings(explore, page(CANVAS, LOOP.format(step=step)), "An animation of a bouncing ball") == expected


@pytest.mark.parametrize(
    ("prompt", "step", "still"),
    [
        ("A simulation", "if (held.on) x++", False),
        ("A simulation", "x = held.on ? 60 : 50", False),  # one step for each click
        ("A simulation", "if (held.off) x++", True),
        ("A game", "if (held.off) x++", False),  # it may wait for something that we did not find
        ("A game", "if (held.on) x += pace", True),
    ],
)
@pytest.mark.slow
async def test_a_scene_with_controls_is_still_if_none_of_them_moves_it(explore, prompt, step, still):
    start = """<button onclick="held.on = true; this.textContent += '.'">Start</button>"""
    assert (
        "still_scene canvas#c" in await findings(explore, page(start + CANVAS, LOOP.format(step=step)), prompt)
    ) == still


@pytest.mark.parametrize(("frames", "expected"), [(100, []), (1e9, ["bad_value h1"])])
async def test_a_bad_value_in_a_loops_first_frames_is_no_fault(explore, frames, expected):
    slow = "for (let i = 0; i < 4000; i++) pen.fillRect(i, 0, 1, 1); x = (x + 1) % 99;"
    step = f"{slow} document.querySelector('h1').textContent = `FPS: ${{1 / (speed++ > {frames})}}`"
    assert await findings(explore, page(CANVAS, LOOP.format(step=step)), "An animation") == expected


async def test_a_short_animation_that_a_button_replays_is_not_frozen(explore):
    script = """function play() { let x = 0; (function step() {
      c.getContext("2d").fillRect(x, Math.random() * 90, 9, 9); x += 10; if (x < 100) requestAnimationFrame(step) })() }
    play()"""
    assert await findings(explore, page(CANVAS + '<button onclick="play()">Replay</button>', script), "Dots") == []


def test_circles_that_come_and_go_are_not_lost():
    def looks(*counts):
        return [{"9": {"all": every, "far": far}} for every, far in counts]

    assert count_lost(looks((3, 0), (3, 1), (3, 2), (3, 2), (3, 2))) == 1
    assert count_lost(looks((3, 0), (4, 1), (5, 2), (6, 3), (7, 4))) == 0  # sparks
    assert count_lost(looks((3, 1), (3, 1), (3, 0), (3, 1), (3, 1))) == 0  # put back
    assert count_lost(looks(*[(3, 3)] * 5)) == 0  # a world that is larger than the view


@pytest.mark.parametrize(
    ("behind", "expected"),
    [
        ("", ["invisible_lines canvas#c"]),
        ('<div style="position: fixed; inset: 0; z-index: -1; background: navy; pointer-events: none"></div>', []),
    ],
)
async def test_lines_must_differ_from_what_is_behind_them(explore, behind, expected):
    rings = """const pen = c.getContext("2d"); pen.fillRect(195, 195, 9, 9); pen.strokeStyle = "#fff8";
    for (const radius of [60, 120, 180]) pen.beginPath(), pen.arc(200, 200, radius, 0, 7), pen.stroke()"""
    html = page(f'{behind}<canvas id="c" width="400" height="400"></canvas>', rings)
    assert await findings(explore, html, "A diagram of rings") == expected


@pytest.mark.parametrize(
    ("style", "prompt", "expected"),
    [
        ("width: 900px; height: 500px", "A picture", ["unsized_canvas canvas#c"]),
        ("", "A full-screen picture", ["unsized_canvas canvas#c"]),
        ("", "A picture", []),
    ],
)
async def test_a_canvas_needs_a_size_of_its_own(explore, style, prompt, expected):
    html = page(f'<canvas id="c" style="{style}"></canvas>', 'c.getContext("2d").fillRect(9, 9, 99, 99)')
    assert await findings(explore, html, prompt) == expected
