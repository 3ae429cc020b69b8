"""A switch that is used twice is back where it began, with all that depends on it."""

import re
from collections.abc import Iterable

from evalray.exploring import Expectation, Law, PageUser, PageView, Part, Violation
from evalray.exploring.reading import changed_figures, choices, chosen, quote

_SWITCHES = re.compile(r"\b(on|off|show|hide|switch to|expand|collapse)\b|显示|隐藏|切换|展开|收起", re.I)
_ONLY_RISES = re.compile(
    r"move|click|step|attempt|tries|xp|point|score|time|change|history|log|streak|best|步|次|分", re.I
)
_DONE = re.compile(r"done|checked|complete")


class ToggleReturns(Law):
    rank = 42

    def subjects(self, view: PageView) -> Iterable[Part]:
        for control in view.controls:
            stated = control.role in ("checkbox", "switch", "button") and (control.checked, control.expanded) != (
                None,
                None,
            )
            cell = control.role in ("clickable", "button") and len(control.text) < 2 and len(view.like(control)) > 4
            worded = (
                control.role == "button"
                and len(control.name) < 30
                and _SWITCHES.search(control.name)
                and "%" not in control.name
            )
            folds = control.intent == "minus" and control.marked and not view.meant_to("plus")
            if (stated or (cell and not control.intent) or worded or folds) and not (
                control.checked and chosen(choices(control))
            ):
                yield control

    async def check(self, user: PageUser, subject: Part) -> Violation | None:
        start = user.view
        switched = await user.click(subject)
        now = switched.at(subject)
        if not now or not now.usable or not _switches(start, switched, subject, now):
            return None
        end = await user.click(now)
        if not (last := end.at(subject)) or end.messages or last.name not in (subject.name, now.name):
            return None
        expected = "a second click undoes the first"
        if (last.marked, last.checked) != (subject.marked, subject.checked) or last.name != subject.name:
            expectation = Expectation(that="looks", selector=subject.selector, number=len(start.steps))
            return Violation(start, end, expected, "it stays as the first click left it", expectation, subject)
        for old, new in changed_figures(start, switched) if subject.checked is not None or subject.text == "" else ():
            later = old.later(end)
            sums = old.is_money or re.search(
                r"total|selected|shown|records|results|complet|count|合计|已选", old.label, re.I
            )
            if later and later.value != old.value and sums and not _ONLY_RISES.search(old.label):
                expectation = Expectation(that="shows", selector=old.part.selector, text=old.part.words)
                happened = f"{quote(old.label)} became {new.digits}, then {later.digits}"
                return Violation(start, end, expected, happened, expectation, old.part)
        return _not_back(start, switched, end)


def _switches(start: PageView, switched: PageView, old: Part, new: Part) -> bool:
    """One of a set of which one is always chosen or open is no switch."""
    pairs = zip(start.like(old), switched.like(old), strict=False)
    if any(one.marked and not other.marked for one, other in pairs if one is not old):
        return False
    if (old.checked, old.expanded) != (new.checked, new.expanded):
        return old.role != "button" or old.expanded is not None or old.checked is True
    if old.name != new.name and _SWITCHES.search(old.name):
        return bool(_SWITCHES.search(new.name)) and not re.search(r"more|all|answer|hint", old.name, re.I)
    ticks = _DONE.search(" ".join(old.classes + new.classes)) or new.intent == "plus"
    return old.marked != new.marked and bool(ticks)


def _not_back(start: PageView, switched: PageView, end: PageView) -> Violation | None:
    """What the first click hid is all still hidden, and what it showed is all still there."""
    went = [each for each in start.new_since(switched) if len(each.words) > 3 and not each.is_control]
    came = [each for each in switched.new_since(start) if len(each.words) > 3 and not each.is_control]
    went = [each for each in went if each.words not in switched.root.content]
    if len(went) < 2 or any(each.words in end.root.content for each in went):
        return None
    if not all(each.words in end.root.content for each in came):
        return None
    expectation = Expectation(that="shows", text=went[0].words)
    happened = f"{quote(went[0].words)} is not back"
    return Violation(start, end, "a second click undoes the first", happened, expectation, went[0])
