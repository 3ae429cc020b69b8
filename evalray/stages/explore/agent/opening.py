"""Opening the app for an agent, and telling when there is nothing to show it."""

from evalray.browser.tab import Tab
from evalray.core.findings import Finding
from evalray.stages.explore.activity import record
from evalray.stages.explore.eyes import PageObserver
from evalray.stages.explore.probes.hands import open_app

_PATIENCE_MS = 10_000


async def blank_page(tab: Tab, episode: str) -> Finding | None:
    """Load the app afresh. One that is still empty after a good while is worth no call to a model."""
    await open_app(tab)
    eyes = PageObserver(tab)
    if await tab.call("inspect.hasContent") is not False or (await eyes.look()).lines:
        return None
    await tab.call("handling.wait", _PATIENCE_MS)
    if (sight := await eyes.look()).lines or await tab.call("inspect.hasContent") is not False:
        return None
    await record(tab, episode, "load", screenshot=await tab.screenshot(), state=sight.state)
    return Finding(kind="blank_page", step=eyes.keep(sight).step, detail="the page has no text, picture or control")
