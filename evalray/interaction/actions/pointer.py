"""Actions with the pointer."""

from dataclasses import replace
from typing import Literal

from pydantic import Field

from evalray.browser.cdp import Json
from evalray.browser.tab import Tab
from evalray.interaction import inputs
from evalray.interaction.actions.base import DIRECTIONS, Action, Pace, Refused, Target, line_of
from evalray.interaction.inputs import Point
from evalray.interaction.observation import Line, Observation
from evalray.interaction.scripts import HANDLING


class _Pointed(Action):
    element: int | None = None
    x: float | None = None
    y: float | None = None

    @property
    def spot(self) -> Point | None:
        return None if self.x is None or self.y is None else (self.x, self.y)

    def target(self, observation: Observation) -> Line | None:
        line = line_of(observation, self.element)
        if self.spot and not (
            0 <= self.spot[0] < observation.viewport[0] and 0 <= self.spot[1] < observation.viewport[1]
        ):
            raise ValueError("x and y must lie in the viewport")
        if not (line or self.spot):
            raise ValueError("give an element, or x and y")
        return line

    def _on(self, action: str, selector: str | None) -> list[Json] | None:
        return [{"action": action, "selector": selector}] if selector and not self.spot else None


class Click(_Pointed):
    """Click. This also ticks a box and opens a custom menu. `reply` answers a prompt box that the click opens."""

    move = "click"
    do: Literal["click"] = "click"
    reply: str | None = Field(None, max_length=200)

    async def perform(self, tab: Tab, target: Target, pace: Pace) -> None:
        if self.reply is not None or HANDLING in tab.page.scripts:  # which may hold an earlier click's reply
            await tab.call("handling.answerPrompts", self.reply, script=HANDLING)
        await inputs.click(tab, target.point)

    def scripted(self, selector: str | None) -> list[Json] | None:
        if self.spot:
            return [{"action": "drag", "from": list(self.spot), "dx": 0, "dy": 0}]
        return self._on("click", selector)


class DoubleClick(_Pointed):
    """Click twice."""

    move = "dblclick"
    do: Literal["double_click"] = "double_click"

    async def perform(self, tab: Tab, target: Target, pace: Pace) -> None:
        await inputs.click(tab, target.point, count=2)


class RightClick(_Pointed):
    """Click the right button."""

    move = "contextmenu"
    do: Literal["right_click"] = "right_click"

    async def perform(self, tab: Tab, target: Target, pace: Pace) -> None:
        await inputs.click(tab, target.point, "right")

    def scripted(self, selector: str | None) -> list[Json] | None:
        return self._on("contextmenu", selector)


class Hover(_Pointed):
    """Rest the pointer there."""

    move = "hover"
    do: Literal["hover"] = "hover"

    async def perform(self, tab: Tab, target: Target, pace: Pace) -> None:
        await inputs.hover(tab, target.point)

    def scripted(self, selector: str | None) -> list[Json] | None:
        return self._on("hover", selector)


class Drag(_Pointed):
    """Drag onto the element `onto`, or by `dx` and `dy` pixels. This also draws, and turns a 3D view."""

    move = "drag"
    do: Literal["drag"] = "drag"
    onto: int | None = None
    dx: float = Field(0, ge=-5000, le=5000)
    dy: float = Field(0, ge=-5000, le=5000)

    def target(self, observation: Observation) -> Line | None:
        if not (line_of(observation, self.onto) or self.dx or self.dy):
            raise ValueError("give onto, or dx and dy")
        return super().target(observation)

    async def resolve(self, tab: Tab, target: Target, observation: Observation) -> Target:
        end = (target.point[0] + self.dx, target.point[1] + self.dy)
        onto = line_of(observation, self.onto)
        if onto and not (end := await tab.call("handling.pointOn", onto.node, script=HANDLING)):
            raise Refused(f"{onto.name} is not in the viewport together with what is dragged")
        return replace(target, end=(end[0], end[1]))

    async def perform(self, tab: Tab, target: Target, pace: Pace) -> None:
        await inputs.drag(tab, target.point, target.end, pace.drag_moves)

    def scripted(self, selector: str | None) -> list[Json] | None:
        start = {"from": list(self.spot)} if self.spot else {"from_selector": selector} if selector else None
        return [{"action": "drag", **start, "dx": self.dx, "dy": self.dy}] if start and self.onto is None else None


class Wheel(_Pointed):
    """Turn the mouse wheel, to zoom a canvas or a map. Up usually zooms in."""

    move = "wheel"
    do: Literal["wheel"] = "wheel"
    direction: Literal["up", "down"] = "up"

    async def perform(self, tab: Tab, target: Target, pace: Pace) -> None:
        await tab.call("reach.wheel", *target.point, 240 * DIRECTIONS[self.direction][1])
        await tab.react()
