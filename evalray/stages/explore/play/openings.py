"""The ways into a game, and the keys that steer it."""

import re
from dataclasses import dataclass

from evalray.browser.tab import Tab
from evalray.interaction import inputs
from evalray.interaction.effects import SETTLE_MS
from evalray.interaction.inputs import Point
from evalray.interaction.moves import Played, Route, end_of
from evalray.interaction.replay import open_app
from evalray.stages.explore.probes.code import Code
from evalray.stages.explore.probes.walk import WalkRecord

_STARTS = re.compile(r"(?<!re)start|\bplay|begin|\benter\b|launch|开始|进入", re.I)
_READS_WHERE_A_CLICK_IS = ("getBoundingClientRect", "offsetX", "mouseX", "setInteractive")
_GAME = re.compile(r"\bgames?\b|\bplayer\b|游戏|玩家", re.I)


@dataclass(frozen=True)
class Steering:
    name: str
    mention: re.Pattern[str]
    up: str
    left: str
    down: str
    right: str


STEERINGS = (
    Steering("W, A, S and D", re.compile(r"(?<![a-z])w[ ,/]*a[ ,/]*s[ ,/]*d(?![a-z])", re.I), "w", "a", "s", "d"),
    Steering(
        "the arrow keys",
        re.compile(r"(?:arrow|cursor)[ -]keys|方向键", re.I),
        *("ArrowUp", "ArrowLeft", "ArrowDown", "ArrowRight"),
    ),
)


def named_in(text: str) -> list[Steering]:
    return [steering for steering in STEERINGS if steering.mention.search(text)]


def asks_for_a_game(prompt: str) -> bool:
    return bool(_GAME.search(prompt))


def may_draw_its_menu(code: Code) -> bool:
    """A menu on a canvas has buttons that we cannot see."""
    return any(word in code.page for word in _READS_WHERE_A_CLICK_IS)


def middle(tab: Tab) -> Point:
    return tab.viewport[0] / 2, tab.viewport[1] / 2


@dataclass(frozen=True)
class Opening:
    route: Route = ()
    click: bool = False  # in the middle, which gives a canvas the focus or the pointer
    key: str | None = None

    async def play(self, tab: Tab) -> None:
        await open_app(tab, self.route)
        if self.click:
            await inputs.click(tab, middle(tab))
            await tab.advance(SETTLE_MS)
        if self.key:
            await inputs.press(tab, self.key, hold_ms=100)
            await tab.advance(SETTLE_MS)


def start_button(seen: WalkRecord) -> Route:
    """The press of the app's Start button, if it has one."""
    for attempt in seen.attempts:
        move = attempt.move
        if move.kind == "click" and move.control and not move.is_gesture and _STARTS.search(move.control.label):
            return (Played(move, 0, end_of(()) + SETTLE_MS),)
    return ()


def openings(seen: WalkRecord) -> list[Opening]:
    """The likeliest first. The last ones are the walk's own ways to where it pressed keys."""
    start = start_button(seen)
    routes = [attempt.route for attempt in seen.attempts if attempt.move.kind == "key"]
    clicked = [route for route in routes if route and route[-1].move.kind == "click"]
    ways = [Opening(start, click=True), Opening(start), Opening(key="Enter"), Opening(key="Space")]
    return list(dict.fromkeys([*ways, *map(Opening, clicked[:1] + routes[-1:])]))
