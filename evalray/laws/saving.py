"""What the app saves is there after a reload."""

import re
from collections.abc import Iterable
from functools import lru_cache

from evalray.exploring import Expectation, Law, PageUser, PageView, Part, Violation
from evalray.exploring.reading import (
    choices,
    chosen,
    clocks,
    figures_in,
    is_made_up,
    lists,
    quote,
    row_of,
    rows_like,
    searches,
    titles,
)

_MAX_WAYS = 2
_AUTOSAVE_MS = 3000
_TALLY = re.compile(r"complet|best|high|record|total|完成|最[高佳]", re.I)


class SavedSurvives(Law):
    rank = 65

    def subjects(self, view: PageView) -> Iterable[Part]:
        """What should be in the storage by now, and the controls that changed what it holds and wrote nothing."""
        if view.stored and not view.dialog and not any(each.value for each in view.controls if searches(each)):
            yield from _unsaved(view)
            yield from [*_typed(view).values(), *_ticked(view)[:1], *_countdowns(view), *_stored_figures(view)]
            if view.target and (_deleted(view) or (view.target.intent == "reset" and _ticked(view))):
                yield view.target

    async def check(self, user: PageUser, subject: Part) -> Violation | None:
        if unsaved := _unsaved(user.view).get(subject):
            return await _is_lost(user, *unsaved)
        before = user.view
        after = await _reload(user)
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
        for part in _stored_figures(before):
            now, first = after.at(part), before.history()[0].at(part)
            if now and first and now.words == first.words:
                expectation = Expectation(that="shows", selector=part.selector, text=part.words)
                return Violation(
                    before, after, f"it still says {quote(part.words)}", f"it says {quote(now.words)}", expectation
                )
        if (name := _deleted(before)) and name in after.root.content:
            expectation = Expectation(that="lacks", text=name)
            return Violation(before, after, f"{quote(name)} stays deleted", "it is back", expectation)
        return None


async def _reload(user: PageUser) -> PageView:
    """And go back to the tabs that were chosen."""
    ways = [each for each in user.view.controls if chosen(choices(each)) is each][:_MAX_WAYS]
    after = await user.reload()
    for way in ways:
        if (now := after.at(way)) and now.usable and now.name == way.name and chosen(choices(now)) is not now:
            after = await user.click(now)
    return after


def _contents(row: Part, view: PageView) -> list[object]:
    return [(each.content, [box.checked for box in each.controls]) for each in rows_like(row, view)]


@lru_cache(256)
def _changed_lists(view: PageView) -> list[Part]:
    """A row of each list that the last step has added to, taken from or changed, without storing that."""
    target, before = view.target, view.previous
    if not target or not before or view.dialog or view.address != before.address:
        return []
    typed = [piece.words for piece in view.new_since(before) if is_made_up(piece.words)]
    if view.stored != before.stored and (not typed or any(words[:12] in view.stored for words in typed)):
        return []
    saves = [each for each in view.meant_to("submit") if re.match(r"\W*(save|保存)", each.name, re.I)]
    commits = target.intent in ("add", "submit", "delete", "cross", "edit") or target.type == "submit"
    inline = target.role == "textbox" and target.value and not saves and not searches(target)
    ticks = target.role == "checkbox" and f'"{target.name.lower()}":' in view.stored.lower()
    # With a Save button for the whole page, nothing else is meant to save.
    if not (commits or inline or ticks) or any(len(view.like(each)) == 1 for each in saves):
        return []
    base = before.behind_dialog()
    rows = [
        some[0] for some in [*lists(view), *lists(base)] if any(each.intent == "delete" for each in some[0].controls)
    ]
    changed = [row for row in rows if _contents(row, base) != _contents(row, view)]
    # A button that opens an editor in the row has changed nothing yet.
    return [] if len(view.root.controls) > len(base.root.controls) and target.intent == "edit" else changed


def _unsaved(view: PageView) -> dict[Part, tuple[PageView, Part]]:
    """By each such step's control: the view after it, and a row of a list that the storage holds or has held."""
    found = {}
    history = view.history()
    for later in history:
        for row in _changed_lists(later):
            seen = (titles(rows_like(row, each)) for each in history if each.stored)
            stores = (each.stored for each in history if each.stored)
            kept = any(
                named and all(name in stored for name in named) for named, stored in zip(seen, stores, strict=True)
            )
            if kept and later.target:
                found[later.target] = later, row
    return found


async def _is_lost(user: PageUser, changed: PageView, row: Part) -> Violation | None:
    await user.rewind(changed)
    if changed.steps[-1].action == "fill":
        await user.press("Tab")
    before = await user.wait(_AUTOSAVE_MS)
    after = await _reload(user)
    now, earlier = _contents(row, after), [_contents(row, each) for each in changed.history()[:-1]]
    if after.dialog or not _same_screen(before, after) or before.stored != changed.stored:
        return None
    if now == _contents(row, before) or now not in earlier:
        return None
    expectation = Expectation(that="looks", selector=(row.parent or row).selector, number=len(before.steps))
    return Violation(before, after, "the list is as it was left", "the last change is lost", expectation)


def _stored_figures(view: PageView) -> list[Part]:
    """Tallies that got a new value in the step in which the storage got that very value."""
    found = []
    for later in view.history():
        before = later.previous
        if not before or later.stored == before.stored or later.steps[-1].action == "reload":
            continue
        for piece in later.new_since(before):
            whole_entry = re.search(rf"^[^,\n]*,{re.escape(piece.words)}$", later.stored, re.M)
            tally = whole_entry and any(_TALLY.search(each.label) for each in figures_in(piece))
            now = view.at(piece)
            if tally and not piece.is_field and now and now.words == piece.words:
                found.append(now)
    return found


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
