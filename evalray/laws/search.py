"""In a search, what matches stays and the rest goes. Clearing it brings everything back."""

import re
from collections.abc import Iterable

from evalray.exploring import Expectation, Law, PageUser, PageView, Part, Violation
from evalray.exploring.reading import (
    Figure,
    all_like,
    complains,
    figures,
    figures_in,
    grown,
    lists,
    phrases,
    quote,
    rows_like,
    searches,
    titles,
)

_WORD = re.compile(r"[A-Za-z]{4,}|[\u4e00-\u9fff]{2,4}")
_NONSENSE = "zqxjw"
_NOTHING = re.compile(r"\bno\b|没有|暂无|未找到", re.I)
_FOUND = re.compile(r"match|result|found|\bof\b|records?|条|结果", re.I)


class SearchKeepsMatches(Law):
    rank = 30

    def subjects(self, view: PageView) -> Iterable[Part]:
        return [field for field in view.controls if searches(field) and not field.value]

    async def check(self, user: PageUser, subject: Part) -> Violation | None:
        start = user.view
        candidates = [rows for rows in lists(start) if _queries(rows) and not rows[0].facts.get("covered")]
        missed = await _search(user, subject, _NONSENSE, start)
        emptied = [rows for rows in candidates if len(_shown(rows, missed)) < len(titles(rows))]
        below = [rows for rows in candidates if rows[0].facts["index"] > subject.facts["index"]]
        if not (rows := max(emptied or below, key=_weight, default=None)) or missed.address != start.address:
            await user.fill(subject, "")
            return None
        for name, word in _queries(rows)[:3]:
            found = await _search(user, subject, word, start)
            if name in found.text:
                break
            if violation := await _finds_it_otherwise(user, subject, start, name, word):
                return violation
        else:
            return await _finds_nothing(user, subject, start, rows)
        recased = await _search(user, subject, word.lower() if word != word.lower() else word.title(), start)
        cleared = await _search(user, subject, "", start)
        return (
            _stays_narrow(start, cleared, rows)
            or _loses_the_match(found, recased, rows, name, word)
            or _counts_differ(start, found, recased)
            or _keeps_the_rest(start, missed, found, rows, name, word)
            or _miscounts(start, missed, rows)
            or _miscounts(start, found, rows)
            or await _skips_a_column(user, subject, start, rows)
        )


async def _finds_it_otherwise(user: PageUser, field: Part, start: PageView, name: str, word: str) -> Violation | None:
    """The first word of a text does not find it, though its last word does."""
    lost, words = user.view, _WORD.findall(name)
    if len(words) < 2 or words[0] != word or name not in (await _search(user, field, words[-1], start)).text:
        return None
    if words[-1].lower() in user.view.text.lower().replace(name.lower(), "") or lost.address != start.address:
        return None  # it may have been found by other text
    expectation = Expectation(that="shows", text=name)
    return Violation(start, lost, f"{quote(name)} stays, since it matches", "it is gone", expectation)


async def _skips_a_column(user: PageUser, field: Part, start: PageView, rows: list[Part]) -> Violation | None:
    """A field that says "Search titles and authors" finds a row by each of these columns."""
    table = next((outer for outer in rows[0].ancestors() if outer.tag == "table"), None)
    headings = [part for part in table.parts if part.tag == "th"] if table else []
    promise = f"{field.name} {field.facts.get('placeholder', '')}".lower()
    for heading, cell in zip(headings, rows[1].children, strict=False):
        words = _WORD.findall(cell.text)
        named = re.fullmatch(r"[A-Za-z]{4,}", heading.text) and heading.text.lower().rstrip("ys") in promise
        if named and words and len(cell.pieces) == 1 and len(headings) == len(rows[1].children) and "," in promise:
            found = await _search(user, field, words[0], start)
            await _search(user, field, "", start)
            if violation := _loses_the_match(start, found, rows, cell.text, words[0]):
                return violation
    return None


def _counts(start: PageView, found: PageView) -> list[Figure]:
    """Those that the search has brought up."""
    numbers = (each for piece in found.new_since(start) for each in figures_in(piece))
    return [each for each in numbers if _FOUND.search(each.label) and not re.match(r" ?(ms|s\b|sec)", each.after)]


def _counts_differ(start: PageView, found: PageView, again: PageView) -> Violation | None:
    for count in _counts(start, found):
        if (later := count.later(again)) and later.value != count.value and "case" not in start.text.lower():
            expectation = Expectation(that="shows", selector=count.part.selector, text=count.digits)
            expected = f"the same word finds {count.digits} again"
            return Violation(found, again, expected, f"it says {quote(later.part.words)}", expectation)
    return None


async def _finds_nothing(user: PageUser, field: Part, start: PageView, rows: list[Part]) -> Violation | None:
    """None of a row's words finds it. The fault may also be that of the searches before, so this starts afresh."""
    name, word = _queries(rows)[0]
    source = next(piece for row in rows for text, piece in phrases(row) if text == name)
    # The rows may be only the details of items, such as a date and a project, which need not be searched.
    details = len({row.parent for row in rows}) > 1 or (len(rows) < 3 and not re.fullmatch(r"h\d|td", source.tag))
    if details or name not in titles(rows):
        await user.fill(field, "")
        return None
    await user.rewind(start)
    found = await _search(user, field, word, start)
    cleared = await _search(user, field, "", start)
    filters_this_list = len(_shown(rows, cleared)) == len(titles(rows))
    return (
        _loses_the_match(start, found, rows, name, word) if filters_this_list else _stays_narrow(start, cleared, rows)
    )


def _weight(rows: list[Part]) -> int:
    return sum(len(row.text) for row in rows) * min(len(rows), 10)


def _queries(rows: list[Part]) -> list[tuple[str, str]]:
    """Words of one row that some other row lacks, each with the text that holds it."""
    for row in [*rows[1:4], rows[0]]:
        words = [(text, word) for text, _ in phrases(row) for word in _WORD.findall(text)[:2]]
        rare = [each for each in words if sum(each[1].lower() in other.text.lower() for other in rows) <= len(rows) / 2]
        if rare and titles(rows):
            return list(dict(reversed(rare)).items())[::-1]
    return []


def _shown(rows: list[Part], view: PageView) -> list[str]:
    text = " ".join(row.text for row in rows_like(rows[0], view))
    return [name for name in titles(rows) if name in text]


async def _search(user: PageUser, field: Part, text: str, start: PageView) -> PageView:
    """Some searches wait for Enter."""
    before = user.view
    after = await user.fill(field, text)
    entered = any(step.action == "press" for step in after.steps[len(start.steps) :])
    return await user.press("Enter") if entered or (text == _NONSENSE and after.text == before.text) else after


def _loses_the_match(before: PageView, found: PageView, rows: list[Part], name: str, word: str) -> Violation | None:
    new = " ".join(each.words for each in found.new_since(before))
    in_place = (rows[0].parent and found.at(rows[0].parent)) or _NOTHING.search(new)
    listed = " ".join(row.text for row in rows_like(rows[0], found))
    if not in_place or word.lower() in listed.lower() or name in found.text:
        return None
    expectation = Expectation(that="shows", text=name)
    return Violation(before, found, f"{quote(name)} stays, since it matches", "it is gone", expectation)


def _keeps_the_rest(
    start: PageView, missed: PageView, found: PageView, rows: list[Part], name: str, word: str
) -> Violation | None:
    for results in grown(start, missed):
        offered = [row.text for row in results]
        same = offered == [row.text for row in rows_like(results[0], found)]
        if len(offered) > 2 and same and not rows_like(results[0], start) and not complains(start, missed):
            expectation = Expectation(that="lacks", selector=all_like(results[0]), text=offered[0])
            return Violation(start, missed, "nothing matches", f"{len(offered)} results are listed", expectation)
    old, new = rows_like(rows[0], start), rows_like(rows[0], found)
    if len(old) != len(new) or len(_shown(rows, found)) < len(titles(rows)):
        if len(_shown(rows, missed)) < len(titles(rows)) or missed.text != start.text:
            return None
        expectation = Expectation(that="count", selector=all_like(rows[0]), number=0)
        return Violation(start, missed, "nothing matches", "every item is listed", expectation)
    # A search that marks or opens its matches, and hides nothing.
    opened = [one for one, other in zip(old, new, strict=True) if other.marked and not one.marked]
    if opened and not any(word.lower() in other.text.lower() for other in new if other.marked):
        expectation = Expectation(that="looks", selector=opened[0].selector, number=len(start.steps))
        return Violation(start, found, f"{quote(name)} is marked", "only items that do not match are", expectation)
    return None


def _miscounts(start: PageView, view: PageView, rows: list[Part]) -> Violation | None:
    """A number such as "8 of 8 records" or "8 results" follows the list."""
    left = len(rows_like(rows[0], view))
    for figure in figures(start):
        later = figure.later(view)
        counts = re.match(rf" ?(of|/) ?{figure.digits} [a-z]| (results?|matches|\w+ found)", figure.after, re.I)
        if not counts or not later or figure.value < 2 or later.value == left:
            continue
        of_records = not left and later.value == figure.value and re.search(r"record|row|result|entries", figure.after)
        if of_records or (figure.value == len(rows) and (left or later.value == figure.value)):
            expectation = Expectation(that="shows", selector=figure.part.selector, text=str(left))
            return Violation(start, view, f"the count is {left}", f"it says {quote(later.label)}", expectation)
    return None


def _stays_narrow(start: PageView, cleared: PageView, rows: list[Part]) -> Violation | None:
    lost = [name for name in titles(rows) if name not in cleared.text]
    if not lost or len(rows_like(rows[0], cleared)) >= len(rows) or cleared.address != start.address:
        return None
    tabs = [each for each in start.controls if each.current and not any(row.holds(each) for row in rows)]
    if not (rows[0].parent and cleared.at(rows[0].parent)) or not all(
        (now := cleared.at(each)) and now.current for each in tabs
    ):
        return None
    expectation = Expectation(that="shows", text=lost[0])
    return Violation(start, cleared, "every item is back", f"{quote(lost[0])} is still gone", expectation)
