"""A canvas has lines or lettering in the colour of what is behind it."""

import io

from PIL import Image, ImageStat

from evalray.browser.tab import Tab
from evalray.core.findings import Finding, FindingKind
from evalray.interaction.actions.page import OPENING_MS
from evalray.stages.explore.play.scripts import SCENE

INVISIBLE_LINES = FindingKind(
    name="invisible_lines",
    explanation="Lines or lettering on a canvas have the colour of the page behind it",
    hint="Give the page or the canvas the background that the drawing was made for",
    cost=0.25,
    element_is="content",
    rank=36,
)

_LEAST_PIXELS = 1000  # about one line across the screen
_HIDDEN = 0.8  # of the spots; the others may lie beside something that shows
_NEAR = 3  # pixels
_ALIKE = 8  # of 255, with room for the screenshot's compression


async def in_state(tab: Tab, step: int) -> list[Finding]:
    """Only before any move, since an eraser draws such lines on purpose."""
    if tab.now > OPENING_MS or not await tab.call("canvas.paintsSoFar"):
        return []
    if not (lines := await tab.call("scene.hiddenLines", _LEAST_PIXELS, script=SCENE)):
        return []
    screenshot = await tab.screenshot()
    picture = Image.open(io.BytesIO(screenshot.jpeg)).convert("RGB")
    hidden = [_is_plain(picture, spot, lines["colour"]) for spot in lines["spots"]]
    if screenshot.flat or sum(hidden) < _HIDDEN * len(hidden):
        return []
    colour = "#" + bytes(round(level) for level in lines["colour"]).hex()
    detail = f"it has lines or lettering in {colour}, on a background of the same colour"
    kept = tab.visit.journal.keep(screenshot.jpeg)
    return [INVISIBLE_LINES.finding(step, detail, element=lines["element"], screenshot=kept)]


def _is_plain(picture: Image.Image, spot: list[float], colour: list[float]) -> bool:
    x, y = map(round, spot)
    ranges = ImageStat.Stat(picture.crop((x - _NEAR, y - _NEAR, x + _NEAR, y + _NEAR))).extrema
    return all(abs(end - level) <= _ALIKE for ends, level in zip(ranges, colour, strict=True) for end in ends)
