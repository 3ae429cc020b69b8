"""One step of a scripted check, from any of its spellings, refused if it cannot run or cannot fail."""

import json
import re
from collections.abc import Callable, Collection
from typing import Any

from pydantic import FiniteFloat, TypeAdapter

from evalray.core.checks import Anchor, Step
from evalray.core.outcomes import UsageError
from evalray.formats.messages import at, did_you_mean, shown

Keys = dict[str, Any]

_DIRECTIONS = {"down": (0, 1), "up": (0, -1), "right": (1, 0), "left": (-1, 0)}
_SCROLL_AMOUNT = 300
_KEYSTROKE_MS = 50
_FLAG = TypeAdapter(bool)
_NUMBER = TypeAdapter(FiniteFloat)
_POINT = TypeAdapter(tuple[FiniteFloat, FiniteFloat])
_CONDITION = re.compile(r"\$|\(\?<?!|\\[BZ]")  # lets a pattern match "" and still fail on other text


def parse_step(written: object) -> Step:
    keys = known_keys(written, None)
    action = keys.get("action")
    if not isinstance(action, str) or action not in _ACTIONS:
        raise UsageError(f"the action {shown(action)} is unknown.{did_you_mean(str(action), _ACTIONS)}")
    needed, optional, fold = _ACTIONS[action]
    with at(action):
        keys = known_keys(written, ("action", "timeout", "label", *needed, *optional))
        if action == "assert_js_value" and isinstance(written, dict) and "expected" in written:
            keys["expected"] = written["expected"]  # here alone, null is a value
        for key in needed:
            if key not in keys or (key in _NEVER_BLANK and not str(keys[key]).strip()):
                raise UsageError(f"{key!r} is missing.")
        keys.pop("label", None)
        step = Step(**fold(keys))
        if fault := _fault(step):
            raise UsageError(fault)
    return step


def known_keys(written: object, allowed: Collection[str] | None) -> Keys:
    """An object's keys, less `_notes` and nulls, with which Parquet pads the keys of other objects."""
    if not isinstance(written, dict):
        raise UsageError(f"expected an object, not {shown(written)}.")
    keys = {key: value for key, value in written.items() if value is not None and not key.startswith("_")}
    for key in keys:
        if allowed is not None and key not in allowed:
            hint = did_you_mean(key, allowed) or f" The keys are: {', '.join(allowed)}."
            raise UsageError(f"the key {key!r} is unknown.{hint}")
    return keys


def _fault(step: Step) -> str | None:
    match step.action:
        case "resize" if min(step.width, step.height) <= 0:
            return "'width' and 'height' must be positive."
        case "press_key" if not step.key:
            return "'key' is empty."
        case "assert_semantic_html" if not step.tags or not all(tag.strip() for tag in step.tags):
            return "'tags' must list the names of elements."
        case "assert_screenshot_changed" if step.threshold == 1:
            return "a threshold of 1 asks for no change, so it cannot fail. Lower it."
        case "assert_count":
            return _count_fault(step)
        case "click_text" | "assert_text_contains" | "assert_text_not_contains":
            return _pattern_fault(step.text)
    return None


def _count_fault(step: Step) -> str | None:
    least = max(step.gte or 0, step.eq or 0, 0)
    most = min((bound for bound in (step.lte, step.eq) if bound is not None), default=None)
    if most is None:
        return None if least else "it cannot fail. Give 'eq', 'lte' or a positive 'gte'."
    return "no count lies within these bounds." if least > most else None


def _pattern_fault(pattern: str) -> str | None:
    try:
        compiled = re.compile(pattern)
    except (re.error, OverflowError, RecursionError) as error:
        return f"{shown(pattern)} is not a regular expression ({error}). Escape signs with a backslash."
    if compiled.search("") and not _CONDITION.search(pattern):
        return f"the pattern {shown(pattern)} matches every text."
    return None


def _take(keys: Keys, *spellings: str) -> Any:
    """Remove and return the one spelling that is present."""
    present = [key for key in spellings if key in keys]
    if len(present) > 1:
        raise UsageError(f"give {present[0]!r} or {present[1]!r}, not both.")
    return keys.pop(present[0]) if present else None


def _as_text(value: object) -> object:
    """The DOM holds text, so an expected 5 or true can only mean "5" or "true"."""
    return json.dumps(value) if isinstance(value, int | float) else value


def _point(value: object) -> tuple[float, float] | None:
    if isinstance(value, dict) and value.keys() == {"x", "y"}:
        value = (value["x"], value["y"])
    return None if value is None else _POINT.validate_python(value)


def _delta(keys: Keys) -> tuple[float, float] | None:
    return _point((keys.pop("dx", 0), keys.pop("dy", 0))) if keys.keys() & {"dx", "dy"} else None


def _unchanged(keys: Keys) -> Keys:
    return keys


def _entry(keys: Keys) -> Keys:
    return keys | {key: _as_text(keys[key]) for key in ("text", "value", "key") if key in keys}


def _press(keys: Keys) -> Keys:
    hold_ms = _take(keys, "hold_ms", "ms")
    return _entry(keys) | {"action": "press_key", "ms": 0 if hold_ms is None else hold_ms}


def _type(keys: Keys) -> Keys:
    delay_ms = _take(keys, "delay_ms", "delay")
    if keys["action"] != "type_keys" and delay_ms is None:
        return _entry(keys) | {"action": "type"}
    return _entry(keys) | {"action": "type_keys", "ms": _KEYSTROKE_MS if delay_ms is None else delay_ms}


def _set_checked(keys: Keys) -> Keys:
    if not _FLAG.validate_python(keys.pop("force", False)) and keys["action"] == "check":
        return keys
    checked = _FLAG.validate_python(keys.pop("checked", keys["action"] != "uncheck"))
    return keys | {"action": "set_checked", "expected": checked}


def _slide(keys: Keys) -> Keys:
    return keys | {"value": f"{_NUMBER.validate_python(keys['value']):.12g}"}


def _wheel(keys: Keys) -> Keys:
    if (direction := str(keys.pop("direction", "up")).lower()) not in ("up", "down"):
        raise UsageError(f"the direction {shown(direction)} is not one of: up, down.")
    return keys | {"delta": _DIRECTIONS[direction]}


def _double_click(keys: Keys) -> Keys:
    return keys | {"action": "double_click"}


def _contextmenu(keys: Keys) -> Keys:
    return keys | {"action": "contextmenu", "selector": keys.get("selector") or "body"}


def _text_pattern(keys: Keys) -> Keys:
    is_literal = keys["action"] == "click_text" and "text" in keys
    text = _as_text(_take(keys, "text_pattern", "text"))
    if text is None:
        raise UsageError("'text' or 'text_pattern' is missing.")
    return keys | {"text": re.escape(text) if is_literal and isinstance(text, str) else text}


def _named_value(keys: Keys) -> Keys:
    name, expected = _take(keys, "attr", "property"), _as_text(_take(keys, "expected", "value"))
    if not isinstance(expected, str):
        raise UsageError("'expected' (or 'value') must give the text to compare with.")
    return keys | {"name": name, "expected": expected}


def _scroll(keys: Keys) -> Keys:
    if delta := _delta(keys):
        if keys.keys() & {"direction", "amount"}:
            raise UsageError("give 'dx' and 'dy', or 'direction' and 'amount', not both.")
        return keys | {"delta": delta}
    direction = str(keys.pop("direction", "") or "down").lower()
    if direction not in _DIRECTIONS:
        raise UsageError(f"the direction {shown(direction)} is not one of: {', '.join(_DIRECTIONS)}.")
    amount = _NUMBER.validate_python(keys.pop("amount", _SCROLL_AMOUNT))
    return keys | {"delta": tuple(sign * amount for sign in _DIRECTIONS[direction])}


def _drag(keys: Keys) -> Keys:
    selector = _take(keys, "from_selector", "selector") or ""
    start = Anchor(selector=selector, offset=_point(_take(keys, "from", "from_pos", "from_offset")))
    end_selector, end_offset = keys.pop("to_selector", ""), _point(_take(keys, "to", "to_pos", "to_offset"))
    end = Anchor(selector=end_selector or selector, offset=end_offset) if end_selector or end_offset else None
    delta = _delta(keys)
    if start == Anchor():
        raise UsageError("it has no start. Give 'from' or 'from_selector'.")
    if (end is None) == (delta is None):
        raise UsageError("it needs one end: 'to', 'to_selector', or 'dx' and 'dy'.")
    return keys | {"start": start, "end": end, "delta": delta or (0, 0)}


_NEVER_BLANK = ("selector", "expression", "attr", "property", "name")
_DELAY = ("delay_ms", "delay")
_SELECTOR = ("selector",)
_PATTERN = ("text", "text_pattern")
_DRAG = (
    *("selector", "from_selector", "from", "from_pos", "from_offset"),
    *("to_selector", "to", "to_pos", "to_offset", "dx", "dy"),
)

# The keys that an action needs, those that it may have, and how they become a Step's fields.
# The comments are the meanings in docs/reference/formats.md.
_ACTIONS: dict[str, tuple[tuple[str, ...], tuple[str, ...], Callable[[Keys], Keys]]] = {
    "wait": (("ms",), (), _unchanged),  # let page time pass
    "wait_for": (_SELECTOR, (), _unchanged),  # wait until it is visible
    "click": (_SELECTOR, (), _unchanged),  # click it
    # Click the only visible match of `text_pattern`, a case-sensitive regex, or of the literal `text`.
    "click_text": ((), _PATTERN, _text_pattern),
    "double_click": (_SELECTOR, (), _double_click),  # click it twice
    "dblclick": (_SELECTOR, (), _double_click),  # the same as `double_click`
    # Click it unless it is checked. With `"force": true`, the same as `set_checked`.
    "check": (_SELECTOR, ("force",), _set_checked),
    "uncheck": (_SELECTOR, ("force",), _set_checked),  # `set_checked` with `checked` false
    "set_checked": (_SELECTOR, ("checked",), _set_checked),  # toggle it unless it already is as `checked` (true) says
    "toggle": (_SELECTOR, (), _unchanged),  # click a checkbox, radio button or switch, or its label if it is hidden
    "select_option": (("selector", "value"), (), _entry),  # choose an option
    # Press at `from` and release at `to`, or move by `dx` and `dy`. The `_pos` and `_offset` keys mean the same. A
    # point is `[x, y]` or `{"x": x, "y": y}` in the viewport. With a selector it counts from that element's top left,
    # and no point means its centre.
    "drag": ((), _DRAG, _drag),
    "slide": (("selector", "value"), (), _slide),  # set a range input, to the nearest of its steps
    # Replace the field's value at once, with no key events. With a delay, the same as `type_keys`.
    "type": (("selector", "text"), _DELAY, _type),
    "fill": (("selector", "text"), (), _type),  # the same as `type`
    # Replace the value key by key, `delay_ms` (50) apart. With no selector, the keys go to the focus.
    "type_keys": (("text",), ("selector", *_DELAY), _type),
    # Give a file with that text to a file input, even a hidden one, or to a button that asks for one. A `.png`, `.jpg`
    # or `.gif` is a sample picture.
    "upload": (("selector", "name"), ("text",), _entry),
    "wheel": (_SELECTOR, ("direction",), _wheel),  # send it a wheel event, `up` unless `down`. It does not scroll
    "back": ((), (), _unchanged),  # go back, as the browser's button does
    "reload": ((), (), _unchanged),  # reload. What the app has saved stays
    # Scroll the window, down by 300 pixels unless told otherwise.
    "scroll": ((), ("direction", "amount", "dx", "dy"), _scroll),
    # Press a key, such as `Control+k`. A game that reads the keyboard once a frame needs `hold_ms`.
    "press_key": (("key",), ("repeat", "hold_ms"), _press),
    "hold_key": (("key", "ms"), (), _press),  # `press_key`, held for `ms`
    "hover": (_SELECTOR, (), _unchanged),  # move the pointer onto it
    "focus": (_SELECTOR, (), _unchanged),  # focus it
    "contextmenu": ((), _SELECTOR, _contextmenu),  # right-click it, or `body`
    "right_click": ((), _SELECTOR, _contextmenu),  # the same as `contextmenu`
    "resize": (("width", "height"), (), _unchanged),  # set the viewport
    "screenshot": ((), (), _unchanged),  # keep a picture to compare with
    "eval_js": (("expression",), (), _unchanged),  # run it. An exception fails the check
    # The result equals `expected` as JSON, so 1 is not true. A function is called and a promise awaited.
    "assert_js_value": (("expression", "expected"), (), _unchanged),
    "assert_text_contains": (_SELECTOR, _PATTERN, _text_pattern),  # its text matches the regex, ignoring case
    "assert_text_not_contains": (_SELECTOR, _PATTERN, _text_pattern),  # its text does not match
    "assert_count": (_SELECTOR, ("gte", "lte", "eq"), _unchanged),  # the number of matches is within the bounds
    "assert_visible": (_SELECTOR, (), _unchanged),  # some match is visible
    "assert_not_visible": (_SELECTOR, (), _unchanged),  # no match is visible
    "assert_attribute": (("selector", "attr"), ("expected", "value"), _named_value),  # the attribute has that text
    "assert_style": (("selector", "property"), ("expected", "value"), _named_value),  # the computed style has that text
    # Its similarity (SSIM) to the previous screenshot is at most `threshold` (0.95).
    "assert_screenshot_changed": ((), ("threshold",), _unchanged),
    "assert_screenshot_not_blank": ((), (), _unchanged),  # the picture's grey levels have a variance of 10 or more
    "assert_semantic_html": (("tags",), (), _unchanged),  # the page has each of these elements
    "assert_a11y_basic": ((), (), _unchanged),  # images have `alt`, `html` has `lang`, and there is an `h1`
    "assert_no_horizontal_scroll": ((), (), _unchanged),  # the page is no wider than the viewport
    # No `console.error`, failed `console.assert`, exception or unhandled rejection. A 404 does not count.
    "assert_console_clean": ((), (), _unchanged),
}
