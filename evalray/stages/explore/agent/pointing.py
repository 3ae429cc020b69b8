"""An agent's actions with the pointer."""

from typing import Literal

from pydantic import Field

from evalray.browser import inputs
from evalray.browser.cdp import Json
from evalray.browser.inputs import Point
from evalray.stages.explore.agent.action import DIRECTIONS, Action, Hand, Refused, line_of
from evalray.stages.explore.sight import Line, Observation


class _Pointed(Action):
    element: int | None = None
    x: float | None = None
    y: float | None = None

    @property
    def spot(self) -> Point | None:
        return None if self.x is None or self.y is None else (self.x, self.y)

    def target(self, sight: Observation) -> Line | None:
        line = line_of(sight, self.element)
        if self.spot and not (0 <= self.spot[0] < sight.viewport[0] and 0 <= self.spot[1] < sight.viewport[1]):
            raise ValueError("x and y must lie in the viewport")
        if not (line or self.spot):
            raise ValueError("give an element, or x and y")
        return line

    def _on(self, action: str, selector: str | None) -> list[Json] | None:
        return [{"action": action, "selector": selector}] if selector and not self.spot else None


class Click(_Pointed):
    """Click. This also ticks a box and opens a custom menu. `reply` answers a prompt box that the click opens."""

    move = "click"
    do: Literal["click"]
    reply: str | None = Field(None, max_length=200)

    async def perform(self, hand: Hand) -> None:
        await hand.tab.call("handling.answerPrompts", self.reply)
        await inputs.click(hand.tab, hand.point)

    def scripted(self, selector: str | None) -> list[Json] | None:
        if self.spot:
            return [{"action": "drag", "from": list(self.spot), "dx": 0, "dy": 0}]
        return self._on("click", selector)


class DoubleClick(_Pointed):
    """Click twice."""

    move = "dblclick"
    do: Literal["double_click"]

    async def perform(self, hand: Hand) -> None:
        await inputs.click(hand.tab, hand.point, count=2)


class RightClick(_Pointed):
    """Click the right button."""

    move = "contextmenu"
    do: Literal["right_click"]

    async def perform(self, hand: Hand) -> None:
        await inputs.click(hand.tab, hand.point, "right")

    def scripted(self, selector: str | None) -> list[Json] | None:
        return self._on("contextmenu", selector)


class Hover(_Pointed):
    """Rest the pointer there."""

    move = "hover"
    do: Literal["hover"]

    async def perform(self, hand: Hand) -> None:
        await inputs.hover(hand.tab, hand.point)

    def scripted(self, selector: str | None) -> list[Json] | None:
        return self._on("hover", selector)


class Drag(_Pointed):
    """Drag onto the element `onto`, or by `dx` and `dy` pixels. This also draws, and turns a 3D view."""

    move = "drag"
    do: Literal["drag"]
    onto: int | None = None
    dx: float = Field(0, ge=-5000, le=5000)
    dy: float = Field(0, ge=-5000, le=5000)

    def target(self, sight: Observation) -> Line | None:
        if not (line_of(sight, self.onto) or self.dx or self.dy):
            raise ValueError("give onto, or dx and dy")
        return super().target(sight)

    async def perform(self, hand: Hand) -> None:
        end = (hand.point[0] + self.dx, hand.point[1] + self.dy)
        if (onto := line_of(hand.sight, self.onto)) and not (end := await hand.tab.call("handling.pointOn", onto.node)):
            raise Refused(f"{onto.name} is not in the viewport together with what is dragged")
        await inputs.drag(hand.tab, hand.point, (end[0], end[1]))

    def scripted(self, selector: str | None) -> list[Json] | None:
        start = {"from": list(self.spot)} if self.spot else {"from_selector": selector} if selector else None
        return [{"action": "drag", **start, "dx": self.dx, "dy": self.dy}] if start and self.onto is None else None


class Wheel(_Pointed):
    """Turn the mouse wheel, to zoom a canvas or a map. Up usually zooms in."""

    move = "wheel"
    do: Literal["wheel"]
    direction: Literal["up", "down"] = "up"

    async def perform(self, hand: Hand) -> None:
        await hand.tab.call("reach.wheel", *hand.point, 240 * DIRECTIONS[self.direction][1])
        await hand.tab.react()
