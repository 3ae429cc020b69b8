"""The lower rungs of the ladder: the ways in which an answer falls short of a form that works."""

from typing import Literal

Rung = Literal["no_code", "wrong_format", "incomplete", "unknown_icon", "does_not_render", "nearly_empty", "rendered"]

FLOORS: dict[Rung, float] = {
    "no_code": 0.0,
    "wrong_format": 0.02,
    "incomplete": 0.05,
    "unknown_icon": 0.05,
    "does_not_render": 0.10,
    "nearly_empty": 0.15,
    "rendered": 0.20,
}


class FormError(Exception):
    """An answer that cannot be put into a page."""

    def __init__(self, rung: Rung, detail: str, *, bonus: float = 0) -> None:
        super().__init__(detail)
        self.rung = rung
        self.reward = FLOORS[rung] + bonus
