"""What is entered into a form reaches the message, the summary or the page that follows."""

import re
from collections.abc import Iterable

from evalray.exploring import Expectation, Law, PageUser, PageView, Part, Violation
from evalray.exploring.reading import (
    PageForm,
    caption,
    described,
    form_of,
    forms,
    is_made_up,
    mentions,
    quote,
    row_of,
    takes_words,
    thanks,
)

_GREETING = re.compile(
    r"(?:thank you|thanks|welcome\w*(?: aboard| back)?|hello|hi|欢迎|感谢|谢谢)[,，] ?(\S+@\S+\w|[^.!！。]*)[.!！。]",
    re.I,
)
_NAME = re.compile(r"name|姓名|用户名", re.I)
_PLACED = re.compile(r"\b(order|placed|booked|thank|confirmed|submitted)|成功", re.I)


class ValueReachesResult(Law):
    rank = 44

    def subjects(self, view: PageView) -> Iterable[Part]:
        """A field whose text the page also shows, and a radio button that is not the chosen one."""
        yield from (field for form in forms(view) for field in form.fields if _echo(field, form, view))
        yield from (
            each
            for each in view.controls
            if each.role == "radio" and any(one.checked for one in view.like(each) if one is not each)
        )

    async def check(self, user: PageUser, subject: Part) -> Violation | None:
        before = user.view
        if subject.role == "radio":
            await user.click(subject)  # `watch` judges what later steps make of it
            return None
        form = next(form for form in forms(before) if subject in form.fields)
        echo, words = _echo(subject, form, before), user.new_words()
        filled = await user.fill(subject, words)
        after = await user.click(form.button)
        now = echo and after.at(echo)
        if not echo or not now or not thanks(filled, after) or words in after.text:
            return None
        expectation = Expectation(that="shows", selector=echo.selector, text=words)
        return Violation(before, after, f"the page shows {quote(words)}", f"it shows {quote(now.words)}", expectation)

    def watch(self, before: PageView, after: PageView) -> Violation | None:
        form = form_of(after.target) if after.target else None
        if form and thanks(before, after):
            return _greets_another(before, after, form) or _summarises_wrongly(before, after, form)
        return _names_another_choice(before, after)


def _echo(field: Part, form: PageForm, view: PageView) -> Part | None:
    if not takes_words(field) or len(field.words) < 6 or form.button.intent != "submit" or row_of(form.button, view):
        return None
    echoes = [piece for piece in view.pieces if piece.words == field.words and not form.box.holds(piece)]
    return echoes[0] if len(echoes) == 1 and len(view.like(echoes[0])) == 1 and not view.dialog else None


def _said(before: PageView, after: PageView) -> list[str]:
    return [*after.messages, *(piece.words for piece in after.new_since(before))]


def _lacks(before: PageView, after: PageView, field: Part, happened: str) -> Violation:
    expectation = Expectation(that="shows", text=field.words)
    return Violation(before, after, f"the result shows {quote(field.words)}", happened, expectation)


def _greets_another(before: PageView, after: PageView, form: PageForm) -> Violation | None:
    """It greets nobody, or what another field holds, and the name that was typed is nowhere."""
    said = _said(before, after)
    names = [field for field in form.fields if is_made_up(field.words) and _NAME.search(described(field))]
    greeting = next((found for text in said if (found := _GREETING.search(text))), None)
    if not greeting or not names or any(field.words.split()[0] in f"{after.text} {said}" for field in names):
        return None
    others = [text for field in form.fields for text in (field.value, field.facts.get("placeholder")) if text]
    if greeting[1].strip() in ("", "undefined", "null") or greeting[1] in others:
        return _lacks(before, after, names[0], f"it says {quote(greeting[0])}")
    return None


def _summarises_wrongly(before: PageView, after: PageView, form: PageForm) -> Violation | None:
    """A summary that repeats a question has the answer beside it."""
    for field in (each for each in form.fields if is_made_up(each.words) and not after.at(each)):
        question = re.sub(r"^\W*\d*\W*|\W+$", "", caption(field))
        repeats = [piece for piece in after.new_since(before) if len(question) > 12 and question in piece.words]
        entry = repeats[0].parent if len(repeats) == 1 and "?" in repeats[0].words else None
        if entry and len(entry.pieces) > 1 and field.words.split()[0] not in entry.text:
            return _lacks(before, after, field, f"it says {quote(entry.text)}")
    return None


def _names_another_choice(before: PageView, after: PageView) -> Violation | None:
    said = " ".join(message for message in after.messages if _PLACED.search(message))
    for radio in (each for each in before.controls if said and each.role == "radio" and each.checked):
        names = {each: re.sub(r"^\W+", "", each.name) for each in before.like(radio)}
        wrong = [name for each, name in names.items() if len(name) > 3 and not each.checked and mentions(said, name)]
        if len(wrong) == 1 and not mentions(said, names[radio]):
            expectation = Expectation(that="says", text=names[radio])
            return Violation(
                before, after, f"the result names {quote(names[radio])}", f"it names {quote(wrong[0])}", expectation
            )
    return None
