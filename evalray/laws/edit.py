"""Editing changes that item, and no other."""

import re
from collections.abc import Iterable

from evalray.exploring import Expectation, Law, PageUser, PageView, Part, Violation
from evalray.exploring.reading import all_like, complains, form_of, quote, row_of, rows_like, takes_words, titles


class EditChangesOne(Law):
    rank = 45

    def subjects(self, view: PageView) -> Iterable[Part]:
        """The second row's, since a slip often reaches the first."""
        inline = [each for each in view.controls if each.value and (takes_words(each) or each.role == "spinbutton")]
        for control in [*view.meant_to("edit"), *inline]:
            fellows = [each for each in view.like(control) if (each.intent, each.nth) == (control.intent, control.nth)]
            in_a_form = control.is_field and len({each.name for each in fellows}) == len(fellows) and control.name
            if len(fellows) > 1 and control is fellows[1] and row_of(control, view) and not in_a_form:
                yield control

    async def check(self, user: PageUser, subject: Part) -> Violation | None:
        before, words = user.view, user.new_words()
        row = row_of(subject, before)
        named = titles(rows_like(row, before)) if row else {}
        own = subject.words if subject.is_field else next((name for name in named if named[name] is row), None)
        if not row or not own:
            return None
        others = [name for name in named if named[name] is not row]
        if subject.is_field:
            value = _next_to(subject.words) if subject.role == "spinbutton" else words
            await user.fill(subject, value)
            saves = [each for each in row.controls if each.intent == "submit" and each.usable]
            after = await (user.click(saves[0]) if saves else user.press("Tab"))
            return _goes_astray(before, after, subject, value) or _in_place(before, after, own, others)
        opened = await user.click(subject, answer=words)
        if not opened.steps[-1].value:
            fields = [each for each in opened.controls if each.role == "textbox" and each.value]
            fields = [each for each in fields if not ((old := before.at(each)) and old.value == each.value)]
            field = next((each for each in fields if each.words == own), None)
            if not field:
                return _opens_another(before, opened, fields, own, others)
            await user.fill(field, words, wait=False)
            buttons = [each for each in opened.meant_to("submit") if (form := form_of(each)) and field in form.fields]
            await (user.click(buttons[0]) if buttons else user.press("Enter"))
            return _saved(before, user.view, row, own, words, others) or await _then_add(user, opened, field, words)
        return _saved(before, user.view, row, own, words, others)


async def _then_add(user: PageUser, editor: PageView, field: Part, edited: str) -> Violation | None:
    """An editor that also adds items must have forgotten the one that it edited."""
    before, save = user.view, user.view.target
    adds = [each for each in before.meant_to("add") if len(before.like(each)) == 1]
    if not editor.dialog or before.dialog or not save or len(adds) != 1 or edited not in before.text:
        return None
    if not (await user.click(adds[0])).at(field):
        return None
    await user.fill(field, words := user.new_words(), wait=False)
    after = await user.click(save)
    if after.dialog or words not in after.text or edited in after.text or after.meant_to("next"):
        return None
    if len(after.root.controls) != len(before.root.controls):
        return None
    expectation = Expectation(that="shows", text=edited)
    return Violation(before, after, f"{quote(words)} is added", f"it replaces {quote(edited)}", expectation)


def _next_to(number: str) -> str:
    """Another that is likely to be in range."""
    return f"{float(number) - 1 if float(number) > 2 else float(number) + 1:.10g}"


def _opens_another(
    before: PageView, opened: PageView, fields: list[Part], own: str, others: list[str]
) -> Violation | None:
    wrong = next((each for each in fields if each.words in others), None)
    if not wrong or any(own in each.words for each in fields):
        return None
    expectation = Expectation(that="shows", selector=wrong.selector, text=own)
    return Violation(before, opened, f"{quote(own)} is opened", f"{quote(wrong.words)} is", expectation)


def _goes_astray(before: PageView, after: PageView, field: Part, value: str) -> Violation | None:
    old, new = before.like(field), after.like(field)
    taken = [one for one, other in zip(old, new, strict=False) if other.value == value != one.value]
    same_rows = all(name in new_row.content for name, new_row in _rows_by_old_title(before, after, field))
    if len(old) != len(new) or not taken or field in taken or not same_rows:
        return None
    expectation = Expectation(that="shows", selector=field.selector, text=value)
    return Violation(before, after, f"this item gets {quote(value)}", "another one gets it", expectation)


def _rows_by_old_title(before: PageView, after: PageView, field: Part) -> list[tuple[str, Part]]:
    """Rows that sort themselves have changed places, and nothing has gone astray."""
    row = row_of(field, before)
    named = titles(rows_like(row, before)) if row and field.role == "spinbutton" else {}
    return [(name, after.at(each) or after.root) for name, each in named.items()]


def _in_place(before: PageView, after: PageView, own: str, others: list[str]) -> Violation | None:
    """Where the rows are shown a second time, as in a legend or a preview, the others keep their names."""
    for name in others:
        if name in before.text and name not in after.text and own in after.text:
            expectation = Expectation(that="shows", text=name)
            return Violation(before, after, f"{quote(own)} changes", f"{quote(name)} changed instead", expectation)
    return None


def _saved(before: PageView, after: PageView, row: Part, own: str, words: str, others: list[str]) -> Violation | None:
    rows, count = rows_like(row, after), len(rows_like(row, before))
    text = " ".join(each.content for each in rows)
    if after.dialog or not rows or after.address != before.address:
        return None
    expected = f"{quote(own)} becomes {quote(words)}, and the other items stay"
    lost = [name for name in others if name not in text]
    if words in text and lost and (own in text or len(rows) == count):
        return Violation(before, after, expected, f"{quote(lost[0])} changed", Expectation(that="shows", text=lost[0]))
    if words in text and len(rows) == count + 1:
        expectation = Expectation(that="count", selector=all_like(row), number=count)
        return Violation(before, after, expected, "a new item was added", expectation)
    closed = words not in after.root.content and after.previous and not complains(after.previous, after)
    if closed and own in text and after.steps[-1].action == "click" and not re.search(r"review|approv", after.text):
        return Violation(before, after, expected, "the change is lost", Expectation(that="shows", text=words))
    return None
