"""A box is too small for its text."""

from evalray.core.findings import FindingKind
from evalray.stages.explore.sight import as_seen

CLIPPED_TEXT = FindingKind(
    name="clipped_text",
    explanation="A box cuts its text off, with no ellipsis and no way to see the rest",
    hint="Let the box grow, wrap or scroll",
    cost=0.2,
    breaks=(),
    shows_moves=True,
    element_is="content",
    rank=52,
)

in_sight = as_seen
