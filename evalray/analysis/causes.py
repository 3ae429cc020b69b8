"""What goes wrong most often in each model's apps."""

from evalray.analysis.finding_kinds import kinds_shown
from evalray.analysis.queries import sql
from evalray.core.record import Record
from evalray.storage.reader import Reader


class Cause(Record):
    model: str
    rubric: str
    apps: int
    of_apps: int  # that have a score
    kind: str  # of a finding, or the outcome of a sample that failed
    cause: str
    # One of those apps.
    run_id: str
    task_id: str
    sample: int
    step: int | None
    detail: str


def grouped_causes(reader: Reader, most: int | None = None) -> list[Cause]:
    """Up to `most` for each model and rubric: the commonest first, and minor findings last."""
    minor = {name for name, kind in kinds_shown(reader).items() if kind.minor}
    groups: dict[tuple[str, str], list[Cause]] = {}
    for row in reader.query(sql("causes")).to_pylist():
        example = row.pop("example")
        groups.setdefault((row["rubric"], row["model"]), []).append(Cause(**row, **example))
    return [cause for group in groups.values() for cause in sorted(group, key=lambda it: it.kind in minor)[:most]]
