"""Next and previous undo each other, and so do plus and minus."""

import re
from collections.abc import Iterable

from evalray.exploring import Expectation, Law, PageUser, PageView, Part, Violation
from evalray.exploring.reading import Figure, changed_figures, choices, figures, quote

_OPPOSITE = {"next": "previous", "plus": "minus"}
_UNEVEN = re.compile(r"zoom|scale|speed|shuffle|random|缩放|随机", re.I)
_MOST_SLIDES = 8


class PairUndoes(Law):
    rank = 8

    def subjects(self, view: PageView) -> Iterable[Part]:
        return [each for each in view.meant_to(*_OPPOSITE) if _opposite(each, view)]

    async def check(self, user: PageUser, subject: Part) -> Violation | None:
        back = _opposite(subject, user.view)
        if not back or _UNEVEN.search(f"{subject.name} {subject.clues} {subject.parent and subject.parent.text[:80]}"):
            return None
        violation = await self._there_and_back(user, subject, back)
        # From the first slide, Previous may go round to the last.
        if not violation and subject.intent == "next" and back.usable and not back.text.isalpha():
            return await self._there_and_back(user, back, subject) or await _past_the_end(user, subject)
        return violation

    async def _there_and_back(self, user: PageUser, there: Part, back: Part) -> Violation | None:
        start = user.view
        moved = await user.click(there)
        figure = _position(start, moved, there)
        if figure and (violation := _wrong_way(start, moved, there, *figure)):
            return violation
        left = [each for each in start.new_since(moved) if not each.is_control]
        if not figure and not left:
            return None
        if there.intent == "next" and (violation := _stale_position(start, moved)):
            return violation
        end = await user.click(back)
        expected = f"{quote(back.name or str(back.intent))} undoes {quote(there.name or str(there.intent))}"
        if figure and (now := figure[0].later(end)) and now.value != figure[0].value:
            expectation = Expectation(that="shows", selector=now.part.selector, text=figure[0].part.words)
            happened = (
                f"{quote(figure[0].part.words)} became {quote(figure[1].part.words)}, then {quote(now.part.words)}"
            )
            return Violation(start, end, expected, happened, expectation, figure[0].part)
        worded = [each for each in left if len(each.words) > 3]
        if worded and not any(each.words in end.root.content for each in worded) and there.intent != "plus":
            expectation = Expectation(that="shows", text=worded[0].words)
            return Violation(start, end, expected, f"{quote(worded[0].words)} is not back", expectation, worded[0])
        return None


async def _past_the_end(user: PageUser, forward: Part) -> Violation | None:
    """After the last slide it stops or goes round. It never says "7 / 6"."""
    for _ in range(_MOST_SLIDES):
        before = user.view
        after = await user.click(forward)
        if not (figure := _position(before, after, forward)) or _last(figure[0]) > _MOST_SLIDES:
            return None
        if (violation := _wrong_way(before, after, forward, *figure)) or figure[1].value < figure[0].value:
            return violation
    return None


def _opposite(control: Part, view: PageView) -> Part | None:
    for outer in list(control.ancestors())[1:4]:
        if found := [each for each in outer.controls if each.intent == _OPPOSITE[str(control.intent)]]:
            return found[0] if len(found) == 1 else None
    return None


def _position(before: PageView, after: PageView, control: Part) -> tuple[Figure, Figure] | None:
    """The number that the control steps: "2 / 6", or the one between plus and minus."""
    if control.intent == "plus":
        box = next(
            outer for outer in list(control.ancestors())[1:] if any(each.intent == "minus" for each in outer.controls)
        )
        near = [(old, old.later(after)) for old in figures(box)]
        return next(((old, new) for old, new in near if new and new.value != old.value), None)
    pairs = changed_figures(before, after)
    return next((pair for pair in pairs if pair[0].place == 0 and _last(pair[0])), None)


def _last(figure: Figure) -> int:
    found = re.fullmatch(r" ?(?:/|of) ?(\d+)\W*", figure.after)
    return int(found[1]) if found and not re.search(r"score|correct|分", figure.label, re.I) else 0


def _wrong_way(before: PageView, after: PageView, control: Part, old: Figure, new: Figure) -> Violation | None:
    last = _last(old) if control.intent != "plus" else 0
    if control.intent == "plus":
        wrong, right = new.value < old.value and old.value < 9, old.value + 1
    else:
        right = (old.value - 1 + (1 if control.intent == "next" else -1)) % last + 1
        jumps = control.intent == "next" and old.value == 1 and new.value in (3, last) and last > 2
        wrong = old.value >= 1 and ((jumps and not old.before.strip()) or not 1 <= new.value <= last)
    if not wrong:
        return None
    expectation = Expectation(that="shows", selector=new.part.selector, text=f"{right:g}")
    happened = f"{quote(old.part.words)} became {quote(new.part.words)}"
    return Violation(before, after, f"it goes on to {right:g}", happened, expectation, old.part)


def _stale_position(before: PageView, after: PageView) -> Violation | None:
    """The dot that is marked has moved on, and "1 / 6" beside the six dots has not."""
    for dot in (each for each in after.controls if each.current and not (before.at(each) or each).current):
        for figure in figures(after):
            if (
                _last(figure) == len(choices(dot)) > 2
                and not figure.before
                and figure.value != choices(dot).index(dot) + 1
            ):
                right = str(choices(dot).index(dot) + 1)
                expectation = Expectation(that="shows", selector=figure.part.selector, text=right)
                return Violation(
                    before, after, f"it goes on to {right}", f"it says {quote(figure.part.words)}", expectation
                )
    return None
