"""A place for a drawing or a chart never shows one."""

import re

from evalray.core.findings import Finding, FindingKind
from evalray.stages.explore.detectors import FinishedWalk
from evalray.stages.explore.findings.blank_page import BLANK_PAGE
from evalray.stages.explore.sight import Doubt, as_seen, cite, sight_of

EMPTY_CANVAS = FindingKind(
    name="empty_canvas",
    explanation="A canvas, an SVG picture or a chart stays empty in the whole walk, or is drawn at `NaN`",
    hint="Find why nothing is drawn: a function that is never called, a value that is no number, or a size of 0",
    cost=0.5,
    element_is="content",
    rank=21,
)

# What such an app draws comes from a person's file, voice or camera, or is out of our sight.
_DRAWS_UNSEEN = re.compile(
    r"""type=\W?file|FileReader|getUserMedia|getDisplayMedia|[aA]nalyser|transferControlToOffscreen|navigator\.gpu"""
)

in_sight = as_seen


async def empty_drawings(walk: FinishedWalk) -> list[Doubt]:
    """Those that no wait and no move has filled."""
    doubts = [doubt for doubt in sight_of(walk.tab).doubts.get(EMPTY_CANVAS.name, {}).values() if doubt.screenshot]
    journal = walk.tab.visit.journal
    lacks_data = any(request.source == "unavailable" for request in journal.requests.values())
    if not doubts or lacks_data or _DRAWS_UNSEEN.search(walk.code.page) or await walk.found(BLANK_PAGE):
        return []
    # The walk cannot guess every text that an app wants. That may be why some code never ran, if nothing threw.
    failed = any(log.kind == "exception" for log in journal.logs.values())
    unreached = not failed and not walk.code.all_ran(walk.seen.ran)
    return [doubt for doubt in doubts if not (unreached and doubt.sighting.awaits_text)]


async def after_walk(walk: FinishedWalk) -> list[Finding]:
    doubts = await empty_drawings(walk)
    if not doubts:
        lost = [log for log in walk.tab.visit.journal.logs.values() if log.kind == "nan"]
        return [EMPTY_CANVAS.finding(log.step, log.text, element=log.text.split()[0]) for log in lost[:1]]
    if any(doubt.sighting.main for doubt in doubts):
        return []
    return [cite(EMPTY_CANVAS, doubts[0].step, doubts[0].sighting, doubts[0].screenshot, walk.tab)]
