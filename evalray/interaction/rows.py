"""Which row of a list, table or grid of cards a line is in, so that one Delete button can be told from the next."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

from evalray.interaction.observation import Line

Likeness = tuple[object, ...]


def _likeness(line: Line) -> Likeness:
    return line.name, len(line.ancestors)


def row_depths(lines: Sequence[Line]) -> dict[Likeness, int]:
    """For lines that look alike: how deep in the page the elements lie that hold one each. Those are their rows."""
    alike = defaultdict(list)
    for line in lines:
        alike[_likeness(line)].append(line)
    return {
        likeness: 1 + max(one.nearness(other) for one, other in pairwise(some))
        for likeness, some in alike.items()
        if len(some) > 1
    }


def with_rows(lines: Sequence[Line], depths: Mapping[Likeness, int]) -> list[Line]:
    """The lines, which have no row yet, each with the title of its own."""
    inside = defaultdict(list)
    for line in lines:
        for element in line.ancestors if line.text else ():
            inside[element].append(line)
    uses = Counter(line.text for line in lines)

    def title(line: Line) -> str | None:
        depth = depths.get(_likeness(line), 0)
        row = inside[line.ancestors[depth - 1]] if 0 < depth <= len(line.ancestors) else []
        others = (other for other in row if other.text != line.text)
        best = min(others, key=lambda other: _unfitness(other, uses), default=None)
        return None if best is None else _first_words(best.text)

    return [replace(line, row=title(line)) for line in lines]


def _unfitness(line: Line, uses: Counter[str]) -> tuple[int, ...]:
    """A heading makes the best title, and then a few words that few other rows have."""
    words = _first_words(line.text)
    return line.role != "heading", line.role == "button", not _has_letters(words), len(words) > 50, uses[line.text]


def _first_words(text: str) -> str:
    """A table's later cells hold what changes."""
    return next((cell.strip() for cell in text.split("|") if _has_letters(cell)), text)[:60]


def _has_letters(text: str) -> bool:
    return any(map(str.isalpha, text))
