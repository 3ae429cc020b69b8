"""Making moves, and making them again. A move has two halves: getting ready, and the act whose effect is measured."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace

from evalray.browser.cdp import Json
from evalray.browser.tab import Tab
from evalray.interaction import inputs, uploads
from evalray.interaction.actions import (
    Action,
    Click,
    DoubleClick,
    Drag,
    Go,
    Hover,
    Pace,
    Press,
    Refused,
    RightClick,
    Select,
    Target,
    Type,
    Wheel,
)
from evalray.interaction.inputs import Point
from evalray.interaction.moves import Move, Route

_PACE = Pace(drag_moves=4, focus_scrolls=False)
_AT_A_POINT: dict[str, Callable[[], Action]] = {
    "toggle": Click,
    "dblclick": DoubleClick,
    "contextmenu": RightClick,
    "hover": Hover,
    "wheel": Wheel,
}
_SPOTS = ((0.5, 0.5), (0.3, 0.35), (0.7, 0.7), (0.25, 0.75), (0.75, 0.25), (0.4, 0.55))
_BACKDROP = (0.03, 0.05)  # its middle would be one of the controls that it holds
_POINTED = (*_AT_A_POINT, "click", "hold", "slide", "drag", "drop")
_REVEAL_MS = 400
_HOLD_MS = 3200  # "hold for three seconds" is the most that apps commonly ask
_SCREENS = 6
# Page time, and work in callbacks, where a frame counts for more the more it draws.
_WAITS = {"briefly": (3000, 120), "a while": (60_000, 400), "for the countdown": (3_600_000, 2000)}


async def open_app(tab: Tab, route: Route = ()) -> None:
    """Load afresh, and make the route's moves again. The page is deterministic, so it ends as it did."""
    await Go(do="restart").perform(tab, Target(), _PACE)
    for played in route:
        if aim := await prepare(tab, played.move, played.turn):
            await make_move(tab, played.move, played.turn, aim.point)
        await tab.advance(max(0, played.ended_at - tab.now))


@dataclass(frozen=True)
class Aim:
    point: Point
    hovered: bool = False  # whether the pointer is there already


def _spot(move: Move, turn: int) -> Point | None:
    if move.control and move.control.wrapper and move.kind == "click":
        return _BACKDROP
    return _SPOTS[(int(move.option) + 3 * turn) % len(_SPOTS)] if move.kind in _POINTED and move.is_gesture else None


async def prepare(tab: Tab, move: Move, turn: int) -> Aim | None:
    """Scroll to the control, settle the focus and, where it matters, rest the pointer. None if out of reach."""
    spot = await tab.call("fields.spotOn", move.path, turn % 2) if move.kind == "slide" else _spot(move, turn)
    found = await tab.call("reach.ready", move.path, spot, move.kind == "key") or {}
    if not move.control:
        return Aim((tab.viewport[0] * spot[0], tab.viewport[1] * spot[1]) if spot else (0, 0))
    return await approach(tab, move, found, spot)


async def approach(tab: Tab, move: Move, found: Json, spot: Point | None = None) -> Aim | None:
    """`found` is what aiming at the move's control gave."""
    if "point" in found and (found["scrolled"] or not found["shown"]):
        # Scrolling and hovering reveal things, and move them.
        await (tab.react() if found["shown"] else inputs.hover(tab, found["point"]))
        await tab.advance(_REVEAL_MS)
        found = await tab.call("reach.one", move.path, spot) or {}
    # A styled field is often transparent, and lies over its picture.
    is_field = move.is_field or (move.control and move.control.type == "file")
    if not found.get("shown") and not ("point" in found and is_field):
        return None
    point: Point = (found["point"][0], found["point"][1])
    # A box or a link to a fragment can have its whole effect in CSS, which a hover has too.
    in_css = move.kind == "toggle" or ((move.control and move.control.href) or "").startswith("#")
    hovered = move.kind in _POINTED and move.kind != "hover" and (found["hover"] or in_css)
    if hovered:
        await inputs.hover(tab, point)
    return Aim(point, hovered)


async def make_move(tab: Tab, move: Move, turn: int, point: Point) -> None:
    target = Target(move.path, point)
    match move.kind:
        case "click":
            await Click().perform(tab, target, _PACE)
            await uploads.answer_file_dialog(tab, move.path)
        case "hold":
            await inputs.hold(tab, point, _HOLD_MS)
        case "dropfile":
            await uploads.drop_file(tab, move.path)
        case "back":
            await Go(do="back").perform(tab, target, _PACE)
        case "resize":
            await tab.resize(*map(int, str(move.option).split("x")))
        case "slide":
            await Click().perform(tab, target, _PACE)
            await tab.call("fields.nudge", move.path)
        case "drag":
            end = (max(1, point[0] + (-140 if move.option else 140)), point[1] + 50)
            await Drag().perform(tab, replace(target, end=end), _PACE)
        case "drop":
            if end := await tab.call("reach.dropPoint", move.path):
                await Drag().perform(tab, replace(target, end=end), _PACE)
        case "select":
            await Select.unchecked().perform(tab, replace(target, option=int(move.option)), _PACE)
        case "fill":
            await _fill(tab, target, turn)
        case "key":
            await Press(key=str(move.option)).perform(tab, Target(), _PACE)  # `prepare` has settled the focus
        case "scroll":
            await _scroll(tab, move)
        case "wait":
            await tab.call("observe.linger", *_WAITS[str(move.option)])
        case kind:
            await _AT_A_POINT[kind]().perform(tab, target, _PACE)


async def _fill(tab: Tab, target: Target, turn: int) -> None:
    text = tab.visit.journal.last_typed = await tab.call("fields.valueFor", target.node, turn)
    if text is not None:
        with suppress(Refused):
            await Type.unchecked(text=text).perform(tab, target, _PACE)
    await tab.call("reach.blur")
    await tab.react()


async def _scroll(tab: Tab, move: Move) -> None:
    for _ in range(_SCREENS):
        if not await tab.call("reach.scrollOn", move.path, _SCREENS):
            break
        await tab.react()
        await tab.advance(150)
