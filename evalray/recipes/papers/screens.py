"""An app's screens, and the order in which their controls are tried. Pure logic."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from evalray.exploring import Control, Move, Played, Route

_MAX_DEPTH = 8
_OF_A_GROUP = 8  # further controls that look alike wait until all others have been tried
_ELSEWHERE = re.compile(r"\w+:|//")


@dataclass
class Screen:
    """Where some controls were first on offer."""

    route: Route
    offered: list[str]  # the paths of all its controls, new or not
    working: list[Move] = field(default_factory=list)  # moves that had an effect here, and brought no new controls
    leading_on: list[Move] = field(default_factory=list)
    pictured: bool = False  # whether a field's effect has been kept as two keyframes

    def after(self, move: Move, ended_at: float) -> Route:
        return (*self.route, Played(move, 0, ended_at))


def _named(control: Control, place: str) -> Control:
    """Many a slider has no label of its own, only words beside it."""
    words = place.rpartition("|")[2][:40]
    return control if control.label or not words else control.model_copy(update={"name": f'{control.name} "{words}"'})


def _move_on(control: Control) -> Move | None:
    if control.wrapper or _ELSEWHERE.match(control.href or "") or control.type == "file":
        return None
    if "select" in control.kinds:
        # The first option is often "Choose…".
        others = [each for each in (*control.options[1:], *control.options[:1]) if each != control.chosen]
        return Move("select", control, others[0]) if others else None
    kinds = ("drag", "click") if control.surface else ("slide", "toggle", "fill", "click", "drag")
    return next((Move(kind, control) for kind in kinds if kind in control.kinds), None)


class Screens:
    """The screens take turns, so that a limit on the number of controls leaves out no module."""

    def __init__(self) -> None:
        self.all: list[Screen] = []
        self._known: set[tuple[str, str | None]] = set()
        self._waiting: list[tuple[tuple[bool, int], Screen, Move]] = []

    def see(self, route: Route, controls: Sequence[Control], places: Sequence[str | None]) -> bool:
        """Returns whether any of the controls is new."""
        if len(route) > _MAX_DEPTH:
            return False
        screen, groups = Screen(route, [each.path for each in controls]), Counter[str]()
        for control, place in zip(controls, places, strict=True):
            if place and (control.path, place) not in self._known and (move := _move_on(_named(control, place))):
                self._known.add((control.path, place))
                groups[control.group] += 1
                # The first screen holds the way to the others, so it gets two turns for each of theirs.
                turn = groups.total() * (2 if route else 1)
                self._waiting.append(((groups[control.group] > _OF_A_GROUP, turn), screen, move))
        if groups:
            self.all.append(screen)
        return bool(groups)

    def helpers(self, screen: Screen, move: Move) -> list[Move]:
        """Other moves that may show what a field did, or give a button something to do, the likeliest first."""
        others = [each for each in (*screen.working, *screen.leading_on) if each.path != move.path]
        if move.is_field:
            # Results come late among the modules, and the way to them belongs to the first screen.
            taken = {each.move.path for each in screen.route}
            tabs = [each for each in self.all[0].leading_on[::-1] if each.path in set(screen.offered) - taken]
            return [each for each in dict.fromkeys([*others, *tabs]) if each.kind == "click"]
        # The open tab needs one of its own kind, and Reset needs one of another.
        kinds: dict[str, Move] = {}
        for each in sorted(others, key=lambda other: other.group != move.group):
            kinds.setdefault(each.group, each)
        return list(kinds.values())

    @property
    def left(self) -> int:
        return sum(not move.is_gesture for *_, move in self._waiting)

    def __iter__(self) -> Iterator[tuple[Screen, Move]]:
        while self._waiting:
            first = min(range(len(self._waiting)), key=lambda at: self._waiting[at][0])
            yield self._waiting.pop(first)[1:]
