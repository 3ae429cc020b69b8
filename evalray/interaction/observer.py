"""Reading a tab's page, and giving each element an id that lasts."""

from collections.abc import Sequence
from itertools import count

from evalray.browser.cdp import Json
from evalray.browser.tab import Tab
from evalray.core.outcomes import Outcome, Unscorable
from evalray.interaction.observation import Line, Observation
from evalray.interaction.scripts import HANDLING, OUTLINE

_READINGS = 20  # a page may move on while it is read


class PageObserver:
    def __init__(self, tab: Tab) -> None:
        self._tab = tab
        self._document: object = None
        self._numbers = count(1)
        self._by_node: dict[str, int] = {}
        self._by_looks: dict[tuple[str, str], list[int]] = {}

    async def look(self) -> Observation:
        tab = self._tab
        for _ in range(_READINGS):
            if page := await tab.call("outline.read", list(tab.visit.app.files), script=OUTLINE):
                if self._document != (document := (tab.page, tab.page.documents)):
                    self._document, self._by_node = document, {}
                return Observation(**page | {"viewport": tab.viewport, "lines": self._numbered(page["lines"])})
            await tab.react()
        raise Unscorable(Outcome.APP_HUNG, f"the page reloaded itself {_READINGS} times in one step")

    async def field_value(self, path: str | None) -> str | None:
        """What a field holds, in words."""
        value: str | None = await self._tab.call("handling.entered", path, script=HANDLING)
        return value

    def _numbered(self, lines: Sequence[Json]) -> list[Line]:
        """An element keeps its id. One that the app has made anew gets the id of the like one that it replaces."""
        taken = {self._by_node.get(line["node"]) for line in lines}
        numbered = []
        for line in lines:
            alike = self._by_looks.setdefault((line["role"], line["text"]), [])
            number = self._by_node.get(line["node"])
            if number is None:
                number = next((free for free in alike if free not in taken), None) or next(self._numbers)
            if number not in alike:
                alike.append(number)
            taken.add(number)
            numbered.append(Line(id=number, **line))
        # An id that has passed to another element is no longer its first owner's, should that come back.
        shown = {line.id for line in numbered}
        self._by_node = {node: number for node, number in self._by_node.items() if number not in shown}
        self._by_node |= {line.node: line.id for line in numbered}
        return numbered
