"""A passing episode as a scripted check, which needs no model.

The check makes the episode's moves at the episode's pace, and after each asserts what that move changed. It is kept
only if it passes on this app, and fails there without its moves.

None is saved for a test that changed nothing, took over 15 s of page time, or used a double click, the wheel, an
upload, a drag onto an element, `back`, `reload` or `restart`.
"""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

from evalray.exploring import AgentRun, Line, Observation, Screenshot, ScriptedChecks, Tab
from evalray.judging import Models, ProseTest, Task
from evalray.recipes import parse_checks

_OF_A_KIND = 3  # assertions after one move
_WORDS = 12
_LEAST_DIFFERENCE = 0.002
_TIME = re.compile(r"\d:\d\d|\d{10}")  # which a replay does not hit to the millisecond


async def saved_check(tab: Tab, test: ProseTest, run: AgentRun) -> str | None:
    """As JSON. None if nothing changed, if a move has no scripted form, or if the replay goes otherwise."""
    if not (steps := _script(run, tab.visit.journal.blobs)):
        return None
    idle = [step for step in steps if step["action"].startswith(("assert_", "wait", "screenshot"))]
    trial = [{"id": f"{test.id} replayed", "steps": steps}, {"id": f"{test.id} without its moves", "steps": idle}]
    replay, control = (await ScriptedChecks()(tab, Task(id="", checks=parse_checks(trial)), Models())).checks
    if not replay.passed or control.passed:
        return None
    return json.dumps({"id": test.id, "name": test.name or test.objective, "steps": steps}, ensure_ascii=False)


def _script(run: AgentRun, blobs: dict[str, bytes]) -> list[dict[str, Any]] | None:
    steps: list[dict[str, Any]] = [
        {"action": "wait", "ms": max(0, round(run.steps[0].time_ms) - ScriptedChecks.starts_at_ms)}
    ]
    asserted = 0
    for at, result in enumerate(run.results):
        if (moves := [] if result.refusal else result.action.scripted(result.selector)) is None:
            return None  # what was asserted so far would be only a part of the test
        before, after = run.steps[at : at + 2]
        assertions = [] if result.effect == "" else list(_changes(*run.observations[at : at + 2]))
        if not assertions and "canvas" in (result.effect or ""):
            pictures = [Screenshot(blobs[step.screenshot or ""]) for step in (before, after)]
            if (difference := pictures[0].difference(pictures[1])) >= _LEAST_DIFFERENCE:
                steps.append({"action": "screenshot"})
                assertions = [{"action": "assert_screenshot_changed", "threshold": round(1 - difference / 2, 4)}]
        settling = sum(ScriptedChecks.settle_ms.get(move["action"], 0) for move in moves)
        pause = round(after.time_ms - before.time_ms) - settling
        steps += [*moves, *([{"action": "wait", "ms": pause}] if pause > 0 else []), *assertions]
        asserted = len(steps) if assertions else asserted
    return steps[:asserted]


def _changes(before: Observation, after: Observation) -> Iterator[dict[str, Any]]:
    """Text that came and text that went, by patterns that tell the two pages apart."""
    for action, page, other in (("assert_text_contains", after, before), ("assert_text_not_contains", before, after)):
        others = " ".join(line.text for line in other.lines)
        patterns = dict.fromkeys(map(_pattern, _worded(page.lines)))
        telling = [pattern for pattern in patterns if not re.search(pattern, others, re.IGNORECASE)]
        yield from ({"action": action, "selector": "body", "text": pattern} for pattern in telling[:_OF_A_KIND])


def _worded(lines: Sequence[Line]) -> Iterator[str]:
    return (line.text for line in lines if line.whole_text and line.text.strip("| ") and not _TIME.search(line.text))


def _pattern(text: str) -> str:
    """Whatever space the layout puts between its words, and with "1" not found in "10"."""
    words = [re.escape(word) for word in text.split() if word != "|"][:_WORDS]
    start, end = (r"(?<!\d)" if words[0][0].isdigit() else "", r"(?!\d)" if words[-1][-1].isdigit() else "")
    return start + r"\s*".join(words) + end
