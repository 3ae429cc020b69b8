"""Adding gives exactly one more item, with what was typed."""

import re
from collections.abc import Iterable, Sequence

from evalray.exploring import Expectation, Law, PageUser, PageView, Part, Violation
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
    mentions,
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
        return [*sending, *adding[-1:], *adding[:2], *_just_added(view), *_spawners(view)]

    async def check(self, user: PageUser, subject: Part) -> Violation | None:
        if subject.tag == "canvas":
            return _spawns_several(user.view, await user.click(subject))
        if not (form := form_of(subject)):
            return await self._without_a_form(user, subject)
        # Other laws need a few rows, and a second item shows whether the first is kept.
        for _ in range(3):
            start = user.view
            typed = await fill_in(user, form)
            picked = await _pick_another(user, form)
            after = await user.click(form.button)
            base = start.behind_dialog()
            words = {field: text.split(" is ")[0] for field, text in typed.items() if is_made_up(text)}
            if not words or after.address != base.address or after.dialog:
                return None
            if violation := _misplaced(base, after, words) or _loses_a_value(base, after, typed | picked):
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

    async def _without_a_form(self, user: PageUser, button: Part) -> Violation | None:
        before, words = user.view, user.new_words()
        after = await user.click(button, answer=words)
        if after.dialog or after.address != before.address or not after.at(button):
            return None
        if after.steps[-1].value:
            return _misplaced(before, after, {button: words}) or _above_its_parent(before, after, button)
        for rows in grown(before, after):
            old = rows_like(rows[0], before)
            removable = all(any(each.intent in _REMOVES for each in row.controls) for row in rows[-2:])
            if removable and old and len(rows) == len(old) + 2 and not _SEVERAL.search(button.name):
                expectation = Expectation(that="count", selector=all_like(rows[-1]), number=len(old) + 1)
                return Violation(before, after, "one more item", f"{len(old)} items became {len(rows)}", expectation)
        return _under_another(before, after, button)


async def _pick_another(user: PageUser, form: PageForm) -> dict[Part, str]:
    """In a form's only menu, an option that was not its default."""
    menus = [field for field in form.fields if field.role == "combobox"]
    options = [each for each in menus[0].facts.get("options", ()) if each] if len(menus) == 1 else []
    if len(options) < 2 or options[1] == menus[0].value or re.search(r"status|状态", described(menus[0]), re.I):
        return {}
    await user.choose(menus[0], options[1])
    return {menus[0]: options[1]}


def _loses_a_value(before: PageView, after: PageView, entered: dict[Part, str]) -> Violation | None:
    """The new item has a place for a field's value, and something else is in it."""
    for row in _new_rows(before, after):
        for field, value in entered.items():
            if field.role == "combobox":
                borne = [text for text, _ in phrases(row) if text in field.facts["options"] and text != value]
                other = borne[0] if borne and not mentions(row.text, value.strip("—- ")) else None
            elif re.fullmatch(r"title\W*", field.name, re.I):
                headings = [piece.words for piece in row.pieces if re.fullmatch(r"h\d", piece.tag)]
                authors = [text for each, text in entered.items() if re.match(r"author|作者", each.name, re.I)]
                other = headings[0] if len(headings) == 1 and headings[0] in authors else None
            else:
                same = [each for each in row.controls if each.role == field.role and each.name == field.name]
                other = same[0].value if len(same) == 1 and field.name and not mentions(row.content, value) else None
            if other:
                expectation = Expectation(that="shows", selector=row.selector, text=value)
                return Violation(
                    before, after, f"the new item has {quote(value)}", f"it has {quote(other)}", expectation
                )
    return None


def _new_rows(before: PageView, after: PageView) -> list[Part]:
    """The one that is new in each list whose rows can be deleted or edited."""
    found = []
    for rows in grown(before, after):
        old = {row.content for row in rows_like(rows[0], before)}
        new = [row for row in rows if row.content not in old]
        if len(new) == 1 and any(each.intent in ("delete", "edit") for each in new[0].controls):
            found.append(new[0])
    return found


def _under_another(before: PageView, after: PageView, button: Part) -> Violation | None:
    """A row's own Add button adds to that row."""
    row = row_of(button, before)
    old, new = (before.like(row), after.like(row)) if row else ([], [])
    larger = [one for one, other in zip(old, new, strict=False) if len(other.parts) > len(one.parts) + 1]
    if not row or len(old) != len(new) or len(larger) != 1 or larger[0] is row or len(row.controls) < 3:
        return None
    expectation = Expectation(that="changed", selector=row.selector, number=len(before.steps))
    return Violation(before, after, "it adds to its own item", "it adds to another", expectation)


def _above_its_parent(before: PageView, after: PageView, button: Part) -> Violation | None:
    """What a row's "Add subcategory" makes is listed under that row."""
    parent = row_of(button, before) if re.search(r"sub|child|子", button.name, re.I) else None
    for row in _new_rows(before, after) if parent else ():
        rows = after.like(row)
        if parent and row.kind == parent.kind and parent.text in [each.text for each in rows[rows.index(row) + 1 :]]:
            expectation = Expectation(that="looks", selector=parent.selector, number=len(before.steps))
            return Violation(before, after, "it adds to its own item", "it adds to another", expectation)
    return None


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
    for row in _new_rows(before, after):
        shown = {field: row.content.lower().count(text.split()[0].lower()) for field, text in words.items()}
        doubled = len(shown) > 1 and max(shown.values()) > 1
        for number, (field, text) in enumerate(words.items()):
            names_it = number == 0 and _NAMES_IT.search(described(field)) and not _WAITS.search(row.text)
            if not shown[field] and (names_it or (doubled and is_required(field))):
                expectation = Expectation(that="shows", selector=row.selector, text=text)
                expected = f"the new item shows {quote(text)}"
                return Violation(before, after, expected, f"it reads {quote(row.content)}", expectation)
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
