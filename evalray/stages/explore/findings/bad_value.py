"""The page shows the result of a calculation that failed."""

import html
import re
from collections.abc import Sequence
from itertools import takewhile

from evalray.core.findings import Finding, FindingKind
from evalray.interaction.moves import BadValue, Survey, survey_page
from evalray.stages.explore.detectors import FinishedWalk

BAD_VALUE = FindingKind(
    name="bad_value",
    explanation=(
        "Visible text, a field or canvas text shows a computed `NaN`, `undefined`, `null`, `[object Object]`, "
        "`Invalid Date` or `${…}`, or `Infinity` before any input"
    ),
    hint="Trace the value back to the input that is missing or is no number",
    cost=0.3,
    shows_moves=True,
    element_is="content",
    hint_in_prompt=False,
    rank=30,
)

_COMPARISON = re.compile(r"[=!]=+\s*[\"'](undefined|NaN|null)[\"']|[\"'](undefined|NaN|null)[\"']\s*[=!]=+")
_AS_A_VALUE = re.compile(r"[:$€£¥] ?NaN\W*$|NaN ?%")
_IN_A_NAME = re.compile(r"Infinity \w(?![\w ]*: ?-?\d)")  # and not before the next of a row of readings
_FIRST_FRAMES = 120  # a page that gets few has not had these by the end of the walk
_SLOWED_MS = (20, 150)  # between frames; a slower page is too dear to wait for
_LAST_LOOK_MS = 1000


async def after_walk(walk: FinishedWalk) -> list[Finding]:
    source = _COMPARISON.sub("", walk.code.page) if walk.seen.bad_values else ""
    written = re.sub(r"\s{2,}|[^\S ]", " ", f"{source} {html.unescape(source)}")
    findings = []
    for value, step in walk.seen.bad_values.values():
        if step == walk.first_step and await _passes_by_itself(value, walk):
            continue
        text = " ".join(value.text.split())
        meant = re.search(rf"[>\"'`] ?{re.escape(text)} ?[<\"'`]", written) or (
            len(text.split()) >= 4 and text in written
        )
        meant = bool(meant or ("undefined" in text and re.search(r"[?:=] ?[\"'`]undefined[\"'`]", written)))
        if "${" in text:
            meant = len(text.split()) >= 6  # a template that was never filled in is in the source too
        # Dividing by zero is the user's doing; showing the result unasked is the app's.
        infinite = "Infinity" in text and "NaN" not in text and (step > walk.first_step or _IN_A_NAME.search(text))
        if not infinite and (not meant or _AS_A_VALUE.search(text)):
            findings.append(BAD_VALUE.finding(step, f"the page shows {text!r}", element=value.element))
    return findings


async def _passes_by_itself(value: BadValue, walk: FinishedWalk) -> bool:
    """A loop's first frames often divide by a time of zero. That is gone before anyone has read it."""
    seen, tab = walk.seen, walk.tab
    waits = len(list(takewhile(lambda attempt: attempt.move.kind == "wait", seen.attempts)))
    if not (waits and seen.surveys[0].looping):
        return False
    if not _shows(value, seen.surveys[waits:]):
        return True
    frame_ms = await tab.call("frameMs") or 0
    if waits < len(seen.attempts) or not _SLOWED_MS[0] < frame_ms < _SLOWED_MS[1]:
        return False
    await tab.advance(_FIRST_FRAMES * frame_ms)
    await survey_page(tab)  # which empties the list of what was drawn on a canvas
    await tab.advance(_LAST_LOOK_MS)
    return not _shows(value, [await survey_page(tab)])


def _shows(value: BadValue, surveys: Sequence[Survey]) -> bool:
    place = value.element.partition(' "')[0]
    return any(bad.element.partition(' "')[0] == place for survey in surveys for bad in survey.bad_values)
