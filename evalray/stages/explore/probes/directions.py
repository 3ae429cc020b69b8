"""How to get back to a control that is no longer on the page. Moves are known here by their `likeness`."""

from collections import defaultdict, deque
from collections.abc import Collection, Iterable


class Directions:
    """Which move has brought which others into view."""

    def __init__(self) -> None:
        self._openers: dict[str, list[str]] = defaultdict(list)
        self._opened: dict[str, set[str]] = defaultdict(set)
        self._failed: dict[str, set[str]] = {}  # by move: what it did not bring into view when it was last made

    def note(self, move: str, revealed: Iterable[str]) -> None:
        for other in revealed:
            if other not in self._opened[move]:
                self._opened[move].add(other)
                self._openers[other].append(move)

    def check(self, move: str, on_offer: Collection[str]) -> None:
        """After the move has been made."""
        self._failed[move] = self._opened[move].difference(on_offer)

    def forget_failures(self) -> None:
        self._failed.clear()

    def towards(self, wanted: Iterable[str]) -> dict[str, str]:
        """Each move from which one of these can be reached, with the nearest one. The shortest ways come first."""
        ways = {move: move for move in wanted}
        queue = deque(ways)
        while queue:
            move = queue.popleft()
            for opener in self._openers.get(move, ()):
                if opener not in ways and move not in self._failed.get(opener, ()):
                    ways[opener] = ways[move]
                    queue.append(opener)
        return ways
