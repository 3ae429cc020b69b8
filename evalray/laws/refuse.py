"""What a form marks as required, as of a format or as within a range is refused when it is not."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from evalray.exploring import Expectation, Law, PageView, Part, Tester, Violation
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
    quote,
    thanks,
)

_MAX_TRIES = 9
_AT_LEAST = re.compile(r"(?:at least|min(?:imum)?\.?|至少) ?(\d+)|(\d+)\+ char", re.I)
_BEGINS = re.compile(r"start|from|check.?in|开始|入住", re.I)
_ENDS = re.compile(r"\bend|\bto\b|until|check.?out|结束|退房", re.I)
_LATE = {"date": "2031-01-15", "month": "2031-01", "datetime-local": "2031-01-15T10:00"}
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

    async def check(self, tester: Tester, subject: Part) -> Violation | None:
        if not (form := form_of(subject)):
            return None
        base = tester.view.behind_dialog()
        typed = await fill_in(tester, form)
        for entry in _bad_entries(form)[:_MAX_TRIES]:
            good = typed.get(entry.field, entry.field.value or "")
            await (
                tester.click(entry.field) if entry.value is None else tester.fill(entry.field, entry.value, wait=False)
            )
            before = tester.view
            spoilt, button = before.at(entry.field), before.at(form.button)
            # An app may put a bad value right as it is typed.
            if spoilt and button and button.usable and (entry.value is None or spoilt.value == entry.value):
                after = await tester.click(form.button)
                if taken := _taken(base, before, after, typed, entry):
                    expected = f"the form is refused, since {quote(caption(entry.field))} {entry.what}"
                    return Violation(
                        before, after, expected, f"it shows {quote(taken)}", Expectation(that="lacks", text=taken)
                    )
                if not (field := after.at(entry.field)) or (field.value != spoilt.value):
                    return None
            await (tester.click(entry.field) if entry.value is None else tester.fill(entry.field, good, wait=False))
        return None


def _taken(base: PageView, before: PageView, after: PageView, typed: dict[Part, str], entry: BadEntry) -> str | None:
    """The words that show that the app took the form."""
    if said := thanks(before, after):
        return None if re.search(r"draft|草稿", said, re.I) else said
    words = [text.split(" is ")[0] for field, text in typed.items() if is_made_up(text) and field is not entry.field]
    listed = " ".join(row.text for rows in grown(base, after) for row in rows)
    return next((text for text in words if text in listed and text not in before.text), None)


def _bad_entries(form: PageForm) -> list[BadEntry]:
    """Without what the browser refuses by itself."""
    sent_by_browser = form.button.type == "submit"
    entries = []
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
    dates = [field for field in form.fields if field.type in ("date", "month", "datetime-local")]
    if (
        len(dates) == 2
        and _BEGINS.search(caption(dates[0]))
        and _ENDS.search(caption(dates[1]))
        and "min" not in dates[1].facts
    ):
        entries.append(BadEntry(dates[0], _LATE[dates[0].type], f"is after {quote(caption(dates[1]))}"))
    return entries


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
    if re.search(r"\d+[- ]?(digit|位)", about) and not (guarded and "pattern" in facts):
        yield BadEntry(field, "12", "has too few digits")
    if field.role == "spinbutton" and not guarded and re.fullmatch(r"\d+", facts.get("min", "")):
        yield BadEntry(field, str(int(facts["min"]) - 5), f"is below its minimum of {facts['min']}")
    if field.role == "spinbutton" and not guarded and re.fullmatch(r"\d+", facts.get("max", "")):
        yield BadEntry(field, str(int(facts["max"]) + 5), f"is above its maximum of {facts['max']}")
