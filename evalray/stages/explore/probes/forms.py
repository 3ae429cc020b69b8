"""A form is filled in as a whole before it is sent."""

from collections import Counter
from collections.abc import Iterator, Sequence

from evalray.interaction.moves import Move


def in_one_form(move: Move, other: Move) -> bool:
    """What lies in no form or dialog counts as one form."""
    return bool(move.control and other.control and move.control.form == other.control.form)


def is_entry(move: Move) -> bool:
    """Whether it puts a value into a field, native or custom."""
    return move.is_field or (move.kind == "click" and move.control is not None and move.control.chooses)


def is_blank(move: Move) -> bool:
    return move.kind == "fill" and move.control is not None and move.control.empty and not move.control.searches


def is_part(move: Move) -> bool:
    """Whether it belongs to filling in its form. Outside a real form, only the fields are known to."""
    if not move.control or move.late or move.sends or move.is_gesture or move.control.href:
        return False
    return is_entry(move) or bool(move.control.form)


def still_open(form: Sequence[Move]) -> Iterator[Move]:
    """Of one form's moves, those that may have to be made before it can be sent."""
    sizes = Counter(move.group for move in form)
    for move in filter(is_part, form):
        assert move.control
        if move.kind == "fill":
            needed = is_blank(move)
        elif is_entry(move):
            is_list = move.kind == "select" or move.control.role == "combobox"
            needed = (move.control.empty or move.control.role == "radio") and (is_list or bool(move.control.form))
        else:
            needed = sizes[move.group] > 1 and move.control.role != "tab"  # a choice among buttons, as of a time
        if needed:
            yield move
