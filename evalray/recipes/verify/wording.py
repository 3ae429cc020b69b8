"""Pages in few tokens. What the page says stays in JSON quotes, so that it cannot pass for our words."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Self

from evalray.exploring import Line, quoted
from evalray.judging import Evidence

CUT = "[…]"
BOXES = ("checkbox", "radio", "switch")
FIELDS = ("textbox", "select", "combobox", "slider", "file", *BOXES)
_NO_CONTROLS = ("text", "heading", "image", "row", "listitem", "status", "alert", "progressbar", "progress", "meter")
_HOLDERS = ("navigation", "form", "table", "region", "tablist", "tabpanel", "radiogroup", "separator", "grid", "img")
_ADDRESS = re.compile(r'Page "((?:[^"\\]|\\.)*)"')
_LONGEST_RUN = 4  # of lines that differ only in their numbers, such as a calendar's days
_MOST_OPTIONS = 12
_LEAST_BOARD = 100  # pixels high
_UNTOLD_STATES = ("collapsed", "opens on hover", "toast")


@dataclass(frozen=True)
class StoredPage:
    address: str
    lines: Sequence[Line]
    notices: Sequence[str]  # what an action caused outside the page, in our words

    @classmethod
    def read(cls, evidence: Evidence, digest: str) -> Self | None:
        """None for a snapshot that is no outline."""
        heading, *rest = evidence(digest).decode(errors="replace").split("\n")
        if not (address := _ADDRESS.match(heading)):
            return None
        read = [(text, Line.read(text)) for text in rest]
        lines = [line for _, line in read if line and not _says_nothing(line)]
        return cls(address[1], lines, [text for text, line in read if not line and not text.startswith("[")])


def _says_nothing(line: Line) -> bool:
    box = line.facts.get("box")
    strip = line.role == "area" and isinstance(box, list) and int(str(box[-1])) < _LEAST_BOARD
    scrolls = line.role == "area" and "overflow-" in str(line.facts.get("called"))  # as component kits' panes do
    nameless = line.role in ("link", "clickable") and not line.facts
    return not line.text and (line.role in _HOLDERS or line.toast or strip or scrolls or nameless)


def is_control(line: Line) -> bool:
    told_only = line.role in _NO_CONTROLS or line.role in _HOLDERS or "dialog" in line.role
    return not told_only and not (line.toast and line.role != "button")


def shortened(text: str, limit: int) -> str:
    return text if len(text) <= limit + len(CUT) else text[:limit].rstrip() + CUT


def worded(line: Line, limit: int) -> str:
    """As in an outline, without the id and what goes without saying."""
    name = line.text or str(line.facts.get("called", ""))
    room = 2 * limit if line.role in ("row", "link", "clickable", "button") else limit  # these may hold a whole card
    role = "toast" if line.toast and not is_control(line) else line.role
    parts = [role * (role != "text"), name and quoted(shortened(name, room))]
    for fact, value in line.facts.items():
        if isinstance(value, list):
            parts.append(f"{fact}={quoted(value[:_MOST_OPTIONS] + [CUT] * (len(value) > _MOST_OPTIONS))}")
        elif value and not _needless(line, fact):
            parts.append(f"{fact}={quoted(shortened(str(value), limit))}")
    states = [state for state in line.states if state not in _UNTOLD_STATES]
    return " ".join(filter(None, [*parts, f"({', '.join(states)})" if states else ""]))


def _needless(line: Line, fact: str) -> bool:
    inner_link = fact == "to" and ":" not in str(line.facts[fact])
    return fact in ("called", "step") or inner_link or (fact == "placeholder" and bool(line.text))


def only_in(lines: Sequence[Line], others: Sequence[Line], key: Callable[[Line], object]) -> list[Line]:
    """The lines that the others lack, or have less often."""
    left, only = Counter(map(key, others)), []
    for line in lines:
        left[key(line)] -= 1
        if left[key(line)] < 0:
            only.append(line)
    return only


def without_numbers(text: str) -> str:
    return re.sub(r"\d+(?:[.,:]\d+)*", "0", text)


def briefly(lines: Sequence[Line], limit: int) -> Iterator[str]:
    """Each line in words, but for the middle of a long run of like ones, and those that repeat a name."""
    told = (worded(line, limit) for at, line in enumerate(lines) if not _repeats(line, lines[max(0, at - 4) : at + 5]))
    for _, alike in groupby(told, key=without_numbers):
        run = list(alike)
        if len(run) > _LONGEST_RUN and not run[0].startswith('"'):
            run[2:-1] = [f"({len(run) - 3} more)"]
        yield from run


def _repeats(line: Line, around: Sequence[Line]) -> bool:
    """As a field's label does, and a picture or its link beside a title."""
    name = line.text or line.facts.get("called")
    others = [other for other in around if other is not line and name in (other.text, other.facts.get("label"))]
    if line.role == "text":
        return any(other.role in FIELDS for other in others if other.role != "combobox" or other.text != name)
    pictured = line.role == "image" or (line.role == "link" and not line.text)
    return pictured and "failed to load" not in line.states and any(other.role != "image" for other in others)


def within(parts: Sequence[str], limit: int) -> str:
    """The first parts, and a count of those that do not fit."""
    used = 0
    for count, part in enumerate(parts):
        if (used := used + len(part) + 2) > limit and count:
            return ", ".join([*parts[:count], f"({len(parts) - count} more lines)"])
    return ", ".join(parts)
