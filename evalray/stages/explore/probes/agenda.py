"""What to try next. Pure logic: it is told what was seen and what came of each move.

It goes depth first, so that a dialog is used before it is closed. Controls of one group share their code,
so a group is left alone once its members stop reaching new code.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from evalray.interaction.moves import Control, Move, Route, Survey

_IDLE_TRIES = 3  # of a group, in a row without new code
_IDLE_TRIES_OF_LABELS = 10  # where each has its own label, and is a link or beside one that did nothing
_MAX_REPEATS = 3
_MAX_TRIES = 12
_SURFACE_CLICKS = 3
_OPTIONS = 6


def moves_on(survey: Survey, keys: Sequence[str]) -> Iterator[Move]:
    """`keys` are those that the app's source speaks of."""
    if survey.below > 50:
        yield Move("scroll")
    for control in survey.controls:
        for kind in control.kinds:
            yield from _moves_of(control, kind, keys)
    yield from (Move("key", None, key) for key in keys if "keys" in survey.gestures)
    if not any(control.surface for control in survey.controls):
        yield from (
            Move(kind) for kind in survey.gestures if kind in ("click", "hover", "drag", "wheel", "contextmenu")
        )
    if survey.looping or survey.timers:
        yield Move("wait", None, "briefly")
        yield Move("wait", None, "for the countdown" if survey.countdown and not survey.looping else "a while")


def _moves_of(control: Control, kind: str, keys: Sequence[str]) -> Iterator[Move]:
    if kind == "select":
        # The first option goes last, since it is often "Choose…" or "All".
        ordered = (*control.options[1:_OPTIONS], *control.options[: 0 if control.in_form else 1])
        yield from (Move(kind, control, index) for index in ordered if index != control.chosen)
    elif kind == "keys":
        typed = "fill" in control.kinds
        yield from (Move("key", control, key) for key in (["Enter"] if typed else keys))
    elif kind == "click" and control.surface:
        yield from (Move(kind, control, spot) for spot in range(_SURFACE_CLICKS))
    else:
        yield Move(kind, control)
        if kind == "drag" and control.surface:
            yield Move(kind, control, 1)


@dataclass
class AgendaItem:
    move: Move
    born: int  # the step after which it was first on offer
    route: Route  # what led there
    opener: Move | None
    due: bool = True
    tries: int = 0
    tried_at: int = -1
    searches: int = 0  # attempts to get back to it


class Agenda:
    def __init__(self) -> None:
        self.entries: dict[str, AgendaItem] = {}
        self._offered: list[AgendaItem] = []
        self._idle: Counter[str] = Counter()
        self._unresponsive: set[str] = set()  # groups of which some member did nothing
        self._labels: set[tuple[str, str]] = set()
        self._step = 0

    def see(self, moves: Iterable[Move], route: Route, opener: Move | None) -> None:
        self._offered = []
        for move in moves:
            entry = self.entries.setdefault(move.key, AgendaItem(move, self._step, route, opener))
            if move.group != entry.move.group and not entry.tries:
                entry.born = self._step  # restyled, like a square that a piece can move to
            entry.move = move
            self._offered.append(entry)
            control = move.control
            if move.kind == "fill" and control and control.empty and entry.tries < _MAX_REPEATS:
                entry.due |= not control.searches  # a form that was sent is filled again, so that lists grow

    def done(self, move: Move, *, novel: bool, responded: bool, started_loop: bool) -> None:
        self._step += 1
        entry = self.entries[move.key]
        entry.due, entry.tries, entry.tried_at = False, entry.tries + 1, self._step
        self._idle[move.group] = 0 if novel else self._idle[move.group] + 1
        if not responded:
            self._unresponsive.add(move.group)
        self._labels.add((move.group, self._label(move)))
        for other in self._offered:
            control = other.move.control
            sends = bool(control and (control.sends or (other.move.kind == "key" and "fill" in control.kinds)))
            if move.is_field and sends and other.tries <= _MAX_REPEATS:
                other.due = True
        for other in self.entries.values() if started_loop else ():
            if other.move.is_gesture and other.move.kind != "scroll" and other.tries < 2:
                other.due, other.born = True, self._step  # a game has begun: play it

    @staticmethod
    def _label(move: Move) -> str:
        return move.control.key.removeprefix(move.control.path) if move.control else ""

    def _spent(self, move: Move) -> bool:
        return (
            self._idle[move.group] >= _IDLE_TRIES and move.kind != "fill" and not (move.control and move.control.sends)
        )

    def _worth_it(self, entry: AgendaItem) -> bool:
        move = entry.move
        if not entry.due:
            return False
        if not self._spent(move):
            return self._idle[move.group] < _IDLE_TRIES_OF_LABELS
        unseen = (move.group, self._label(move)) not in self._labels or move.kind in ("slide", "toggle")
        suspect = move.group in self._unresponsive or bool(move.control and move.control.href)
        return not move.is_gesture and unseen and suspect and self._idle[move.group] < _IDLE_TRIES_OF_LABELS

    def choices(self) -> list[Move]:
        """The untried moves that are on offer, best first."""

        def rank(entry: AgendaItem) -> tuple[int, int, int]:
            move, control = entry.move, entry.move.control
            # A form is first sent as it is, to see how it refuses.
            premature = bool(control and control.sends and not entry.tries and move.kind == "click")
            tier = (
                0 if move.kind == "scroll" else 1 if premature else 2 if move.is_field else 4 if move.is_gesture else 3
            )
            if control and control.leaves:
                return -1, 0, 0  # one that is broken changes nothing, so it costs only its step
            return 2 + move.closes if move.late else int(self._spent(move)), -entry.born, tier + (move.kind == "wait")

        return [entry.move for entry in sorted(filter(self._worth_it, self._offered), key=rank)]

    def repeats(self) -> list[Move]:
        """For when all has been tried: what is on offer, the longest untouched first."""
        again = [
            entry
            for entry in self._offered
            if entry.move.kind in ("click", "key", "toggle", "drop", "drag") and entry.tries < _MAX_TRIES
        ]
        return [
            entry.move
            for entry in sorted(again, key=lambda entry: (entry.tried_at + 15 * entry.move.late, -entry.born))
        ]

    def closers(self) -> list[Move]:
        """What is on offer to close something that an earlier move opened."""
        opened = [entry for entry in self._offered if entry.born and entry.move.closes]
        return [entry.move for entry in sorted(opened, key=lambda entry: (entry.tried_at, -entry.born))]

    def lost(self) -> AgendaItem | None:
        """A move that was never made and is worth going back for."""
        missed = [
            entry
            for entry in self.entries.values()
            if not entry.tries and entry.searches < 2 and entry.move.control and not self._spent(entry.move)
        ]
        return min(missed, key=lambda entry: (entry.move.is_gesture, self._idle[entry.move.group]), default=None)

    def offers(self, move: Move) -> bool:
        return any(entry.move.key == move.key for entry in self._offered)
