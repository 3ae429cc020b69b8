"""The rows that any repair leaves. Round 0 is the first answer."""

from evalray.core.outcomes import Outcome
from evalray.core.tables import EvidenceDigest, FileDigest, Int32, TableRow


class RoundRow(TableRow):
    table = "rounds"

    round: Int32 = 0
    candidate: Int32 = 0
    band: str | None = None
    operator: str | None = None
    form: str | None = None
    answer: FileDigest | None = None
    parent: str | None = None
    page: FileDigest | None = None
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
    screenshot: EvidenceDigest | None = None


class RepairRow(TableRow):
    table = "repairs"

    repairer: str
    band: str
    score_before: float | None
    score: float | None
    rounds: Int32
    best_round: Int32
    stop: str
    held_out_checks: tuple[str, ...]
    held_out_before: float | None
    held_out: float | None
