"""Filling in a form with values that it should take, and that can be recognised afterwards."""

import re
from contextlib import suppress

from evalray.stages.explore.laws.reading.forms import PageForm, caption, is_required
from evalray.stages.explore.laws.reading.parts import TEXT_ROLES, Part
from evalray.stages.explore.laws.user import CannotGoOn, PageUser

_MAX_FIELDS = 14
_FORMATTED = re.compile(
    r"mail|phone|mobile|\btel\b|url|link|website|image|zip|postal|card|cv[vc]|code|date|time|year|amount|price|cost|"
    r"quantity|number|\bage\b|salary|json|colou?r|\d\d|^\W*\d|邮箱|电话|手机|网址|日期|时间|金额|数量|价格|验证码",
    re.I,
)
_ELEVEN_DIGITS = re.compile(r"11[- ]?(digit|位)")
AGREEMENT = re.compile(r"\b(agree|accept|terms)\b|同意", re.I)


def described(field: Part) -> str:
    return f"{caption(field)} {field.facts.get('placeholder', '')} {field.clues}"


def takes_words(field: Part) -> bool:
    """Whether any words will do."""
    free = field.role == "textbox" and field.type in ("text", "textarea", "") and "pattern" not in field.facts
    named = field.facts.get("label") or field.name
    return free and not _FORMATTED.search(re.sub(r"(e\.g\.|例如).*|at least \d+", "", named, flags=re.I))


async def value_for(user: PageUser, field: Part) -> str:
    if takes_words(field):
        words = user.new_words()
        long = field.tag == "textarea" or int(field.facts.get("minlength", 0)) > len(words)
        sentence = f"{words} is written here, with a few more words for good measure."
        return (
            words.replace(" ", "")
            if re.search(r"user ?name|用户名", described(field), re.I)
            else sentence
            if long
            else words
        )
    return "13812345678" if _ELEVEN_DIGITS.search(described(field)) else await user.suggest(field)


async def fill_in(user: PageUser, form: PageForm) -> dict[Part, str]:
    """Fill the empty fields, and make the choices that the form needs. Returns what was typed, by field."""
    typed: dict[Part, str] = {}
    chosen: set[Part] = set()
    for field in form.fields[:_MAX_FIELDS]:
        with suppress(CannotGoOn):
            if field.role in TEXT_ROLES and (not field.value or takes_words(field)):
                value = await value_for(user, field)
                if field.role == "spinbutton" and value.isdigit() and "max" not in field.facts:
                    value = str(
                        max(
                            int(value) - len(typed) - len(user.view.steps) // 5 % 9,
                            int(float(field.facts.get("min", 1))),
                        )
                    )
                await user.fill(field, value, wait=False)
                typed[field] = value
            elif field.role == "combobox" and field.facts.get("blank"):
                options = [each for each in await user.options(field) if each != field.value]
                await (user.choose(field, options[0]) if options else user.press("Escape"))
            elif _needs_a_tick(field, form) and (group := _group(field)) not in chosen:
                chosen.add(group)
                await user.click(field)
    stars = [each for each in form.box.controls if each.text in ("★", "☆") and each.usable]
    if len(stars) > 2 and not any(star.marked for star in stars):
        await user.click(stars[2])
    return typed


def _group(field: Part) -> Part:
    shared = (outer for outer in field.ancestors() if sum(each.role == "radio" for each in outer.controls) > 1)
    return next(shared, field) if field.role == "radio" else field


def _needs_a_tick(field: Part, form: PageForm) -> bool:
    if field.role == "radio":
        return not any(each.checked for each in _group(field).controls)
    return field.checked is False and (is_required(field) or bool(AGREEMENT.search(field.name)))
