"""Finding the element that a test names, among the lines of a page."""

import re
from collections.abc import Iterator, Sequence

from evalray.exploring import Line, quoted
from evalray.recipes.verify.language import ElementQuery
from evalray.recipes.verify.wording import BOXES, CUT, FIELDS, is_control

_DIALOGS = ("dialog", "alertdialog")
_MENUS = ("listbox", "menu")
_NO_MATCH = 3


class NotOnPage(Exception):
    """The page has no such element, at least for now."""


def locate(query: ElementQuery, lines: Sequence[Line], roles: Sequence[str] = ()) -> list[Line]:
    """The lines that fit best, in the page's order. `roles` are those that the action can use. Raises NotOnPage."""
    names = list(_names(lines))
    named = [
        (line, match)
        for line, own in zip(lines, names, strict=True)
        if (not roles or line.role in roles) and (match := _match(query, line, own)) < _NO_MATCH
    ]
    if not named:
        raise NotOnPage(f"the page has no {described(query)}")
    anchors = rows_named(query.row, lines) if query.row else []
    dialog, menu = (next((line for line in reversed(lines) if line.role in kind), None) for kind in (_DIALOGS, _MENUS))

    def rank(line: Line, match: int) -> tuple[int, ...]:
        other_role = query.role is not None and line.role != query.role
        distance = -max((line.nearness(anchor) for anchor in anchors), default=0)
        return other_role, not _inside(line, dialog), match, not is_control(line), distance, not _inside(line, menu)

    best = min(rank(*candidate) for candidate in named)
    found = [line for line, match in named if rank(line, match) == best]
    if query.nth:
        found = found[query.nth - 1 : query.nth]
    # The nearest of several rows are all equally near when the row that was named has no such control.
    if not found or (anchors and len({line.row for line in found}) > 1 and not _in_named_row(found[0], query)):
        raise NotOnPage(f"the page has no {described(query)}")
    return found


def described(query: ElementQuery) -> str:
    parts = [query.role or "element", query.name and quoted(query.name), query.row and f"in {quoted(query.row)}"]
    return " ".join(filter(None, [*parts, f"number {query.nth}" if query.nth else ""]))


def _folded(text: object) -> str:
    return " ".join(str(text).replace(CUT, "").replace("|", " ").casefold().split()).strip(" *:")


def _names(lines: Sequence[Line]) -> Iterator[list[str]]:
    for at, line in enumerate(lines):
        names = [line.text, *(line.facts.get(fact) for fact in ("label", "placeholder", "called")), _caption(lines, at)]
        yield [_folded(name) for name in names if name]


def _caption(lines: Sequence[Line], at: int) -> str | None:
    """A field without a label is called by the text before it, and a box also by the text after it."""
    line = lines[at]
    opens_a_picker = line.role == "button" and line.text and "collapsed" in line.states
    unlabelled = line.role == "combobox" or (line.role in FIELDS and not line.text)
    if "label" in line.facts or not (unlabelled or opens_a_picker):
        return None
    neighbours = [*lines[max(0, at - 1) : at], *(lines[at + 1 : at + 2] if line.role in BOXES else ())]
    captions = [other for other in neighbours if other.role in ("text", "heading") and not other.toast]
    return max(captions, key=line.nearness).text if captions else None


def _match(query: ElementQuery, line: Line, names: Sequence[str]) -> int:
    """0 for the same name, 1 for one that holds it, and 2 for one that differs in its numbers, as "Cart (2)" does."""
    if not (wanted := _folded(query.name)):
        wanted_as_it_is = query.name.strip()
        return 0 if (line.text == wanted_as_it_is if wanted_as_it_is else line.role == query.role) else _NO_MATCH
    if wanted in names:
        return 0
    end = "" if query.name.endswith(CUT) else "(?![a-z0-9])"
    if any(re.search(f"(?<![a-z0-9]){re.escape(wanted)}{end}", name) for name in names):
        return 1
    counted = re.sub(r"\(\d+\)", "()", wanted)
    return 2 if any(re.sub(r"\(\d+\)", "()", name) == counted for name in names) else _NO_MATCH


def rows_named(row: str, lines: Sequence[Line]) -> list[Line]:
    """The lines that have this text. Raises NotOnPage."""
    query = ElementQuery(name=row)
    matches = [
        (_match(query, line, [_folded(line.text), _folded(line.facts.get("value", ""))]), line)
        for line in lines
        if not line.toast
    ]
    best = min((match for match, _ in matches), default=_NO_MATCH)
    if best == _NO_MATCH:
        raise NotOnPage(f"the page has no row with {quoted(row)}")
    return [line for match, line in matches if match == best]


def _in_named_row(line: Line, query: ElementQuery) -> bool:
    return _folded(query.row) in _folded(line.row or "")


def _inside(line: Line, holder: Line | None) -> bool:
    return holder is not None and line.nearness(holder) == len(holder.ancestors)
