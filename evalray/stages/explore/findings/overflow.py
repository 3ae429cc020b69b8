"""The page is wider than the screen."""

from evalray.browser.journal import clipped
from evalray.browser.tab import Tab
from evalray.core.findings import Finding, FindingKind
from evalray.stages.explore.sight import as_seen

OVERFLOW = FindingKind(
    name="overflow",
    explanation=(
        "The page scrolls sideways by over 4 px, once for each viewport; or a phone cuts text off at the side"
    ),
    hint="Let the cited element shrink or wrap, in place of a fixed width",
    cost=0.25,
    breaks=(),
    may_follow_missing_script=False,
    minor=True,
    element_is="content",
    hint_in_prompt=False,
    rank=50,
)

in_sight = as_seen


async def in_viewport(tab: Tab, step: int) -> list[Finding]:
    if not (found := await tab.call("inspect.overflow")):
        return []
    detail = f"the page is {found['width']} px wide in a {tab.viewport[0]} px viewport, and scrolls sideways"
    picture = None
    if found["top"] > tab.viewport[1] / 2:  # the step's own picture would hardly show it
        await tab.call("inspect.scrollTo", found["scrolled"] + found["top"] - tab.viewport[1] / 3)
        picture = tab.visit.journal.keep((await tab.screenshot()).jpeg)
        await tab.call("inspect.scrollTo", found["scrolled"])
    return [OVERFLOW.finding(step, detail, element=clipped(found["element"] or "html", 300), screenshot=picture)]
