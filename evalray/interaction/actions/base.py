"""What every action has. Its fields and docstring are also a model's instruction, so stored calls depend on them."""

from dataclasses import dataclass
from typing import Any, ClassVar, Literal, Self, cast

from pydantic import BaseModel, ConfigDict

from evalray.browser.cdp import Json
from evalray.browser.tab import Tab
from evalray.interaction.inputs import Point
from evalray.interaction.observation import Line, Observation, quoted

DIRECTIONS = {"down": (0, 1), "up": (0, -1), "right": (1, 0), "left": (-1, 0)}


class Refused(Exception):
    """The page did not let the action happen. That is evidence, and no mistake of the agent's."""


@dataclass(frozen=True)
class Target:
    """Where an action happens, as its caller has found it."""

    node: str | None = None  # the element's path or name in the page
    point: Point = (0, 0)
    end: Point = (0, 0)  # of a drag
    option: int = 0  # of a select, by index


@dataclass(frozen=True)
class Pace:
    """How the input is given. The defaults are an agent's."""

    drag_moves: int = 10
    hold_in_loop_ms: int = 120  # a game that polls the keyboard each frame sees only a key that is held
    keystrokes: Literal["none", "last", "all"] = "last"  # which characters for a field are pressed, and not inserted
    keystroke_ms: int = 0
    focus_scrolls: bool = True


class Choice(BaseModel):
    """What a model's reply names. Keys that mean nothing here are passed over."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True, defer_build=True)

    do: str


class Action(Choice):
    move: ClassVar[str | None] = None  # its `Move.kind`. Without one, its effect is not measured

    @classmethod
    def unchecked(cls, **fields: Any) -> Self:
        """For a caller that finds the target itself: it needs no `element`, and a model's bounds do not hold."""
        return cast(Self, cls.model_construct(**fields))

    def target(self, observation: Observation) -> Line | None:
        """Raises ValueError if the action makes no sense on this page."""
        return line_of(observation, getattr(self, "element", None))

    @property
    def spot(self) -> Point | None:
        return None

    async def resolve(self, tab: Tab, target: Target, observation: Observation) -> Target:
        """The target, with all else that the action names on the observed page. Raises Refused."""
        return target

    async def perform(self, tab: Tab, target: Target, pace: Pace) -> None:
        """Raises Refused."""
        raise NotImplementedError

    def scripted(self, selector: str | None) -> list[Json] | None:
        """The same as steps of a scripted check, where there are such steps."""
        return None


def line_of(observation: Observation, element: int | None) -> Line | None:
    if element is not None and element not in observation.by_id:
        raise ValueError(f"the page has no element {element} now")
    return None if element is None else observation.by_id[element]


def details(action: Action) -> str:
    """What was done, beyond the action's name and its element."""
    given = action.model_dump(exclude={"do", "element"}, exclude_defaults=True)
    whole = {
        key: int(value) if isinstance(value, float) and value.is_integer() else value for key, value in given.items()
    }
    return " ".join(f"{name}={quoted(value)}" for name, value in whole.items())
