"""The steps that only read the page."""

import json
import re
from collections.abc import Awaitable, Callable
from typing import Any

from evalray.browser.cdp import Json
from evalray.browser.pictures import Screenshot
from evalray.browser.tab import Tab
from evalray.core.checks import Step
from evalray.stages.explore.checks.failure import Failure

BLANK_VARIANCE = 10


def _shown(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


async def ask(tab: Tab, question: str, *args: object) -> Any:
    """Call a function of steps.js that only reads. If the page moves on meanwhile, its successor is asked."""
    for _ in range(3):
        if (answer := await tab.call(f"steps.{question}", *args)) is not None:
            return answer
    raise Failure("the page stays long enough to be read", "it navigated away")


def _equal(found: object, expected: object) -> bool:
    """As JSON values, among which true is not 1."""
    if isinstance(found, list) and isinstance(expected, list):
        return len(found) == len(expected) and all(map(_equal, found, expected))
    if isinstance(found, dict) and isinstance(expected, dict):
        return found.keys() == expected.keys() and all(_equal(found[key], expected[key]) for key in found)
    return found == expected and isinstance(found, bool) == isinstance(expected, bool)


def compare_value(step: Step, reply: Json) -> None:
    expected = _shown(step.expected) + f" from {step.expression}" * bool(step.expression)
    if "problem" in reply:
        raise Failure(expected, reply["problem"])
    if not _equal(reply.get("value"), step.expected):
        raise Failure(expected, _shown(reply["value"]) if "value" in reply else "undefined")


def assert_changed(step: Step, before: Screenshot | None, after: Screenshot) -> None:
    expected = f"a difference of at least {1 - step.threshold:.4f} from the previous screenshot"
    if before is None:
        raise Failure(expected, "the check took no earlier screenshot")
    if (difference := before.difference(after)) < 1 - step.threshold:
        raise Failure(expected, f"a difference of {difference:.4f}")


def assert_not_blank(screenshot: Screenshot) -> None:
    if screenshot.variance < BLANK_VARIANCE:
        raise Failure(f"a variance of at least {BLANK_VARIANCE}", f"a variance of {screenshot.variance:.1f}")


async def _read(tab: Tab, step: Step, what: str) -> Json:
    reply: Json = await ask(tab, "read", step.selector, what, step.name)
    if "problem" in reply:
        raise Failure(f"a visible {step.selector}", reply["problem"])
    return reply


async def _text_contains(tab: Tab, step: Step) -> None:
    text = (await _read(tab, step, "text"))["value"]
    if not re.search(step.text, text, re.IGNORECASE):
        raise Failure(f"the text of {step.selector} matches /{step.text}/", _shown(" ".join(text.split())))


async def _text_not_contains(tab: Tab, step: Step) -> None:
    text = (await _read(tab, step, "text"))["value"]
    if match := re.search(step.text, text, re.IGNORECASE):
        around = text[max(0, match.start() - 60) : match.end() + 60]
        raise Failure(f"the text of {step.selector} does not match /{step.text}/", _shown(around))


async def _count(tab: Tab, step: Step) -> None:
    count = await ask(tab, "count", step.selector)
    for words, bound, holds in (
        ("exactly", step.eq, int.__eq__),
        ("at least", step.gte, int.__ge__),
        ("at most", step.lte, int.__le__),
    ):
        if bound is not None and not holds(count, bound):
            raise Failure(f"{words} {bound} of {step.selector}", str(count))


async def _visible(tab: Tab, step: Step) -> None:
    await _read(tab, step, "name")


async def _not_visible(tab: Tab, step: Step) -> None:
    if name := (await ask(tab, "read", step.selector, "name")).get("value"):
        raise Failure(f"no visible {step.selector}", name)


async def _attribute(tab: Tab, step: Step) -> None:
    compare_value(step, await _read(tab, step, "attribute"))


async def _style(tab: Tab, step: Step) -> None:
    compare_value(step, await _read(tab, step, "style"))


async def _semantic_html(tab: Tab, step: Step) -> None:
    if missing := [tag for tag in step.tags if not await ask(tab, "count", tag)]:
        raise Failure(f"each of {', '.join(step.tags)}", f"no {', '.join(missing)}")


async def _a11y_basic(tab: Tab, step: Step) -> None:
    if lapses := await ask(tab, "basicLapses"):
        raise Failure("alt on every img, an h1, and lang on html", "; ".join(lapses))


async def _no_horizontal_scroll(tab: Tab, step: Step) -> None:
    content, viewport = await ask(tab, "widths")
    if content > viewport:
        raise Failure(f"content no wider than {viewport} px", f"{content} px")


async def _console_clean(tab: Tab, step: Step) -> None:
    if errors := list(dict.fromkeys(tab.page.console.errors)):
        raise Failure("no error in the console", "; ".join(errors[:3]))


ASSERTIONS: dict[str, Callable[[Tab, Step], Awaitable[None]]] = {
    "assert_text_contains": _text_contains,
    "assert_text_not_contains": _text_not_contains,
    "assert_count": _count,
    "assert_visible": _visible,
    "assert_not_visible": _not_visible,
    "assert_attribute": _attribute,
    "assert_style": _style,
    "assert_semantic_html": _semantic_html,
    "assert_a11y_basic": _a11y_basic,
    "assert_no_horizontal_scroll": _no_horizontal_scroll,
    "assert_console_clean": _console_clean,
}
