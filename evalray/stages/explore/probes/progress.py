"""Which blocks of the app's code the walk has run so far."""

from collections import defaultdict
from collections.abc import Iterable

from evalray.browser.executions import Span
from evalray.interaction.effects import Function


def whole(function: Function) -> Span:
    return *function[0][:2], True


class CodeProgress:
    def __init__(self) -> None:
        self._covered: dict[Span, int] = defaultdict(int)  # by function: a byte for each character that has run
        self._seen: set[Function] = set()
        self._run_by: dict[str, set[Span]] = defaultdict(set)

    def note(self, functions: Iterable[Function], group: str = "") -> bool:
        """Returns whether any block ran for the first time. `group` is that of the move which ran them."""
        novel = False
        for function in functions:
            span = whole(function)
            self._run_by[group].add(span)
            if function in self._seen:
                continue
            self._seen.add(function)
            marks = bytearray(span[1] - span[0])
            for start, end, did_run in function:  # outer spans come first
                marks[start - span[0] : end - span[0]] = bytes([did_run]) * (end - start)
            ran = int.from_bytes(marks, "little")
            novel |= bool(ran & ~self._covered[span])
            self._covered[span] |= ran
        return novel

    def has_blocks_left(self, group: str) -> bool:
        """Whether the functions that this group's moves ran have a branch that nothing has taken."""
        return any(self._covered[span].bit_count() < span[1] - span[0] for span in self._run_by.get(group, ()))
