"""Repeated items: the rows of a list, their titles, and sets of choices such as tabs."""

import re
from collections.abc import Sequence

from evalray.stages.explore.laws.reading.parts import TEXT_ROLES, Part
from evalray.stages.explore.laws.reading.views import PageView

_WORD = re.compile(r"[^\W\d_]{3}|[\u4e00-\u9fff]{2}")
_ORDINAL = re.compile(r"^(#|Q|No\.?)?\d+[.):、]\s*")
_EDGES = re.compile(r"^[^\w$¥€£]+|[^\w)?.!]+$")
_HEADING = re.compile(r"^h\d$|title|name")
_NOT_ROWS = ("td", "th", "thead", "tbody", "tfoot", "section", "main", "form", "text", "tspan")


def in_button(part: Part, row: Part) -> bool:
    """Whether it is the caption of one of the row's own buttons."""
    for outer in part.ancestors():
        if outer is row:
            return False
        if outer.intent or outer.role == "combobox":
            return True
    return False


def phrases(row: Part) -> list[tuple[str, Part]]:
    """The row's pieces of text that have a word in them, without numbering and symbols. Headings come first."""
    pieces = [piece for piece in row.pieces if _WORD.search(piece.words) and not in_button(piece, row)]
    pieces.sort(key=lambda piece: not _HEADING.search(piece.tag) and not _HEADING.search(piece.clues))
    return [(_EDGES.sub("", _ORDINAL.sub("", piece.words)), piece) for piece in pieces]


def title(row: Part, rows: Sequence[Part]) -> str | None:
    """Text that tells the row from the others, and that stays when the rows are numbered anew."""
    others = [other.content for other in rows if other is not row]
    for text, piece in phrases(row):
        stem = text if piece.role in TEXT_ROLES else max(re.split(r"\d+", text), key=len).strip()
        if text in row.content and not any(stem in other for other in others):
            return text
    return None


def titles(rows: Sequence[Part]) -> dict[str, Part]:
    """The rows that have a title, by it."""
    return {name: row for row in rows[:60] if (name := title(row, rows))}


def row_of(control: Part, view: PageView) -> Part | None:
    """The widest part that holds this control and no other that does the same, if there are such others."""
    fellows = [other for other in view.like(control) if other is not control and other.intent == control.intent]
    if siblings := [other for other in fellows if other.name == control.name]:
        fellows = siblings
    shared = {outer for other in fellows for outer in other.ancestors()}
    return next((outer for outer in control.ancestors() if outer.parent in shared), None)


def titled_row(control: Part, view: PageView) -> tuple[str, Part] | None:
    """The innermost row around a control that has a title."""
    for outer in list(control.ancestors())[:6]:
        if outer.tag not in _NOT_ROWS and len(rows := rows_like(outer, view)) > 1 and (name := title(outer, rows)):
            return name, outer
    return None


def rows_like(row: Part, view: PageView) -> list[Part]:
    """Without a table's heading, and without its line that says that it is empty."""
    rows = view.like(row)
    return [each for each in rows if each.tag != "tr" or sum(cell.tag == "td" for cell in each.children) > 1]


def lists(view: PageView) -> list[list[Part]]:
    """The rows of each list of two or more that look alike, outer lists first."""
    found = []
    for parts in view.kinds.values():
        rows = rows_like(parts[0], view)
        if len(rows) > 1 and rows[0].tag not in _NOT_ROWS and _alike(rows):
            found.append(rows)
    return found


def _alike(rows: Sequence[Part]) -> bool:
    side_by_side = len({row.parent for row in rows}) < len(rows)
    sizes = sorted(len(row.parts) for row in rows)
    if len(rows) == 2 and [each.tag for each in rows[0].children] != [each.tag for each in rows[1].children]:
        return False
    return side_by_side and all(row.content for row in rows) and sizes[-1] <= 3 * sizes[len(sizes) // 2] + 2


def choices(control: Part) -> list[Part]:
    """The control and those beside it that are its like: tabs, filters, dots. Each may have a wrapper of its own."""
    outer = control
    while outer.parent and len(outer.parent.controls) == len(control.controls):
        outer = outer.parent
    wrappers = outer.parent.children if outer.parent else []
    beside = [each.controls[0] for each in wrappers if 0 < len(each.controls) <= len(control.controls) + 1]
    alike = [each for each in beside if (each.tag, each.role) == (control.tag, control.role)]
    alike = [each for each in alike if not each.intent]
    # A switch that stands beside the tabs is not one of them.
    core = max(([each for each in alike if each.kind == one.kind] for one in alike[:3]), key=len, default=[])
    alike = core if len(core) > 1 and any(each.current for each in core) else alike
    return alike if len(alike) > 1 and control in alike else []


def chosen(among: Sequence[Part]) -> Part | None:
    """The one that is marked as chosen, or else the one of three or more that looks unlike the rest."""
    marked = [each for each in among if each.current or each.checked]
    if not marked and len(among) > 2:
        looks = [each.facts.get("class") for each in among]
        marked = [each for each, look in zip(among, looks, strict=True) if looks.count(look) == 1]
        marked = marked if len(set(looks)) == 2 else []
    return marked[0] if len(marked) == 1 else None


def mentions(text: str, name: str) -> bool:
    """As whole words, in any case."""
    return bool(re.search(rf"(?<![A-Za-z0-9]){re.escape(name)}(?![A-Za-z0-9])", text, re.I))


def grown(before: PageView, after: PageView) -> list[list[Part]]:
    """The rows of each list that has got longer while its old rows stayed, without the lists within those rows."""
    found: list[list[Part]] = []
    for parts in after.kinds.values():
        rows, old = rows_like(parts[0], after), rows_like(parts[0], before)
        if len(rows) > len(old) and not any(rows[0].kind.startswith(outer[0].kind) for outer in found):
            kept = all(any(name in row.content for row in rows) for name in titles(old))
            if kept and rows[0].tag not in _NOT_ROWS:
                found.append(rows)
    return found
