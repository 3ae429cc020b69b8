"""A sum follows its items: a table's total, the price of what is ticked, and shares of a whole."""

import re
from collections.abc import Iterable

from evalray.exploring import Expectation, Law, PageUser, PageView, Part, Violation
from evalray.exploring.reading import Figure, all_like, changed_figures, figures, form_of, grown, quote, row_of

_TOTAL = re.compile(r"(grand )?total:?$|[合总]计", re.I)
_ADJUSTED = re.compile(r"\b(tax|vat|discount|shipping|fee|page|showing|top \d+|other)\b|税|折扣|运费|页", re.I)
_AVERAGE = re.compile(r"\b(average|avg|mean|median|max|min|rate|per|unit|price|unique)|平均|率|单价", re.I)
_ONLY_A_NUMBER = re.compile(r"[$¥€£]?\s?[\d,]+(\.\d+)?")


class SumFollows(Law):
    rank = 36

    def subjects(self, view: PageView) -> Iterable[Part]:
        for control in view.controls:
            if (control.role == "checkbox" and not control.checked and len(_priced(control, view)) > 1) or (
                control.role == "spinbutton" and control.value and row_of(control, view) and _shares(view)
            ):
                yield control

    async def check(self, user: PageUser, subject: Part) -> Violation | None:
        start = user.view
        if subject.role == "spinbutton":
            last = [each for each in start.like(subject) if each.role == subject.role][-1]
            await user.fill(last, await user.suggest(last))  # `watch` judges it
            return None
        priced = _priced(subject, start)
        (one, first), (other, second) = [(box, price) for box, price in priced.items() if not box.checked][-2:]
        rises = _rises(start, await user.click(one))
        if rises and first not in rises and (wrong := next((each for each in priced.values() if each in rises), None)):
            return _wrong_rise(start, user.view, first, wrong)
        middle = user.view
        later = _rises(middle, await user.click(other))
        both = (user.view.at(one) or one).checked
        pairs = [(old.value, new.value) for old, new in changed_figures(middle, user.view) if new.is_money]
        if both and (first, second) in pairs and second not in later:
            return _wrong_rise(middle, user.view, second, round(second - first, 2))
        if both and first in rises and not any(0.3 * second <= rise <= 1.35 * second for rise in later):
            return _wrong_rise(middle, user.view, second, max(later, default=0))
        return None

    def watch(self, before: PageView, after: PageView) -> Violation | None:
        return (
            _of_shares(before, after) or _of_table(before, after) or _of_discount(before, after) or _of_amounts(after)
        )


def _priced(box: Part, view: PageView) -> dict[Part, float]:
    rows = {each: row_of(each, view) for each in view.like(box)[:12] if each.usable and not each.checked}
    prices = {each: [one.value for one in figures(row) if one.is_money] for each, row in rows.items() if row}
    return {each: some[0] for each, some in prices.items() if len(some) == 1 and some[0] > 0}


def _rises(before: PageView, after: PageView) -> list[float]:
    return [round(new.value - old.value, 2) for old, new in changed_figures(before, after) if new.is_money]


def _wrong_rise(before: PageView, after: PageView, price: float, rise: float) -> Violation:
    sums = [old for old, new in changed_figures(before, after) if round(new.value - old.value, 2) == rise]
    text = f"{sums[0].value + price:g}" if sums else None
    expectation = Expectation(
        that="shows" if sums else "changed", text=text, number=None if sums else len(before.steps)
    )
    return Violation(before, after, f"the sum rises by {price:g}", f"it changes by {rise:g}", expectation)


def _shares(view: PageView) -> dict[str, list[Figure]]:
    """Percentages of one kind that make a whole."""
    kinds: dict[str, list[Figure]] = {}
    for figure in figures(view):
        if figure.is_percent:
            kinds.setdefault(figure.part.kind, []).append(figure)
    return {kind: some for kind, some in kinds.items() if len(some) > 2 and abs(_total(some) - 100) < 0.5}


def _total(some: list[Figure]) -> float:
    return sum(each.value for each in some)


def _of_shares(before: PageView, after: PageView) -> Violation | None:
    """Only where the shares are worked out from amounts that stand beside them."""
    target = after.target
    if not target or not (target.intent in ("add", "delete", "cross") or target.role == "spinbutton"):
        return None
    for kind, old in _shares(before).items():
        new = [each for each in figures(after) if each.is_percent and each.part.kind == kind]
        row = row_of(old[0].part, before)
        amounts = row and any(each.role == "spinbutton" for each in row.controls)
        weights = re.search(r"weight|allocat|权重|must (total|sum|add)", after.text, re.I)
        rounding = len(new) * (0.1 if any("." in each.digits for each in new) else 1)
        if amounts and not weights and len(new) > 1 and abs(_total(new) - 100) > rounding:
            expectation = Expectation(that="total", selector=all_like(new[0].part), number=100)
            return Violation(
                before, after, "the shares add up to 100%", f"they add up to {_total(new):g}%", expectation
            )
        if not weights and not _waits(after) and _misshared(old, before) == [] and (wrong := _misshared(new, after)):
            share, right = wrong[0]
            expectation = Expectation(that="lacks", selector=share.part.selector, text=share.digits)
            return Violation(before, after, f"the share is {right:.0f}%", f"it is {share.digits}%", expectation)
    return None


def _waits(view: PageView) -> bool:
    """Whether what was just typed may count only when the field is left, or a button is pressed."""
    typed = view.steps[-1].action == "fill" and view.previous is not None
    return typed and not changed_figures(view.previous or view, view)


def _misshared(shares: list[Figure], view: PageView) -> list[tuple[Figure, float]] | None:
    """Each share that is not its own row's part of the whole, with the right one. None if the rows have no amounts."""
    rows = [row_of(each.part, view) for each in shares]
    fields = [[each for each in row.controls if each.role == "spinbutton"] if row else [] for row in rows]
    if not all(len(some) == 1 and re.fullmatch(r"\d+(\.\d+)?", some[0].words) for some in fields):
        return None
    amounts = [float(some[0].words) for some in fields]
    right = [100 * amount / (sum(amounts) or 1) for amount in amounts]
    return [(share, value) for share, value in zip(shares, right, strict=True) if abs(share.value - value) > 1]


def _of_table(before: PageView, after: PageView) -> Violation | None:
    """A total may be that of the rows of any one sort, or an average. Sample data that no step changes is let be."""
    for table in (part for part in after.root.parts if part.tag == "table"):
        lines = [row for row in table.parts if row.tag == "tr" and row.children]
        totals = [row for row in lines if _TOTAL.match(row.children[0].text) and row is not lines[0]]
        old = before.at(table)
        if (
            len(totals) != 1
            or not old
            or old.text == table.text
            or _ADJUSTED.search(table.text)
            or after.meant_to("next")
        ):
            continue
        body = [row for row in lines[1:] if row is not totals[0] and len(row.children) == len(totals[0].children)]
        summed = [(cell, [row.children[at] for row in body]) for at, cell in enumerate(totals[0].children)]
        if _TOTAL.match(lines[0].children[-1].text) and len(lines[0].children) > 5:  # fewer may be price and quantity
            summed += [(row.children[-1], row.children[1:-1]) for row in body]
        for cell, cells in summed:
            sums, averages = _sums(cells), bool(_AVERAGE.search(after.text))
            if _ONLY_A_NUMBER.fullmatch(cell.text) and sums and not _explains(sums, figures(cell)[0].value, averages):
                best = sum(sums[0])
                expectation = Expectation(that="shows", selector=cell.selector, text=f"{best:,.10g}")
                return Violation(
                    before, after, f"the total is {best:,.10g}", f"it says {quote(cell.text)}", expectation
                )
    return None


def _sums(column: list[Part]) -> list[list[float]]:
    """The numbers of a column, for each sort of row and then for all."""
    cells = [cell for cell in column if cell.content not in ("", "-", "–", "—")]
    if not cells or not all(_ONLY_A_NUMBER.fullmatch(cell.content) for cell in cells):
        return []
    sorts = [[cell for cell in cells if cell.kind == kind] for kind in dict.fromkeys(cell.kind for cell in cells)]
    return [[figures(cell)[0].value for cell in some if figures(cell)] for some in [*sorts, cells]]


def _explains(columns: list[list[float]], total: float, averages: bool) -> bool:
    return any(
        not some
        or abs(sum(some) - total) <= 0.5 * len(some) + 0.001 * total
        or (averages and min(some) <= total <= max(some))
        for some in columns
    )


def _of_discount(before: PageView, after: PageView) -> Violation | None:
    """Where a summary lists one discount and nothing else, the total is below the sum before it."""
    amounts = [new for _, new in changed_figures(before, after) if new.is_money]
    discounts = [each for each in amounts if re.search(r"discount|优惠|折扣", each.label, re.I) and each.value]
    totals = [each for each in amounts if re.match(r"(grand |order )?total\b|总计|合计|应付", each.label, re.I)]
    if len(discounts) != 1 or len(totals) != 1 or amounts[0] in (*discounts, *totals):
        return None
    if re.search(r"\b(tax|vat|shipping|delivery|fee|tip)|税|运费", after.text, re.I):
        return None
    gross, off, total = amounts[0].value, abs(discounts[0].value), totals[0]
    if round(total.value - gross, 2) not in (0, off) or "-" not in discounts[0].part.words or off >= gross:
        return None
    expectation = Expectation(that="lacks", selector=total.part.selector, text=total.digits)
    return Violation(
        before, after, f"the total is {gross:g} less {off:g}", f"it says {quote(total.label)}", expectation
    )


def _of_amounts(after: PageView) -> Violation | None:
    """A total that took the first item's amount from nothing takes the next item's as well."""
    if not after.target or not after.previous or not (form := form_of(after.target)):
        return None
    earlier = (
        each for each in after.previous.history() if each.target and each.target.selector == after.target.selector
    )
    adds = (
        each
        for each in earlier
        if each.previous and grown(each.previous, each) and changed_figures(each.previous, each)
    )
    first = next(adds, None)
    if not first or not first.previous:
        return None
    for old, new in changed_figures(first.previous, first):
        fields = [each for each in form.fields if (then := first.previous.at(each)) and then.value == new.digits]
        was, now = old.later(after.previous), old.later(after)
        if old.value or len(fields) != 1 or not was or not now or not re.search(r"total|总|合计", old.label, re.I):
            continue
        amount = fields[0].words
        forgets = amount.isdigit() and int(amount) and now.value in (int(amount), was.value)
        if forgets and was.value and grown(after.previous, after):
            right = f"{was.value + int(amount):g}"
            expectation = Expectation(that="shows", selector=now.part.selector, text=right)
            return Violation(after.previous, after, f"the total is {right}", f"it says {quote(now.label)}", expectation)
    return None
