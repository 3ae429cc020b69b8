"""A library shows its complaint in place of its work."""

from evalray.core.findings import FindingKind
from evalray.stages.explore.sight import as_seen

LIBRARY_ERROR = FindingKind(
    name="library_error",
    explanation="Mermaid, KaTeX, MathJax or a like library shows its error message",
    hint="Correct the syntax of what the library is given",
    cost=0.4,
    shows_moves=True,
    element_is="content",
    rank=31,
)

in_sight = as_seen
