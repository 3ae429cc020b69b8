"""Sorting orders the column, and keeps the rows."""

import re
from collections.abc import Iterable

from evalray.exploring import Expectation, Law, PageUser, PageView, Part, Violation
from evalray.exploring.reading import all_like, figures, lists, phrases, rows_like, titles

_KEYS = {"price": r"price|cost|价格|售价", "name": r"\bname\b|title|a\W+z|z\W+a|alphabet|名称"}
_UP = re.compile(r"low\w* (to|→|-) high|\basc|a\W+z\b|升序|从低到高", re.I)
_DOWN = re.compile(r"high\w* (to|→|-) low|\bdesc|z\W+a\b|降序|从高到低", re.I)
_QUANTITY = re.compile(r"[$¥€£+]?\s?-?[\d,]+(\.\d+)?\s?%?")
_PAGED = re.compile(r"\b(page|showing|load more|show more|top \d+)\b|页|更多", re.I)

Column = list[float] | list[str]


class SortOrders(Law):
    rank = 34

    def subjects(self, view: PageView) -> Iterable[Part]:
        for control in view.controls:
            offers = " ".join([control.name, control.text, *control.facts.get("options", ())])
            in_menu = control.role == "combobox" and re.search(
                rf"sort|排序|newest|most popular|featured|{_UP.pattern}", offers, re.I
            )
            if in_menu or (control.intent == "sort" and _key(control.name)) or _column(control, view):
                yield control

    async def check(self, user: PageUser, subject: Part) -> Violation | None:
        start = user.view
        if subject.role == "combobox":
            options = [each for each in await user.options(subject) if _key(each) and _direction(each)]
            for option in options[:2]:
                if violation := _judge(start, await user.choose(subject, option), subject, option):
                    return violation
            if not options and "options" not in subject.facts:
                await user.press("Escape")
            return None
        violations = []
        for _ in range(2):
            after = await user.click(subject)
            # A button that has a direction from the start may name the order that it would give, not the one it gave.
            said = (after.at(subject) or subject).name if not _direction(subject.name) else ""
            violations.append(_judge(start, after, subject, f"{subject.name} {said}"))
        # One of two clicks may return to the order that the rows came in.
        lost = next((each for each in violations if each and each.expectation.that != "ordered"), None)
        return lost or (next(filter(None, violations), None) if all(violations) or _direction(said) else None)


def _key(name: str) -> str | None:
    return next((key for key, words in _KEYS.items() if re.search(words, name, re.I)), None)


def _direction(name: str) -> str | None:
    return "ascending" if _UP.search(name) else "descending" if _DOWN.search(name) else None


def _column(control: Part, view: PageView) -> list[Part]:
    """The cells under a table's heading, if it is of numbers or names."""
    heading = next((outer for outer in control.ancestors() if outer.tag == "th"), None)
    table = next((outer for outer in control.ancestors() if outer.tag == "table"), None)
    if not heading or not table or not heading.parent or control.role in ("checkbox", "combobox", "textbox"):
        return []
    lines = [row for row in table.parts if row.tag == "tr" and len(row.children) == len(heading.parent.children)]
    at = heading.parent.children.index(heading)
    body = [
        row for row in lines if row is not heading.parent and not re.match(r"(grand |sub)?total|合计", row.text, re.I)
    ]
    cells = [row.children[at] for row in body]
    plain = all(_QUANTITY.fullmatch(cell.text) for cell in cells) or _key(heading.text) == "name"
    return cells if plain and len(cells) > 2 else []


def _columns(rows: list[Part], key: str | None) -> list[Column]:
    """Each way of reading the key. An order by any of them will do."""
    if key == "name":
        names = [phrases(row)[0][0] if phrases(row) else "" for row in rows]
        readings = [names, [name.lower() for name in names], [name.split()[-1] if name else "" for name in names]]
        return [] if any(re.search(r"^\d|[^\x00-\x7f]|^the ", name, re.I) for name in names) else [*readings]
    numbers = [[each.value for each in figures(row) if each.is_money or not key] for row in rows]
    if not all(numbers) or any(re.search(r"\d ?[KMB万亿]\b", row.text) for row in rows):
        return []
    return [[pick(each) for each in numbers] for pick in (min, max, lambda some: some[0], lambda some: some[-1])]


def _judge(start: PageView, after: PageView, control: Part, name: str) -> Violation | None:
    heading = after.at(control)
    cells = _column(heading, after) if heading else []
    if cells:
        old, new = _column(control, start), cells
        key = None if _QUANTITY.fullmatch(cells[0].text) else "name"
    else:
        key = _key(name)
        moved = [rows for rows in lists(start) if titles(rows) and _texts(rows) != _texts(rows_like(rows[0], after))]
        old = max(moved, key=lambda rows: sum(len(row.text) for row in rows), default=[])
        new = rows_like(old[0], after) if old and key else []
    if not new or _texts(old) == _texts(new):
        return None
    if len(new) != len(old) and not _PAGED.search(start.text):
        expectation = Expectation(that="count", selector=all_like(old[0]), number=len(old))
        return Violation(start, after, "the same items in a new order", f"{len(old)} became {len(new)}", expectation)
    direction, columns = _direction(name), _columns(new, key)
    if not columns or any(_in_order(column, direction) for column in columns):
        return None
    order = ", ".join(f"{each:g}" if isinstance(each, float) else each for each in columns[0][:8])
    expectation = Expectation(that="ordered", selector=all_like(new[0]), text=direction or "either")
    return Violation(start, after, f"the items are in {direction or 'sorted'} order", f"they go {order}", expectation)


def _texts(rows: list[Part]) -> list[str]:
    return [row.text for row in rows]


def _in_order(column: Column, direction: str | None) -> bool:
    rising = sorted(column)
    return (direction != "descending" and column == rising) or (direction != "ascending" and column == rising[::-1])
