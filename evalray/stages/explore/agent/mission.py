"""The two parts of the loop that differ between recipes: what the agent is to do, and when it stops."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from pydantic import Field

from evalray.core.traces import TraceStep
from evalray.interaction.actions.base import Choice


class Finish(Choice):
    """End the mission, and say why."""

    do: Literal["finish"]
    # The bound keeps a constrained model from running on. A longer reply of another model is welcome.
    reason: str = Field("", json_schema_extra={"maxLength": 600})

    def report(self, steps: Sequence[int]) -> dict[str, object]:
        """Fields for the `Episode`. `steps` has the trace's number for each of the agent's. Raises ValueError."""
        return {"reason": self.reason or None}


@dataclass(frozen=True)
class Mission:
    """All that the agent's model is told, apart from what the page shows and any hints."""

    episode: str
    instructions: str
    brief: str
    finish: type[Finish] = Finish
    must_finish: bool = False  # whether an agent that is out of steps is still asked for its report


@dataclass(frozen=True)
class MissionEnd:
    why: str


@dataclass(frozen=True)
class Hint:
    text: str

    @property
    def told(self) -> str:
        return f"A hint from an adviser: {self.text}"


StopRule = Callable[[TraceStep], Awaitable[MissionEnd | Hint | None]]
"""Called after each action."""
