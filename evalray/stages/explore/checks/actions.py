"""The steps that change the page: each finds its target and performs an action."""

import re
from collections.abc import Awaitable, Callable
from dataclasses import replace

from evalray.browser.cdp import Json
from evalray.browser.tab import Tab
from evalray.core.checks import Anchor, Step
from evalray.interaction.actions import (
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
    Slide,
    Target,
    Type,
    Upload,
    Wheel,
)
from evalray.interaction.actions.entry import KEY_GAP_MS
from evalray.interaction.inputs import Point
from evalray.interaction.keys import key_events
from evalray.stages.explore.checks.assertions import ask, compare_value
from evalray.stages.explore.checks.failure import Failure

TIME_LIMIT_MS = 15_000
# How long the page gets to react, as in HTMLBench.
SETTLE_MS = {
    **dict.fromkeys(("click", "click_text", "check", "select_option", "drag"), 240),
    **dict.fromkeys(("double_click", "toggle", "set_checked", "upload", "back", "reload"), 240),
    **dict.fromkeys(("type", "type_keys", "slide", "scroll", "wheel", "press_key"), 160),
    **dict.fromkeys(("hover", "focus", "contextmenu"), 80),
}
_PACE = Pace(hold_in_loop_ms=0, keystrokes="none")
_VIA_LABEL = ("toggle", "set_checked")


async def _call(tab: Tab, function: str, *args: object) -> Json:
    reply: Json | None = await tab.call(f"steps.{function}", *args)
    if tab.moved_on:
        await tab.react()
    return {"problem": "the page navigated away"} if reply is None else reply


async def _locator(tab: Tab, step: Step) -> Json:
    if step.action != "click_text":
        return {"selector": step.selector, "viaLabel": step.action in _VIA_LABEL}
    return {"texts": list(filter(re.compile(step.text).search, await ask(tab, "texts")))}


def _not_ready(step: Step, problem: str, *, untouched: bool = False) -> Failure:
    wanted = f"one visible text matching /{step.text}/" if step.action == "click_text" else step.selector
    return Failure(f"{wanted}, ready for {step.action}", problem, untouched=untouched)


async def _find(tab: Tab, step: Step, readiness: str, argument: str = "") -> Target:
    """Find the step's element, and wait until the function of steps.js named `readiness` accepts it."""
    reply = await _call(tab, readiness, await _locator(tab, step), min(step.timeout, TIME_LIMIT_MS), argument)
    if "problem" in reply:
        raise _not_ready(step, reply["problem"], untouched="untouched" in reply)
    return Target(reply["node"], (reply.get("x", 0), reply.get("y", 0)), option=reply.get("option", 0))


async def _click(tab: Tab, step: Step) -> None:
    target = await _find(tab, step, "toggle" if step.action in _VIA_LABEL else "click")
    await (DoubleClick() if step.action == "double_click" else Click()).perform(tab, target, _PACE)
    await tab.call("steps.focusCanvas", True)


async def _right_click(tab: Tab, step: Step) -> None:
    await RightClick().perform(tab, await _find(tab, step, "click"), _PACE)


async def _check(tab: Tab, step: Step) -> None:
    locator, wanted = await _locator(tab, step), step.expected is not False
    if (await ask(tab, "ticked", locator)).get("value") == wanted:
        return
    await _click(tab, step)
    # An app may take the box away once it is clicked.
    if (await ask(tab, "ticked", locator)).get("value") == (not wanted):
        raise Failure(f"{step.selector} is {'checked' if wanted else 'unchecked'} after a click", "it is not")


async def _hover(tab: Tab, step: Step) -> None:
    await Hover().perform(tab, await _find(tab, step, "hover"), _PACE)


async def _wheel(tab: Tab, step: Step) -> None:
    wheel = Wheel(direction="down" if step.delta[1] > 0 else "up")
    await wheel.perform(tab, await _find(tab, step, "hover"), _PACE)


async def _focus(tab: Tab, step: Step) -> None:
    await _find(tab, step, "focus")
    await tab.react()


async def _select(tab: Tab, step: Step) -> None:
    await Select.unchecked().perform(tab, await _find(tab, step, "option", step.value), _PACE)


async def _slide(tab: Tab, step: Step) -> None:
    await Slide.unchecked(value=float(step.value)).perform(tab, await _find(tab, step, "slider"), _PACE)


async def _type(tab: Tab, step: Step) -> None:
    await Type.unchecked(text=step.text).perform(tab, await _find(tab, step, "field", step.text), _PACE)


async def _type_keys(tab: Tab, step: Step) -> None:
    if step.selector:
        target = await _find(tab, step, "field", step.text)
    else:
        target = Target()
        await tab.call("steps.focusCanvas", False)
    pace = replace(_PACE, keystrokes="all", keystroke_ms=min(step.ms, TIME_LIMIT_MS + 1))
    await Type.unchecked(text=step.text[: TIME_LIMIT_MS // max(step.ms, 1) + 1]).perform(tab, target, pace)


async def _upload(tab: Tab, step: Step) -> None:
    upload = Upload.unchecked(name=step.name, text=step.text)
    if node := await ask(tab, "fileInput", step.selector):
        await upload.give(tab, Target(node))
    else:
        await upload.perform(tab, await _find(tab, step, "click"), _PACE)


async def _press(tab: Tab, step: Step) -> None:
    await tab.call("steps.focusCanvas", False)
    key_events(step.key)  # as in HTMLBench, only Playwright's names of keys will do
    times = min(step.repeat, TIME_LIMIT_MS // (KEY_GAP_MS + step.ms) + 1)
    press = Press.unchecked(key=step.key, times=times, hold_ms=min(step.ms, TIME_LIMIT_MS + 1))
    await press.perform(tab, Target(), _PACE)
    await tab.advance(KEY_GAP_MS)


async def _go(tab: Tab, step: Step) -> None:
    await Go(do="back" if step.action == "back" else "reload").perform(tab, Target(), _PACE)


async def _scroll(tab: Tab, step: Step) -> None:
    await tab.call("steps.scrollBy", *step.delta)
    await tab.react()


async def _place(tab: Tab, anchor: Anchor, *, reveal: bool) -> Point:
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
    end = await _place(tab, step.end, reveal=False) if step.end else moved
    await Drag().perform(tab, Target(point=start, end=end), _PACE)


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
    reply = await _call(tab, "evaluate", step.expression, TIME_LIMIT_MS)
    if step.action == "assert_js_value":
        compare_value(step, reply)
    elif "problem" in reply:
        raise Failure("the script runs", reply["problem"])


ACTIONS: dict[str, Callable[[Tab, Step], Awaitable[None]]] = {
    "click": _click,
    "click_text": _click,
    "double_click": _click,
    "toggle": _click,
    "contextmenu": _right_click,
    "check": _check,
    "set_checked": _check,
    "wheel": _wheel,
    "hover": _hover,
    "focus": _focus,
    "select_option": _select,
    "slide": _slide,
    "type": _type,
    "type_keys": _type_keys,
    "upload": _upload,
    "back": _go,
    "reload": _go,
    "press_key": _press,
    "scroll": _scroll,
    "drag": _drag,
    "resize": _resize,
    "wait": _wait,
    "wait_for": _wait_for,
    "eval_js": _evaluate,
    "assert_js_value": _evaluate,  # unless V8 can prove that it only reads
}


async def perform_step(tab: Tab, step: Step) -> None:
    try:
        await ACTIONS[step.action](tab, step)
    except Refused as refusal:
        raise _not_ready(step, str(refusal)) from None
