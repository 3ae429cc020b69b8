"""Two texts are in one place."""

from evalray.core.findings import FindingKind
from evalray.stages.explore.sight import as_seen

OVERLAPPING_TEXT = FindingKind(
    name="overlapping_text",
    explanation="Texts are printed over each other, or a fixed bar hides the top of the page",
    hint="Give each text room of its own, in place of fixed positions or heights",
    cost=0.2,
    breaks=(),
    shows_moves=True,
    element_is="content",
    rank=51,
)

in_sight = as_seen
