"""What using an app did to its page, read from the outline before and after each move.

However much code lies behind it, a number that changes is only a counter.
"""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Self

from evalray.core.traces import TraceStep
from evalray.interaction.observation import Line

_NUMBER = re.compile(r"[-+]?\d[\d.,:e+-]*")
_WORDED = re.compile(r"[^\W\d_]{3}|[\u3400-\u9fff]")
_SYMBOL = re.compile(r"[^\w\s.,:]")
_FIELDS = ("textbox", "searchbox", "spinbutton", "slider", "combobox", "checkbox", "radio")
_TEXTS = ("text", "heading")
_SYMBOLS_IN_A_PICTURE = 30

_Move = tuple[TraceStep, list[Line], list[Line]]  # with the outlines before and after it


@dataclass(frozen=True)
class Workings:
    keeps_entry: bool  # text that was typed was added to the page, and did not only replace another
    controls: int  # that came, went or changed
    restyled: int  # moves that changed only how the page looks
    keeps_accounts: bool  # moves change different numbers, or one puts them back as they began
    texts: tuple[str, ...]  # that moves brought up, without their numbers

    @classmethod
    def of(cls, steps: Sequence[TraceStep], outlines: Mapping[str, bytes]) -> Self:
        typed, entered = set[str](), False
        changed, restyled, texts = set[int](), set[object](), dict[str, None]()
        moves = list(_moves(steps, outlines))
        for step, before, after in moves:
            if step.action == "fill" and _WORDED.search(step.detail or ""):
                typed.add((step.detail or "").casefold())
            come, gone = _only_in(after, before), _only_in(before, after)
            worded = [line.text for line in come if line.role not in _FIELDS or line.role == "checkbox"]
            entered |= len(come) > len(gone) and any(entry in text.casefold() for text in worded for entry in typed)
            texts |= dict.fromkeys(_NUMBER.sub(" ", text) for text in worded)
            changed |= {line.id for line in max(come, gone, key=len) if line.role not in _TEXTS}
            if "dom" in (step.effect or "") and before == after:
                restyled.add((step.target, step.detail))
        return cls(entered, len(changed), len(restyled), _keeps_accounts(moves), tuple(texts))

    @property
    def draws_in_text(self) -> bool:
        return any(len(_SYMBOL.findall(text)) >= _SYMBOLS_IN_A_PICTURE for text in self.texts)


def _keeps_accounts(moves: Sequence[_Move]) -> bool:
    def numbers(lines: Sequence[Line]) -> list[str]:
        return [number for line in lines if line.role not in _FIELDS for number in _NUMBER.findall(line.text)]

    pairs = [(numbers(before), numbers(after)) for step, before, after in moves if step.target]
    changes = [(old, new) for old, new in pairs if old != new and len(old) == len(new)]
    places = [{at for at, number in enumerate(new) if number != old[at]} for old, new in changes]
    apart = any(one - other and other - one for one, other in combinations(places, 2))
    return apart or any(new == pairs[0][0] for _, new in changes)


def _moves(steps: Sequence[TraceStep], outlines: Mapping[str, bytes]) -> Iterator[_Move]:
    """A move that had no effect keeps no outline."""
    before: list[Line] = []
    for step in steps:
        if step.episode == "probes" and step.dom:
            after = list(filter(None, map(Line.read, outlines[step.dom].decode().split("\n"))))
            if step.action != "load":
                yield step, before, after
            before = after


def _only_in(lines: Sequence[Line], others: Sequence[Line]) -> list[Line]:
    """A line whose numbers changed is the same line, and so is a field with another value."""

    def looks(line: Line) -> tuple[str, ...]:
        states = () if line.role in _FIELDS else (state for state in line.states if state != "focused")
        return line.role, _NUMBER.sub("0", line.text), *states

    surplus = Counter(map(looks, lines)) - Counter(map(looks, others))
    known = {(line.id, looks(line)) for line in others}
    return [line for line in lines if surplus[looks(line)] and (line.id, looks(line)) not in known]
