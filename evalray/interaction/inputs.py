"""Real mouse and keyboard input. The page reacts to each at once; no page time passes unless stated."""

import asyncio

from evalray.browser.cdp import Json
from evalray.browser.tab import Tab
from evalray.interaction.keys import key_events

Point = tuple[float, float]

_DRAG_MOVE_MS = 20


async def _dispatch(tab: Tab, method: str, *events: Json) -> None:
    tab.page.pointed |= method == "dispatchMouseEvent"
    replies = [tab.page.session.send(f"Input.{method}", **event) for event in events]
    await tab.page.drawing_until(asyncio.gather(*replies), needs_a_frame=events[-1].get("type") == "mouseMoved")


def _mouse(kind: str, point: Point, button: str = "none", clicks: int = 0) -> Json:
    held = 0 if kind == "mouseReleased" else {"none": 0, "left": 1, "right": 2}[button]
    return {
        "type": kind,
        "x": point[0],
        "y": point[1],
        "button": button,
        "buttons": held,
        "clickCount": clicks,
    }


async def hover(tab: Tab, point: Point) -> None:
    await _dispatch(tab, "dispatchMouseEvent", _mouse("mouseMoved", point))
    await tab.react()


async def click(tab: Tab, point: Point, button: str = "left", count: int = 1) -> None:
    presses = [
        _mouse(kind, point, button, clicks)
        for clicks in range(1, count + 1)
        for kind in ("mousePressed", "mouseReleased")
    ]
    await _dispatch(tab, "dispatchMouseEvent", _mouse("mouseMoved", point), *presses)
    await tab.react()


async def hold(tab: Tab, point: Point, ms: float) -> None:
    """Keep the button down for this much page time."""
    await _dispatch(tab, "dispatchMouseEvent", _mouse("mouseMoved", point), _mouse("mousePressed", point, "left", 1))
    await tab.advance(ms)
    await _dispatch(tab, "dispatchMouseEvent", _mouse("mouseReleased", point, "left", 1))
    await tab.react()


async def drag(tab: Tab, start: Point, end: Point, moves: int) -> None:
    """Takes 20 ms of page time a move. Native drag and drop works too."""
    session = tab.page.session
    carried: list[Json] = []
    session.listeners["Input.dragIntercepted"] = lambda event: carried.append(event["data"])
    await session.send("Input.setInterceptDrags", enabled=True)
    await _dispatch(tab, "dispatchMouseEvent", _mouse("mouseMoved", start), _mouse("mousePressed", start, "left", 1))
    for move in range(1, moves + 1):
        if not carried:
            point = (
                start[0] + (end[0] - start[0]) * move / moves,
                start[1] + (end[1] - start[1]) * move / moves,
            )
            await _dispatch(tab, "dispatchMouseEvent", _mouse("mouseMoved", point, "left"))
        await tab.advance(_DRAG_MOVE_MS)
    if carried:
        for kind in ("dragEnter", "dragOver", "drop"):
            await _dispatch(tab, "dispatchDragEvent", {"type": kind, "x": end[0], "y": end[1], "data": carried[0]})
    else:
        await _dispatch(tab, "dispatchMouseEvent", _mouse("mouseReleased", end, "left", 1))
    await tab.react()


async def press(tab: Tab, chord: str, hold_ms: float = 0) -> None:
    downs, ups = key_events(chord)
    if hold_ms:
        await _dispatch(tab, "dispatchKeyEvent", *downs)
        await tab.advance(hold_ms)
    await _dispatch(tab, "dispatchKeyEvent", *(() if hold_ms else downs), *ups)
    await tab.react()


async def insert_text(tab: Tab, text: str) -> None:
    """Replace the selection in the focused field."""
    if text:
        await _dispatch(tab, "insertText", {"text": text})
        await tab.react()
    else:
        await press(tab, "Delete")
