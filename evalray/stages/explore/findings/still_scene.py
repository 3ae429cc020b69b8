"""The task asks for an animation, and its canvas never changes."""

import re

from evalray.core.findings import Finding, FindingKind
from evalray.core.tasks import Task
from evalray.core.wording import asks_for_motion
from evalray.stages.explore.activity import record
from evalray.stages.explore.detectors import FinishedWalk
from evalray.stages.explore.findings.blank_page import BLANK_PAGE
from evalray.stages.explore.findings.empty_scene import EMPTY_SCENE
from evalray.stages.explore.play.scene import main_canvas
from evalray.stages.explore.play.scripts import SCENE
from evalray.stages.explore.probes.controls import histories, uses

STILL_SCENE = FindingKind(
    name="still_scene",
    explanation="The task asks for an animation, the page is a canvas, and nothing on it moves in 10 seconds",
    hint="Start the loop, and draw each frame from values that it changes",
    cost=0,
    usable=0.25,
    usable_note="its animation does not move",
    breaks=("code", "motion"),
    rank=106,
)

_SAYS_SO = re.compile(r"animat|动画", re.I)
_HAS_A_LOOP = re.compile(r"requestAnimationFrame|setAnimationLoop|setInterval")
_GLANCE_MS = 510  # the slowest pages get two frames a second
_WAITS_MS = (50, 460, 990, 2500, 6000)  # uneven, so that no cycle is met at one phase


def reads(task: Task) -> object:
    return asks_for_motion(task.prompt or ""), bool(_SAYS_SO.search(task.prompt or ""))


async def after_walk(walk: FinishedWalk) -> list[Finding]:
    tab, prompt = walk.tab, walk.task.prompt or ""
    # "A diagram of an orbit" may be meant to stand still, unless the app itself tries to move it.
    if not asks_for_motion(prompt) or not (_SAYS_SO.search(prompt) or _HAS_A_LOOP.search(walk.code.page)):
        return []
    if uses(walk.seen) or histories(walk.seen) or any(attempt.responded for attempt in walk.seen.attempts):
        return []  # it may be waiting for a start, or move only under the pointer
    canvas = await main_canvas(tab)
    if not (canvas and canvas.alone and canvas.is_the_app) or await _moves(walk, (0, _GLANCE_MS)):
        return []
    if await walk.found(BLANK_PAGE, EMPTY_SCENE):
        return []
    await tab.load()
    moves = await _moves(walk, _WAITS_MS)
    step = await record(tab, "play", "wait", screenshot=None if moves else await tab.screenshot())
    detail = "the picture is the same after 10 s as at the start"
    return [] if moves else [STILL_SCENE.finding(step.step, detail, element=canvas.element)]


async def _moves(walk: FinishedWalk, waits: tuple[int, ...]) -> bool:
    seen = set()
    for wait in waits:
        await walk.tab.advance(wait)
        seen.add(await walk.tab.call("scene.signature", script=SCENE))
        if len(seen) > 1:
            return True
    return False
