"""What a form marks as required, as of a format or as within a range is refused when it is not."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from evalray.exploring import Expectation, Law, PageUser, PageView, Part, Violation
from evalray.exploring.reading import (
    AGREEMENT,
    TEXT_ROLES,
    PageForm,
    caption,
    described,
    fill_in,
    form_of,
    forms,
    grown,
    is_made_up,
    is_required,
    mentions,
    quote,
    thanks,
)

_MAX_TRIES = 9
_AT_LEAST = re.compile(r"(?:at least|min(?:imum)?\.?|至少) ?(\d+)|(\d+)\+ char", re.I)
_BEGINS = re.compile(r"start|from|check.?in|开始|入住", re.I)
_ENDS = re.compile(r"\bend|\bto\b|until|check.?out|结束|退房", re.I)
_LATE = {"date": "2031-01-15", "month": "2031-01", "datetime-local": "2031-01-15T10:00"}
_BOOKS = re.compile(r"^\W*(book|reserve)\b|(submit|confirm|request) (appointment|booking|reservation)|预约|预订", re.I)
_DRAFT = re.compile(r"draft|草稿", re.I)
_SIGNS_IN = re.compile(r"(log|sign) ?in|登录", re.I)


@dataclass(frozen=True)
class BadEntry:
    field: Part
    value: str | None  # None unticks it
    what: str


class FormRefuses(Law):
    rank = 18

    def subjects(self, view: PageView) -> Iterable[Part]:
        return [form.button for form in forms(view) if not _SIGNS_IN.search(form.button.name) and _bad_entries(form)]

    async def check(self, user: PageUser, subject: Part) -> Violation | None:
        if not (form := form_of(subject)):
            return None
        start = user.view
        if violation := await _sent_blank(user, form):
            return violation
        typed = await fill_in(user, form)
        filled = user.view
        for entry in _bad_entries(form)[:_MAX_TRIES]:
            good = typed.get(entry.field, entry.field.value or "")
            if violation := await _sent(user, form, entry, start, typed):
                if entry == _bad_entries(form)[0]:
                    return violation
                await user.rewind(filled)  # for a report without the entries that were refused
                return await _sent(user, form, entry, start, typed)
            field = user.view.at(entry.field)
            if (
                not field
                or (field.value or "") not in (entry.value, entry.field.value or "")
                or _emptied(user.view, typed)
            ):
                return None
            await _enter(user, form, entry.field, None if entry.value is None else good)
        return None


async def _enter(user: PageUser, form: PageForm, field: Part, value: str | None) -> None:
    """A bad password is repeated, or the form would be refused for the difference alone."""
    passwords = [each for each in form.fields if each.type == "password"]
    for each in passwords if passwords[:1] == [field] and len(passwords) == 2 else [field]:
        await (user.click(each) if value is None else user.fill(each, value, wait=False))


def _emptied(view: PageView, typed: dict[Part, str]) -> bool:
    return sum(not (view.at(field) or field).value for field in typed if field.type != "password") > 1


async def _sent_blank(user: PageUser, form: PageForm) -> Violation | None:
    """A field that was never touched is often checked otherwise than one that was emptied."""
    before = user.view
    required = [entry.field for entry in _bad_entries(form) if entry.value == ""]
    if not required or not form.button.usable:
        return None
    said = thanks(before, await user.click(form.button))
    if not said or _DRAFT.search(said):
        return None
    expected = f"the form is refused, since {quote(caption(required[0]))} is required and empty"
    return Violation(before, user.view, expected, f"it shows {quote(said)}", Expectation(that="lacks", text=said))


async def _sent(
    user: PageUser, form: PageForm, entry: BadEntry, start: PageView, typed: dict[Part, str]
) -> Violation | None:
    await _enter(user, form, entry.field, entry.value)
    before = user.view
    spoilt, button = before.at(entry.field), before.at(form.button)
    # An app may put a bad value right as it is typed.
    if not spoilt or not button or not button.usable:
        return None
    if spoilt.checked if entry.value is None else spoilt.value != entry.value:
        return None
    after = await user.click(form.button)
    taken = _taken(start.behind_dialog(), before, after, typed, entry)
    # Or it may bring a number into range.
    if not taken or (entry.field.role == "spinbutton" and entry.value and not mentions(after.text, entry.value)):
        return None
    expected = f"the form is refused, since {quote(caption(entry.field))} {entry.what}"
    return Violation(before, after, expected, f"it shows {quote(taken)}", Expectation(that="lacks", text=taken))


def _taken(base: PageView, before: PageView, after: PageView, typed: dict[Part, str], entry: BadEntry) -> str | None:
    """The words that show that the app took the form."""
    if said := thanks(before, after):
        return None if _DRAFT.search(said) else said
    words = [text.split(" is ")[0] for field, text in typed.items() if is_made_up(text) and field is not entry.field]
    listed = " ".join(row.text for rows in grown(base, after) for row in rows)
    return next((text for text in words if text in listed and text not in before.text), None)


def _bad_entries(form: PageForm) -> list[BadEntry]:
    """Without what the browser refuses by itself."""
    sent_by_browser = form.button.type == "submit"
    entries: list[BadEntry] = []
    for field in form.fields:
        guarded = sent_by_browser and field.facts.get("guarded")
        if field.role in TEXT_ROLES:
            entries += _of_text(field, guarded=bool(guarded))
        elif (
            field.role == "checkbox" and AGREEMENT.search(field.name) and not (guarded and field.facts.get("required"))
        ):
            entries.append(BadEntry(field, None, "is not ticked"))
    passwords = [field for field in form.fields if field.type == "password"]
    if len(passwords) > 1 and re.search(r"confirm|repeat|again|确认", described(passwords[-1]), re.I):
        entries.append(BadEntry(passwords[-1], "An0ther!Passw0rd", "differs from the password"))
    return [*entries, *_of_dates(form), *_of_progress(form)]


def _of_dates(form: PageForm) -> Iterator[BadEntry]:
    dates = [field for field in form.fields if field.type in _LATE]
    if any("min" in field.facts for field in dates):
        return
    if len(dates) == 2 and _BEGINS.search(caption(dates[0])) and _ENDS.search(caption(dates[1])):
        yield BadEntry(dates[0], _LATE[dates[0].type], f"is after {quote(caption(dates[1]))}")
    elif (
        len(dates) == 1
        and _BOOKS.search(form.button.name)
        and not re.search(r"birth|生日|出生", described(dates[0]), re.I)
    ):
        yield BadEntry(dates[0], _LATE[dates[0].type].replace("2031", "2021"), "is in the past")


def _of_progress(form: PageForm) -> Iterator[BadEntry]:
    """Such as "Current page" beside "Total pages"."""
    numbers = {field.name.lower().rstrip("s"): field for field in form.fields if field.role == "spinbutton"}
    for name, field in numbers.items():
        if name.startswith("current ") and (total := numbers.get(name.replace("current", "total", 1))):
            yield BadEntry(field, "987", f"is above {quote(total.name)}")


def _of_text(field: Part, *, guarded: bool) -> Iterator[BadEntry]:
    facts, about = field.facts, described(field)
    least = _AT_LEAST.search(about)
    if is_required(field) and not (guarded and facts.get("required")) and not field.value:
        yield BadEntry(field, "", "is required and empty")
    elif least and not field.value and "optional" not in about.lower() and not guarded:
        yield BadEntry(field, "", "is empty")
    if not (guarded and field.type == "email") and (
        field.type == "email" or re.fullmatch(r"(e-?mail( address)?|邮箱)\W*", caption(field), re.I)
    ):
        yield BadEntry(field, "alex.example", "is no e-mail address")
    if least and field.role == "textbox" and int(least[1] or least[2]) > 2 and not (guarded and "minlength" in facts):
        yield BadEntry(
            field, ("a1B!" * 20)[: int(least[1] or least[2]) - 1] if field.type == "password" else "ab", "is too short"
        )
    if field.type == "password" and re.search(r"letters and (numbers|digits)|字母和数字", about, re.I):
        yield BadEntry(field, "OnlyLettersInHere", "has no digit")
    if re.search(r"\d+[- ]?(digit|位)", about) and not (guarded and "pattern" in facts):
        yield BadEntry(field, "12", "has too few digits")
    if field.role == "spinbutton" and not guarded and re.fullmatch(r"\d+", facts.get("min", "")):
        yield BadEntry(field, str(int(facts["min"]) - 5), f"is below its minimum of {facts['min']}")
    if field.role == "spinbutton" and not guarded and re.fullmatch(r"\d+", facts.get("max", "")):
        yield BadEntry(field, str(int(facts["max"]) + 5), f"is above its maximum of {facts['max']}")
