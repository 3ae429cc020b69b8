"""A run's answers, as they were at first and at their best, without their text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from evalray.core.outcomes import Outcome
from evalray.core.resources import resource
from evalray.pipeline.plan import SampleId
from evalray.storage.reader import Reader

# Nothing in these rubrics asks whether the app does what its prompt says.
_WEAK = re.compile(r"(probe|look)(\+visual)?(?![\w+])")


def sample_name(sample: SampleId) -> str:
    """No two samples share one, although a model's name may hold a slash."""
    model, task, index = sample
    return f"{model}/{task.replace('%', '%25').replace('/', '%2F')}/{index}"


class Checkpoint(NamedTuple):
    round: int
    operator: str | None
    score: float | None


@dataclass(frozen=True, slots=True)
class AnswerVersion:
    sample: SampleId
    outcome: Outcome
    score: float | None
    rubric: str | None
    degraded: bool
    cut_off: bool
    entry: str | None = None
    digest: str | None = None  # of its text in `contents`; without one, the text is the sample's answer
    repairer: str | None = None
    lineage: tuple[Checkpoint, ...] = ()
    controls: int = 0  # those that were seen to work
    held_out_gain: float = 0  # of its repair, on the checks that the repairer did not see

    @property
    def id(self) -> str:
        return sample_name(self.sample)

    @property
    def weak(self) -> bool:
        return bool(_WEAK.match(self.rubric or ""))


class Answered(NamedTuple):
    first: AnswerVersion
    best: AnswerVersion


def _answered(row: dict[str, Any]) -> Answered:
    sample = row["model"], row["task_id"], row["sample"]

    def version(cells: dict[str, Any], **more: Any) -> AnswerVersion:
        marks = bool(cells["degraded"]), bool(cells["cut_off"])
        return AnswerVersion(sample, Outcome(cells["outcome"]), cells["score"], row["rubric"], *marks, **more)

    first, *later = row["checkpoints"] or [{"round": 0, "operator": None, "score": row["score"]}]
    lineage = tuple(Checkpoint(each["round"], each["operator"], each["score"]) for each in (first, *later))
    best = version(row, entry=row["entry"], lineage=lineage, controls=row["controls"])
    if not later:
        return Answered(best, best)
    return Answered(
        version(first, digest=first["answer"], lineage=lineage[:1]),
        replace(best, digest=later[-1]["answer"], repairer=row["repairer"], held_out_gain=row["held_out_gain"] or 0),
    )


def read_versions(reader: Reader) -> Iterator[Answered]:
    for batch in reader.batches(resource(__name__, "versions.sql")):
        yield from map(_answered, batch.to_pylist())
