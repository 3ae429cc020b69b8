"""Stored steps as Playwright's statements."""

import json
import re
from collections.abc import Mapping, Sequence
from typing import Any

from evalray.analysis.specs.writing import Statement, by_selector, js
from evalray.analysis.story import Row
from evalray.core.reproductions import UserStep

_NAME = re.compile(r'(?P<tag>[\w-]+)(?:(?P<mark>[#.])(?P<word>\S+))?(?: "(?P<label>.*)")?', re.DOTALL)
_CALLS = {
    "click": "click()",
    "toggle": "click()",
    "dblclick": "dblclick()",
    "contextmenu": 'click({ button: "right" })',
    "hover": "hover()",
}
_SETTLE_MS = 300


def on(target: str, call: str, wait_ms: int = 0) -> Statement:
    return Statement("await ", target, f".{call};", wait_ms)


def by_name(name: str | None) -> str | None:
    """A locator for all that a trace would name so, as in `button.add "Add"`."""
    if not (named := _NAME.fullmatch(name or "")):
        return None
    tag, word, label = named["tag"], named["word"], named["label"]
    if named["mark"] == "#":
        return by_selector(f"{tag}[id={js(word)}]")
    css = f"{tag}[class~={js(word)}]" if word else tag
    if not label:
        return by_selector(css)
    worded = (f":has-text({js(label)})", *(f"[{each}^={js(label)}]" for each in ("aria-label", "title", "placeholder")))
    return by_selector(", ".join(f"{css}{each}" for each in worded))


def of_law(step: UserStep) -> list[Statement]:
    target, value = by_selector(step.selector or ""), js(step.value or "")
    answer = [Statement(f"seen.answer = {value};")] if step.action == "click" and step.value else []
    statement = {
        "click": on(target, "click()", step.wait_ms),
        "fill": on(target, f"fill({value})", step.wait_ms),
        "select": on(target, f"selectOption({{ label: {value} }})", step.wait_ms),
        "press": Statement(f"await page.keyboard.press({value});", wait_ms=step.wait_ms),
        "wait": Statement(f"await pass(page, {step.wait_ms}, seen);"),
        "reload": Statement("await page.reload();", wait_ms=step.wait_ms),
    }[step.action]
    return [*answer, statement]


def route_to(number: int, steps: Mapping[int, Row]) -> list[Row]:
    """The walk's moves since a fresh load, up to this step."""
    route = []
    at = number
    while at in steps and steps[at].get("replay"):
        step = steps[at] | {"replay": json.loads(steps[at]["replay"])}
        route += [step] if step["action"] != "load" else []
        earlier = step["replay"].get("after")
        at = earlier if isinstance(earlier, int) and earlier < step["step"] else -1
    return route[::-1]


def of_walk(route: Sequence[Row]) -> list[Statement]:
    """A gesture that Playwright has no call for is left out. A trial then shows whether it mattered."""
    return [statement for step in route if (statement := of_move(step))]


def of_move(step: Row) -> Statement | None:
    replay, kind = step["replay"], step["action"]
    wait_ms, value = max(int(replay["ms"]), _SETTLE_MS), replay.get("value")
    if kind == "wait":
        return Statement(f"await pass(page, {wait_ms}, seen);")
    if kind == "back":
        return Statement("await page.goBack();", wait_ms=wait_ms)
    if kind == "resize":
        width, height = map(int, value.split("x"))
        return Statement(f"await page.setViewportSize({js({'width': width, 'height': height})});", wait_ms=wait_ms)
    if not replay.get("selector"):
        press = Statement(f"await page.keyboard.press({js(value)});", wait_ms=wait_ms)
        return press if kind == "key" else on(by_selector("html"), _CALLS[kind], wait_ms) if kind in _CALLS else None
    target = by_selector(replay["selector"])
    if kind == "slide":
        return Statement("await slide(", target, ");", wait_ms)
    with_value = {"fill": "fill({})", "key": "press({})", "select": "selectOption({{ index: {} }})"}
    call = with_value[kind].format(js(value)) if kind in with_value and value is not None else _CALLS.get(kind)
    return on(target, call, wait_ms) if call else None


def by_element(element: Mapping[str, Any]) -> str:
    """For an element of a test that `verify` wrote: as it was found, or else as it was asked for."""
    if selector := element.get("selector"):
        return by_selector(selector)
    name, role = (
        js(element.get("label") or element.get("name") or element.get("placeholder") or ""),
        element.get("role"),
    )
    if role in (None, "text", "clickable", "area"):
        return f"page.getByText({name}).or(page.getByLabel({name})).first()"
    return f"page.getByRole({js('combobox' if role == 'select' else role)}, {{ name: {name} }}).first()"


def of_action(do: str, target: str | None, onto: str | None, given: Mapping[str, Any]) -> list[Statement] | None:
    """One of the shared actions, or None if it cannot be written."""
    whole = {
        "wait": f"await pass(page, {round(1000 * float(given.get('seconds', 1)))}, seen);",
        "reload": "await page.reload();",
        "back": "await page.goBack();",
        "resize": f"await page.setViewportSize({js({side: given.get(side) for side in ('width', 'height')})});",
        "scroll": f"await page.mouse.wheel(0, {-600 if given.get('direction') == 'up' else 600});",
    }
    if do in whole:
        return [Statement(whole[do], wait_ms=0 if do == "wait" else _SETTLE_MS)]
    text = js(given.get("text", ""))
    file = f"{{ name: {js(given.get('name'))}, mimeType: 'text/plain', buffer: Buffer.from({text}) }}"
    calls = {
        "click": ["click()"],
        "double_click": ["dblclick()"],
        "right_click": [_CALLS["contextmenu"]],
        "hover": ["hover()"],
        "type": [f"fill({text})", *['press("Enter")'] * bool(given.get("enter"))],
        "select": [f"selectOption({{ label: {js(given.get('option'))} }})"],
        "slide": [f"fill({js(format(float(given.get('value', 0)), 'g'))})"],
        "upload": [f"setInputFiles({file})"],
        "press": [f"press({js(given.get('key'))})"] * int(given.get("times", 1)),
        "drag": [f"dragTo({onto})"] if onto else None,
    }.get(do)
    if calls and do == "press" and not target:
        return [Statement(f"await page.keyboard.{call};", wait_ms=_SETTLE_MS) for call in calls]
    if not (calls and target):
        return None
    answer = [Statement(f"seen.answer = {js(given['reply'])};")] if given.get("reply") else []
    return [*answer, *(on(target, call, _SETTLE_MS) for call in calls)]
