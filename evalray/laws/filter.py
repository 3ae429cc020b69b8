"""A filter keeps the items that bear its label, and All brings everything back."""

import re
from collections.abc import Iterable

from evalray.exploring import Expectation, Law, PageUser, PageView, Part, Violation
from evalray.exploring.reading import all_like, choices, chosen, lists, phrases, quote, rows_like, titles

_ALL = re.compile(r"^\W*(all|any|全部|所有)", re.I)
_BROAD = re.compile(r"active|open|popular|recent|featured|favou?rite|new|trending|upcoming|today|week|month|my\b", re.I)


class FilterKeepsMatches(Law):
    rank = 32

    def subjects(self, view: PageView) -> Iterable[Part]:
        for control in view.controls:
            if control.role == "combobox":
                if _ALL.match(control.value or control.text):
                    yield control
            elif _ALL.match(control.name) and len(control.name) < 25 and chosen(choices(control)) is control:
                yield control

    async def check(self, user: PageUser, subject: Part) -> Violation | None:
        start = user.view
        menu = subject.role == "combobox"
        buttons = {} if menu else {each.name: each for each in choices(subject)}
        names = await user.options(subject) if menu else list(buttons)

        async def pick(name: str) -> PageView:
            return await (user.choose(subject, name) if menu else user.click(buttons[name]))

        everything = next((name for name in names if _ALL.match(name)), None)
        labels = {name: _bare(name) for name in names if name != everything and _bare(name)}
        candidates = [rows for rows in lists(start) if titles(rows) and not any(row.holds(subject) for row in rows)]
        rows = max(candidates, key=lambda rows: _labelled(rows, labels.values()), default=None)
        if not everything or not rows or not _labelled(rows, labels.values())[0]:
            if menu and "options" not in subject.facts:
                await user.press("Escape")
            return None
        borne = sorted(labels, key=lambda name: not any(_bears(row, labels[name]) for row in rows))
        views = {labels[name]: await pick(name) for name in dict.fromkeys([*borne[:2], borne[-1]])}
        back = await pick(everything)
        if all(_kept(rows, view) == list(titles(rows)) for view in views.values()):
            elsewhere = any(view.text != start.text for view in views.values()) or "/canvas" in " ".join(start.kinds)
            if menu or elsewhere or re.search(r"\b(apply|search|go)\b", start.text, re.I):
                return None  # it may filter something else, or wait for a button
        for label, view in views.items():
            if violation := _judge(start, view, rows, label, list(labels.values())):
                return violation
        if lost := [name for name in titles(rows) if name not in back.root.content]:
            expectation = Expectation(that="shows", text=lost[0])
            return Violation(start, back, "every item is back", f"{quote(lost[0])} is still gone", expectation)
        return None

    def watch(self, before: PageView, after: PageView) -> Violation | None:
        """Unticking one of a set of boxes hides the items of that name, and not those of another."""
        box = after.target
        if not box or box.role != "checkbox" or not box.checked or not _listed(after, box.name):
            return None
        others = [each.name for each in before.like(box) if each is not box and each.checked]
        hidden = [name for name in others if _listed(before, name) and not _listed(after, name)]
        if not hidden or len(_listed(after, box.name)) < len(_listed(before, box.name)):
            return None
        expectation = Expectation(that="shows", selector=all_like(_listed(before, hidden[0])[0]), text=hidden[0])
        return Violation(before, after, f"{quote(box.name)} goes", f"{quote(hidden[0])} goes instead", expectation)


def _listed(view: PageView, name: str) -> list[Part]:
    return [
        each for each in view.pieces if each.words == name and not any(one.tag == "label" for one in each.ancestors())
    ]


def _bare(name: str) -> str:
    """Without its count and symbols."""
    return re.sub(r"^\W+|[\W\d]+$", "", name).lower()


def _bears(row: Part, label: str) -> bool:
    return any(text.lower() == label and not piece.is_control for text, piece in phrases(row))


def _labelled(rows: list[Part], labels: Iterable[str]) -> tuple[int, int]:
    wanted = list(labels)
    rich = [row for row in rows if len(row.pieces) > 1 and any(_bears(row, label) for label in wanted)]
    return len(rich), sum(len(row.text) for row in rows)


def _kept(rows: list[Part], view: PageView) -> list[str]:
    text = " ".join(row.content for row in rows_like(rows[0], view))
    return [name for name in titles(rows) if name in text]


def _judge(start: PageView, view: PageView, rows: list[Part], label: str, labels: list[str]) -> Violation | None:
    kept = _kept(rows, view)
    for name, row in titles(rows).items():
        own = [each for each in labels if _bears(row, each)]
        if own == [label] and name not in view.root.content and name.lower() not in labels:
            expectation = Expectation(that="shows", text=name)
            return Violation(start, view, f"{quote(name)} stays, since it is {quote(label)}", "it is gone", expectation)
        unrelated = len(own) == 1 and label[:4] not in row.text.lower() and not _BROAD.search(label)
        lacks_tags = not re.search(r"\+\s?\d", row.text) and all(
            sum(_bears(one, each) for each in labels) < 2 for one in rows
        )
        if unrelated and lacks_tags and name in kept and len(kept) == len(titles(rows)) > 1:
            expectation = Expectation(that="lacks", selector=all_like(row), text=name)
            return Violation(start, view, f"{quote(name)} goes, since it is {quote(own[0])}", "it stays", expectation)
    return None
