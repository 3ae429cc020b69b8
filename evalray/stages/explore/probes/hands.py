"""Making a move with real input, in two halves: getting ready for it, and the act whose effect is measured."""

from dataclasses import dataclass

from evalray.browser import inputs
from evalray.browser.cdp import Json
from evalray.browser.inputs import Point
from evalray.browser.tab import Tab
from evalray.stages.explore.probes.moves import Move, Route

OPENING_MS = 1200
_SPOTS = ((0.5, 0.5), (0.3, 0.35), (0.7, 0.7), (0.25, 0.75), (0.75, 0.25), (0.4, 0.55))
_BACKDROP = (0.03, 0.05)  # its middle would be one of the controls that it holds
_POINTED = ("click", "dblclick", "contextmenu", "toggle", "slide", "drag", "drop", "wheel", "hover")
_REVEAL_MS = 400
_HOLD_MS = 120
_DRAG_MOVES = 4
_SCREENS = 6
# Page time, and work in callbacks, where a frame counts for more the more it draws.
_WAITS = {"briefly": (3000, 120), "a while": (60_000, 400), "for the countdown": (3_600_000, 2000)}


async def open_app(tab: Tab, route: Route = ()) -> None:
    """Load afresh, and make the route's moves again. The page is deterministic, so it ends as it did."""
    await tab.load()
    await tab.call("observe.watch", list(tab.visit.app.files))
    await tab.advance(OPENING_MS)
    for played in route:
        if stance := await prepare(tab, played.move, played.turn):
            await act(tab, played.move, played.turn, stance.point)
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
    if not found.get("shown") and not ("point" in found and move.is_field):
        return None
    point: Point = (found["point"][0], found["point"][1])
    # A box or a link to a fragment can have its whole effect in CSS, which a hover has too.
    in_css = move.kind == "toggle" or ((move.control and move.control.href) or "").startswith("#")
    hovered = move.kind in _POINTED and move.kind != "hover" and (found["hover"] or in_css)
    if hovered:
        await inputs.hover(tab, point)
    return Aim(point, hovered)


async def act(tab: Tab, move: Move, turn: int, point: Point) -> None:
    match move.kind:
        case "click" | "toggle":
            await inputs.click(tab, point)
        case "slide":
            await inputs.click(tab, point)
            await tab.call("fields.nudge", move.path)
        case "dblclick":
            await inputs.click(tab, point, count=2)
        case "contextmenu":
            await inputs.click(tab, point, "right")
        case "hover":
            await inputs.hover(tab, point)
        case "wheel":
            await tab.call("reach.wheel", *point)
            await tab.react()
        case "drag":
            sign = -1 if move.option else 1
            await inputs.drag(tab, point, (max(1, point[0] + 140 * sign), point[1] + 50), _DRAG_MOVES)
        case "drop":
            if end := await tab.call("reach.dropPoint", move.path):
                await inputs.drag(tab, point, (end[0], end[1]), _DRAG_MOVES)
        case "select":
            await tab.call("fields.choose", move.path, move.option)
            await tab.react()
        case "fill":
            await _fill(tab, move, turn)
        case "key":
            await press(tab, str(move.option))
        case "scroll":
            await _scroll(tab, move)
        case "wait":
            await tab.call("observe.linger", *_WAITS[str(move.option)])


async def press(tab: Tab, chord: str) -> None:
    await inputs.press(tab, chord, _HOLD_MS if await tab.call("observe.looping") else 0)


async def write(tab: Tab, text: str) -> None:
    """The last character is a real key press, for apps that listen to keys rather than to input."""
    typed = text[-1:].isascii() and text[-1:].isalnum()
    await inputs.insert_text(tab, text[:-1] if typed else text)
    if typed:
        await inputs.press(tab, text[-1])


async def _fill(tab: Tab, move: Move, turn: int) -> None:
    if text := await tab.call("fields.ready", move.path, turn):
        await write(tab, text)
    await tab.call("reach.blur")
    await tab.react()


async def _scroll(tab: Tab, move: Move) -> None:
    for _ in range(_SCREENS):
        if not await tab.call("reach.scrollOn", move.path, _SCREENS):
            break
        await tab.react()
        await tab.advance(150)
