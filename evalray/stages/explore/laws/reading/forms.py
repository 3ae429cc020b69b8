"""Fields that are sent together, and the signs that an app took them or refused them."""

import re
from dataclasses import dataclass

from evalray.stages.explore.laws.reading.parts import TEXT_ROLES, Part
from evalray.stages.explore.laws.reading.views import PageView

_SEARCH = re.compile(r"search|filter|搜索|查找|筛选", re.I)
_STARRED = re.compile(r"\*\s*:?$|^\*|\(required\)|必填", re.I)
_THANKS = re.compile(
    r"thank(s| you)|success|welcome\b|\b(created|submitted|saved|added|sent|confirmed|booked|registered|received)\b"
    r"|成功|感谢|谢谢|已(提交|保存|添加|发送)",
    re.I,
)
_REFUSAL = re.compile(
    r"\b(required|invalid|must|please|cannot|can't|not|no|error|failed|fix|missing|unsuccessful|before)\b"
    r"|请|必须|不能|无效|错误|失败|必填",
    re.I,
)


@dataclass(frozen=True)
class PageForm:
    box: Part
    button: Part
    fields: list[Part]


def searches(field: Part) -> bool:
    words = f"{field.name} {field.facts.get('placeholder', '')} {field.clues}"
    return field.role == "searchbox" or (field.role == "textbox" and bool(_SEARCH.search(words)))


def form_of(button: Part) -> PageForm | None:
    """The nearest fields around a button that sends them."""
    in_form = button.type == "submit" and button.intent in (None, "add", "submit", "plus")
    if not in_form and button.intent not in ("add", "submit"):
        return None
    for box in list(button.ancestors())[1 : 8 if in_form else 5]:
        fields = [each for each in box.controls if each.is_field and each.usable and not searches(each)]
        if (box.tag == "form" or not in_form) and any(field.role in TEXT_ROLES for field in fields):
            rivals = any(each.intent in ("delete", "edit") for each in box.controls)
            too_wide = (box.tag == "body" and len(box.parts) > 60) or any(each.tag == "form" for each in box.parts)
            return PageForm(box, button, fields) if box.tag in ("form", "dialog") or not (rivals or too_wide) else None
    return None


def forms(view: PageView) -> list[PageForm]:
    """A form with several buttons counts once, with the one that submits it."""
    uncovered = [each for each in view.root.controls if not each.facts.get("covered")]  # it may wait to be filled in
    buttons = sorted(uncovered, key=lambda each: (each.type != "submit", each.intent != "submit"))
    found: dict[Part, PageForm] = {}
    for form in filter(None, map(form_of, (each for each in buttons if each.role == "button"))):
        if not any(box.holds(form.button) for box in found):
            found.setdefault(form.box, form)
    return list(found.values())


def surroundings(field: Part) -> Part:
    """The widest part that holds the field and no other: its label, hints and errors are in it."""
    box = field
    while box.parent and all(each is field or not each.is_field for each in box.parent.controls):
        if any(each.intent in ("add", "submit") for each in box.parent.controls):
            break
        box = box.parent
    return box


def caption(field: Part) -> str:
    """Its label, or else the first words beside it."""
    beside = (piece.words for piece in surroundings(field).pieces if not piece.is_control)
    return str(field.facts.get("label") or next(beside, "") or field.name).strip()


def is_required(field: Part) -> bool:
    starred = any(piece.words == "*" for piece in surroundings(field).pieces)
    named = (caption(field), field.facts.get("placeholder", ""))
    return bool(field.facts.get("required") or starred or any(map(_STARRED.search, named)))


def thanks(before: PageView, after: PageView) -> str | None:
    """A new message that says that the form was taken."""
    alerts = [message.partition(": ")[2] for message in after.messages if message.startswith("alert")]
    said = [*alerts, *(piece.words for piece in after.new_since(before) if not piece.is_control)]
    return next((text for text in said if len(text) < 200 and _THANKS.search(text) and not _REFUSAL.search(text)), None)


def complains(before: PageView, after: PageView) -> bool:
    return any(map(_REFUSAL.search, [*after.messages, *(piece.words for piece in after.new_since(before))]))
