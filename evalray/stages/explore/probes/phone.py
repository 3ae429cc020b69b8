"""The end of the walk: the controls that only a phone's screen shows, such as a folded menu."""

import re
from collections.abc import Iterable

from evalray.interaction.moves import Move
from evalray.stages.explore.probes.code import Code

TO_A_PHONE = Move("resize", None, "375x667")

_ADAPTS = re.compile(r"@media[^{]*width|\b(sm|md|lg|xl):hidden|\bd-(sm|md|lg|xl)-none|navbar-toggler|[iI]sMobile")
_NEEDS_A_FINGER = re.compile(r"touchstart", re.I)


def adapts_to_phones(code: Code) -> bool:
    """A button for a finger does nothing under a mouse, so an app that listens for touches is left alone."""
    return bool(_ADAPTS.search(code.page)) and not _NEEDS_A_FINGER.search(code.page)


def only_on_a_phone(moves: Iterable[Move], on_the_desktop: set[str]) -> list[Move]:
    return [move for move in moves if not move.is_gesture and move.group not in on_the_desktop]
