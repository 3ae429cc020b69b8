"""Several fields at once."""

from typing import Literal

from pydantic import Field

from evalray.interaction.actions.base import Action, Choice, line_of
from evalray.interaction.actions.entry import Select, Slide, Type
from evalray.interaction.actions.pointer import Click
from evalray.interaction.observation import Line, Observation

_TICKED = ("true", "yes", "on", "checked")


class Fill(Choice):
    """Fill several fields in turn. `values` maps each element to its text, option or number, or to true or false
    for a checkbox."""

    do: Literal["fill"] = "fill"
    values: dict[int, bool | str] = Field(min_length=1, max_length=20)

    def actions(self, observation: Observation) -> list[Action]:
        """Raises ValueError if one of them makes no sense on this page."""
        lines = filter(None, (line_of(observation, element) for element in self.values))
        actions = list(filter(None, (entering(line, self.values[line.id]) for line in lines)))
        for action in actions:
            action.target(observation)
        if not actions:
            raise ValueError("those boxes are as you want them already")
        return actions


def entering(line: Line, value: object) -> Action | None:
    """The action that gives a field this value, or None for a box that has it. Raises ValueError."""
    if line.role in ("checkbox", "radio", "switch"):
        return None if (str(value).lower() in _TICKED) == ("checked" in line.states) else Click(element=line.id)
    if line.role == "slider":
        return Slide.model_validate({"element": line.id, "value": value})
    if line.role in ("select", "combobox"):
        return Select(element=line.id, option=str(value))
    return Type(element=line.id, text=str(value))
