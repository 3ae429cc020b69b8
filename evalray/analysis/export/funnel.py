"""Where the input went. Items leave only through `keep`, so the counts add up."""

from collections.abc import Callable, Iterable
from typing import Generic, TypeVar

_T = TypeVar("_T")


class NoRows(Exception):
    """Nothing is left to write. `lines` is the funnel, which says why."""

    def __init__(self, lines: list[tuple[str, int]]) -> None:
        super().__init__("; ".join(f"{count:,} {step}" for step, count in lines[:-1]))
        self.lines = lines


class Funnel(Generic[_T]):
    def __init__(self, unit: str, items: Iterable[_T]) -> None:
        self.unit, self.items = unit, list(items)
        self.entered = len(self.items)
        self.dropped: dict[str, int] = {}

    def keep(self, test: Callable[[_T], object], otherwise: str) -> None:
        """The test sees each item once, in order."""
        before, self.items = len(self.items), [each for each in self.items if test(each)]
        self.dropped[otherwise] = self.dropped.get(otherwise, 0) + before - len(self.items)

    def cut(self, size: int | None, order: Callable[[_T], str]) -> None:
        if size is None:
            return
        chosen = set(sorted(map(order, self.items))[:size])
        self.keep(lambda each: order(each) in chosen, f"beyond the size of {size:,}")

    def require_items(self) -> None:
        if not self.items:
            raise NoRows(self.lines)

    @property
    def lines(self) -> list[tuple[str, int]]:
        dropped = [(f"left out: {reason}", count) for reason, count in self.dropped.items() if count]
        return [(self.unit, self.entered), *dropped, ("written", len(self.items))]
