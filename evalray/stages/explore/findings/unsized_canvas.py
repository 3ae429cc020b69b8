"""A canvas was never given a size, so it has the browser's 300 by 150 pixels."""

import re

from evalray.core.findings import Finding, FindingKind
from evalray.core.samples import App
from evalray.core.tasks import Task
from evalray.core.traces import Trace
from evalray.stages.explore.causes import NOTHING_DRAWN
from evalray.stages.explore.detectors import FinishedWalk
from evalray.stages.explore.play.scene import main_canvas

UNSIZED_CANVAS = FindingKind(
    name="unsized_canvas",
    explanation="A canvas keeps the default 300x150 pixels, and is stretched to twice that or should fill the screen",
    hint="Set the canvas's `width` and `height`. A size in CSS only stretches its pixels",
    cost=0.25,
    element_is="content",
    rank=37,
)

_DEFAULT = (300, 150)
_FILLS_THE_SCREEN = re.compile(r"full[ -]?(?:screen|window|page)|(?:whole|entire) (?:screen|window|page)|全屏", re.I)


def reads(task: Task) -> object:
    return bool(_FILLS_THE_SCREEN.search(task.prompt or ""))


async def after_walk(walk: FinishedWalk) -> list[Finding]:
    canvas = await main_canvas(walk.tab) if await walk.tab.call("canvas.paintsSoFar") else None
    if not canvas or canvas.sized or not canvas.drawn:
        return []
    width, height = canvas.shown_size
    if width >= 2 * _DEFAULT[0] and height >= 2 * _DEFAULT[1]:
        detail = f"its 300x150 pixels are stretched to {width}x{height}"
    elif canvas.shown_size == _DEFAULT and canvas.is_the_app and reads(walk.task):
        detail = "the task asks for the full screen, and it is 300x150"
    else:
        return []
    return [UNSIZED_CANVAS.finding(walk.first_step, detail, element=canvas.element)]


def explains(cause: Finding, other: Finding, trace: Trace, app: App) -> bool:
    """What is drawn beyond its 300x150 pixels never shows."""
    return other.kind in NOTHING_DRAWN and other.element in (None, cause.element)
