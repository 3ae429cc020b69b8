"""After a reset the state is as at the start: nothing doubled, nothing left over, and no timer left running."""

import re
from collections.abc import Iterable

from evalray.exploring import Expectation, Law, PageUser, PageView, Part, Violation
from evalray.exploring.reading import all_like, changed_figures, clocks, figures_in, grown, quote, rows_like, tick_ms

_PROGRESS = re.compile(
    r"move|score|time|step|count|pair|match|lives|turn|attempt|tries|guess|elapsed|complet|generation|步|分数|得分|时间|次数",
    re.I,
)
_KEPT = re.compile(r"best|high|record|total|wins?|games?|round|level|session|pomodoro|streak|最[高佳]|总|记录", re.I)
_PARTIAL = re.compile(r"view|camera|zoom|filter|password|position|default|setting|colou?r|视角|视图|密码|筛选", re.I)
_TURN = re.compile(r"\bturn\b|to (move|play)|轮到|回合", re.I)
_PLAY_MS = 2200


class ResetReturns(Law):
    rank = 10

    def subjects(self, view: PageView) -> Iterable[Part]:
        return [each for each in view.meant_to("reset") if not _PARTIAL.search(each.name)]

    async def check(self, user: PageUser, subject: Part) -> Violation | None:
        before = user.view
        start = await user.click(subject)
        if violation := _doubled(before, start) or _not_as_opened(before, start) or _not_from_zero(before, start):
            return violation
        if start.dialog or not (button := start.at(subject)):
            return None
        idle = bool(clocks(start)) and clocks(await user.wait(tick_ms(start) // 2)) == clocks(start)
        await _play(user, start)
        played = user.view
        if played.root.state == start.root.state:
            return None
        end = await user.click(button)
        if end.dialog or any(each.startswith("alert") for each in end.messages):
            return None
        if violation := _left_over(start, played, end) or _moves_stay(start, played, end):
            return violation
        if idle and clocks(played) != clocks(start):
            return _still_running(end, await user.wait(_PLAY_MS))
        return None


async def _play(user: PageUser, start: PageView) -> None:
    """Start it, type, or make a move on its board."""
    buttons = start.meant_to("start")
    fields = [each for each in start.controls if each.role == "textbox" and not each.value]
    cells = [each for each in start.controls if each.role in ("clickable", "button", "checkbox") and not each.intent]
    board = max((start.like(cell) for cell in cells), key=len, default=[])
    if buttons or start.meant_to("plus"):
        await user.click((buttons or start.meant_to("plus"))[0])
    elif len(fields) == 1:
        await user.fill(fields[0], "a")
    elif len(board) > 3:
        # A piece of the lower side is at the foot of a board, and can go one row up.
        across = len({cell.facts["left"] for cell in board})
        first = len(board) - across - across // 2
        for cell in (board[first], board[first - across]) if first >= across else board[:2]:
            await user.click(cell)
        # Where each click leaves a tick, the corners show a reset that stops short.
        if sum(each.marked for each in user.view.like(board[0])) == 2 and not any(cell.text for cell in board):
            for cell in (board[0], board[-1]):
                await user.click(cell)
    if clocks(start) or user.view.loops != start.loops:
        await user.wait(tick_ms(start) if clocks(start) or start.loops else _PLAY_MS)


def _doubled(before: PageView, after: PageView) -> Violation | None:
    first = before.history()[0]
    for alike in before.kinds.values():
        count, opening = len(after.like(alike[0])), len(first.like(alike[0]))
        if opening > 3 and count == len(alike) + opening:
            expectation = Expectation(that="count", selector=all_like(alike[0]), number=opening)
            return Violation(before, after, f"there are {opening} again", f"there are {count}", expectation)
    for old, new in changed_figures(before, after):
        if (
            (opening_figure := old.later(first))
            and opening_figure.value > 3
            and new.value == 2 * old.value == 2 * opening_figure.value
        ):
            expectation = Expectation(that="shows", selector=old.part.selector, text=old.part.words)
            return Violation(before, after, f"it says {quote(old.label)} again", f"it says {new.digits}", expectation)
    return None


def _not_as_opened(before: PageView, after: PageView) -> Violation | None:
    """On a page that nobody has used, a reset changes no timer, no turn and no count that stood at nought."""
    for old in before.pieces if not before.steps and not after.meant_to("pause", "stop") else ():
        new = after.at(old)
        if not new or new.words == old.words:
            continue
        nought = any(
            not each.value and _PROGRESS.search(each.label) and "time" not in each.label.lower()
            for each in figures_in(old)
        )
        counted = nought and [each.value for each in figures_in(new)][:1] != [0] and old.words.startswith("0")
        timed = abs(clocks(after).get(old.selector, 0) - clocks(before).get(old.selector, 0)) > 5 and before.meant_to(
            "start"
        )
        if counted or (timed and clocks(before).get(old.selector)):
            expectation = Expectation(that="shows", selector=old.selector, text=old.words)
            expected = f"it says {quote(old.words)}, as at the start"
            return Violation(before, after, expected, f"it says {quote(new.words)}", expectation, old)
    return None


def _not_from_zero(before: PageView, after: PageView) -> Violation | None:
    """A timer that has kept the page's own time since the load, and that a reset does move, starts from zero."""
    for at, seconds in clocks(before).items() if not before.steps else ():
        now, since = clocks(after).get(at, 0), (after.time - before.time) / 1000
        if abs(seconds - before.time / 1000) < 0.25 and since + 0.3 < now and abs(now - seconds - since) > 0.15:
            shown = (after.at(at) or after.root).words
            expectation = Expectation(that="lacks", selector=at, text=shown)
            return Violation(before, after, "the timer starts from zero", f"it says {quote(shown)}", expectation)
    return None


def _moves_stay(start: PageView, played: PageView, end: PageView) -> Violation | None:
    """A list of moves that a move on the board has lengthened is as short again as it was."""
    on_a_board = played.target and len(start.like(played.target)) > 8
    for rows in grown(start, played) if on_a_board else ():
        old = rows_like(rows[0], start)
        if rows[0].tag == "li" and not old and [row.text for row in end.like(rows[0])] == [row.text for row in rows]:
            expectation = Expectation(that="count", selector=all_like(rows[0]), number=0)
            return Violation(played, end, "it is as at the start", f"it still lists {quote(rows[0].text)}", expectation)
    return None


def _left_over(start: PageView, played: PageView, end: PageView) -> Violation | None:
    counted = {
        old.part
        for old, _ in changed_figures(start, played)
        if _PROGRESS.search(old.label) and not _KEPT.search(old.label)
    }
    for part in start.root.parts:
        during, now = played.at(part), end.at(part)
        if not during or not now or during.state[0] == part.state[0] or now.state[0] != during.state[0]:
            continue
        reworded = now.words != part.words
        timer = part.selector in clocks(start) and part.selector not in start.restless and not _runs(start, part)
        typed = part.role == "textbox" and not re.search(r"name|名", part.name, re.I) and not part.facts.get("label")
        ticked = now.marked and not part.marked and len(start.like(part)) > 8
        # A piece that is not back on a board which every game starts with.
        moved = (
            len(start.like(part)) > 8 and start.previous and start.previous.text == start.text and len(part.words) == 1
        )
        if ticked or (reworded and (moved or timer or typed or part in counted or _TURN.search(part.words))):
            expectation = Expectation(that="looks", selector=part.selector, number=len(start.steps))
            happened = "what was marked stays marked" if ticked else f"it still says {quote(now.words)}"
            expected = f"it says {quote(part.words)}, as at the start" if part.words else "it is as at the start"
            return Violation(played, end, expected, happened, expectation)
    return None


def _runs(start: PageView, timer: Part) -> bool:
    """One that goes on straight after a reset may be back at the same reading by chance."""
    return bool(start.loops) and ":" not in timer.words


def _still_running(end: PageView, later: PageView) -> Violation | None:
    """A stopwatch that shows that it runs on from zero may be meant to."""
    for selector, seconds in clocks(end).items():
        now = clocks(later).get(selector, seconds)
        shows_it = now > seconds and not end.meant_to("start") and end.meant_to("pause", "stop")
        if now != seconds and not shows_it and selector not in end.restless:
            expectation = Expectation(that="still", selector=selector, number=_PLAY_MS)
            return Violation(end, later, "the timer stands still, as at the start", "it runs on", expectation)
    return None
