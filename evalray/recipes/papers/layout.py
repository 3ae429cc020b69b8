"""The order in which a page's text is read, from where it lies. The order in which it was drawn does not count.

Right-to-left and vertical scripts are not put in order.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

_PROSE = 22  # letters, in a piece of text that is a line of a column and no cell of a table
_LEAST_LINES = 5
_CANDIDATES = 12
_DEPTH = 12
_PARAGRAPH_GAP = 0.55  # in heights of a line


@dataclass(frozen=True)
class Span:
    """Text on one line, with no wide gap in it. `top` counts downwards."""

    text: str
    left: float
    top: float
    right: float
    bottom: float

    @property
    def is_prose(self) -> bool:
        # A letter of Chinese, Japanese or Korean takes the room of two.
        return sum(1 + (each >= "\u2e80") for each in self.text if each.isalpha()) >= _PROSE


Row = list[Span]


def page_text(spans: Sequence[Span]) -> str:
    """A line for each row, and an empty one between paragraphs."""
    lines: list[str] = []
    for block in _blocks(spans, _DEPTH):
        for above, row in pairwise([block[0], *block]):
            ours, theirs = _main(row), _main(above)
            if row is above or ours.top - theirs.bottom > _PARAGRAPH_GAP * (ours.bottom - ours.top):
                lines.append("")
            lines.append(" ".join(each.text for each in sorted(row, key=lambda span: span.left)))
    return "\n".join(lines).strip()


def _main(row: Row) -> Span:
    return max(row, key=lambda span: len(span.text))


def _rows(spans: Sequence[Span]) -> list[Row]:
    rows: list[Row] = []
    for span in sorted(spans, key=lambda each: each.top + each.bottom):
        main = _main(rows[-1]) if rows else None
        if main and min(main.bottom, span.bottom) - max(main.top, span.top) > 0.5 * min(
            main.bottom - main.top, span.bottom - span.top
        ):
            rows[-1].append(span)
        else:
            rows.append([span])
    return rows


def _blocks(spans: Sequence[Span], depth: int) -> Iterator[list[Row]]:
    """Cut at the gutter that parts the most prose: what is above it, left of it, right of it and below it."""
    if not (rows := _rows(spans)):
        return
    if not depth or not (best := max(_gutters(rows), default=None)):
        yield rows
        return
    _, gutter, start, end = best
    above, band, below = (
        [span for row in some for span in row] for some in (rows[:start], rows[start:end], rows[end:])
    )
    left, right = [each for each in band if each.left < gutter], [each for each in band if each.left >= gutter]
    for part in (above, left, right, below):
        yield from _blocks(part, depth - 1)


def _gutters(rows: list[Row]) -> Iterator[tuple[int, float, int, int]]:
    """Each stretch of rows that has prose on both sides of a line that nothing crosses: how much, x, start, end."""
    edges = sorted(int(span.left // 2) * 2 - 1 for row in rows for span in row if span.is_prose)
    common = sorted(((len(list(same)), edge) for edge, same in groupby(edges)), reverse=True)
    for _, gutter in common[:_CANDIDATES]:
        crossed = [any(span.left < gutter < span.right for span in row) for row in rows]
        for blocked, stretch in groupby(range(len(rows)), key=crossed.__getitem__):
            places = list(stretch)
            while places and _is_tabular(rows[places[0]], gutter):
                places.pop(0)
            while places and _is_tabular(rows[places[-1]], gutter):
                places.pop()
            sides = [span.left < gutter for at in places for span in rows[at] if span.is_prose]
            # Two lines are no columns: a heading that is run into its paragraph leaves such a gap.
            if not blocked and sides.count(True) >= 2 and not all(sides) and len(sides) >= _LEAST_LINES:
                yield len(sides), gutter, places[0], places[-1] + 1


def _is_tabular(row: Row, gutter: float) -> bool:
    """A row of a table as wide as the page, which by chance has a gap at the gutter."""
    sides = [span.left < gutter for span in row]
    return min(sides.count(True), sides.count(False)) >= 2 and not any(span.is_prose for span in row)
