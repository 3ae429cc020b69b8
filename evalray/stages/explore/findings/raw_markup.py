"""Source shows in place of what it stands for."""

from evalray.core.findings import FindingKind
from evalray.stages.explore.sight import as_seen

RAW_MARKUP = FindingKind(
    name="raw_markup",
    explanation="TeX, an escape, HTML, Markdown, a template or wrongly decoded text shows as it was written",
    hint="Have it rendered, also after each update, or write the characters themselves",
    cost=0.25,
    shows_moves=True,
    element_is="content",
    rank=32,
)

in_sight = as_seen
