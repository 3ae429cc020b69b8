"""The rows that a repair leaves. docs/recipes/htmlcure.md explains each column."""

from typing import ClassVar, Literal

from evalray.recipes import Outcome, TableRow

Stop = Literal["target", "plateau", "max_rounds", "kept", "too_long", "no_prompt"]


class RepairRefusal(Exception):
    """Why a reply cannot become the checkpoint, whatever it scores. The repairer reads `reason` next round."""

    def __init__(self, kind: str, reason: str) -> None:
        super().__init__(kind, reason)
        self.kind = kind
        self.reason = reason


class RoundRow(TableRow):
    table: ClassVar[str] = "rounds"

    round: int = 0
    candidate: int = 0
    band: str | None = None
    operator: str | None = None
    form: str | None = None
    answer: str | None = None
    parent: str | None = None
    page: str | None = None
    outcome: Outcome | None = None
    score_before: float | None = None
    score: float | None = None
    composite: float | None = None
    held_out: float | None = None
    degraded: bool | None = None
    cut_off: bool | None = None
    refusal: str | None = None
    reason: str | None = None
    accepted: bool = False
    best: bool = False
    screenshot: str | None = None


class RepairRow(TableRow):
    table: ClassVar[str] = "repairs"

    repairer: str
    band: str
    score_before: float | None
    score: float | None
    rounds: int
    best_round: int
    stop: Stop
    held_out_checks: tuple[str, ...]
    held_out_before: float | None
    held_out: float | None
