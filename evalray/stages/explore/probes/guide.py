"""Chooses the walk's next move: one that is due here, or else one that leads to a screen where some are."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from evalray.interaction.moves import Move, Route, Survey
from evalray.stages.explore.probes.agenda import Agenda, AgendaItem, MoveOutcome, Round
from evalray.stages.explore.probes.directions import Directions

_ESCAPE = Move("key", None, "Escape")
_BACK = Move("back")
_MAX_DETOURS = 8  # moves spent on getting to one control
_MAX_CLOSINGS = 3  # since something was last found
_MAX_RELOADS = 3  # likewise
_SHORT_ROUTE = 30
_MAX_REPLAYED = 250  # moves, in all


@dataclass(frozen=True)
class Suggestion:
    """The first of the moves that can be reached is made."""

    moves: Sequence[Move]
    goals: dict[str, str] | None = None  # by likeness, for moves that are made to get to another
    closes: bool = False


class Guide:
    def __init__(self, agenda: Agenda) -> None:
        self._agenda = agenda
        self._directions = Directions()
        self._survey = Survey()
        self._first_screen: set[str] = set()
        self._beneath: list[set[str]] = []  # what was on offer before each open dialog or menu
        self._detours: Counter[str] = Counter()
        self._sought: set[tuple[str, bool]] = set()  # by reloading: each likeness, and whether its route was replayed
        self._goal: str | None = None  # what the last move was made to get to
        self._depth = 0  # how far Back would go
        self._closings = self._reloads = self._replayed = self._failed_exits = 0

    def loaded(self, survey: Survey, moves: Sequence[Move], route: Route) -> None:
        self._agenda.see(moves, route)
        self._survey, self._beneath, self._depth, self._failed_exits = survey, [], 0, 0
        self._first_screen = self._first_screen or self._on_offer()
        self._directions.forget_failures()

    def moved(self, move: Move, outcome: MoveOutcome, survey: Survey, moves: Sequence[Move], route: Route) -> None:
        before, earlier = self._survey, self._on_offer()
        navigated, opened = survey.address != before.address, survey.layers > before.layers
        if opened:
            self._beneath.append(earlier)
        elif survey.layers < before.layers:  # what was only covered has not been brought about by this move
            earlier = earlier.union(*self._beneath)
            self._beneath = self._beneath[:-1] if survey.layers else []
        revealed = [each.likeness for each in moves if navigated or each.likeness not in earlier]
        outcome = replace(outcome, led_away=navigated or opened, revealed=frozenset(revealed))
        self._agenda.done(move, outcome, moves, route)
        if move.control and not move.signs_out and (survey.layers or not move.undoes):
            self._directions.note(move.likeness, revealed)
            if not move.sends:  # which may lead somewhere else each time, as Next does
                self._directions.check(move.likeness, self._on_offer())
        self._depth += -1 if move == _BACK else navigated and outcome.responded
        self._failed_exits *= survey.layers == before.layers
        self._survey = survey
        if not self._agenda.idle:
            self._closings = self._reloads = 0

    def followed(self, suggestion: Suggestion, move: Move) -> None:
        """Call this before the move is made."""
        if goal := suggestion.goals and suggestion.goals.get(move.likeness):
            self._detours[goal] += 1
        self._goal = goal or None
        if suggestion.closes:
            self._closings += not self._survey.layers
            self._failed_exits += bool(self._survey.layers)

    def _on_offer(self) -> set[str]:
        return {entry.move.likeness for entry in self._agenda.offered}

    def suggestions(self) -> Iterator[Suggestion]:
        """Best first. The next is asked for only if no move of the last could be reached."""
        if arrived := [each for each in self._agenda.offered if self._goal and each.move.likeness == self._goal]:
            self._detours[arrived[0].move.likeness] += _MAX_DETOURS // 2
            wanted_here = [each.move for each in arrived if self._agenda.round_of(each) is not None]
            yield Suggestion(self._prepared(wanted_here, travelling=False))
        for wanted in Round:
            here = self._agenda.choices(wanted)
            yield Suggestion(self._prepared(here, travelling=False))
            missed = [
                each for each in self._agenda.elsewhere(wanted) if self._detours[each.move.likeness] < _MAX_DETOURS
            ]
            ways = self._directions.towards(each.move.likeness for each in missed)
            order = {likeness: place for place, likeness in enumerate(ways)}
            onward = [each.move for each in self._agenda.offered if each.move.likeness in ways]
            onward.sort(key=lambda move: order[move.likeness])
            beneath = min((order[each] for some in self._beneath for each in some if each in order), default=None)
            if beneath is not None and (not onward or beneath < order[onward[0].likeness]):
                yield self._way_out()
            yield Suggestion(self._prepared(onward, travelling=True), ways)
            if (here or onward) and self._closings < _MAX_CLOSINGS:  # they are there, with a dialog in the way
                yield Suggestion(self._agenda.closers(), closes=True)
            if missed and not onward and wanted == Round.NEW and self._is_dead_end():
                yield Suggestion([_BACK])
        yield self._way_out()

    def _prepared(self, moves: Sequence[Move], *, travelling: bool) -> list[Move]:
        """With what has to be filled in before the first form is sent."""
        for place, move in enumerate(moves):
            if move.sends or (travelling and move.is_field):
                return [*moves[:place], *self._agenda.before_sending(move), *moves[place:]]
        return list(moves)

    def _way_out(self) -> Suggestion:
        """Of a kit's dialog or menu. A list is left by choosing from it."""
        if not self._survey.layers or self._failed_exits >= _MAX_CLOSINGS:
            return Suggestion([])
        options = [each for each in self._agenda.offered if each.move.control and each.move.control.role == "option"]
        options.sort(key=lambda each: not (each.move.control and each.move.control.current))
        exits = [*(each.move for each in options[:1]), _ESCAPE, *self._agenda.closers()]
        return Suggestion(exits[self._failed_exits :], closes=True)

    def _is_dead_end(self) -> bool:
        has_menu = any(control.in_menu and control.leaves for control in self._survey.controls)
        return self._depth > 0 and not has_menu and not self._survey.layers

    def route_to_missed(self, current: Route) -> Route | None:
        """For when no way leads on from here: the moves to make after a fresh load. None if nothing is worth one."""
        missed = [entry for wanted in (Round.NEW, Round.UNDOING) for entry in self._agenda.elsewhere(wanted)]
        missed.sort(key=lambda entry: (entry.move.is_gesture, not self._agenda.is_untried(entry.move), entry.born))
        self._directions.forget_failures()
        for entry in missed if self._reloads < _MAX_RELOADS else ():
            if not entry.tries and (route := self._route_to(entry)) is not None and route != current:
                self._reloads += 1
                self._replayed += len(route)
                self._detours[entry.move.likeness] = 0
                return route
        return None

    def _route_to(self, entry: AgendaItem) -> Route | None:
        """A long route is dear to replay, so the way from the first screen is tried before it."""
        likeness = entry.move.likeness
        is_long = len(entry.route) > _SHORT_ROUTE
        if is_long and (likeness, False) not in self._sought:
            self._sought.add((likeness, False))
            if not self._first_screen.isdisjoint(self._directions.towards([likeness])):
                return ()
        if (likeness, True) in self._sought or self._replayed + len(entry.route) > _MAX_REPLAYED:
            return None
        self._sought.add((likeness, True))
        matters = self._agenda.is_untried(entry.move) and not (entry.move.closes or entry.move.is_gesture)
        return entry.route if matters or not is_long else None
