"""The page is bare, though its author meant it to be styled."""

import re

from evalray.browser.pictures import Screenshot
from evalray.browser.tab import Tab
from evalray.core.findings import FindingKind
from evalray.stages.explore.sight import Sighting

UNAPPLIED_STYLES = FindingKind(
    name="unapplied_styles",
    explanation="The page's Tailwind or Bootstrap classes, or its own style sheet, never apply",
    hint="Link or import the style sheet, and set up the tool that compiles it",
    cost=0.5,
    rank=41,
)

_RULE = re.compile(rb"\.([a-zA-Z][\w-]*)\s*\{\s*[a-z-]+\s*:")


def in_sight(sighting: Sighting, screenshot: Screenshot, tab: Tab) -> bool:
    """Classes that no rule names are a fault only if the app's source has rules for them."""
    if not sighting.classes:
        return True
    written = {name.decode() for body in tab.visit.app.source.values() for name in _RULE.findall(body)}
    return len(written.intersection(sighting.classes)) >= max(3, len(sighting.classes) / 2)
