"""In a three.js scene, a key or the mouse moves the view another way than a player expects."""

import re

from evalray.browser.tab import Tab
from evalray.core.findings import Finding, FindingKind
from evalray.core.tasks import Task
from evalray.interaction import inputs
from evalray.interaction.effects import SETTLE_MS
from evalray.interaction.replay import open_app
from evalray.stages.explore.activity import record
from evalray.stages.explore.detectors import FinishedWalk
from evalray.stages.explore.play.camera import Camera, Look, turn
from evalray.stages.explore.play.openings import Steering, middle, named_in, start_button

WRONG_DIRECTION = FindingKind(
    name="wrong_direction",
    explanation="In a three.js scene, the keys or the mouse move the view the wrong way, or tilt its horizon",
    hint="Move along the camera's own forward (its -Z) and right, check each sign, and rotate in the order YXZ",
    dimension="interaction",
    cost=0.2,
    breaks=("controls",),
    rank=62,
)

# There a tilted horizon and a mouse that works like a stick are meant.
_FLIES = re.compile(r"invert|fl(?:y|ight)|\b(?:air)?plane\b|aircraft|space ?(?:ship|craft)|飞|反转", re.I)
# All in degrees.
_REVERSED = 150
_ASTRAY = 50  # more than the diagonal of an isometric view
_NOTICED = 1
_TILTED = 5
_LEVEL = 0.5
_WIDE_TURN = 65
_NUDGE = 100  # pixels


def reads(task: Task) -> object:
    prompt = task.prompt or ""
    return bool(_FLIES.search(prompt)), [steering.name for steering in named_in(prompt)]


async def after_walk(walk: FinishedWalk) -> list[Finding]:
    tab, prompt = walk.tab, walk.task.prompt or ""
    named = named_in(prompt) or named_in(walk.code.page)
    if not named or "PerspectiveCamera" not in walk.code.page or _FLIES.search(prompt):
        return []
    camera = Camera(tab)
    await camera.pose()  # so that the next load has the script
    await open_app(tab, start_button(walk.seen))
    await camera.place_pointer(middle(tab))
    await inputs.click(tab, middle(tab))
    await tab.advance(SETTLE_MS)
    faults: dict[str, str] = {}
    if await camera.at_rest():
        faults = await _reversed_keys(camera, named[0])
        faults |= await _after_turning(camera, tab, named[0], keys_are_right=not faults)
    screenshot = await tab.screenshot() if faults else None
    step = await record(tab, "play", "key", detail="walk, turn, and walk again", screenshot=screenshot)
    return [WRONG_DIRECTION.finding(step.step, detail, element=element) for element, detail in faults.items()]


async def _error(camera: Camera, there: str, back: str, expected: float) -> float:
    """By how much both keys of a pair miss. A wall can deflect one, and they go twice since it can also stop one."""
    await camera.step(there)
    steps = [(await camera.step(back), expected + 180), (await camera.step(there), expected)]
    errors = [0 if actual is None else abs(turn(wanted, actual)) for actual, wanted in steps]
    return min(errors)


async def _reversed_keys(camera: Camera, keys: Steering) -> dict[str, str]:
    pairs = ((keys.up, keys.down, 0, "backwards"), (keys.right, keys.left, 90, "to the left"))
    wrong = [
        f"{there} moves the view {way}"
        for there, back, expected, way in pairs
        if await _error(camera, there, back, expected) > _REVERSED
    ]
    return {"keyboard": ", and ".join(wrong)} if wrong else {}


async def _after_turning(camera: Camera, tab: Tab, keys: Steering, *, keys_are_right: bool) -> dict[str, str]:
    """Turn to the right, walk again, and look down."""
    x, y = middle(tab)
    locked = await camera.has_the_pointer()
    nudge, dragging = await camera.look((x, y), (x + _NUDGE, y), dragging=False), False
    if nudge and abs(nudge.yaw) < _NOTICED:
        nudge, dragging = await camera.look((x + _NUDGE, y), (x + 2 * _NUDGE, y), dragging=True), True
        x += _NUDGE
    if not nudge or abs(nudge.yaw) < _NOTICED or not nudge.in_place:
        return {}
    far = min(x + _NUDGE * _WIDE_TURN / abs(nudge.yaw), tab.viewport[0] - 1)
    await camera.look((x + _NUDGE, y), (far, y), dragging=dragging)
    faults = {}
    if keys_are_right and (error := await _error(camera, keys.up, keys.down, 0)) > _ASTRAY:
        faults["keyboard"] = f"after a turn, {keys.up} moves {error:.0f} degrees away from where the view points"
    if down := await camera.look((far, y), (far, y + _NUDGE * 1.5), dragging=dragging):
        faults |= _mouse_faults(nudge, down, locked=locked)
    return faults


def _mouse_faults(right: Look, down: Look, *, locked: bool) -> dict[str, str]:
    """A free pointer may be meant to pull the scene along, so only a locked one has a right direction."""
    faults = {}
    tilt = abs(down.after.roll)
    if abs(right.before.roll) < _LEVEL and tilt > _TILTED:
        faults["horizon"] = f"after a turn, looking up or down tilts the horizon by {tilt:.0f} degrees"
    wrong = ["moving the mouse to the right turns the view to the left"] * (right.yaw < 0)
    wrong += ["moving the mouse down turns the view up"] * (down.pitch > _NOTICED and not faults)
    return faults | ({"mouse": ", and ".join(wrong)} if wrong and locked else {})
