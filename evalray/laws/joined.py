"""A number stays a number. It is never joined to another as text."""

import re

from evalray.exploring import Expectation, Law, PageView, Part, Violation
from evalray.exploring.reading import (
    TEXT_ROLES,
    changed_figures,
    choices,
    chosen,
    figures,
    quote,
    row_of,
    titled_row,
    wording,
)


class NumbersAreNotJoined(Law):
    def watch(self, before: PageView, after: PageView) -> Violation | None:
        target = after.target
        # A keypad joins digits, and a field may be echoed as it is typed.
        if not target or after.steps[-1].action != "click" or re.fullmatch(r"[\d.]+|[A-F]", target.name):
            return None
        changed = changed_figures(before, after)
        for old, new in changed if target.intent not in ("next", "previous") else ():
            if len(before.like(old.part)) > 6 or old.part.is_control:
                continue  # such as the days of a calendar
            was, now = old.digits.replace(",", ""), new.digits.replace(",", "")
            padded = "." not in now and re.fullmatch(r"0+", was) and len(was) == len(now)
            for added in _addends(before, target) if not padded else ():
                if added == "1" and was != "0" and not _counts_one(before, after, target, old.part):
                    continue
                if _is_joined(was, added, now) and (new.value != old.value + float(added) or was == "0"):
                    right = f"{old.value + float(added):g}"
                    expectation = Expectation(that="shows", selector=new.part.selector, text=right)
                    expected = f"{old.digits} and {added} make {right}"
                    return Violation(before, after, expected, f"it says {quote(new.label)}", expectation, old.part)
        return None


def _counts_one(before: PageView, after: PageView, target: Part, number: Part) -> bool:
    """Whether the click should add one. 3 also becomes 31 when another item, tab or page takes its place."""
    other_amount = not target.holds(number) and set(re.findall(r"\d+", target.name)) - {"1"}
    if other_amount or target.role in ("link", "tab") or chosen(choices(target)) or before.address != after.address:
        return False
    if target.intent not in ("add", "plus"):
        return wording(before.text) == wording(after.text)
    rows = titled_row(number, before), titled_row(after.at(number) or number, after)
    return len({wording(row[0]) if row else "" for row in rows}) == 1


def _addends(view: PageView, target: Part) -> list[str]:
    """One, what was typed, and the numbers beside the control."""
    typed = [each.words for each in view.controls if each.role in TEXT_ROLES and re.fullmatch(r"[\d.]+", each.words)]
    row = row_of(target, view)
    beside = [each.digits for each in figures(row) if each.is_money] if row else []
    return [each for each in ["1", *typed, *beside] if re.fullmatch(r"\d+(\.\d+)?", each) and float(each)]


def _is_joined(was: str, added: str, now: str) -> bool:
    was, now = (re.sub(r"\.0+$", "", each) for each in (was, now))
    stem = was.lstrip("0")
    if added == "1":
        return now == f"{was}1" and "." not in was
    if was == "0":
        return len(added) > 1 and now == f"0{added}"
    return bool(stem) and now.lstrip("0") in (stem + added, added + stem)
