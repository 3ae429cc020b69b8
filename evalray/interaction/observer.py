"""Reading a tab's page, and giving each element an id that lasts."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import count

from evalray.browser.tab import Tab
from evalray.core.outcomes import Outcome, Unscorable
from evalray.interaction.observation import Line, Observation
from evalray.interaction.rows import Likeness, row_depths, with_rows
from evalray.interaction.scripts import HANDLING, OUTLINE

_READINGS = 20  # a page may move on while it is read


class PageObserver:
    def __init__(self, tab: Tab) -> None:
        self._tab = tab
        self._document: object = None
        self._numbers = count(1)
        self._last: list[Line] = []
        self._depths: dict[Likeness, int] = {}  # remembered, since a list may shrink to one row
        self._by_node: dict[str, Line] = {}
        self._by_looks: dict[tuple[str, str, str | None], list[int]] = defaultdict(list)

    async def look(self) -> Observation:
        tab = self._tab
        for _ in range(_READINGS):
            if page := await tab.call("outline.read", list(tab.visit.app.files), script=OUTLINE):
                if self._document != (document := (tab.page, tab.page.documents)):
                    self._document, self._by_node = document, {}
                self._last = self._numbered(self._in_rows([Line(id=0, **line) for line in page["lines"]]))
                return Observation(**page | {"viewport": tab.viewport, "lines": self._last})
            await tab.react()
        raise Unscorable(Outcome.APP_HUNG, f"the page reloaded itself {_READINGS} times in one step")

    async def field_value(self, path: str | None) -> str | None:
        """What a field holds, in words."""
        value: str | None = await self._tab.call("handling.entered", path, script=HANDLING)
        return value

    async def name_at(self, path: str | None) -> str | None:
        """The element's name in the last observation, with its row."""
        node = await self._tab.call("outline.nodeAt", path, script=OUTLINE) if path else None
        return next((line.name for line in self._last if line.node == node), None)

    def _in_rows(self, lines: Sequence[Line]) -> list[Line]:
        depths = row_depths(lines)
        grown = depths.keys() - self._depths.keys()
        self._depths |= depths
        if grown:  # only a second row shows that the first was one
            self._last = with_rows([replace(line, row=None) for line in self._last], self._depths)
            for line in self._last:
                self._remember(line)
        return with_rows(lines, self._depths)

    def _numbered(self, lines: Sequence[Line]) -> list[Line]:
        """An element keeps its id. One that the app has made anew gets the id of the like one in the same row."""
        rows_before, rows_now = ({line.row for line in some if line.row} for some in (self._last, lines))
        rows_by_id = {line.id: line.row for line in self._last}
        kept = {}
        for line in lines:
            if known := self._by_node.get(line.node):
                row = rows_by_id.get(known.id)
                reused_for_another_row = row and row != line.row and (row in rows_now or line.row in rows_before)
                if not reused_for_another_row:
                    kept[line.node] = known.id
        taken, numbered = set(kept.values()), []
        for line in lines:
            free = (number for number in self._by_looks[line.role, line.text, line.row] if number not in taken)
            numbered.append(replace(line, id=kept.get(line.node) or next(free, None) or next(self._numbers)))
            taken.add(numbered[-1].id)
            self._remember(numbered[-1])
        # An id that has passed to another element is no longer its first owner's, should that come back.
        self._by_node = {node: line for node, line in self._by_node.items() if line.id not in taken}
        self._by_node |= {line.node: line for line in numbered}
        return numbered

    def _remember(self, line: Line) -> None:
        if line.id not in (alike := self._by_looks[line.role, line.text, line.row]):
            alike.append(line.id)
