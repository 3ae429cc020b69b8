"""A page as numbered lines, and the changes between two observations of it."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from typing import Self

from pydantic import JsonValue

STRING = r'"(?:[^"\\\n]|\\.)*+"'  # in JSON
_FACT = rf" (\w+)=({STRING}|\[(?:{STRING}|[-\d, ])*+\])"
_WRITTEN = re.compile(
    rf"\[(?P<id>\d+)\] (?P<role>\w+)(?: (?P<text>{STRING}))?(?P<facts>(?:{_FACT})*+)(?: \((?P<states>[\w, -]+)\))?"
)


def quoted(value: JsonValue) -> str:
    """Words that are not ours go to a model as JSON, so they cannot end their line or pass for an instruction."""
    return json.dumps(value, ensure_ascii=False)


@dataclass(frozen=True)
class Line:
    id: int
    node: str  # the element's name in the page
    role: str
    text: str
    facts: dict[str, JsonValue]
    states: Sequence[str]
    top: int  # in the viewport
    whole_text: bool  # whether its text is on the page in one piece: no label, and with no other line inside it
    ancestors: Sequence[int] = ()  # the elements from the body down to its own, numbered within one observation
    row: str | None = None  # the title of its row, where other rows have a line like it

    @classmethod
    def read(cls, written: str) -> Self | None:
        """What a stored outline keeps of a line. None for any other text."""
        if not (match := _WRITTEN.fullmatch(written)):
            return None
        try:
            text = json.loads(match["text"] or '""')
            facts = {name: json.loads(value) for name, value in re.findall(_FACT, match["facts"])}
        except ValueError:
            return None
        states = match["states"].split(", ") if match["states"] else []
        return cls(int(match["id"]), "", match["role"], text, facts, states, top=0, whole_text=False)

    @property
    def toast(self) -> bool:
        """Whether it is part of a message that floats over the page."""
        return "toast" in self.states

    def nearness(self, other: "Line") -> int:
        """How many elements hold both lines."""
        pairs = zip(self.ancestors, other.ancestors, strict=False)
        return len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))

    @property
    def name(self) -> str:
        words = self.text or self.facts.get("placeholder") or self.facts.get("called")
        name = f"{self.role} {quoted(str(words)[:60])}" if words else self.role
        return f"{name} in {quoted(self.row)}" if self.row else name

    @cached_property
    def written(self) -> str:
        parts = [f"[{self.id}]", self.role, quoted(self.text) if self.text else ""]
        parts += [f"{name}={quoted(value)}" for name, value in self.facts.items()]
        return " ".join(filter(None, [*parts, f"({', '.join(self.states)})" if self.states else ""]))


@dataclass(frozen=True)
class Observation:
    address: str
    title: str
    viewport: tuple[int, int]
    scrolled: int
    below: int  # how far the page scrolls
    state: str
    looping: bool
    lines: Sequence[Line]

    @cached_property
    def by_id(self) -> dict[int, Line]:
        return {line.id: line for line in self.lines}

    @property
    def drawn(self) -> bool:
        """Whether part of the page can be known only from a picture."""
        return any(line.role in ("canvas", "drawing") for line in self.lines)

    @property
    def heading(self) -> str:
        title = f" titled {quoted(self.title)}" if self.title else ""
        scrolled = f", scrolled {self.scrolled} of {self.below} px" if self.below > 0 else ""
        return f"Page {quoted(self.address)}{title}, viewport {self.viewport[0]}x{self.viewport[1]}{scrolled}"

    def whole(self, limit: int | None = None) -> str:
        lines = self._nearest(limit)
        left_out = len(self.lines) - len(lines)
        note = [f"({left_out} lines further from the viewport are left out. Scroll to see them.)"] if left_out else []
        return "\n".join([self.heading, *([line.written for line in lines] or ["(Nothing is shown.)"]), *note])

    def since(self, earlier: "Observation", limit: int) -> str:
        """The changes, unless the whole page says it more briefly or its lines have been put in another order."""
        old, new = ({line.id: line for line in page._nearest(limit)} for page in (earlier, self))
        if [number for number in old if number in new] != [number for number in new if number in old]:
            return f"Its lines are in a new order. {self.whole(limit)}"
        changes = [self.heading] if self.heading != earlier.heading else []
        changes += _arrivals(old, new)
        changes += [f"- [{line.id}] {line.name}" for line in old.values() if line.id not in self.by_id]
        if not changes:
            return "No line of the page changed."
        return min("\n".join(["Changes:", *changes]), self.whole(limit), key=len)

    def _nearest(self, limit: int | None) -> Sequence[Line]:
        """The lines nearest to the viewport that fit in `limit` characters, in the page's order."""
        if limit is None:
            return self.lines
        kept = set()
        for line in sorted(self.lines, key=lambda line: max(0, -line.top, line.top - self.viewport[1])):
            if (limit := limit - len(line.written) - 1) < 0:
                break
            kept.add(line.id)
        return [line for line in self.lines if line.id in kept]


def _arrivals(old: dict[int, Line], new: dict[int, Line]) -> Iterator[str]:
    previous = None
    for line in new.values():
        if line.id not in old:
            if previous is None or previous in old:
                yield "at the top:" if previous is None else f"after [{previous}]:"
            yield f"+ {line.written}"
        elif line.written != old[line.id].written:
            yield f"~ {line.written}"
        previous = line.id
