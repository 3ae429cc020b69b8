"""Findings about the page as a whole."""

import html
import re
from collections.abc import Iterator

from evalray.browser.cdp import Json
from evalray.core.tasks import Task
from evalray.core.traces import Finding
from evalray.stages.explore.probes.code import Code
from evalray.stages.explore.probes.loops import stopped_loop
from evalray.stages.explore.probes.walk import WalkRecord

_ASKS_FOR_SIGN_IN = re.compile(r"log[\s-]?in|sign[\s-]?(in|up)|password|authenticat|register|登录|注册|密码", re.I)
_ASKS_FOR_USE = re.compile(
    r"click|button|drag|slider|input|\bgame|interact|\bform\b|toggle|keyboard|点击|按钮|拖|游戏|交互|输入", re.I
)
_ASKS_FOR_KEYS = re.compile(r"arrow keys|wasd|方向键", re.I)
_COMPARISON = re.compile(r"[=!]=+\s*[\"'](undefined|NaN|null)[\"']|[\"'](undefined|NaN|null)[\"']\s*[=!]=+")
_AS_A_VALUE = re.compile(r"[:$€£¥] ?NaN\W*$|NaN ?%")
_FORM_CONTROLS = 9  # a sign-in form with its links and social buttons
_FORM_TEXT = 300


def asks_for_sign_in(task: Task) -> bool:
    return bool(_ASKS_FOR_SIGN_IN.search(task.prompt or ""))


def asks_for_use(task: Task, *, styles_hover: bool) -> bool:
    """A hover that CSS answers is no effect that we measure, so it is no request that we can find unmet."""
    prompt = task.prompt or ""
    hover = not styles_hover and re.search(r"hover|悬停", prompt, re.I)
    return task.has_interaction and bool(hover or _ASKS_FOR_USE.search(prompt))


def asks_for_keys(task: Task) -> bool:
    return task.has_interaction and bool(_ASKS_FOR_KEYS.search(task.prompt or ""))


def login_wall(seen: WalkRecord, access: Json, task: Task, step: int) -> Finding | None:
    """A sign-in form that is all there is at first, and that no plausible or displayed credentials get past."""
    field = seen.surveys[0].gated
    if not field or seen.freed or not all(each.signing_in for each in seen.surveys):
        return None
    locked_away = bool(seen.hindered) or access["controls"] - len(seen.reached) > max(4, len(seen.reached))
    if not locked_away and (asks_for_sign_in(task) or access["open"] > _FORM_CONTROLS or access["text"] > _FORM_TEXT):
        return None
    return Finding(
        kind="login_wall", step=step, detail="the app is behind a sign-in form that cannot be passed", element=field
    )


def bad_values(seen: WalkRecord, code: Code, first_step: int) -> Iterator[Finding]:
    source = _COMPARISON.sub("", code.page) if seen.bad_values else ""
    written = re.sub(r"\s{2,}|[^\S ]", " ", f"{source} {html.unescape(source)}")
    for value, step in seen.bad_values.values():
        text = " ".join(value.text.split())
        meant = re.search(rf"[>\"'`] ?{re.escape(text)} ?[<\"'`]", written) or (
            len(text.split()) >= 4 and text in written
        )
        meant = bool(meant or ("undefined" in text and re.search(r"[?:=] ?[\"'`]undefined[\"'`]", written)))
        if "${" in text:
            meant = len(text.split()) >= 6  # a template that was never filled in is in the source too
        # Dividing by zero is the user's doing; showing the result unasked is the app's.
        infinite = "Infinity" in text and "NaN" not in text and (step > first_step or re.search(r"Infinity \w", text))
        if not infinite and (not meant or _AS_A_VALUE.search(text)):
            yield Finding(kind="bad_value", step=step, detail=f"the page shows {text!r}", element=value.element)


def frozen(seen: WalkRecord, code: Code, first_step: int) -> Finding | None:
    if seen.loop_deaths:
        return Finding(kind="frozen", step=seen.loop_deaths[0], detail="an error ended the animation loop")
    if any(each.looping for each in seen.surveys):
        return None
    found = stopped_loop(code, seen)
    return found and found.model_copy(update={"step": first_step})
