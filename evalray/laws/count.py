"""A count follows its items."""

import re

from evalray.exploring import Expectation, Law, PageView, Part, Violation
from evalray.exploring.reading import (
    Figure,
    changed_figures,
    figures,
    figures_in,
    is_made_up,
    phrases,
    quote,
    row_of,
    rows_like,
    searches,
)

_TOTAL = re.compile(
    r"^\W*(\d+ )?total( [a-z]+)?\W*\d*$|^\d+ (items?|entries|records?|results?)( found)?$|^共 ?\d+|总数", re.I
)
_NOT_A_COUNT = re.compile(r"pages|hours|min|time|amount|price|cost|points|score|value|views|likes|votes|qty", re.I)
_TICKED = re.compile(r"selected|completed?|checked|done|已选|已完成", re.I)
_SHOWN = re.compile(r" \w+ (shown|visible|displayed)\b")
_ONLY_RISES = re.compile(r"created|added|lifetime|ever|xp|point|streak|level|activit|history|log|\bid\b|#|累计", re.I)


class CountFollows(Law):
    def watch(self, before: PageView, after: PageView) -> Violation | None:
        target = after.target
        if not target or after.steps[-1].action != "click" or after.dialog or after.address != before.address:
            return None
        if target.intent in ("add", "submit", "delete", "cross") or target.type == "submit":
            base = before.behind_dialog()
            return _of_rows(base, after) or _of_labels(base, after) or _as_before(before, after)
        if violation := _of_a_bundle(before, after, target):
            return violation
        now = after.at(target)
        return _of_ticks(before, after, target) if now and now.marked != target.marked else None


def _removable(view: PageView) -> list[Part]:
    buttons = [each for each in view.root.controls if each.intent == "delete"]
    return buttons if len({each.kind for each in buttons}) == 1 else []


def _of_rows(before: PageView, after: PageView) -> Violation | None:
    """The rows are counted by their Delete buttons."""
    old, new = len(_removable(before)), len(_removable(after))
    narrowed = any(each.value and searches(each) for each in after.controls) or after.meant_to("next")
    if abs(new - old) != 1 or min(old, new) < 1 or narrowed:
        return None
    for figure in figures(before):
        later = figure.later(after)
        if not later or figure.is_money or figure.part.is_field or not _TOTAL.search(figure.label):
            continue
        stale = figure.value == old > 1 and later.value == old and not _NOT_A_COUNT.search(figure.label)
        shifted = later.value - figure.value == new - old and abs(later.value - new) == 1 and _all_alike(after)
        opposite = figure.value == old and later.value - old == old - new
        if stale or shifted or opposite:
            expectation = Expectation(that="shows", selector=figure.part.selector, text=str(new))
            return Violation(before, after, f"the count is {new}", f"it says {quote(later.label)}", expectation)
    return None


def _of_labels(before: PageView, after: PageView) -> Violation | None:
    """A number such as "Reading 2" counts the rows that say "Reading", in a list that was empty or that it counted."""
    buttons, opening = _removable(after), after.history()[0]
    row = row_of(buttons[0], after) if len(buttons) > 1 else None
    narrowed = any(each.value and searches(each) for each in after.controls) or after.meant_to("next")
    if not row or narrowed or len(buttons) - len(_removable(before)) != 1:
        return None
    rows, old = rows_like(row, after), rows_like(row, before)
    ours = not rows_like(row, opening) and all(any(is_made_up(text) for text, _ in phrases(each)) for each in rows)
    for figure in figures(before):
        label = re.fullmatch(r"(?:currently )?(\D{4,20}?)", re.sub(r"^[\W\d]+|[\W\d]+$", "", figure.label), re.I)
        later = figure.later(after)
        if (
            not label
            or not later
            or figure.is_money
            or figure.is_percent
            or any(each.holds(figure.part) for each in old)
        ):
            continue
        was, now = (sum(_says(each, label[1]) for each in some) for some in (old, rows))
        began_at_nought = ours and (first := figure.later(opening)) and not first.value
        if (
            now > was
            and later.value != now
            and (figure.value == was > 0 or began_at_nought)
            and later.value <= figure.value
        ):
            expectation = Expectation(that="shows", selector=figure.part.selector, text=str(now))
            return Violation(before, after, f"the count is {now}", f"it says {quote(later.label)}", expectation)
    return None


def _says(row: Part, label: str) -> bool:
    """As a badge or a cell of its own, and not as the caption of a number or a control."""
    badges = (piece for piece in row.pieces if piece.words.lower() == label.lower() and not piece.is_control)
    return any(piece.tag == "td" or re.search(r"badge|status|tag", piece.clues) for piece in badges)


def _of_a_bundle(before: PageView, after: PageView, button: Part) -> Violation | None:
    """A button that says "All 5" or "Any 3", and ticks boxes, ticks as many."""
    said = re.match(r"(?:all|any|first|top) (\d+) ", button.name, re.I)
    old, new = ([each for each in view.controls if each.role == "checkbox"] for view in (before, after))
    ticked = sum(bool(each.checked) for each in new)
    changed = len(old) == len(new) and [each.checked for each in old] != [each.checked for each in new]
    if not said or not changed or not ticked or len({each.kind for each in new}) > 1 or ticked == int(said[1]):
        return None
    expectation = Expectation(that="count", selector="[type=checkbox]:checked", number=int(said[1]))
    return Violation(before, after, f"{said[1]} are ticked", f"{ticked} are", expectation)


def _all_alike(view: PageView) -> bool:
    """Whether no row lacks the button, and no filter hides one."""
    buttons = _removable(view)
    row = row_of(buttons[0], view)
    filtered = any(each.role == "combobox" or re.match(r"all\b|全部", each.name, re.I) for each in view.controls)
    return row is not None and len(rows_like(row, view)) == len(buttons) and not filtered


def _of_ticks(before: PageView, after: PageView, box: Part) -> Violation | None:
    boxes, now = before.like(box), after.like(box)
    old, new = sum(each.marked for each in boxes), sum(each.marked for each in now)
    if len(boxes) != len(now) or len(boxes) < 3 or abs(new - old) != 1:
        return None
    for figure in figures(before):
        later = figure.later(after)
        if not later or figure.is_money or any(each.holds(figure.part) for each in boxes):
            continue
        out_of = re.match(rf" ?(of|/) ?{len(boxes)}\b", figure.after)
        says_so = re.match(r" (\w+ )?selected| ?[项个]?已选", figure.after) and box.role == "checkbox"
        exact = figure.value == old and (says_so or (out_of and _TICKED.search(figure.label)))
        moved = (out_of or says_so) and _TICKED.search(figure.label) and abs(later.value - figure.value) == 1
        if (exact or (moved and (out_of or _off_from_the_start(figure, before)))) and later.value != new:
            expectation = Expectation(that="shows", selector=figure.part.selector, text=str(new))
            return Violation(before, after, f"the count is {new}", f"it says {quote(later.label)}", expectation)
        if moved and out_of and (violation := _of_share(before, after, new / len(boxes))):
            return violation
        hid = box.checked and box.role == "button" and _SHOWN.match(figure.after) and old == len(boxes)
        if hid and later.value == figure.value > len(boxes):
            expectation = Expectation(that="changed", selector=figure.part.selector, number=len(before.steps))
            return Violation(before, after, "the count falls", f"it still says {quote(later.label)}", expectation)
    return None


def _off_from_the_start(figure: Figure, view: PageView) -> bool:
    """Then it is not that a filter has hidden what was ticked."""
    opening = view.history()[0]
    first = figure.later(opening)
    ticked = any(each.checked for each in opening.controls if each.role == "checkbox")
    return bool(first and abs(first.value) == 1 and not ticked)


def _of_share(before: PageView, after: PageView, share: float) -> Violation | None:
    shares = [each for each in figures(after) if each.is_percent and re.search(r"complet|progress|完成", each.label)]
    if (
        len(shares) != 1
        or abs(shares[0].value - 100 * share) <= 1
        or re.search(r"today|daily|今", shares[0].label, re.I)
    ):
        return None
    expectation = Expectation(that="shows", selector=shares[0].part.selector, text=str(round(100 * share)))
    return Violation(before, after, f"{share:.0%} is complete", f"it says {quote(shares[0].label)}", expectation)


def _as_before(before: PageView, after: PageView) -> Violation | None:
    """A number that rose with each item that was added falls when one of them is deleted."""
    row = after.target and after.target.intent == "delete" and row_of(after.target, before)
    if not row or not any(is_made_up(text) for text, _ in phrases(row)):
        return None
    if len(rows_like(row, after)) != len(rows_like(row, before)) - 1:
        return None
    sent = [
        (each.previous, each)
        for each in before.history()
        if each.previous and each.target and each.target.type == "submit"
    ]
    adds = [(old, new) for old, new in sent if len(rows_like(row, new)) == len(rows_like(row, old)) + 1]
    rises = [{new.part.selector for old, new in changed_figures(*add) if new.value > old.value} for add in adds]
    for figure in figures(before) if len(adds) > 1 else ():
        outside = not any(each.holds(figure.part) for each in rows_like(row, before))
        rose = outside and all(figure.part.selector in each for each in rises) and len(figures_in(figure.part)) == 1
        later = figure.later(after)
        if rose and later and later.value >= figure.value and not _ONLY_RISES.search(figure.label):
            expectation = Expectation(that="lacks", selector=figure.part.selector, text=later.digits)
            return Violation(before, after, "the number falls again", f"it says {quote(later.label)}", expectation)
    return None
