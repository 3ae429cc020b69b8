"""Closing a dialog returns to the page as it was, and the dialog opens again."""

import re
from collections.abc import Iterable

from evalray.exploring import Expectation, Law, PageUser, PageView, Part, Violation
from evalray.exploring.reading import quote, row_of, searches, takes_words


class CloseReturns(Law):
    rank = 5

    def subjects(self, view: PageView) -> Iterable[Part]:
        if view.dialog and _opening(view):
            yield from (each for each in _exits(view) if not row_of(each, view))

    async def check(self, user: PageUser, subject: Part) -> Violation | None:
        shown = user.view
        if not (opened := _opening(shown)) or not (start := opened.previous) or not shown.dialog:
            return None
        words = None
        fields = [each for each in shown.dialog.controls if each.usable and takes_words(each) and not searches(each)]
        if fields and re.match(r"cancel|取消", subject.name, re.I):
            await user.fill(fields[0], words := user.new_words(), wait=False)
        closed = await user.click(subject)
        if violation := _stays(shown, closed) or _leaves_a_trace(start, closed, words):
            return violation
        opener = opened.target and closed.at(opened.target)
        if closed.dialog or not opener or not opened.target or opener.name != opened.target.name:
            return None
        again = await user.click(opener)
        if not again.dialog and closed.text == start.text == again.text and not again.messages:
            expectation = Expectation(that="shows", text=shown.dialog.pieces[0].words if shown.dialog.pieces else None)
            return Violation(shown, again, "the dialog opens again", "it does not", expectation)
        if violation := _doubled(shown, again):
            return violation
        if again.dialog and re.search(r"\bEsc(ape)?\b", again.dialog.text):
            if violation := _stays(again, await user.press("Escape")):
                return violation
            await user.click(opener)
        return None


def _exits(view: PageView) -> list[Part]:
    """A Cancel that is not the only one, or that stands beside Keep, may cancel something else than the dialog."""
    inside = [each for each in view.meant_to("close", "cross") if view.dialog and view.dialog.holds(each)]
    return [each for each in inside if each.intent == "close"] or inside[:1] * (len(inside) == 1)


def _opening(view: PageView) -> PageView | None:
    """The view in which a click has just opened the dialog."""
    opened = view.previous and not view.previous.dialog and view.target and view.steps[-1].action == "click"
    return view if opened else None


def _stays(shown: PageView, after: PageView) -> Violation | None:
    if not shown.dialog or not after.dialog or after.dialog.text != shown.dialog.text or after.messages:
        return None
    expectation = Expectation(that="count", selector=shown.dialog.selector, number=0)
    return Violation(shown, after, "the dialog closes", "it stays open", expectation)


def _doubled(shown: PageView, again: PageView) -> Violation | None:
    if not shown.dialog or not again.dialog:
        return None
    old, new = ([piece.words for piece in each.pieces if not piece.is_control] for each in (shown.dialog, again.dialog))
    if len(old) < 2 or new != old * 2:
        return None
    expectation = Expectation(that="looks", selector=shown.dialog.selector, number=len(shown.steps))
    return Violation(shown, again, "the dialog opens as before", "it holds everything twice", expectation)


def _leaves_a_trace(start: PageView, closed: PageView, words: str | None) -> Violation | None:
    if closed.dialog and not closed.dialog.text and not closed.controls and start.controls:
        expectation = Expectation(that="count", selector=closed.dialog.selector, number=0)
        return Violation(start, closed, "the page is as before", "the backdrop still covers it", expectation)
    if closed.dialog:
        return None
    if words and words in closed.text:
        expectation = Expectation(that="lacks", text=words)
        return Violation(start, closed, "nothing is saved", f"{quote(words)} is on the page", expectation)
    if closed.locked and not start.locked and closed.text == start.text:
        expectation = Expectation(that="looks", number=len(start.steps))
        return Violation(start, closed, "the page is as before", "its scrolling stays locked", expectation)
    return None
