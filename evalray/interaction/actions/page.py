"""Actions on the page as a whole."""

from typing import Literal

from pydantic import Field

from evalray.browser.cdp import Json
from evalray.browser.settings import VIEWPORT
from evalray.browser.tab import Tab
from evalray.interaction.actions.base import DIRECTIONS, Action, Pace, Target
from evalray.interaction.scripts import HANDLING

OPENING_MS = 1200  # what a restarted app gets to itself
_SCREEN = 0.8


class Scroll(Action):
    """Scroll the page, or the box that holds `element`, by most of a screen. Other actions scroll by themselves."""

    do: Literal["scroll"] = "scroll"
    direction: Literal["down", "up", "right", "left"] = "down"
    element: int | None = None

    async def perform(self, tab: Tab, target: Target, pace: Pace) -> None:
        across, down = DIRECTIONS[self.direction]
        await tab.call("handling.scroll", target.node, _SCREEN * across, _SCREEN * down, script=HANDLING)
        await tab.react()

    def scripted(self, selector: str | None) -> list[Json] | None:
        return [{"action": "scroll", "direction": self.direction, "amount": _SCREEN * VIEWPORT[1]}]


class Wait(Action):
    """Let time pass. Between your actions the page's clock stands still."""

    do: Literal["wait"] = "wait"
    seconds: float = Field(1, gt=0, le=3600)

    async def perform(self, tab: Tab, target: Target, pace: Pace) -> None:
        await tab.call("handling.wait", self.seconds * 1000, script=HANDLING)

    def scripted(self, selector: str | None) -> list[Json] | None:
        return []  # a saved check keeps the episode's time


class Resize(Action):
    """Change the viewport. A phone is 375x667 and a tablet 768x1024."""

    do: Literal["resize"] = "resize"
    width: int = Field(ge=240, le=2560)
    height: int = Field(ge=240, le=1600)

    async def perform(self, tab: Tab, target: Target, pace: Pace) -> None:
        await tab.resize(self.width, self.height)

    def scripted(self, selector: str | None) -> list[Json] | None:
        return [{"action": "resize", "width": self.width, "height": self.height}]


class Go(Action):
    """Go back, reload the page (what the app has saved stays), or restart as a first-time visitor."""

    do: Literal["back", "reload", "restart"]

    async def perform(self, tab: Tab, target: Target, pace: Pace) -> None:
        if self.do == "restart":
            await tab.load()
            await tab.call("observe.watch", list(tab.visit.app.files))
            await tab.advance(OPENING_MS)
        else:
            await tab.call(f"handling.{self.do}", script=HANDLING)
            await tab.react()
