"""A game that is played again after it has ended starts as it did the first time."""

import re
from collections.abc import Iterable

from evalray.exploring import Expectation, Law, PageUser, PageView, Part, Violation
from evalray.exploring.reading import quote
from evalray.laws.speed import goes_faster

GAME_OVER = re.compile(r"game over|游戏结束", re.I)
_AGAIN = re.compile(r"restart|(play|try|race) again|new game|重新开始|再来|再玩", re.I)
_KEPT = re.compile(r"best|high|record|top|round|wins|最[高佳]|纪录", re.I)
_WAIT_MS = 7000
_MAX_WAITS = 2  # a frame takes a millisecond or two
_FIRST_LOOK_MS = 60


class PlaysAgainAfresh(Law):
    """Nobody plays, so that the game is soon lost."""

    rank = 90

    def subjects(self, view: PageView) -> Iterable[Part]:
        hidden = view.loops and not _buttons(view) and GAME_OVER.search(view.unseen)
        return [part for part in view.root.parts if part.tag == "canvas" and part.facts.get("light")][: bool(hidden)]

    async def check(self, user: PageUser, subject: Part) -> Violation | None:
        first = await user.replay(())
        if starts := first.meant_to("start"):
            await user.click(starts[0])
        first = await user.wait(_FIRST_LOOK_MS)
        for _ in range(_MAX_WAITS):
            if _buttons(await user.wait(_WAIT_MS)):
                break
        else:
            return None
        over = user.view
        await user.click(_buttons(over)[0])
        again = await user.wait(_FIRST_LOOK_MS)
        if _buttons(again) and again.text == over.text:
            expectation = Expectation(that="count", selector=_buttons(again)[0].selector, number=0)
            return Violation(over, again, "a new game starts", "it is over at once", expectation)
        return _left_over(first, over, again) or await goes_faster(user, first)


def _buttons(view: PageView) -> list[Part]:
    return [each for each in view.controls if each.role == "button" and _AGAIN.search(each.name)]


def _left_over(first: PageView, over: PageView, again: PageView) -> Violation | None:
    """The canvas's texts are told apart by their order."""
    if not len(first.drawn) == len(over.drawn) == len(again.drawn):
        return None
    for opening, ending, now in zip(first.drawn, over.drawn, again.drawn, strict=True):
        began_low = re.fullmatch(r"(\W*(score|points|得分|分数)\W*)?[01]", opening, re.I)
        if (
            began_low
            and now == ending
            and not re.fullmatch(r"\D*[01]", now)
            and not _KEPT.search(" ".join(again.drawn))
        ):
            expectation = Expectation(that="draws", text=re.sub(r"1$", "0", opening))
            return Violation(over, again, "the score starts from nought", f"it still says {quote(now)}", expectation)
    return None
