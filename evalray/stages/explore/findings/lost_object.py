"""A ball that should bounce leaves the picture for good."""

import re

from evalray.browser.budget import over_budget
from evalray.browser.cdp import Json
from evalray.core.findings import Finding, FindingKind
from evalray.core.tasks import Task
from evalray.interaction.replay import make_move, prepare
from evalray.stages.explore.activity import record
from evalray.stages.explore.detectors import FinishedWalk
from evalray.stages.explore.play.openings import asks_for_a_game, start_button
from evalray.stages.explore.play.scripts import SCENE

LOST_OBJECT = FindingKind(
    name="lost_object",
    explanation="The task asks for bouncing or for balls in a container, and a circle leaves its canvas for good",
    hint="Put an object back on the inner side of a wall that it has crossed, and take smaller steps at high speed",
    cost=0.5,
    breaks=("code", "motion"),
    rank=22,
)

# Two balls that only collide with each other may be meant to roll away.
_BOUNCES = re.compile(
    r"bounc|colli[ds][^.\n]{0,40}\b(?:wall|edge|boundar)|\bballs?\b[^.\n]{0,120}\b(?:\w+agon|inside an?|in a box)\b"
    r"|弹跳|反弹|弹球|[壁墙界].{0,6}碰撞",
    re.I,
)
_MAY_LEAVE = re.compile(r"\bgaps?\b|opening|\bholes?\b|orbit|planet|galax|projectile|缺口|开口|行星|星系|抛", re.I)
_FIRST_LOOK_MS = 100
_LOOK_EVERY_MS = 1000
_LOOKS = 20
_FOR_GOOD = 4  # looks in a row, in which an app that puts a lost ball back would have


def reads(task: Task) -> object:
    return _must_stay(task.prompt or "")


def _must_stay(prompt: str) -> bool:
    """In a game, a lost ball is how it ends."""
    return bool(_BOUNCES.search(prompt)) and not (_MAY_LEAVE.search(prompt) or asks_for_a_game(prompt))


async def after_walk(walk: FinishedWalk) -> list[Finding]:
    tab = walk.tab
    loops = any(survey.looping for survey in walk.seen.surveys)
    if not (loops and reads(walk.task) and await tab.call("scene.main", script=SCENE)):
        return []
    await tab.load()
    await tab.call("scene.watchCircles", script=SCENE)
    for press in () if walk.seen.surveys[0].looping else start_button(walk.seen):
        if aim := await prepare(tab, press.move, 0):
            await make_move(tab, press.move, 0, aim.point)
    await tab.advance(_FIRST_LOOK_MS)
    looks: list[Json] = [await tab.call("scene.circles", script=SCENE) or {}]
    lost = 0
    while len(looks) < _LOOKS and not lost and not over_budget(tab, "its animation was watched for less long"):
        await tab.advance(_LOOK_EVERY_MS)
        looks.append(await tab.call("scene.circles", script=SCENE) or {})
        lost = count_lost(looks)
    step = await record(tab, "play", "wait", screenshot=await tab.screenshot() if lost else None)
    detail = f"{lost} of its circles left the view, and had not come back after {tab.now / 1000:.0f} s"
    return [LOST_OBJECT.finding(step.step, detail)] if lost else []


def count_lost(looks: list[Json]) -> int:
    """Circles are known by their radius. Where their number changes, they are sparks, or are being replaced."""
    if len(looks) < _FOR_GOOD:
        return 0
    lost = 0
    for radius, first in looks[0].items():
        if not first["far"] and all(look.get(radius, {}).get("all") == first["all"] for look in looks):
            lost += min(look[radius]["far"] for look in looks[-_FOR_GOOD:])
    return lost
