"""A game that is steered by keys answers to none."""

import re

from evalray.core.findings import Finding, FindingKind
from evalray.core.tasks import Task
from evalray.stages.explore.detectors import FinishedWalk
from evalray.stages.explore.findings.dead_keys import DEAD_KEYS, ignored
from evalray.stages.explore.play.openings import STEERINGS, asks_for_a_game, named_in
from evalray.stages.explore.probes.controls import histories

UNPLAYABLE = FindingKind(
    name="unplayable",
    explanation="A game has `dead_keys`, and no other way to steer",
    hint="Make the player move when the keys are held",
    cost=0,
    usable=0.25,
    usable_note="the game cannot be played",
    breaks=("controls",),
    rank=104,
)

_ANOTHER_WAY = re.compile(
    r"\bor\b[^.\n]{0,30}\b(?:mouse|touch|swip|drag|click|tap)|\b(?:mouse|touch|swip|drag|click|tap)[^.\n]{0,30}\bor\b"
    r"|或.{0,6}(?:鼠标|触|滑|点击)|(?:鼠标|触|滑|点击).{0,6}或",
    re.I,
)
_MENU = 3  # working controls. With more, some may be a board or a pad on the screen


def reads(task: Task) -> object:
    return bool(_ANOTHER_WAY.search(task.prompt or ""))


async def after_walk(walk: FinishedWalk) -> list[Finding]:
    prompt = walk.task.prompt or ""
    if not asks_for_a_game(prompt) or _ANOTHER_WAY.search(prompt) or not (dead := await walk.found(DEAD_KEYS)):
        return []
    if sum(control.responded for control in histories(walk.seen)) > _MENU:
        return []
    others = [steering for steering in STEERINGS if steering not in named_in(prompt)]
    if await ignored(walk, others) is None:
        return []
    return [UNPLAYABLE.finding(dead[0].step, "neither the arrow keys nor W, A, S and D steer the game")]
