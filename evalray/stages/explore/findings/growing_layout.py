"""The layout never settles."""

from evalray.core.findings import FindingKind
from evalray.stages.explore.sight import as_seen

GROWING_LAYOUT = FindingKind(
    name="growing_layout",
    explanation="A chart or the page keeps growing taller, though nothing is added",
    hint="Put the chart alone in a box of a fixed height, so that neither follows the size of the other",
    cost=0.5,
    element_is="content",
    rank=49,
)

in_sight = as_seen
