"""The steps that change the page."""

import re
from collections.abc import Awaitable, Callable

from evalray.browser import inputs
from evalray.browser.cdp import Json
from evalray.browser.tab import Tab
from evalray.core.checks import Anchor, Step
from evalray.stages.explore.checks.assertions import ask, compare_value
from evalray.stages.explore.checks.failure import Failure

TIME_LIMIT_MS = 15_000
_KEY_MS = 50
# How long the page gets to react, as in HTMLBench.
SETTLE_MS = {
    **dict.fromkeys(("click", "click_text", "check", "select_option", "drag"), 240),
    **dict.fromkeys(("type", "scroll", "press_key"), 160),
    **dict.fromkeys(("hover", "focus", "contextmenu"), 80),
}


async def _perform(tab: Tab, function: str, *args: object) -> Json:
    reply: Json | None = await tab.call(f"steps.{function}", *args)
    if tab.moved_on:
        await tab.react()
    return {"problem": "the page navigated away"} if reply is None else reply


async def _target(tab: Tab, step: Step) -> Json:
    if step.action != "click_text":
        return {"selector": step.selector}
    return {"texts": list(filter(re.compile(step.text).search, await ask(tab, "texts")))}


async def _ready(tab: Tab, how: str, step: Step, argument: str = "") -> Json:
    """Find the step's element, and wait until it can be acted on."""
    reply = await _perform(tab, how, await _target(tab, step), min(step.timeout, TIME_LIMIT_MS), argument)
    if "problem" in reply:
        wanted = f"one visible text matching /{step.text}/" if step.action == "click_text" else step.selector
        raise Failure(f"{wanted}, ready for {step.action}", reply["problem"], untouched="untouched" in reply)
    return reply


async def _click(tab: Tab, step: Step) -> None:
    point = await _ready(tab, "click", step)
    await inputs.click(tab, (point["x"], point["y"]), "right" if step.action == "contextmenu" else "left")
    if step.action != "contextmenu":
        await tab.call("steps.focusCanvas", True)


async def _check(tab: Tab, step: Step) -> None:
    target = await _target(tab, step)
    if (await ask(tab, "ticked", target)).get("value"):
        return
    await _click(tab, step)
    # An app may take the box away once it is ticked.
    if (await ask(tab, "ticked", target)).get("value") is False:
        raise Failure(f"{step.selector} is checked after a click", "it is not")


async def _hover(tab: Tab, step: Step) -> None:
    point = await _ready(tab, "hover", step)
    await inputs.hover(tab, (point["x"], point["y"]))


async def _focus(tab: Tab, step: Step) -> None:
    await _ready(tab, "focus", step)
    await tab.react()


async def _select(tab: Tab, step: Step) -> None:
    await _ready(tab, "select", step, step.value)
    await tab.react()


async def _type(tab: Tab, step: Step) -> None:
    if (await _ready(tab, "fill", step, step.text)).get("typed"):
        await inputs.insert_text(tab, step.text)
    else:
        await tab.react()


async def _press(tab: Tab, step: Step) -> None:
    await tab.call("steps.focusCanvas", False)
    for _ in range(min(step.repeat, TIME_LIMIT_MS // _KEY_MS + 1)):
        await inputs.press(tab, step.key)
        await tab.advance(_KEY_MS)


async def _scroll(tab: Tab, step: Step) -> None:
    await tab.call("steps.scrollBy", *step.delta)
    await tab.react()


async def _place(tab: Tab, anchor: Anchor, *, reveal: bool) -> inputs.Point:
    if not anchor.selector:
        return anchor.offset or (0, 0)
    box = await ask(tab, "box", anchor.selector, reveal)
    if "problem" in box:
        raise Failure(f"{anchor.selector}, ready for drag", box["problem"])
    across, down = anchor.offset or (box["width"] / 2, box["height"] / 2)
    return box["x"] + across, box["y"] + down


async def _drag(tab: Tab, step: Step) -> None:
    start = await _place(tab, step.start or Anchor(selector=step.selector), reveal=True)
    moved = (start[0] + step.delta[0], start[1] + step.delta[1])
    await inputs.drag(tab, start, await _place(tab, step.end, reveal=False) if step.end else moved)


async def _resize(tab: Tab, step: Step) -> None:
    await tab.resize(step.width, step.height)


async def _wait(tab: Tab, step: Step) -> None:
    await tab.advance(min(step.ms, TIME_LIMIT_MS + 1))


async def _wait_for(tab: Tab, step: Step) -> None:
    until = tab.now + min(step.timeout, TIME_LIMIT_MS)
    while not await tab.call("steps.waitFor", step.selector, max(0, until - tab.now)):
        if not tab.moved_on or tab.now >= until:
            raise Failure(f"{step.selector} is visible within {step.timeout} ms", "it is not")
        await tab.advance(1)  # the element may be on the page that this one has moved to


async def _evaluate(tab: Tab, step: Step) -> None:
    reply = await _perform(tab, "evaluate", step.expression, TIME_LIMIT_MS)
    if step.action == "assert_js_value":
        compare_value(step, reply)
    elif "problem" in reply:
        raise Failure("the script runs", reply["problem"])


ACTIONS: dict[str, Callable[[Tab, Step], Awaitable[None]]] = {
    "click": _click,
    "click_text": _click,
    "contextmenu": _click,
    "check": _check,
    "hover": _hover,
    "focus": _focus,
    "select_option": _select,
    "type": _type,
    "press_key": _press,
    "scroll": _scroll,
    "drag": _drag,
    "resize": _resize,
    "wait": _wait,
    "wait_for": _wait_for,
    "eval_js": _evaluate,
    "assert_js_value": _evaluate,  # unless V8 can prove that it only reads
}
