"""Text has the colour of its background."""

import io

import numpy as np
from PIL import Image

from evalray.browser.pictures import Screenshot
from evalray.browser.tab import Tab
from evalray.core.findings import FindingKind
from evalray.stages.explore.sight import Sighting

INVISIBLE_TEXT = FindingKind(
    name="invisible_text",
    explanation="Text has its background's colour, or so nearly that the contrast is under 1.25",
    hint="Give the text a colour that stands out from what is behind it",
    cost=0.35,
    breaks=(),
    shows_moves=True,
    element_is="content",
    rank=54,
)

_FAINT = 20  # of 255, in any channel: JPEG's noise and a gentle gradient stay below it
_STRAY = 0.03  # the share of edges that the rim of a box may add


def in_sight(sighting: Sighting, screenshot: Screenshot, tab: Tab) -> bool:
    """A shadow, an outline or something behind the text may show it after all."""
    left, top, right, bottom = (max(0, round(edge)) for edge in sighting.box)
    pixels = np.asarray(Image.open(io.BytesIO(screenshot.jpeg)).convert("RGB"), dtype=np.int16)[top:bottom, left:right]
    if min(pixels.shape) < 3:
        return False
    # Letters make edges along a row, and a gradient makes none.
    edges = np.abs(pixels[:, 2:] - pixels[:, :-2]).max(axis=2) > _FAINT + sighting.trace
    return bool(edges.mean() < _STRAY)
