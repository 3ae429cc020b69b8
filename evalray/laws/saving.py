"""What the app saves is there after a reload."""

import re
from collections.abc import Iterable

from evalray.exploring import Expectation, Law, PageView, Part, Tester, Violation
from evalray.exploring.reading import (
    choices,
    chosen,
    clocks,
    fill_in,
    form_of,
    is_made_up,
    quote,
    row_of,
    rows_like,
    searches,
    titles,
)

_MAX_WAYS = 2


class SavedSurvives(Law):
    rank = 65

    def subjects(self, view: PageView) -> Iterable[Part]:
        """What should be in the storage by now, and a button that has just taken something away."""
        if view.stored and not view.dialog and not any(each.value for each in view.controls if searches(each)):
            yield from [*_typed(view).values(), *_ticked(view)[:1], *_countdowns(view), *_forgetful_forms(view)]
            if view.target and (_deleted(view) or (view.target.intent == "reset" and _ticked(view))):
                yield view.target

    async def check(self, tester: Tester, subject: Part) -> Violation | None:
        if subject.type == "submit" and (form := form_of(subject)):
            await fill_in(tester, form)
            await tester.click(subject)
        before = tester.view
        ways = [each for each in before.controls if chosen(choices(each)) is each][:_MAX_WAYS]
        after = await tester.reload()
        for way in ways:
            if (now := after.at(way)) and now.usable and now.name == way.name and chosen(choices(now)) is not now:
                after = await tester.click(now)
        if after.dialog or not _same_screen(before, after):
            return None
        for timer in _countdowns(before):
            if clocks(after).get(timer.selector, 0) > clocks(before)[timer.selector] and after.stored != before.stored:
                expectation = Expectation(that="lacks", selector=timer.selector, text=(after.at(timer) or timer).words)
                return Violation(before, after, "the countdown goes on", "it starts afresh", expectation)
        for words, piece in _typed(before).items():
            same_fields = piece.is_field and len(before.like(piece)) == len(after.like(piece))
            if same_fields and words in after.root.content and words not in (after.at(piece) or after.root).content:
                expectation = Expectation(that="shows", selector=piece.selector, text=words)
                return Violation(before, after, f"{quote(words)} stays in its field", "it is in another", expectation)
            if words not in after.root.content:
                expectation = Expectation(that="shows", text=words)
                return Violation(before, after, f"{quote(words)} is still there", "it is gone", expectation)
        for box in _ticked(before):
            if (now := after.at(box)) and now.marked != box.marked:
                expectation = Expectation(that="looks", selector=box.selector, number=len(before.steps))
                return Violation(before, after, "what was ticked stays so", "the last change is lost", expectation)
        if (name := _deleted(before)) and name in after.root.content:
            expectation = Expectation(that="lacks", text=name)
            return Violation(before, after, f"{quote(name)} stays deleted", "it is back", expectation)
        return None


def _same_screen(before: PageView, after: PageView) -> bool:
    """Most of the buttons that stand in no row are there again."""
    names = [each.name for each in before.controls if len(before.like(each)) == 1]
    again = {each.name for each in after.controls}
    return before.address == after.address and sum(name in again for name in names) >= 0.6 * len(names)


def _typed(view: PageView) -> dict[str, Part]:
    """Made-up words in the rows of a list that is kept in the storage, by them or by the rows beside them."""
    found = {}
    for piece in (each for each in view.pieces if is_made_up(each.words)):
        words = piece.words.split(" is ")[0]
        row = next((each for each in piece.ancestors() if any(one.intent == "delete" for one in each.controls)), None)
        beside = [each.words for each in view.like(piece) if each is not piece and len(each.words) > 3]
        kept = words in view.stored or (
            beside
            and all(text in view.stored or is_made_up(text) for text in beside)
            and any(text in view.stored for text in beside)
        )
        if kept and row and len(row.text) < 600 and not (piece.is_field and words not in view.stored and not beside):
            found[words] = piece
    return found


def _ticked(view: PageView) -> list[Part]:
    """Boxes and cells whose click wrote to the storage, or of which it holds as many, as they are now."""
    found = []
    for later in view.history():
        box, before = later.target, later.previous
        if box and before and (now := later.at(box)) and now.marked != box.marked:
            grid = 8 < len(later.like(box)) == len(re.findall("true|false", later.stored))
            plain = box.role == "checkbox" or re.search(r"done|checked|complete", " ".join(box.classes + now.classes))
            if (
                plain
                and (later.stored != before.stored or grid)
                and len(later.like(box)) > 1
                and (current := view.at(box))
            ):
                found.append(current)
    return found


def _deleted(view: PageView) -> str | None:
    """The title of the row that the last step deleted, if that row was in the storage."""
    before, target = view.previous, view.target
    if not before or not target or target.intent != "delete" or not (row := row_of(target, before)):
        return None
    name = next((name for name, each in titles(rows_like(row, before)).items() if each is row), None)
    return name if name and name in before.stored and name not in view.root.content else None


def _countdowns(view: PageView) -> list[Part]:
    """Those that ran from the start, in an app that has stored a point in time."""
    timers = [view.at(each) for each in clocks(view) if each in view.restless]
    return [each for each in timers if each and len(view.steps) > 5 and re.search(r",1\d{12}$", view.stored, re.M)]


def _forgetful_forms(view: PageView) -> list[Part]:
    """Those that wrote nothing when they were sent, although their items have got into the storage since."""
    sent = [each for each in view.history() if each.previous and each.target and each.target.type == "submit"]
    silent = [each.target for each in sent if each.previous and each.stored == each.previous.stored]
    forgetful = len(silent) == len(sent) > 1 and any(words in view.stored for words in _typed(view))
    return [button for each in silent[:1] if forgetful and each and (button := view.at(each))]
