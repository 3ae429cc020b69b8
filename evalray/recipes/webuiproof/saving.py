"""A passing episode as a scripted check, which needs no model.

The check makes the episode's moves at the episode's pace, and after each asserts what that move changed. It is kept
only if it passes on this app, and fails there without its moves.
"""

import json
import re
from collections.abc import Iterator, Sequence

from evalray.exploring import AFTER_LOAD_MS, SETTLE_MS, Json, Line, Observation, Play, Screenshot, ScriptedChecks, Tab
from evalray.judging import Models, ProseTest, Task
from evalray.recipes import parse_checks

_OF_A_KIND = 3  # assertions after one move
_WORDS = 12
_LEAST_DIFFERENCE = 0.002
_TIME = re.compile(r"\d:\d\d|\d{10}")  # which a replay does not hit to the millisecond


async def saved_check(tab: Tab, test: ProseTest, play: Play) -> str | None:
    """As JSON. None if nothing changed, if a move has no scripted form, or if the replay goes otherwise."""
    if not (steps := _script(play, tab.visit.journal.blobs)):
        return None
    idle = [each for each in steps if each["action"].startswith(("assert_", "wait", "screenshot"))]
    trial = [{"id": f"{test.id} replayed", "steps": steps}, {"id": f"{test.id} without its moves", "steps": idle}]
    replay, control = (await ScriptedChecks()(tab, Task(id="", checks=parse_checks(trial)), Models())).checks
    if not replay.passed or control.passed:
        return None
    return json.dumps({"id": test.id, "name": test.name or test.objective, "steps": steps}, ensure_ascii=False)


def _script(play: Play, blobs: dict[str, bytes]) -> list[Json] | None:
    steps: list[Json] = [{"action": "wait", "ms": max(0, round(play.steps[0].time_ms) - AFTER_LOAD_MS)}]
    asserted = 0
    for at, result in enumerate(play.results):
        if (moves := [] if result.refusal else result.action.scripted(result.selector)) is None:
            return None  # what was asserted so far would be only a part of the test
        before, after = play.steps[at : at + 2]
        assertions = [] if result.effect == "" else list(_changes(*play.observations[at : at + 2]))
        if not assertions and "canvas" in (result.effect or ""):
            pictures = [Screenshot(blobs[each.screenshot or ""]) for each in (before, after)]
            if (difference := pictures[0].difference(pictures[1])) >= _LEAST_DIFFERENCE:
                steps.append({"action": "screenshot"})
                assertions = [{"action": "assert_screenshot_changed", "threshold": round(1 - difference / 2, 4)}]
        pause = round(after.time_ms - before.time_ms) - sum(SETTLE_MS.get(each["action"], 0) for each in moves)
        steps += [*moves, *([{"action": "wait", "ms": pause}] if pause > 0 else []), *assertions]
        asserted = len(steps) if assertions else asserted
    return steps[:asserted]


def _changes(before: Observation, after: Observation) -> Iterator[Json]:
    """Text that came and text that went, by patterns that tell the two pages apart."""
    for action, page, other in (("assert_text_contains", after, before), ("assert_text_not_contains", before, after)):
        others = " ".join(line.text for line in other.lines)
        patterns = dict.fromkeys(map(_pattern, _worded(page.lines)))
        telling = [each for each in patterns if not re.search(each, others, re.IGNORECASE)]
        yield from ({"action": action, "selector": "body", "text": each} for each in telling[:_OF_A_KIND])


def _worded(lines: Sequence[Line]) -> Iterator[str]:
    return (line.text for line in lines if line.whole_text and line.text.strip("| ") and not _TIME.search(line.text))


def _pattern(text: str) -> str:
    """Whatever space the layout puts between its words, and with "1" not found in "10"."""
    words = [re.escape(each) for each in text.split() if each != "|"][:_WORDS]
    start, end = (r"(?<!\d)" * words[0][0].isdigit(), r"(?!\d)" * words[-1][-1].isdigit())
    return start + r"\s*".join(words) + end
