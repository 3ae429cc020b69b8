"""The moves that a person could make on the page as it stands."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache

from evalray.interaction.moves import Control, Handlers, Move, Survey
from evalray.stages.explore.probes.code import Code

_SURFACE_CLICKS = 3
_OPTIONS = 6
_ROLES_IN_A_ROW = 8
_ON_THE_WINDOW = ("click", "hover", "drag", "wheel", "contextmenu", "dropfile")
_NEEDS_MENTION = {
    "hold": r"setTimeout|setInterval|requestAnimationFrame|(Date|performance)\.now|timeStamp",
    "dropfile": r"dataTransfer\??\.(files|items)|[dD]ropzone|\bfiles\b[^;]*= *\w+\.dataTransfer",
}


class Offers:
    def __init__(self, code: Code) -> None:
        self._code = code
        self._keys = code.keys()
        self._unheard = {"wheel", "dblclick", "contextmenu", "key"} - code.gestures()
        self._unheard |= {kind for kind, pattern in _NEEDS_MENTION.items() if not re.search(pattern, code.page)}
        self._is_own = cache(lambda handler: handler in code.text)

    def refined(self, survey: Survey) -> Survey:
        """With what only the source can tell: whose a listener is, and which controls have code of their own."""
        wordings = Counter((control.group, control.wording) for control in survey.controls if control.native)
        variety = Counter(group for group, _ in wordings)
        controls = []
        for control in survey.controls:
            # Edit and Delete in each row look alike, and are no two items of one list.
            recurs = wordings[control.group, control.wording] > 1 and variety[control.group] <= _ROLES_IN_A_ROW
            group = control.group + self._distinction(control, recurs=recurs)
            if kinds := self._wanted(control.kinds, control.handlers):
                same = (group, kinds) == (control.group, control.kinds)
                controls.append(control if same else control.model_copy(update={"group": group, "kinds": kinds}))
        # A game's engine listens on the app's behalf.
        is_game = not controls or any(control.name.startswith("canvas") for control in controls)
        gestures = survey.gestures if is_game else self._wanted(survey.gestures, survey.handlers)
        return survey.model_copy(update={"controls": tuple(controls), "gestures": gestures})

    def _distinction(self, control: Control, *, recurs: bool) -> str:
        if control.inline in self._code.handlers:  # it is written out in the source, and not made in a loop
            return control.inline or ""
        if control.leaves or control.role == "option" or not control.native:
            return ""
        in_menu = control.role in ("tab", "menuitem") or (control.sited and control.in_menu)
        return control.wording if in_menu or (not control.sited and (recurs or control.undoes)) else ""

    def _wanted(self, kinds: Sequence[str], handlers: Handlers) -> tuple[str, ...]:
        return tuple(kind for kind in kinds if kind not in handlers or any(map(self._is_own, handlers[kind])))

    def on(self, survey: Survey) -> list[Move]:
        return [move for move in self._moves(survey) if move.kind not in self._unheard or move.sends]

    def _moves(self, survey: Survey) -> Iterator[Move]:
        if survey.below > 50:
            yield Move("scroll")
        for control in survey.controls:
            for kind in control.kinds:
                yield from self._moves_of(control, kind)
        yield from (Move("key", field, "Enter") for field in _sent_by_enter(survey.controls))
        yield from (Move("key", None, key) for key in self._keys if "keys" in survey.gestures)
        if not any(control.surface for control in survey.controls):
            yield from (Move(kind) for kind in survey.gestures if kind in _ON_THE_WINDOW)
        if survey.looping or survey.timers:
            yield Move("wait", None, "briefly")
            yield Move("wait", None, "for the countdown" if survey.countdown and not survey.looping else "a while")

    def _moves_of(self, control: Control, kind: str) -> Iterator[Move]:
        if kind == "select":
            # The first option goes last, since it is often "Choose…" or "All".
            ordered = (*control.options[1:_OPTIONS], *control.options[: 0 if control.in_form else 1])
            yield from (Move(kind, control, index) for index in ordered if index != control.chosen)
        elif kind == "keys":
            typed = "fill" in control.kinds
            yield from (Move("key", control, key) for key in (["Enter"] if typed else self._keys))
        elif kind == "click" and control.surface and not control.tile:
            yield from (Move(kind, control, spot) for spot in range(_SURFACE_CLICKS))
        else:
            yield Move(kind, control)
            if kind == "drag" and (control.surface or control.role == "slider"):
                yield Move(kind, control, 1)


def _sent_by_enter(controls: Sequence[Control]) -> list[Control]:
    """The fields that are alone in a form with no button to send it."""
    fields = [each for each in controls if each.in_form and "fill" in each.kinds and each.name.startswith("input")]
    counts = Counter(each.form for each in (*fields, *(each for each in controls if each.submits)))
    return [each for each in fields if counts[each.form] == 1 and "keys" not in each.kinds]
