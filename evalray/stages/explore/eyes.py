"""Reading a tab's page, and giving each element an id that lasts."""

from collections.abc import Sequence
from functools import cache
from itertools import count
from weakref import WeakSet

from evalray.browser.cdp import Json
from evalray.browser.page import Page
from evalray.browser.tab import Tab
from evalray.core.outcomes import Outcome, Unscorable
from evalray.core.resources import resource
from evalray.core.traces import TraceStep
from evalray.stages.explore.sight import Line, Observation

_READINGS = 20  # a page may move on while it is read
_EQUIPPED: WeakSet[Page] = WeakSet()


@cache
def _installer() -> str:
    sources = (resource("evalray.browser", f"js/{name}.js") for name in ("outline", "handling"))
    parts = ",\n".join(source.rstrip().rstrip(";") for source in sources)
    return f"if (window.__evalray) for (const part of [{parts}]) part(__evalray, __evalray.elements.builtIn);"


async def _equip(page: Page) -> None:
    """Put our scripts into this document and every later one. Pages that no agent reads never pay for them."""
    if page not in _EQUIPPED:
        _EQUIPPED.add(page)
        await page.session.send("Page.addScriptToEvaluateOnNewDocument", source=_installer(), runImmediately=True)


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
            await tab.page.loaded()
            await _equip(tab.page)
            if page := await tab.call("outline.read", list(tab.visit.app.files)):
                if self._document != (document := (tab.page, tab.page.documents)):
                    self._document, self._by_node = document, {}
                return Observation(**page | {"viewport": tab.viewport, "lines": self._numbered(page["lines"])})
            await tab.react()
        raise Unscorable(Outcome.APP_HUNG, f"the page reloaded itself {_READINGS} times in one step")

    def keep(self, sight: Observation, notices: Sequence[str] = ()) -> TraceStep:
        """Make the sight the DOM of the step that has just been recorded, for judges to read."""
        journal = self._tab.visit.journal
        dom = journal.keep("\n".join([sight.whole(), *notices]).encode())
        journal.steps[-1] = journal.steps[-1].model_copy(update={"dom": dom})
        return journal.steps[-1]

    def _numbered(self, lines: Sequence[Json]) -> list[Line]:
        """An element keeps its id. One that the app has made anew gets the id of the like one that it replaces."""
        taken = {self._by_node.get(line["node"]) for line in lines}
        numbered = []
        for line in lines:
            alike = self._by_looks.setdefault((line["role"], line["text"]), [])
            number = self._by_node.get(line["node"])
            if number is None:
                number = next((each for each in alike if each not in taken), None) or next(self._numbers)
            if number not in alike:
                alike.append(number)
            taken.add(number)
            numbered.append(Line(id=number, **line))
        # An id that has passed to another element is no longer its first owner's, should that come back.
        shown = {line.id for line in numbered}
        self._by_node = {node: number for node, number in self._by_node.items() if number not in shown}
        self._by_node |= {line.node: line.id for line in numbered}
        return numbered
