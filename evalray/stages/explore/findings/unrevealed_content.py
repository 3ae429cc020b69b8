"""A section waits to fade in, and never does."""

from evalray.core.findings import Finding, FindingKind
from evalray.interaction.replay import open_app
from evalray.stages.explore.detectors import FinishedWalk
from evalray.stages.explore.findings.blank_page import BLANK_PAGE
from evalray.stages.explore.sight import as_seen, cite, sight_of

UNREVEALED_CONTENT = FindingKind(
    name="unrevealed_content",
    explanation="A section that should fade in stays invisible when it is scrolled to",
    hint="Make the script and the style agree on what reveals it, and check that the script runs",
    cost=0.5,
    element_is="content",
    rank=55,
)

_MAX_TRIED = 4
_WAITS_MS = (500, 1500, 4000)  # for a fade, a delay and a long introduction

in_sight = as_seen


async def after_walk(walk: FinishedWalk) -> list[Finding]:
    """No move has shown these sections. Each now gets what it waits for: the middle of the screen, and time."""
    tab, sight = walk.tab, sight_of(walk.tab)
    doubts = sight.doubts.get(UNREVEALED_CONTENT.name, {})
    if not doubts or await walk.found(BLANK_PAGE):
        return []
    await open_app(tab)
    for key in list(doubts)[:_MAX_TRIED]:
        for ms in _WAITS_MS:
            await sight.examine(tab, walk.first_step, {UNREVEALED_CONTENT: as_seen})
            if key not in doubts or not await tab.call("inspect.scrollToHidden", key):
                break
            await tab.react()
            await tab.advance(ms)
        else:
            await sight.examine(tab, walk.first_step, {UNREVEALED_CONTENT: as_seen})
            if doubt := doubts.get(key):
                return [cite(UNREVEALED_CONTENT, doubt.step, doubt.sighting, await tab.screenshot(), tab)]
    return []
