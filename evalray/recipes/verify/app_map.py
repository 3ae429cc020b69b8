"""The map of an app, from its walk: each page, what each move brought up for the first time, and the findings."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from evalray.exploring import Line, Trace, TraceStep, quoted
from evalray.judging import Evidence
from evalray.recipes import UsageError
from evalray.recipes.verify.wording import StoredPage, briefly, is_control, only_in, shortened, within, without_numbers

# Tried in turn until the map fits: the characters of one text, and the lines of text for a page and for a move.
_DETAIL = ((90, 90, 16), (70, 60, 10), (50, 40, 6), (40, 24, 4), (30, 12, 2), (30, 0, 0))
_LIKE_CONTROLS = 2  # how often a control is listed that each row has
_LONGEST_NAME = 40
_LIKE_MOVES = 1  # how many moves are told that are of one kind and bring up only text
_MOST_FINDINGS = 8
_SHARE_OF_ONE_ENTRY = 4  # a quarter of the map, so that one large page leaves room for the others
_FIELD_MOVES = ("fill", "slide")


@dataclass
class _Entry:
    move: str  # empty for the page as it is first seen
    lines: Sequence[Line] = ()
    leads_to: str | None = None


@dataclass
class AppMap:
    pages: dict[str, list[_Entry]] = field(default_factory=dict)  # by address
    findings: list[str] = field(default_factory=list)
    picture: str | None = None  # the first screenshot, if that page is drawn on a canvas

    def text(self, limit: int) -> str:
        texts = (self._text(limit, *detail) for detail in _DETAIL)
        return next((text for text in texts if len(text) <= limit), None) or self.controls(limit)

    def controls(self, limit: int) -> str:
        """Without any text that is not a control's."""
        lines = self._text(limit, *_DETAIL[-1]).split("\n")
        kept = [line for count, line in enumerate(lines, 1) if len("\n".join(lines[:count])) <= limit]
        return "\n".join([*kept, *["(The rest of the map is left out.)"] * (len(kept) < len(lines))])

    def _text(self, limit: int, width: int, on_page: int, on_move: int) -> str:
        told: list[str] = []
        for address, entries in self.pages.items():
            for entry in entries:
                lines = _thinned(entry.lines, on_move if entry.move else on_page)
                shown = within(list(briefly(lines, width)), limit // _SHARE_OF_ONE_ENTRY)
                if not entry.move and (shown or len(entries) > 1 or not told):
                    told.append(f'Page "{address}": {shown}')
                elif entry.leads_to or shown:
                    results = [entry.leads_to and f'page "{entry.leads_to}"', shown]
                    told.append(f"- {entry.move} → {', '.join(filter(None, results))}")
        return "\n".join([*told, *(["Faults that the program noticed:", *self.findings] if self.findings else [])])


def _thinned(lines: Sequence[Line], texts: int) -> list[Line]:
    """Every control, and so many other lines: headings first."""
    others = [line for line in lines if not is_control(line) and "dialog" not in line.role]
    dropped = sorted(others, key=lambda line: line.role != "heading")[texts:]
    labels = {line.id for line, after in pairwise(lines) if _needs_a_label(after)}
    left_out = {line.id for line in dropped} - labels
    return [line for line in lines if line.id not in left_out]


def _needs_a_label(line: Line) -> bool:
    unnamed = line.role in ("textbox", "select", "slider") and not line.text
    return unnamed or (line.role == "combobox" and "label" not in line.facts)


def draw_map(trace: Trace, evidence: Evidence) -> AppMap:
    drawing = _Drawing()
    for step in trace.steps:
        if step.episode == "probes" and step.dom and (page := StoredPage.read(evidence, step.dom)):
            drawing.add(step, page)
    if not drawing.map.pages:
        raise UsageError("The tests are written from the walk's outlines. Set recipe.explore.probes.snapshots=true.")
    first = next(iter(drawing.map.pages.values()))[0]
    if any(line.role == "canvas" for line in first.lines):
        drawing.map.picture = next((step.screenshot for step in trace.steps if step.screenshot), None)
    drawing.map.findings = list(dict.fromkeys(_findings(trace)))[:_MOST_FINDINGS]
    return drawing.map


def _findings(trace: Trace) -> Iterator[str]:
    """Without their details, which may quote the source."""
    for finding in trace.findings:
        if not trace.kind_of(finding).minor and trace.kind_of(finding).dimension != "code_quality":
            yield f"- {finding.kind} after {_move(trace.steps[finding.step])}"


def _move(step: TraceStep) -> str:
    """A probe's own name for an element has its id or class, which a test cannot use."""
    label = (step.target or "").partition(' "')[2].removesuffix('"')
    target = step.outline_name or (quoted(label) if label else "an element" * bool(step.target))
    detail = quoted(shortened(step.detail, 30)) if step.detail and step.action != "load" else ""
    return " ".join(filter(None, [step.action, target, detail]))


def _looks(line: Line) -> tuple[object, ...]:
    if line.toast:  # whose role differs behind a dialog or a menu
        return "toast", without_numbers(line.text)
    name = line.facts.get("label", line.text) if line.role == "combobox" else without_numbers(line.text)
    return line.role, name, line.facts.get("placeholder"), line.facts.get("called")


def _content(line: Line) -> tuple[object, ...]:
    return line.role, line.text, line.facts.get("placeholder"), line.facts.get("called")


class _Drawing:
    def __init__(self) -> None:
        self.map = AppMap()
        self._seen: set[object] = set()
        self._addresses: dict[str, str] = {}  # the first of each family, such as /products/1 for /products/*
        self._text_moves: Counter[object] = Counter()
        self._frame: set[object] = set()  # the first page, whose header and footer the others may have
        self._last: Sequence[Line] = ()
        self._here = ""

    def add(self, step: TraceStep, page: StoredPage) -> None:
        address = self._addresses.setdefault(_family(page.address), page.address.partition("?")[0])
        arrives, pages = address != self._here or step.action == "load", self.map.pages
        if arrives and step.action != "load" and (address not in pages or any(map(self._is_new_toast, page.lines))):
            pages.get(self._here, []).append(_Entry(_move(step), list(filter(self._is_new_toast, page.lines)), address))
        lasting = [line for line in page.lines if not (arrives and line.toast)]
        if address not in pages:
            pages[address] = [_Entry("", self._first_sight(lasting))]
        elif arrives and (controls := list(filter(self._is_new_control, lasting))):
            pages[address].append(_Entry("after other moves", _without_repeats(controls)))
        elif not arrives and (lines := self._news(step, page.lines)):
            pages[address].append(_Entry(_move(step), lines))
        self._seen.update(map(_looks, page.lines))
        self._frame = self._frame or set(self._seen)
        self._last, self._here = page.lines, address

    def _is_new(self, line: Line) -> bool:
        return _looks(line) not in self._seen

    def _is_new_toast(self, line: Line) -> bool:
        return line.toast and self._is_new(line)

    def _is_new_control(self, line: Line) -> bool:
        """A long name is a card's text, and a menu's name is its choice."""
        own_name = len(line.text) < _LONGEST_NAME and (line.role != "combobox" or "label" in line.facts)
        return (is_control(line) or "dialog" in line.role) and own_name and self._is_new(line)

    def _first_sight(self, lines: Sequence[Line]) -> list[Line]:
        """Without the header and the footer, and without the sentences that an earlier page had."""
        if not any(map(self._is_new_control, lines)):
            return _without_repeats(list(filter(self._is_new, lines)))
        own = [at for at, line in enumerate(lines) if _looks(line) not in self._frame]
        body = lines[own[0] : own[-1] + 1]
        return _without_repeats([line for line in body if self._is_new(line) or len(line.text) < _LONGEST_NAME])

    def _news(self, step: TraceStep, lines: Sequence[Line]) -> list[Line]:
        came = [line for line in only_in(lines, self._last, _content) if not line.toast or self._is_new(line)]
        fresh = list(filter(self._is_new, came))
        if controls := sum(map(self._is_new_control, came)):
            mostly_new = 2 * controls >= sum(map(is_control, came))
            return _without_repeats(came if mostly_new else fresh)
        kind = self._here, step.action, (step.outline_name or step.target or "").partition(" in ")[0]
        self._text_moves[kind] += bool(fresh)
        telling = self._text_moves[kind] <= _LIKE_MOVES and step.action not in _FIELD_MOVES
        return _without_repeats([line for line in fresh if line.toast or (telling and line.role != "combobox")])


def _without_repeats(lines: Sequence[Line]) -> list[Line]:
    """A control that each row has is listed for the first rows only. Kits repeat a toast for screen readers."""
    uses, kept = Counter[object](), []
    for line in lines:
        uses[_content(line)] += 1
        if line.toast and uses[_content(line)] > 1:
            continue
        if uses[_content(line)] <= _LIKE_CONTROLS or not is_control(line) or _needs_a_label(line):
            kept.append(line)
    return kept


def _family(address: str) -> str:
    """The last part of a nested path is taken for an id if it has a digit or a hyphen."""
    return re.sub(r"(?<=\w/)[^/]*[\d-][^/]*", "*", address.partition("?")[0])
