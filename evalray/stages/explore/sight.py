"""Looks at the layout for the faults that a person sees at once, and remembers what it saw of one app.

The page's side is in browser/js/sight/. A detector there is named for its kind, and gives at most one sighting. That
becomes a finding once it is known to last, and then the kind is not looked for again: a repeated fault is one fault.
A watcher lists elements that are fine if they are ever seen to be, such as a canvas that is still empty.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from weakref import WeakKeyDictionary

from evalray.browser.journal import Journal, clipped
from evalray.browser.pictures import Screenshot
from evalray.browser.settings import VIEWPORT
from evalray.browser.tab import Tab
from evalray.core.findings import Finding, FindingKind
from evalray.core.record import Record

LASTING_MS = 1000  # on a page that is not at rest, what goes away sooner is part of a movement
_MAX_STATES = 30  # that get a whole look
_MAX_REFUTED = 3  # sightings of one kind that its own check turned down
_MAX_DOUBTS = 12


class Sighting(Record):
    element: str
    detail: str
    box: tuple[float, float, float, float]  # left, top, right and bottom, on the screen
    signature: str  # the same for as long as nothing about it moves
    certain: bool | None = None  # for a detector that knows by itself whether the fault lasts
    main: bool = False  # whether the element is the page's main thing
    awaits_text: bool = False  # whether a drawing may be waiting for what a person types
    cut: frozenset[str] = frozenset()  # the text that is cut off
    trace: float = 0  # of 255: by how much the styles make a text differ from its background
    classes: tuple[str, ...] = ()  # those that no rule names


class _Watched(Record):
    key: str
    cleared: bool = False
    doubt: Sighting | None = None


class _Look(Record):
    faults: dict[str, Sighting] = {}
    watched: dict[str, tuple[_Watched, ...]] = {}
    at_rest: bool = False
    scrolled: float = 0


@dataclass(frozen=True)
class Doubt:
    """A watched element that has not yet been seen to be fine."""

    sighting: Sighting
    step: int
    since: float  # page time
    screenshot: Screenshot | None = None  # taken once it has lasted


Check = Callable[[Sighting, Screenshot, Tab], bool]


@dataclass
class Sight:
    found: set[str] = field(default_factory=set)
    doubts: dict[str, dict[str, Doubt]] = field(default_factory=dict)  # by watcher and key
    cleared: set[str] = field(default_factory=set)
    pending: dict[str, tuple[str, float]] = field(default_factory=dict)  # by kind: a signature, and since when
    _open: set[str] = field(default_factory=set)  # the watchers that had something in view at the last look
    _refuted: list[tuple[str, str]] = field(default_factory=list)
    _cut: set[str] = field(default_factory=set)  # a text that is cut off on two screens is one fault
    _states: int = 0

    async def _look(self, tab: Tab, names: Iterable[str], *, may_scroll: bool = False) -> _Look:
        wanted = [name for name in names if name not in self.found]
        if not wanted or _lacks_code(tab.visit.journal):
            return _Look()
        return _Look.model_validate(await tab.call("inspect.look", wanted, sorted(self.cleared), may_scroll) or {})

    async def suspects(self, tab: Tab, kinds: Iterable[FindingKind]) -> bool:
        return bool((await self._look(tab, (kind.name for kind in kinds), may_scroll=True)).faults)

    async def examine(
        self, tab: Tab, step: int, checks: Mapping[FindingKind, Check], *, may_scroll: bool = False
    ) -> list[Finding]:
        """Look once. What may yet pass stays `pending`."""
        look = await self._look(tab, (kind.name for kind in checks), may_scroll=may_scroll)
        scrolled = look.scrolled if may_scroll else None
        await self._watch(tab, step, look, scrolled)
        before, self.pending, findings = self.pending, {}, []
        for kind, check in checks.items():
            sighting = look.faults.get(kind.name)
            refuted = [element for name, element in self._refuted if name == kind.name]
            if not sighting or sighting.element in refuted or len(refuted) >= _MAX_REFUTED or self._cut & sighting.cut:
                continue
            signature, since = before.get(kind.name, ("", 0))
            since = since if signature == sighting.signature else tab.now
            if not _lasts(sighting, look, tab.now - since):
                self.pending[kind.name] = (sighting.signature, since)
                continue
            shown, screenshot = await _photograph(tab, sighting, scrolled)
            if not screenshot.flat and check(shown, screenshot, tab):
                self.found.add(kind.name)
                self._cut |= sighting.cut
                findings.append(cite(kind, step, sighting, screenshot, tab))
            else:
                self._refuted.append((kind.name, sighting.element))
        return findings

    async def follow(self, tab: Tab, step: int, checks: Mapping[FindingKind, Check], *, new: bool) -> list[Finding]:
        """In a state of the walk. One that is known, or is one too many, is looked at only for what is in doubt."""
        self._states += new
        if not new or self._states > _MAX_STATES:
            watchers = self._open | {name for name, doubts in self.doubts.items() if doubts}
            checks = {kind: check for kind, check in checks.items() if kind.name in {*self.pending, *watchers}}
        return await self.examine(tab, step, checks)

    async def _watch(self, tab: Tab, step: int, look: _Look, scrolled: float | None) -> None:
        for name, elements in look.watched.items():
            doubts = self.doubts.setdefault(name, {})
            for element in elements:
                key, sighting = element.key, element.doubt
                if element.cleared:
                    self.cleared.add(key)
                    doubts.pop(key, None)
                elif sighting and (key in doubts or len(doubts) < _MAX_DOUBTS):
                    doubt = doubts.setdefault(key, Doubt(sighting, step, tab.now))
                    if not doubt.screenshot and _lasts(sighting, look, tab.now - doubt.since):
                        shared = next((each.screenshot for each in doubts.values() if each.step == step), None)
                        screenshot = shared or (await _photograph(tab, sighting, scrolled))[1]
                        doubts[key] = Doubt(sighting, step, doubt.since, screenshot)
            self._open.discard(name)
            self._open.update(name for element in elements if not element.cleared)


def _lasts(sighting: Sighting, look: _Look, ms: float) -> bool:
    """`ms` is negative if the page was loaded again in between."""
    return (look.at_rest or abs(ms) >= LASTING_MS) if sighting.certain is None else sighting.certain


def as_seen(sighting: Sighting, screenshot: Screenshot, tab: Tab) -> bool:
    """The `in_sight` of a kind that has nothing to add to what the page's side says."""
    return True


_sights: WeakKeyDictionary[Journal, Sight] = WeakKeyDictionary()


def sight_of(tab: Tab) -> Sight:
    """The one that all activities of this visit share."""
    return _sights.setdefault(tab.visit.journal, Sight())


def cite(kind: FindingKind, step: int, sighting: Sighting, screenshot: Screenshot | None, tab: Tab) -> Finding:
    width, height = tab.viewport
    size = "" if tab.viewport == VIEWPORT else f"at {width}x{height}, "
    return kind.finding(
        step,
        clipped(size + sighting.detail),
        element=clipped(sighting.element, 300),
        screenshot=tab.visit.journal.keep(screenshot.jpeg) if screenshot else None,
    )


def _lacks_code(journal: Journal) -> bool:
    """Without a script or a style sheet that we could not supply, the page does not look as it would to a visitor."""
    return any(
        request.source == "altered" or (request.source == "unavailable" and request.kind in ("Script", "Stylesheet"))
        for request in journal.requests.values()
    )


async def _photograph(tab: Tab, sighting: Sighting, scrolled: float | None) -> tuple[Sighting, Screenshot]:
    """A screenshot that shows the fault, and the sighting as it lies in that. Only with `scrolled` may we scroll."""
    left, top, right, bottom = sighting.box
    middle, height = (top + bottom) / 2, tab.viewport[1]
    if scrolled is None or 0 <= middle < height:
        return sighting, await tab.screenshot()
    moved = (await tab.call("inspect.scrollTo", scrolled + middle - height / 2) or 0) - scrolled
    screenshot = await tab.screenshot()
    await tab.call("inspect.scrollTo", scrolled)
    return sighting.model_copy(update={"box": (left, top - moved, right, bottom - moved)}), screenshot
