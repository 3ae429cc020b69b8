"""A row's control acts on its own row."""

import re
from collections.abc import Iterable

from evalray.exploring import Expectation, Law, PageUser, PageView, Part, Violation
from evalray.exploring.reading import choices, chosen, mentions, phrases, quote, row_of, rows_like, titled_row, titles

_NAMES_OTHERS = re.compile(
    r"correct|answer|wrong|\bw[io]ns?\b|\blos[et]|computer|opponent|\bnext\b|similar|related|recommend|instead|"
    r"正确|答案|错误|电脑|推荐",
    re.I,
)
_MOVES_ROWS = re.compile(r"move|\bup\b|down|swap|drag|pin|[↑↓▲▼]|\ball\b|log ?out|移", re.I)


class ActsOnOwnRow(Law):
    rank = 40

    def subjects(self, view: PageView) -> Iterable[Part]:
        for control in view.controls:
            acts = control.role in ("button", "clickable", "checkbox", "switch") and (
                control.intent in (None, "add") or (control.intent == "minus" and not view.meant_to("plus"))
            )
            if acts and not _MOVES_ROWS.search(f"{control.name[:20]} {control.clues}"):
                fellows = _fellows(control, view)
                if len(fellows) > 1 and control is fellows[1] and control not in _tabs(control):
                    yield control

    async def check(self, user: PageUser, subject: Part) -> Violation | None:
        """A slip is seen on two rows before it counts, where there are more than two."""
        first, *rest = _fellows(subject, user.view)
        # A slip often reaches the first row, or the chosen one.
        fellows = [each for each in rest if not (row_of(each, user.view) or each).current] or rest
        violation = await self._once(user, fellows[0])
        if not violation or len(fellows) == 1:
            return violation
        for other in (fellows[1], first):
            await user.rewind(violation.before)
            if await self._once(user, other):
                return violation
        return None

    async def _once(self, user: PageUser, control: Part) -> Violation | None:
        before = user.view
        after = await user.click(control)
        control = before.at(control) or control
        return (
            _of_stars(before, after, control)
            or _marks_others(before, after, control)
            or _names_another(before, after, control)
        )


def _tabs(control: Part) -> list[Part]:
    """Those are tabs, which have a law of their own."""
    among = choices(control)
    return among if control.role != "checkbox" and chosen(among) and len(control.parts) < 4 else []


def _fellows(control: Part, view: PageView) -> list[Part]:
    alike = [each for each in view.like(control) if each.usable and each.role == control.role]
    namesakes = [each for each in alike if each.name == control.name]
    return namesakes if len(namesakes) > 1 else [each for each in alike if each.intent == control.intent]


def _names_another(before: PageView, after: PageView, control: Part) -> Violation | None:
    """What the click brings up names another row, and not its own."""
    row = row_of(control, before) or control
    rows = rows_like(row, before)
    named = titles(rows) or {each.text: each for each in rows if re.search(r"\w\w.* \d+$", each.text)}
    own = next((name for name in named if named[name] is row), None)
    listed = {part for each in rows_like(row, after) for part in each.parts}
    new = [piece for piece in after.new_since(before) if piece not in listed]
    said = " | ".join([*after.messages, *(piece.words for piece in new)])
    shown = said + " ".join(piece.parent.text for piece in new if piece.parent and len(piece.parent.text) < 200)
    others = [name for name in named if named[name] is not row and mentions(said, name)]
    if not own or len(others) != 1 or mentions(shown, own) or _NAMES_OTHERS.search(said) or others[0] in row.content:
        return None
    if any(mentions(said, text) for text, _ in phrases(row) if text not in named[others[0]].content):
        return None
    place = next((piece.selector for piece in new if mentions(piece.words, others[0])), "body")
    expectation = Expectation(
        that="says" if mentions(" ".join(after.messages), others[0]) else "shows", selector=place, text=own
    )
    return Violation(before, after, f"it acts on {quote(own)}", f"it brings up {quote(others[0])}", expectation)


def _marks_others(before: PageView, after: PageView, control: Part) -> Violation | None:
    """The click ticks, opens or flips the like of its control, and not the control itself or it alone."""
    row = row_of(control, before) or control
    old, new = before.like(row), after.like(row)
    if len(old) != len(new) or any(name not in new[old.index(each)].content for name, each in titles(old).items()):
        return None
    flipped = [one for one, other in zip(old, new, strict=True) if _marks(one) != _marks(other)]
    gained = [one for one, other in zip(old, new, strict=True) if _marks(one) < _marks(other)]
    strays = [each for each in (gained if row in flipped or _marks(row) else flipped) if each is not row]
    if not strays or (row not in flipped and (len(flipped) > 1 or _marks(row))):
        return None
    if row in flipped and not _in_each_row(before, row, strays):
        return None
    expectation = Expectation(that="looks", selector=strays[0].selector, number=len(before.steps))
    happened = f"{len(strays)} others change too" if row in flipped else "another one changes instead"
    return Violation(before, after, "the one that is clicked changes, and no other", happened, expectation, strays[0])


def _of_stars(before: PageView, after: PageView, star: Part) -> Violation | None:
    """The second star lights two, counted from either end."""
    stars = star.parent.children if star.parent and star.text in ("★", "☆") else []
    lit = sum(bool((now := after.at(each)) and now.marked) for each in stars)
    if len(stars) != 5 or not lit or any(each.marked for each in stars):
        return None
    wanted = stars.index(star) + 1
    if lit in (wanted, 6 - wanted) or (lit == 1 and (after.at(star) or star).marked):
        return None
    wrong = stars[min(lit, wanted)]
    expectation = Expectation(
        that="changed" if lit < wanted else "looks", selector=wrong.selector, number=len(before.steps)
    )
    return Violation(before, after, f"{wanted} stars are lit", f"{lit} are", expectation)


def _marks(row: Part) -> int:
    return sum(part.marked for part in row.parts)


def _in_each_row(view: PageView, own: Part, strays: list[Part]) -> bool:
    """Stars and neighbours on a board are marked together. The same cell of every row with a title is not."""
    homes = [titled_row(each.controls[0] if each.controls else each, view) for each in [own, *strays]]
    rows = {home[1] for home in homes if home}
    return (
        len(rows) == len(homes) > 2
        and len(rows) == len(rows_like(next(iter(rows)), view))
        and own.nth > 1
        and (own not in rows)
    )
