"""Deleting takes that item away, and no other."""

import re
from collections.abc import Iterable

from evalray.exploring import Expectation, Law, PageUser, PageView, Part, Violation
from evalray.exploring.reading import all_like, quote, row_of, rows_like, titles

_CASCADES = re.compile(r"sub-?\w|child|\bits\b|\ball\b|related|replies|series|及其|子|所有|相关", re.I)


class DeleteTakesOne(Law):
    rank = 80

    def subjects(self, view: PageView) -> Iterable[Part]:
        """One in the middle of its list, where a slip in either direction shows. Inner lists go first."""
        for control in sorted(view.meant_to("delete", "cross", "close"), key=lambda each: -each.kind.count("/")):
            fellows = [each for each in view.like(control) if each.intent == control.intent and each.usable]
            if len(fellows) > 1 and control is fellows[1 if len(fellows) > 2 else 0] and row_of(control, view):
                yield control

    async def check(self, user: PageUser, subject: Part) -> Violation | None:
        """A slip may hit the right row by chance, so another is deleted as well."""
        start = user.view
        if violation := await _delete(user, subject):
            return violation
        first, left = user.view, _beside(subject, user.view)
        if len(left) != len(_beside(subject, start)) - 1 or not titles(
            rows_like(row_of(subject, start) or subject, start)
        ):
            return None
        if len(left) > 1:
            violation = await _delete(user, left[0])
            if violation or user.view.root.state != first.root.state:
                return violation
        await user.rewind(start)  # too few rows are left, or may not be fewer
        return await _delete(user, _beside(subject, user.view)[0 if len(left) > 1 else -1])


def _beside(button: Part, view: PageView) -> list[Part]:
    """Its like in the same list, and not those in the lists of other cards."""
    home = button.selector.rsplit(" > ", 2)[0]
    alike = [each for each in view.like(button) if each.intent == button.intent and each.usable]
    near = [each for each in alike if each.selector.startswith(f"{home} > ")]
    return near if len(near) > 1 else alike


async def _delete(user: PageUser, button: Part) -> Violation | None:
    before, row = user.view, row_of(button, user.view)
    if not row:
        return None
    after = await user.click(button)
    asked = " ".join(after.messages)
    if after.dialog and not before.dialog:
        asked = after.dialog.text
        agrees = [each for each in after.meant_to("delete", "submit") if after.dialog.holds(each)]
        if not agrees:
            return None
        after = await user.click(agrees[-1])
    if after.address != before.address or bool(after.dialog) != bool(before.dialog):
        return None
    return _judge(before, after, row, asked)


def _judge(before: PageView, after: PageView, row: Part, asked: str) -> Violation | None:
    rows, left = rows_like(row, before), rows_like(row, after)
    named = titles(rows)
    own = next((name for name, each in named.items() if each is row), None)
    places = [*left] if left else [after.root]
    gone = [name for name in named if not any(name in place.content for place in places)]
    others = [name for name in gone if name != own and not _may_follow(row, named[name], rows, asked)]
    if own and others and (left or own in gone):
        happened = f"{quote(others[0])} is gone" + ("" if own in gone else f", and {quote(own)} is still there")
        expectation = Expectation(that="shows", text=others[0])
        return Violation(before, after, f"only {quote(own)} goes", happened, expectation, named[others[0]])
    expectation = Expectation(that="count", selector=all_like(row), number=len(rows) - 1)
    if not named and len(left) < len(rows) - 1 and not _CASCADES.search(asked):
        return Violation(before, after, "one item goes", f"{len(rows)} items became {len(left)}", expectation, row)
    if own and asked.startswith("confirm") and "alert" not in asked and after.root.state == before.root.state:
        return Violation(before, after, f"{quote(own)} goes", "the deletion is confirmed, and it stays", expectation)
    return None


def _may_follow(row: Part, other: Part, rows: list[Part], asked: str) -> bool:
    """What is indented under a row goes with it."""
    indented = (
        other.pieces[0].facts["left"] > row.pieces[0].facts["left"] and other.facts["left"] < row.facts["left"] + 80
    )
    return rows.index(other) > rows.index(row) and (indented or bool(_CASCADES.search(asked)))
