"""Part of the page is out of reach."""

from evalray.core.findings import FindingKind
from evalray.stages.explore.sight import as_seen

OFFSCREEN_CONTENT = FindingKind(
    name="offscreen_content",
    explanation="Text or a button lies off the screen, and cannot be scrolled to",
    hint="Let the page scroll, or fit the content to the screen",
    cost=0.3,
    breaks=(),
    shows_moves=True,
    element_is="content",
    rank=53,
)

in_sight = as_seen
