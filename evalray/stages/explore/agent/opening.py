"""Opening the app for an agent, and telling when there is nothing to show it."""

from evalray.browser.tab import Tab
from evalray.core.findings import Finding
from evalray.interaction.actions import Pace, Target, Wait
from evalray.interaction.observer import PageObserver
from evalray.interaction.replay import open_app
from evalray.stages.explore.activity import record
from evalray.stages.explore.findings.blank_page import BLANK_PAGE, NO_CONTENT

_TIMEOUT_SECONDS = 10


async def blank_page(tab: Tab, episode: str) -> Finding | None:
    """Load the app afresh. One that is still empty after a good while is worth no call to a model."""
    await open_app(tab)
    observer = PageObserver(tab)
    if await tab.call("inspect.hasContent") is not False or (await observer.look()).lines:
        return None
    await Wait(seconds=_TIMEOUT_SECONDS).perform(tab, Target(), Pace())
    if (observation := await observer.look()).lines or await tab.call("inspect.hasContent") is not False:
        return None
    screenshot = await tab.screenshot()
    step = await record(
        tab, episode, "load", screenshot=screenshot, state=observation.state, outline=observation.whole()
    )
    return BLANK_PAGE.finding(step.step, NO_CONTENT)
