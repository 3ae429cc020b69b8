"""A form does not complain of what is right."""

import re

from evalray.exploring import Expectation, Law, PageView, Part, Violation
from evalray.exploring.reading import AGREEMENT, PageForm, caption, form_of, is_made_up, quote


class FormAccepts(Law):
    def watch(self, before: PageView, after: PageView) -> Violation | None:
        form = form_of(after.target) if after.target and after.steps[-1].action == "click" else None
        if not form:
            return None
        # A complaint may have come already as the field was left. A standing hint is none, nor is an earlier toast.
        blank = next(view for view in before.history() if view.at(form.button))
        fields = [(field, after.at(field)) for field in form.fields]
        kept = [field for field, now in fields if now and (now.value, now.checked) == (field.value, field.checked)]
        box = after.at(form.box)
        # The browser does not send a form with a required field empty, so a server's last complaint stays.
        held_back = any(field.facts.get("required") and field.value == "" for field in form.fields)
        standing = [piece for piece in after.new_since(blank) if box and box.holds(piece) and not held_back]
        shown = [*after.new_since(before), *standing]
        said = [piece.words for piece in shown if not piece.is_control and len(piece.words) < 100]
        for complaint in [*(message.partition(": ")[2] for message in after.messages), *said]:
            if len(kept) == len(fields) and (why := _unfounded(complaint, form)):
                expectation = Expectation(that="lacks", text=complaint)
                return Violation(
                    before, after, f"no complaint, since {why}", f"it says {quote(complaint)}", expectation
                )
        return None


def _unfounded(complaint: str, form: PageForm) -> str | None:
    passwords = [field.value for field in form.fields if field.type == "password"]
    if re.search(r"passwords (do not|don't) match|密码不一致", complaint, re.I):
        return "the passwords are the same" if len(passwords) == 2 and passwords[0] == passwords[1] != "" else None
    if re.search(r"must (accept|agree)|请.{0,4}同意", complaint, re.I):
        boxes = [field for field in form.fields if field.role == "checkbox"]
        agreed = any(AGREEMENT.search(box.name) for box in boxes) and all(box.checked for box in boxes)
        return "the box is ticked" if agreed else None
    if re.search(r"(enter a valid|invalid) e-?mail( address)?\W*$|邮箱格式", complaint, re.I):
        addresses = [field.words for field in form.fields if field.type == "email" or "@" in field.words]
        sound = len(addresses) == 1 and re.fullmatch(r"\w+@example\.com", addresses[0])
        return f"{quote(addresses[0])} is an e-mail address" if sound else None
    return next(filter(None, (_of_a_field(complaint, field, form) for field in form.fields)), None)


def _of_a_field(complaint: str, field: Part, form: PageForm) -> str | None:
    name = re.sub(r"\W+$", "", caption(field))
    if not name or not field.value or sum(caption(other) == caption(field) for other in form.fields) > 1:
        return None
    if re.fullmatch(rf"{re.escape(name)} ?(is required|不能为空)\W*", complaint, re.I) and is_made_up(field.value):
        return f"{quote(name)} is filled in"
    least = re.fullmatch(rf"{re.escape(name)} must be at least (\d+) characters\W*", complaint, re.I)
    return f"{quote(name)} has {len(field.value)} characters" if least and len(field.value) >= int(least[1]) else None
