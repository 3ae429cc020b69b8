"""A tab shows its own panel, and is the one that is marked."""

import re
from collections.abc import Iterable
from itertools import pairwise

from evalray.exploring import Expectation, Law, PageUser, PageView, Part, Violation
from evalray.exploring.reading import all_like, choices, chosen, clocks, grown, mentions, phrases, quote, rows_like

_MAX_TABS = 4
_NARROWS = re.compile(r"^\W*(all|any|active|全部|所有)", re.I)


class TabShowsOwnPanel(Law):
    rank = 60

    def subjects(self, view: PageView) -> Iterable[Part]:
        for control in view.controls:
            pressed = control.role in ("tab", "button", "link", "clickable") and len(control.text) < 40
            pressed = pressed and len(control.name) > 1
            if pressed and not re.match(r"#\w", control.facts.get("href", "")) and chosen(choices(control)) is control:
                yield control

    async def check(self, user: PageUser, subject: Part) -> Violation | None:
        tabs = [each for each in choices(subject) if each.usable]
        seen = {subject: user.view}
        for tab in [*[each for each in tabs if each is not subject][: _MAX_TABS - 1], subject]:
            before = user.view
            after = await user.click(tab)
            if len(now := [after.at(each) for each in tabs]) != sum(each is not None for each in now):
                return None
            violation = _marks_another(before, after, tabs, tab) or _wrong_panel(before, after, tab)
            violation = violation or _wrong_length(seen[subject], after, subject, tab)
            if violation or (violation := _names_another(seen, after, tabs, tab) or _shows_the_same(seen, after, tab)):
                return violation
            seen.setdefault(tab, after)
        violation = _never_turns(seen) or _piles_up(seen[subject], user.view, subject)
        return violation or await _lags(user, seen, subject)


async def _lags(user: PageUser, seen: dict[Part, PageView], tab: Part) -> Violation | None:
    """Back on the first tab, another one's panel shows, until the tab is clicked once more."""
    start, back = seen[tab], user.view
    own = {text for text in _panel(start, [*seen.values(), back]) if len(text) > 5}
    marked = (now := back.at(tab)) and now.name == tab.name and len(seen) > 2 and chosen(choices(now)) is now
    if not own or not marked or own & {piece.words for piece in back.pieces}:
        return None
    waited, again = await user.wait(1500), await user.click(tab)
    if own & {piece.words for piece in waited.pieces} or not own <= {piece.words for piece in again.pieces}:
        return None
    expectation = Expectation(that="shows", text=max(sorted(own), key=len))
    expected = f"{quote(tab.name)} shows its own panel"
    return Violation(back.previous or start, back, expected, "it shows that of the tab before", expectation)


def _bare(tab: Part) -> str:
    name = next((text for text, _ in phrases(tab)), tab.name)
    return re.sub(r"^\W+|\W*\d.*$|\W+$", "", name) or name


def _marks_another(before: PageView, after: PageView, tabs: list[Part], tab: Part) -> Violation | None:
    now = [after.at(each) for each in tabs]
    marked = chosen([each for each in now if each])
    if not marked or (old := before.at(marked)) is None or marked is after.at(tab):
        return None
    was = chosen([each for one in tabs if (each := before.at(one))])
    # Of three chips that can be chosen together, the odd one out may be the one that is not chosen.
    marked_alike = marked.current or marked.checked or (was and was.classes == marked.classes)
    if old is was or not marked_alike or [each and each.name for each in now] != [each.name for each in tabs]:
        return None
    expectation = Expectation(that="looks", selector=marked.selector, number=len(before.steps))
    return Violation(before, after, f"{quote(tab.name)} is chosen", f"{quote(marked.name)} is", expectation, old)


def _wrong_panel(before: PageView, after: PageView, tab: Part) -> Violation | None:
    """For panels that say that they are panels, and stand side by side as the tabs do."""
    panels = [part for part in after.root.parts if part.role == "tabpanel" and part.text]
    panels = [each for each in panels if each.parent is panels[0].parent]
    lists_of_tabs = {each.parent for each in after.root.controls if each.role == "tab"}
    if tab.role != "tab" or len(lists_of_tabs) != 1 or not panels:
        return None
    expected = f"only the panel of {quote(tab.name)} shows"
    expectation = Expectation(that="count", selector="[role=tabpanel]", number=1)
    if len(panels) > 1:
        return Violation(before, after, expected, f"{len(panels)} panels show", expectation)
    old = before.at(panels[0])
    turned = (now := after.at(tab)) and now.current and not (before.at(tab) or tab).current
    hidden_ones = not panels[0].facts.get("id") and panels[0].parent and len(panels[0].parent.children) == 1
    other = panels[0].nth != choices(tab).index(tab) + 1 and panels[0].nth <= len(choices(tab))
    if turned and not old and hidden_ones and other and panels[0].parent and not panels[0].parent.holds(now or tab):
        expectation = Expectation(that="count", selector=panels[0].selector, number=0)
        return Violation(before, after, expected, f"panel {panels[0].nth} shows", expectation)
    return None


def _names_another(seen: dict[Part, PageView], after: PageView, tabs: list[Part], tab: Part) -> Violation | None:
    """A heading, or a place that echoed the chosen tab before, has just changed to name another."""
    before, own = after.previous or after, _bare(tab)
    new = [piece for piece in after.new_since(before) if not any(each.is_control for each in piece.ancestors())]
    if any(mentions(piece.words, word) for piece in new for word in own.split()) or len(own) < 2:
        return None
    for piece in new:
        echoed = any((old := view.at(piece)) and mentions(old.words, _bare(one)) for one, view in seen.items())
        heads = re.fullmatch(r"h[1-3]", piece.tag) and piece is new[0]
        for other in (each for each in tabs if _bare(each) != own and len(_bare(each)) > 1):
            exact = re.sub(r"^\W+", "", piece.words).lower() == _bare(other).lower()
            if (exact and heads) or (echoed and mentions(piece.words, _bare(other)) and len(after.like(piece)) == 1):
                expectation = Expectation(that="shows", selector=piece.selector, text=own)
                return Violation(before, after, f"it shows {quote(own)}", f"it shows {quote(piece.words)}", expectation)
    return None


def _panel(view: PageView, others: Iterable[PageView]) -> set[str]:
    """The text of a view that some other view lacks."""
    shared = set.intersection(*({piece.words for piece in each.pieces} for each in others))
    return {piece.words for piece in view.pieces if re.search(r"[^\W\d]{2}", piece.words)} - shared


def _shows_the_same(seen: dict[Part, PageView], after: PageView, tab: Part) -> Violation | None:
    """Where each panel has text of its own, as filters do not, two tabs do not share one and a tab keeps its own."""
    if len(seen) < 2 or any(_NARROWS.match(each.name) for each in seen):
        return None
    views = [*seen.values(), after]
    panels = {one: _panel(view, views) for one, view in seen.items()}
    shown = _panel(after, views)
    distinct = all(one and other and not one & other for one, other in pairwise(panels.values()))
    twin = next((one for one, panel in panels.items() if panel == shown and one is not tab), None)
    empty = any(re.search(r"\b(no|nothing|empty|soon|sign in|log in)\b|暂无|没有", text, re.I) for text in shown)
    marked = (now := after.at(tab)) and chosen(choices(now)) is now
    if not distinct or not twin or empty or not marked or len(shown) < 2:
        return None
    expectation = Expectation(that="lacks", text=max(sorted(shown), key=len))
    happened = f"it shows the panel of {quote(twin.name)}"
    return Violation(seen[twin], after, f"{quote(tab.name)} shows its own panel", happened, expectation)


def _wrong_length(start: PageView, after: PageView, first: Part, tab: Part) -> Violation | None:
    """A timer that showed the minutes in the first tab's name shows those in this one's."""
    then, now = (re.search(r"(\d+) ?(?:min|m\b|分)", each.name) for each in (first, tab))
    for timer, seconds in clocks(start).items() if then and now else ():
        shown = after.at(timer)
        if (
            then
            and now
            and shown
            and seconds == 60 * int(then[1])
            and abs(clocks(after).get(timer, 0) - 60 * int(now[1])) > 5
        ):
            expectation = Expectation(that="shows", selector=timer, text=f"{now[1]}:00")
            happened = f"it shows {quote(shown.words)}"
            return Violation(after.previous or start, after, f"the timer shows {now[1]} minutes", happened, expectation)
    return None


def _never_turns(seen: dict[Part, PageView]) -> Violation | None:
    """Tabs, by their role or their bar's name, that move the mark and change nothing else."""
    (first, start), (tab, last) = next(iter(seen.items())), list(seen.items())[-1]
    bar = first.parent
    if len(seen) < 3 or not bar or not bar.parent or not (first.role == "tab" or "tabs" in bar.clues.split()):
        return None
    around = bar.parent.parts
    feeds_something = any(part.is_field or part.tag == "canvas" or part.intent for part in around)
    outside = [
        [part.state[0] for part in view.root.parts if not (view.at(bar) or bar).holds(part)] for view in seen.values()
    ]
    panel = [piece for piece in bar.parent.pieces if piece.facts["index"] > bar.parts[-1].facts["index"]]
    marked = (now := last.at(tab)) and now.current
    if (
        feeds_something
        or not panel
        or not marked
        or any(each != outside[0] for each in outside)
        or _NARROWS.match(first.name)
    ):
        return None
    expectation = Expectation(that="lacks", selector=bar.parent.selector, text=panel[0].words)
    return Violation(start, last, f"{quote(tab.name)} shows its own panel", "every tab shows the same", expectation)


def _piles_up(start: PageView, back: PageView, tab: Part) -> Violation | None:
    for rows in grown(start, back):
        old = [row.text for row in rows_like(rows[0], start)]
        if (
            len(old) > 1
            and len(set(old)) == len(old)
            and all([row.text for row in rows].count(text) > 1 for text in old)
        ):
            expectation = Expectation(that="count", selector=all_like(rows[0]), number=len(old))
            happened = f"its {len(old)} items have become {len(rows)}"
            return Violation(start, back, f"{quote(tab.name)} shows its own panel again", happened, expectation)
    return None
