"""The app is a drawing, and the drawing is empty."""

from evalray.core.findings import Finding, FindingKind
from evalray.stages.explore.detectors import FinishedWalk
from evalray.stages.explore.findings.empty_canvas import empty_drawings
from evalray.stages.explore.sight import cite

EMPTY_SCENE = FindingKind(
    name="empty_scene",
    explanation="As `empty_canvas`, where it takes 40% of the screen or more and the page has little else",
    hint="Find why nothing is drawn: an error, a value that is no number, a camera that faces away, or no light",
    cost=0,
    usable=0.25,
    usable_note="its scene is empty",
    element_is="content",
    rank=105,
)


async def after_walk(walk: FinishedWalk) -> list[Finding]:
    scenes = [doubt for doubt in await empty_drawings(walk) if doubt.sighting.main]
    return [cite(EMPTY_SCENE, doubt.step, doubt.sighting, doubt.screenshot, walk.tab) for doubt in scenes[:1]]
