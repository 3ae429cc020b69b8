"""Adding gives exactly one more item, with what was typed."""

import re
from collections.abc import Iterable, Sequence

from evalray.exploring import Expectation, Law, PageView, Part, Tester, Violation
from evalray.exploring.reading import (
    PageForm,
    all_like,
    changed_figures,
    described,
    fill_in,
    form_of,
    forms,
    grown,
    is_made_up,
    is_required,
    phrases,
    quote,
    row_of,
    rows_like,
    takes_words,
)

_SEVERAL = re.compile(r"\d|random|sample|all\b|many|bulk|pair|随机|批量", re.I)
_NAMES_IT = re.compile(r"title|name|task|item|todo|what|标题|名称|任务", re.I)
_REMOVES = ("delete", "cross", "close")
_NOTICE = re.compile(r"toast|notification|snackbar")
_SPAWNS = re.compile(r"click[\w ]{0,30} to (?:add|spawn|drop|create) (?:an?|one) (?:new )?(\w+)", re.I)
_WAITS = re.compile(r"review|approv|moderat|pending|审核", re.I)


class AddGivesOne(Law):
    rank = 20

    def subjects(self, view: PageView) -> Iterable[Part]:
        sending = [form.button for form in forms(view) if not _changes_a_row(form, view)]
        adding = [each for each in view.meant_to("add") if not form_of(each)]
        return [*sending, *adding[:2], *adding[-1:], *_just_added(view), *_spawners(view)]

    async def check(self, tester: Tester, subject: Part) -> Violation | None:
        if subject.tag == "canvas":
            return _spawns_several(tester.view, await tester.click(subject))
        if not (form := form_of(subject)):
            return await self._without_a_form(tester, subject)
        # Other laws need a few rows, and a second item shows whether the first is kept.
        for _ in range(3):
            start = tester.view
            typed = await fill_in(tester, form)
            after = await tester.click(form.button)
            base = start.behind_dialog()
            words = {field: text.split(" is ")[0] for field, text in typed.items() if is_made_up(text)}
            if not words or after.address != base.address or after.dialog:
                return None
            if violation := _misplaced(base, after, words):
                return violation
            button = after.at(subject)
            if not grown(base, after) or not button or not (form := form_of(button)):
                return None
        return None

    def watch(self, before: PageView, after: PageView) -> Violation | None:
        for rows in grown(before, after) if _NOTICE.search(" ".join(after.kinds)) else ():
            old = rows_like(rows[0], before)
            repeated = len(rows) == len(old) + 2 and rows[-1].text == rows[-2].text and len(rows[-1].text) > 10
            if (
                repeated
                and _NOTICE.search(rows[0].kind.rpartition("/")[2])
                and after.target
                and not _SEVERAL.search(after.target.name)
            ):
                expectation = Expectation(that="count", selector=all_like(rows[-1]), number=len(old) + 1)
                return Violation(before, after, "one more notice", f"{quote(rows[-1].text)} comes twice", expectation)
        return None

    async def _without_a_form(self, tester: Tester, button: Part) -> Violation | None:
        before, words = tester.view, tester.new_words()
        after = await tester.click(button, answer=words)
        if after.dialog or after.address != before.address or not after.at(button):
            return None
        if after.steps[-1].value:
            return _misplaced(before, after, {button: words})
        for rows in grown(before, after):
            old = rows_like(rows[0], before)
            removable = all(any(each.intent in _REMOVES for each in row.controls) for row in rows[-2:])
            if removable and old and len(rows) == len(old) + 2 and not _SEVERAL.search(button.name):
                expectation = Expectation(that="count", selector=all_like(rows[-1]), number=len(old) + 1)
                return Violation(before, after, "one more item", f"{len(old)} items became {len(rows)}", expectation)
        return _under_another(before, after, button)


def _under_another(before: PageView, after: PageView, button: Part) -> Violation | None:
    """A row's own Add button adds to that row."""
    row = row_of(button, before)
    old, new = (before.like(row), after.like(row)) if row else ([], [])
    larger = [one for one, other in zip(old, new, strict=False) if len(other.parts) > len(one.parts) + 1]
    if not row or len(old) != len(new) or len(larger) != 1 or larger[0] is row or len(row.controls) < 3:
        return None
    expectation = Expectation(that="changed", selector=row.selector, number=len(before.steps))
    return Violation(before, after, "it adds to its own item", "it adds to another", expectation)


def _changes_a_row(form: PageForm, view: PageView) -> bool:
    filled = any(field.value and takes_words(field) and not is_made_up(field.value) for field in form.fields)
    return filled or bool(row_of(form.button, view))


def _just_added(view: PageView) -> list[Part]:
    """A button of any name that has just made something that can be removed, such as a notice."""
    before, button = view.previous, view.target and view.at(view.target)
    if not before or not button or view.dialog or button.intent or button.role != "button" or not button.usable:
        return []
    more = len(view.meant_to(*_REMOVES)) == len(before.meant_to(*_REMOVES)) + 1
    return [button] if more and not before.new_since(view) else []


def _misplaced(before: PageView, after: PageView, words: dict[Part, str]) -> Violation | None:
    first = next(iter(words.values()))
    holders = [piece for piece in after.pieces if first.lower() in piece.words.lower()]
    for rows in after.kinds.values():
        new = [row for row in rows if any(row.holds(piece) for piece in holders)]
        old = rows_like(rows[0], before)
        twins = len(new) == 2 and new[0].parent is new[1].parent and len(rows) >= len(old) + 2
        if twins and phrases(new[0]) and [*dict(phrases(new[0]))] == [*dict(phrases(new[1]))] and len(new[0].parts) > 2:
            expectation = Expectation(that="count", selector=all_like(new[0]), number=len(rows) - 1)
            return Violation(before, after, f"one new item {quote(first)}", "it is there twice", expectation)
        lost = [name for name in _added_earlier(before, old) if name not in after.root.content]
        if (
            len(new) == 1
            and lost
            and len(rows) <= len(old)
            and any(each.intent == "delete" for each in new[0].controls)
        ):
            expectation = Expectation(that="shows", text=lost[0])
            return Violation(before, after, "the earlier items stay", f"{quote(lost[0])} is gone", expectation)
    return _garbled(before, after, words)


def _added_earlier(before: PageView, rows: Sequence[Part]) -> list[str]:
    return [text for row in rows if len(rows) < 3 for text, _ in phrases(row)[:1] if is_made_up(text)]


def _garbled(before: PageView, after: PageView, words: dict[Part, str]) -> Violation | None:
    for rows in grown(before, after):
        old = {row.content for row in rows_like(rows[0], before)}
        new = [row for row in rows if row.content not in old]
        if len(new) != 1 or not any(each.intent in ("delete", "edit") for each in new[0].controls):
            continue
        shown = {field: new[0].content.lower().count(text.split()[0].lower()) for field, text in words.items()}
        doubled = len(shown) > 1 and max(shown.values()) > 1
        for number, (field, text) in enumerate(words.items()):
            names_it = number == 0 and _NAMES_IT.search(described(field)) and not _WAITS.search(new[0].text)
            if not shown[field] and (names_it or (doubled and is_required(field))):
                happened = f"it reads {quote(new[0].content)}"
                expectation = Expectation(that="shows", selector=new[0].selector, text=text)
                return Violation(before, after, f"the new item shows {quote(text)}", happened, expectation)
    return None


def _spawners(view: PageView) -> list[Part]:
    return [each for each in view.controls if each.tag == "canvas" and _SPAWNS.search(view.text)]


def _spawns_several(before: PageView, after: PageView) -> Violation | None:
    """A page that says "Click to add a ball" counts one more ball."""
    thing = found[1] if (found := _SPAWNS.search(before.text)) else ""
    for old, new in changed_figures(before, after):
        if re.fullmatch(rf"\W*{thing}s\W*\d+|\d+ {thing}s", old.label, re.I) and new.value != old.value + 1:
            expectation = Expectation(that="shows", selector=old.part.selector, text=f"{old.value + 1:g}")
            return Violation(
                before, after, f"one more {thing}", f"{old.digits} became {new.digits}", expectation, old.part
            )
    return None
