"""Undo brings back what the last step took away."""

from collections.abc import Iterable

from evalray.exploring import Expectation, Law, PageUser, PageView, Part, Violation
from evalray.exploring.reading import quote, row_of, rows_like, titles


class UndoReturns(Law):
    rank = 1

    def subjects(self, view: PageView) -> Iterable[Part]:
        return view.meant_to("undo") if view.target and view.target.intent == "delete" and _taken(view) else ()

    async def check(self, user: PageUser, subject: Part) -> Violation | None:
        before = user.view
        after = await user.click(subject)
        if not (taken := _taken(before)) or taken in " ".join(each.content for each in _rows(before, after)):
            return None
        return Violation(before, after, f"{quote(taken)} is back", "it is not", Expectation(that="shows", text=taken))


def _rows(deleted: PageView, view: PageView) -> list[Part]:
    row = deleted.previous and deleted.target and row_of(deleted.target, deleted.previous)
    return rows_like(row, view) if row else []


def _taken(view: PageView) -> str | None:
    """The title of the row that the last step deleted."""
    left = " ".join(row.content for row in _rows(view, view))
    gone = [name for name in titles(_rows(view, view.previous or view)) if name not in left]
    return gone[0] if len(gone) == 1 else None
