"""The page shows nothing."""

from evalray.browser.pictures import Screenshot
from evalray.core.findings import Finding, FindingKind
from evalray.stages.explore.detectors import FinishedWalk

BLANK_PAGE = FindingKind(
    name="blank_page",
    explanation="There is nothing to see, and nothing responds",
    hint="Find what stops the first render: an error, a missing script, or a style that hides the page",
    cost=0,
    usable=0,
    usable_note="the page is blank",
    hint_in_prompt=False,
    rank=110,
)

NO_CONTENT = "the page has no text, picture or control"


async def after_walk(walk: FinishedWalk) -> list[Finding]:
    """The app has had all the time that it asked for, and every move that it listened for."""
    if not any(survey.content for survey in walk.seen.surveys):
        return [BLANK_PAGE.finding(walk.first_step, NO_CONTENT)]
    if any("canvas" in (attempt.channels or ()) for attempt in walk.seen.attempts):
        return []  # an empty sheet to draw on
    journal = walk.tab.visit.journal
    earlier = (Screenshot(journal.blobs[step.screenshot]) for step in journal.steps if step.screenshot)
    if all(picture.flat for picture in earlier) and (await walk.tab.screenshot()).flat:
        return [BLANK_PAGE.finding(walk.first_step, "the screen is one flat colour")]
    return []
