"""What is worth trying, and in which order. Pure logic: it is told what was seen and what came of each move.

It goes depth first, so that a dialog is used before it is closed. Controls of one group share their code,
so a group is left alone once its members stop reaching new code.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from enum import IntEnum

from evalray.interaction.moves import Move, Route
from evalray.stages.explore.probes import forms

_IDLE_TRIES = 3  # of a group, in a row without new code
_IDLE_TRIES_OF_COPIES = 2  # where its members have the same words, or are the options of one list
_IDLE_TRIES_OF_LABELS = 10  # where each has its own label, and some code may be waiting for it
_MAX_SENDS = 4
_MAX_REVISITS = 2
_MAX_TRIES = 12
_QUERIES = 3  # a word from the page, one that matches nothing, and none
_SHORT_FORM = 3
_SHOWS_ALL = re.compile(r"all\b|any\b|全部", re.I)


class Round(IntEnum):
    """Each is finished on every screen before the next begins."""

    NEW = 0  # what has not been tried, or still reaches new code
    AGAIN = 1  # the menu's screens, now that the app holds other data; more of what leads away
    UNDOING = 2  # deleting the only item
    LABELS = 3  # the remaining labels of a group that reaches nothing new
    SIGNING_OUT = 4


@dataclass(eq=False)
class AgendaItem:
    move: Move
    born: int  # the step after which it was first on offer
    route: Route  # what led there
    restores: bool  # whether it undoes the choice of its like, as "All" does among filters
    due: bool = True
    renewed: bool = False  # due again, whatever its group has come to
    alone: bool = True  # the only one of its group on its screen
    signs_in: bool = False
    adds_fields: bool = False  # like "Add a row", which sends nothing
    tries: int = 0
    tried_at: int = -1
    shown_at: int = 0


@dataclass
class GroupHistory:
    tries: int = 0
    idle: int = 0  # tries in a row without new code
    tried_at: int = -1
    revisits: int = 0
    leads_away: bool = False
    unresponsive: bool = False  # whether some member did nothing
    likenesses: set[str] = field(default_factory=set)


@dataclass(frozen=True)
class MoveOutcome:
    novel: bool = False  # whether it ran new code
    responded: bool = False
    started_loop: bool = False
    led_away: bool = False  # to another address, or into a dialog
    revealed: frozenset[str] = frozenset()  # the likenesses of the moves that it brought into view


class Agenda:
    def __init__(self, idle_steps: int, has_blocks_left: Callable[[str], bool]) -> None:
        self.entries: dict[str, AgendaItem] = {}
        self.offered: list[AgendaItem] = []
        self.idle = 0  # moves in a row that found nothing
        self._idle_steps = idle_steps
        self._has_blocks_left = has_blocks_left
        self._groups: dict[str, GroupHistory] = defaultdict(GroupHistory)
        self._clicked = {""}  # the labels of the buttons that have sent a form
        self._step = self._sent_at = self._changed_at = 0

    def see(self, moves: Sequence[Move], route: Route) -> bool:
        """Returns whether a kind of control is on offer for the first time."""
        found = any(move.group not in self._groups and move.control and move.control.native for move in moves)
        sizes = Counter(move.group for move in moves)
        self.offered = []
        for move in moves:
            if not (entry := self.entries.get(move.key)):
                control = move.control
                restores = bool(control and not control.href and (control.current or _SHOWS_ALL.match(control.label)))
                entry = self.entries[move.key] = AgendaItem(move, self._step, route, restores)
            if move.group != entry.move.group and not entry.tries:
                entry.born = self._step  # restyled, like a square that a piece can move to
            entry.move, entry.alone = move, sizes[move.group] == 1
            self._groups.setdefault(move.group, GroupHistory())
            self.offered.append(entry)
        return found

    def start_anew(self) -> set[str]:
        """Forget what is left to do. Returns the groups that have been tried."""
        self.entries.clear()
        self.idle = 0
        return {name for name, group in self._groups.items() if group.tries}

    def tries(self, move: Move) -> int:
        return self.entries[move.key].tries if move.key in self.entries else 0

    def offers_an_untried_control(self) -> bool:
        return any(not each.move.is_gesture and not self._groups[each.move.group].tries for each in self.offered)

    def done(self, move: Move, outcome: MoveOutcome, moves: Sequence[Move], route: Route) -> None:
        """`moves` are those that are on offer after it."""
        self._step += 1
        before = self.offered
        found = self.see(moves, route)
        self.idle = 0 if outcome.novel or found else self.idle + 1
        for other in self.offered:
            if other.move.likeness in outcome.revealed:
                other.shown_at = self._step
        if not (entry := self.entries.get(move.key)):
            return
        group = self._groups[move.group]
        group.revisits += not entry.due or move.likeness in group.likenesses
        entry.due = entry.renewed = False
        entry.tries, entry.tried_at = entry.tries + 1, self._step
        group.tries, group.tried_at = group.tries + 1, self._step
        group.idle = 0 if outcome.novel or found else group.idle + 1
        group.leads_away |= outcome.led_away and not forms.is_entry(move)
        group.unresponsive |= not outcome.responded
        group.likenesses.add(move.likeness)
        if move.sends and move.control:
            self._clicked.add(move.control.label)
        if outcome.novel and move.kind == "click" and not self._is_in_menu(move) and not outcome.led_away:
            self._changed_at = self._step
        if move.sends:
            self._sent_at, self._changed_at = self._step, self._step if outcome.novel else self._changed_at
            entry.signs_in = any(each.control and each.control.type == "password" for each in _form_of(move, before))
            grew = _blanks(move, self.offered) > _blanks(move, before) and entry in self.offered
            entry.adds_fields = grew and not (outcome.led_away or _emptied(move, before, self.offered))
        for other in self._renewed_by(entry, outcome, before, found=found):
            other.due = other.renewed = True
        for other in self.entries.values() if outcome.started_loop else ():
            if other.move.is_gesture and other.move.kind != "scroll" and other.tries < 2:
                other.due, other.born = True, self._step  # a game has begun: play it

    def _renewed_by(
        self, entry: AgendaItem, outcome: MoveOutcome, before: Sequence[AgendaItem], *, found: bool
    ) -> Iterable[AgendaItem]:
        move, control = entry.move, entry.move.control
        senders = [each for each in self.offered if each.move.sends and each.tries < _MAX_SENDS and self._is_sole(each)]
        if forms.is_entry(move) and entry.tries == 1:
            yield from (each for each in senders if forms.in_one_form(move, each.move))
        if outcome.novel or found:  # the same form may now do something else, as when it opens to edit
            yield from (each for each in senders if each.move.likeness in outcome.revealed and each.tries)
        yield from self._fields_that_enable(outcome)
        if move.sends and found and entry.tries < _MAX_TRIES and move.control and not outcome.led_away:
            yield entry  # it may be a wizard's Next
        elif move.sends and entry in senders:
            # A form that has emptied itself is sent again, so that lists grow.
            emptied = _emptied(move, before, self.offered)
            if emptied and (outcome.novel or emptied <= _SHORT_FORM):
                yield entry
        elif outcome.novel and self._may_switch_back(entry):
            yield entry
        if control and control.searches and move.kind == "fill" and entry.tries < _QUERIES:
            yield from [entry] if outcome.responded or entry.tries > 1 else ()
        if control and control.role == "option":
            yield from self._list_to_reopen(before)
        if move.signs_out or (entry.signs_in and outcome.novel):
            # An account that has just been made is tried out, and so is the next that the page offers.
            others = (each for each in self.entries.values() if each is not entry and each.tries < _MAX_SENDS)
            yield from (each for each in others if each.signs_in or each.move.signs_out)

    def _fields_that_enable(self, outcome: MoveOutcome) -> Iterable[AgendaItem]:
        """A form that was used to edit opens again empty, with a Create button that is disabled until it is filled."""
        shown = [each.move for each in self.offered if each.move.likeness in outcome.revealed]
        awaited = [move for move in shown if move.control and move.control.awaited_by not in self._clicked]
        entries = (self.entries[move.key] for move in forms.still_open(awaited) if forms.is_entry(move))
        return (entry for entry in entries if 0 < entry.tries < _MAX_SENDS)

    def _may_switch_back(self, entry: AgendaItem) -> bool:
        """The first of a list of boxes or tags is chosen and then unchosen."""
        move, group = entry.move, self._groups[entry.move.group]
        is_listed = move.control is not None and move.control.sited and not entry.alone and entry in self.offered
        is_first = group.tries == 1 and not (group.leads_away or move.late) and move.kind in ("click", "toggle")
        return is_listed and is_first and self._has_blocks_left(move.group)

    def _is_sole(self, sender: AgendaItem) -> bool:
        """Whether it is what sends the fields, and not one Add button of many."""
        control = sender.move.control
        if not control or control.submits or control.beside_field or sender.move.kind == "key":
            return True
        if sender.adds_fields:
            return False
        form = _form_of(sender.move, self.offered)
        submitted = any(each.control and each.control.submits for each in form)
        return not submitted and sum(each.likeness == sender.move.likeness for each in form) == 1

    def _list_to_reopen(self, options: Sequence[AgendaItem]) -> Iterable[AgendaItem]:
        """A custom select closes with each choice."""
        lists = [each for each in self.offered if each.move.control and each.move.control.chooses and each.tries]
        left = (each for each in options if each.move.control and each.move.control.role == "option")
        if lists and any(self.round_of(each) == Round.NEW for each in left):
            latest = max(lists, key=lambda each: each.tried_at)
            yield from [latest] if latest.tries < _MAX_TRIES else ()

    @staticmethod
    def _is_in_menu(move: Move) -> bool:
        return move.kind == "click" and move.control is not None and move.control.in_menu and not move.late

    def round_of(self, entry: AgendaItem) -> Round | None:
        """None if it is not worth a move."""
        move, group = entry.move, self._groups[entry.move.group]
        if entry.due and (not group.tries or entry.renewed):
            if self.idle >= self._idle_steps * (1 if move.is_gesture or group.tries else 2):
                return None
            return Round.SIGNING_OUT if move.signs_out else Round.UNDOING if self._is_final(entry) else Round.NEW
        if self.idle >= self._idle_steps or move.signs_out:
            return None
        if self._is_in_menu(move) and group.tried_at < self._changed_at and group.revisits < _MAX_REVISITS:
            return Round.AGAIN if move.likeness in group.likenesses and self._changes_screen(move) else None
        return self._round_in_group(entry, group) if entry.due else None

    def _changes_screen(self, move: Move) -> bool:
        return self._groups[move.group].leads_away or (move.control is not None and move.control.role == "tab")

    @staticmethod
    def _is_final(entry: AgendaItem) -> bool:
        """In a dialog, it confirms what has been asked for already."""
        return entry.move.undoes and entry.alone and not (entry.move.control and entry.move.control.form)

    def _round_in_group(self, entry: AgendaItem, group: GroupHistory) -> Round | None:
        move, control = entry.move, entry.move.control
        unseen = move.likeness not in group.likenesses
        if control and not unseen and (control.role == "option" or (control.leaves and control.in_menu)):
            return None
        if (move.kind == "fill" and not (control and control.sited)) or (entry.restores and unseen):
            return Round.NEW if group.idle < _IDLE_TRIES_OF_LABELS else None
        is_copy = control is not None and control.native and ((control.wording and not unseen) or control.sited)
        if group.idle < (_IDLE_TRIES_OF_COPIES if is_copy else _IDLE_TRIES):
            if self._is_final(entry):
                return Round.UNDOING
            return Round.AGAIN if group.idle and group.leads_away else Round.NEW
        if move.is_gesture or not (unseen or move.kind in ("slide", "toggle")) or group.idle >= _IDLE_TRIES_OF_LABELS:
            return None
        if control and control.sited:  # the items of one list, which have one handler
            return None
        suspect = group.unresponsive or bool(control and control.href) or self._has_blocks_left(move.group)
        return Round.LABELS if suspect else None

    def choices(self, wanted: Round) -> list[Move]:
        """The moves of this round that are on offer, best first."""
        entries = [entry for entry in self.offered if self.round_of(entry) == wanted]
        return [entry.move for entry in sorted(entries, key=self._rank)]

    def _rank(self, entry: AgendaItem) -> tuple[int, int, int, int]:
        move, control, group = entry.move, entry.move.control, self._groups[entry.move.group]
        if control and control.leaves and control.in_menu and not (group.tries or move.late):
            return -1, 0, 0, 0  # every view is seen before any is used
        if control and control.searches and entry.tries:
            return -1, 0, 0, 0  # what the last query hid is shown again
        if move.kind == "scroll" or self._is_premature(move):
            tier = 0 if move.kind == "scroll" else 1
        elif move.sends:
            tier = 4
        elif move.is_gesture and not (control and control.tile):
            tier = 5 + (move.kind == "wait")
        else:
            tier = 2 if forms.is_entry(move) else 3
        # A question is cancelled before it is confirmed, since it may not be asked again.
        last = move.undoes if control and control.form else move.closes
        late = 2 + last if move.late else int(bool(control and control.leaves))
        return late, -entry.born, tier, entry.tries if move.sends else entry.restores

    def _is_premature(self, move: Move) -> bool:
        """A form is first sent as it is, to see how it refuses."""
        untried = move.kind == "click" and move.sends and not self._groups[move.group].tries
        return untried and any(map(forms.is_blank, _form_of(move, self.offered)))

    def before_sending(self, move: Move) -> list[Move]:
        """What a person would do in its form first. A field may stand for a button that it helps to enable."""
        if not (move.sends or forms.is_entry(move)) or self._is_premature(move):
            return []
        form = [each for each in self.offered if forms.in_one_form(move, each.move) and each.move.key != move.key]
        untried = [each.move for each in form if forms.is_part(each.move) and self.round_of(each) == Round.NEW]
        left = (self.entries[each.key] for each in forms.still_open([each.move for each in form]))
        return untried + [each.move for each in left if self._touched_at(each) <= max(each.shown_at, self._sent_at)]

    def _touched_at(self, entry: AgendaItem) -> int:
        """One choice does for a group of boxes."""
        return entry.tried_at if entry.move.kind == "fill" else self._groups[entry.move.group].tried_at

    def elsewhere(self, wanted: Round) -> list[AgendaItem]:
        """What is worth going back for, the latest first."""
        here = {entry.move.likeness for entry in self.offered}

        def is_missed(entry: AgendaItem) -> bool:
            move, group = entry.move, self._groups[entry.move.group]
            if not move.control or move.likeness in here or (move.control.role == "option" and group.tries):
                return False
            return (entry.renewed or move.likeness not in group.likenesses) and self.round_of(entry) == wanted

        return sorted(filter(is_missed, self.entries.values()), key=lambda entry: -entry.born)

    def is_untried(self, move: Move) -> bool:
        return not self._groups[move.group].tries

    def repeats(self) -> list[Move]:
        """For when all has been tried: what is on offer, the longest untouched first."""
        again = [
            entry
            for entry in self.offered
            if entry.move.kind in ("click", "key", "toggle", "drop", "drag") and entry.tries < _MAX_TRIES
        ]
        again.sort(key=lambda entry: (entry.tried_at + 15 * entry.move.late, -entry.born))
        return [entry.move for entry in again]

    def closers(self) -> list[Move]:
        """What is on offer to close something that an earlier move opened."""
        opened = [entry for entry in self.offered if entry.born and entry.move.closes]
        return [entry.move for entry in sorted(opened, key=lambda entry: (entry.tried_at, -entry.born))]


def _form_of(move: Move, offered: Iterable[AgendaItem]) -> list[Move]:
    return [each.move for each in offered if forms.in_one_form(move, each.move)]


def _blanks(move: Move, offered: Iterable[AgendaItem]) -> int:
    return sum(map(forms.is_blank, _form_of(move, offered)))


def _emptied(move: Move, before: Iterable[AgendaItem], after: Iterable[AgendaItem]) -> int:
    filled = {each.key for each in _form_of(move, before) if not forms.is_blank(each)}
    return sum(each.key in filled and forms.is_blank(each) for each in _form_of(move, after))
