"""What every action of an agent has. Its fields and docstring are also the model's instruction for it."""

from dataclasses import dataclass
from typing import ClassVar

from pydantic import BaseModel, ConfigDict

from evalray.browser.cdp import Json
from evalray.browser.inputs import Point
from evalray.browser.tab import Tab
from evalray.stages.explore.sight import Line, Observation, quoted

DIRECTIONS = {"down": (0, 1), "up": (0, -1), "right": (1, 0), "left": (-1, 0)}


class Refused(Exception):
    """The page did not let the action happen. That is evidence, and no mistake of the agent's."""


@dataclass(frozen=True)
class Hand:
    """Where an action happens."""

    tab: Tab
    sight: Observation
    node: str | None
    point: Point


class Choice(BaseModel):
    """What a model's reply names. Keys that mean nothing here are passed over."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True, defer_build=True)

    do: str


class Action(Choice):
    move: ClassVar[str | None] = None  # the probes' word for it. Without one, its effect is not measured

    def target(self, sight: Observation) -> Line | None:
        """Raises ValueError if the action makes no sense on this page."""
        return line_of(sight, getattr(self, "element", None))

    @property
    def spot(self) -> Point | None:
        return None

    async def perform(self, hand: Hand) -> None:
        raise NotImplementedError

    def scripted(self, selector: str | None) -> list[Json] | None:
        """The same as steps of a scripted check, where there are such steps."""
        return None


def line_of(sight: Observation, element: int | None) -> Line | None:
    if element is not None and element not in sight.by_id:
        raise ValueError(f"the page has no element {element} now")
    return None if element is None else sight.by_id[element]


def details(action: Action) -> str:
    """What was done, beyond the action's name and its element."""
    given = action.model_dump(exclude={"do", "element"}, exclude_defaults=True)
    whole = {name: int(each) if isinstance(each, float) and each.is_integer() else each for name, each in given.items()}
    return " ".join(f"{name}={quoted(value)}" for name, value in whole.items())
