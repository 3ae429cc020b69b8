"""Which two apps a person's choice is about. It counts in each run that has those same apps, and in no other."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from evalray.analysis.queries import sql
from evalray.formats.preferences import Preference, read_preferences
from evalray.storage.reader import Reader

SampleId = tuple[str, str, int]  # as in pipeline.plan, which is slow to import
Apps = Mapping[SampleId, str]  # a digest of each one's app, in one run


class AttributedVote(NamedTuple):
    a: SampleId
    b: SampleId
    winner: str
    apps: tuple[str, str] | None  # None if that cannot be known

    def is_about(self, apps: Apps) -> bool:
        return self.apps == (apps.get(self.a), apps.get(self.b))


class _RunApps(NamedTuple):
    id: str
    started_at: datetime
    apps: Apps


def apps_of(reader: Reader, tasks: Collection[str]) -> Apps:
    """In the reader's own run."""
    return next(iter(_apps_by_run(reader, tasks, "").values()), {})


def _apps_by_run(reader: Reader, tasks: Collection[str], prefix: str) -> Mapping[str, Apps]:
    found: dict[str, dict[SampleId, str]] = defaultdict(dict)
    for row in reader.query(sql("app_digests", prefix=prefix), [list(tasks)]).to_pylist():
        found[row["run_id"]][row["model"], row["task_id"], row["sample"]] = row["app"]
    return found


def read_choices(path: Path, readers: Sequence[Reader], run_id: str | None = None) -> list[AttributedVote]:
    """`run_id` is the run of the rows that name none. Other rows are traced among all the runs of these stores."""
    preferences = list(read_preferences(str(path)))
    saved_at = datetime.fromtimestamp(path.expanduser().stat().st_mtime, UTC).replace(tzinfo=None)
    runs = []
    if tasks := {each.task_id for each in preferences if not (each.digest_a and each.digest_b)}:
        for reader in readers:
            rows = reader.query("SELECT run_id, coalesce(started_at, 'epoch') AS started_at FROM runs").to_pylist()
            starts = {row["run_id"]: row["started_at"] for row in rows}
            runs += [_RunApps(run, starts[run], apps) for run, apps in _apps_by_run(reader, tasks, "all_").items()]
    return [_choice(each, runs, each.run_id or run_id, saved_at) for each in preferences]


def _choice(row: Preference, runs: Sequence[_RunApps], run_id: str | None, saved_at: datetime) -> AttributedVote:
    a, b = (row.model_a, row.task_id, row.sample_a), (row.model_b, row.task_id, row.sample_b)
    if row.digest_a and row.digest_b:
        return AttributedVote(a, b, row.winner, (row.digest_a, row.digest_b))
    possible = [run for run in runs if run.id.startswith(run_id or "") and a in run.apps and b in run.apps]
    if not run_id and {"sample_a", "sample_b"} <= row.model_fields_set:
        # The viewer writes such a row, and cannot have shown a run that began after the file was last saved.
        possible = [run for run in possible if run.started_at <= saved_at] or possible
    pairs = {(run.apps[a], run.apps[b]) for run in possible}
    return AttributedVote(a, b, row.winner, pairs.pop() if len(pairs) == 1 else None)
