"""The task asks for something that moves, and its canvas never changes."""

import re

from evalray.browser.budget import FOR_THE_WALK, over_budget
from evalray.browser.tab import Tab
from evalray.core.findings import Finding, FindingKind
from evalray.core.tasks import Task
from evalray.core.wording import asks_for_a_simulation, asks_for_motion
from evalray.interaction.moves import Played, Route
from evalray.interaction.replay import make_move, open_app, prepare
from evalray.stages.explore.activity import record
from evalray.stages.explore.detectors import FinishedWalk
from evalray.stages.explore.findings.blank_page import BLANK_PAGE
from evalray.stages.explore.findings.empty_scene import EMPTY_SCENE
from evalray.stages.explore.findings.stuck_screen import STUCK_SCREEN
from evalray.stages.explore.play.openings import asks_for_a_game, may_draw_its_menu, start_button
from evalray.stages.explore.play.scene import MainCanvas, main_canvas
from evalray.stages.explore.play.scripts import SCENE

STILL_SCENE = FindingKind(
    name="still_scene",
    explanation=(
        "The task asks for an animation or a simulation, or for a game that then throws, and its canvas is the same "
        "after 10 seconds and after every move"
    ),
    hint="Start the loop, and draw each frame from values that it changes",
    cost=0,
    usable=0.25,
    usable_note="its scene does not move",
    breaks=("code", "motion"),
    rank=106,
)

_SAYS_SO = re.compile(r"animat|动画", re.I)
_HAS_A_LOOP = re.compile(r"requestAnimationFrame|setAnimationLoop|setInterval")
_GLANCE_MS = 510  # most slow pages get two frames a second
_WAITS_MS = (50, 460, 990, 2500, 6000)  # uneven, so that no cycle is met at one phase
_LEAST_SHARE = 0.15  # of the screen, for a canvas among controls and text
_MAX_MOVES = 80  # an app with more is about its controls


def reads(task: Task) -> object:
    prompt = task.prompt or ""
    asks = (asks_for_motion, asks_for_a_simulation, asks_for_a_game, _SAYS_SO.search)
    return [bool(says(prompt)) for says in asks]


async def after_walk(walk: FinishedWalk) -> list[Finding]:
    tab, attempts = walk.tab, walk.seen.attempts
    if not _should_move(walk) or len(attempts) > _MAX_MOVES or any("canvas" in (a.channels or ()) for a in attempts):
        return []
    canvas, routes = await main_canvas(tab), _routes(walk)
    if not (canvas and canvas.alone and (_is_the_stage(canvas) if routes else canvas.is_the_app)):
        return []
    if await _moves(tab, (_GLANCE_MS,)) or await walk.found(BLANK_PAGE, EMPTY_SCENE, STUCK_SCREEN):
        return []
    await tab.load()
    await tab.advance(_WAITS_MS[0])
    if await _moves(tab, _WAITS_MS[1:]):
        return []
    screenshot, pixels = await tab.screenshot(), await tab.call("scene.pixels", script=SCENE)
    for route in routes:
        if over_budget(tab, "its scene was not tried with every move", FOR_THE_WALK):
            return []
        if await _wakes(tab, route, pixels):
            return []
    step = await record(tab, "play", "wait", screenshot=screenshot)
    detail = "the picture is the same after 10 s as at the start" + ", and no move changes it" * bool(routes)
    return [STILL_SCENE.finding(step.step, detail, element=canvas.element)]


def _should_move(walk: FinishedWalk) -> bool:
    """A diagram of an orbit may be meant to stand still, unless the app itself tries to move it."""
    prompt, seen = walk.task.prompt or "", walk.seen
    loops = bool(_HAS_A_LOOP.search(walk.code.page))
    threw = any(log.kind == "exception" for log in walk.tab.visit.journal.logs.values())
    # Without an error to explain it, the picture may be waiting for something that we did not reach.
    if not threw and _routes(walk) and (seen.hindered or may_draw_its_menu(walk.code)):
        return False
    if asks_for_motion(prompt):
        return loops or bool(_SAYS_SO.search(prompt))
    return loops and (asks_for_a_simulation(prompt) or (threw and asks_for_a_game(prompt)))


def _is_the_stage(canvas: MainCanvas) -> bool:
    """And not a backdrop, or a layer for confetti."""
    return canvas.drawn and canvas.on_top and (canvas.is_the_app or canvas.share >= _LEAST_SHARE)


def _routes(walk: FinishedWalk) -> list[Route]:
    """All the walk's moves, and Start by itself, since the walk may have paused before anything moved."""
    routes: list[Route] = []
    for attempt in walk.seen.attempts:
        if routes and [played.move for played in attempt.route[: len(routes[-1])]] == [p.move for p in routes[-1]]:
            routes.pop()
        routes.append((*attempt.route, Played(attempt.move, attempt.turn, 0)))
    used = [route for route in routes if any(played.move.kind != "wait" for played in route)]
    return [*filter(None, [start_button(walk.seen)]), *used]


async def _wakes(tab: Tab, route: Route, pixels: object) -> bool:
    await open_app(tab)
    for played in route:
        if aim := await prepare(tab, played.move, played.turn):
            await make_move(tab, played.move, played.turn, aim.point)
        await tab.advance(_GLANCE_MS)
        if await tab.call("scene.pixels", script=SCENE) != pixels:
            return True
    return await _moves(tab, _WAITS_MS[1:])


async def _moves(tab: Tab, waits: tuple[int, ...]) -> bool:
    before = await tab.call("scene.signature", script=SCENE)
    for wait in waits:
        if "worker" in tab.visit.journal.real_time:
            await tab.page.let_run(min(wait, _GLANCE_MS) / 1000)  # its timers keep real time
        await tab.advance(wait)
        if await tab.call("scene.signature", script=SCENE) != before:
            return True
    return False
