"""Blind votes between two models' apps for one task, kept in a file that `evalray compare` reads."""

import fcntl
import json
import random
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from typing import BinaryIO

from evalray.analysis.attribution import AttributedVote, apps_of, read_choices
from evalray.core.outcomes import UsageError
from evalray.viewer.live import LiveApps
from evalray.viewer.run import Row, RunView, SampleKey

_Pair = frozenset[tuple[tuple[str, str, int], str]]  # two samples, each with the digest of its app


@dataclass
class _Ballot:
    run: RunView
    a: Row
    b: Row
    line: bytes | None = None  # its vote, as it stands in the file


class Votes:
    def __init__(self, file: Path, live: LiveApps) -> None:
        self._file = file
        self._live = live
        self._ballots: dict[str, _Ballot] = {}  # those that were handed out

    def ballot(self, run: RunView, task_id: str | None, host: str) -> Row:
        """A pair that has no vote yet, in random order, with nothing that tells whose they are.

        `run` must stay on one run, or a later one's apps could be shown or voted on.
        """
        cast = self._cast(run)
        tally = {"votes": len(cast), "file": str(self._file)}
        if not (pair := _draw(run, task_id, _pairs(cast))):
            return tally
        self._ballots[ballot := secrets.token_hex(8)] = _Ballot(run, *pair)
        a, b = (self._side(run, SampleKey.of(each), host) for each in pair)
        return {"id": ballot, "prompt": run.task(pair[0]["task_id"])["prompt"], "a": a, "b": b, **tally}

    def vote(self, body: Row) -> Row:
        if (winner := body.get("winner")) not in ("a", "b", "tie"):
            raise UsageError(f"The winner is a, b or tie, not {winner!r}.")
        ballot = self._ballot(body)
        a, b, run_id = ballot.a, ballot.b, ballot.run.reader.run_id
        sides = {"model_a": a["model"], "sample_a": a["sample"], "model_b": b["model"], "sample_b": b["sample"]}
        shown = {"run_id": run_id, "digest_a": a["app"], "digest_b": b["app"]}
        vote = {"task_id": a["task_id"], **sides, "winner": winner, **shown}
        with self._locked() as file:
            cast = self._cast(ballot.run)
            if _pair(a, b) in _pairs(cast):
                raise UsageError("This pair has its vote already, perhaps from another tab. Go on to the next.")
            if b"\0" in (text := file.read())[:4]:
                raise UsageError(f"The vote was not saved: {self._file} is not UTF-8. Save it as that.")
            unended = text[-1:] not in (b"", b"\n")  # as an editor may leave it
            ballot.line = json.dumps(vote).encode()
            file.write(b"\n" * unended + ballot.line + b"\n")
        return {"a": a, "b": b, "run_id": run_id, "votes": len(cast) + 1}

    def undo(self, body: Row) -> Row:
        """Take a ballot's line out of the file, so that its pair can be voted on again."""
        ballot = self._ballot(body)
        with self._locked() as file:
            lines = file.readlines()
            if not (found := [at for at, line in enumerate(lines) if line.strip() == ballot.line]):
                raise UsageError(f"That vote is not in {self._file}.")
            file.truncate(sum(map(len, lines[: found[-1]])))
            file.writelines(lines[found[-1] + 1 :])
            ballot.line = None
        return {"votes": len(self._cast(ballot.run))}

    def _ballot(self, body: Row) -> _Ballot:
        if not (ballot := self._ballots.get(str(body.get("id")))):
            raise UsageError("The viewer was restarted since it showed that pair. Go on to the next.")
        return ballot

    def _side(self, run: RunView, key: SampleKey, host: str) -> Row:
        screenshots = dict.fromkeys(row["screenshot"] for row in run.rows("keyframes", *key))
        return {"screenshots": list(screenshots), "live": self._live.address(run, key, host)}

    def _cast(self, run: RunView) -> list[AttributedVote]:
        return read_choices(self._file, [run.reader]) if self._file.is_file() and self._file.stat().st_size else []

    @contextmanager
    def _locked(self) -> Iterator[BinaryIO]:
        """The file, which no other thread or viewer changes meanwhile. Writes go to its end."""
        try:
            self._file.parent.mkdir(parents=True, exist_ok=True)
            with self._file.open("a+b") as file:
                fcntl.flock(file, fcntl.LOCK_EX)
                file.seek(0)
                yield file
        except OSError as error:
            raise UsageError(f"{self._file} cannot be changed: {error.strerror}. See --votes.") from error


def _pair(*samples: Row) -> _Pair:
    return frozenset((SampleKey.of(each), each["app"]) for each in samples)


def _pairs(choices: list[AttributedVote]) -> set[_Pair]:
    return {frozenset(zip((each.a, each.b), each.apps, strict=True)) for each in choices if each.apps}


def _draw(run: RunView, task_id: str | None, cast: set[_Pair]) -> tuple[Row, Row] | None:
    tasks = [task_id] if task_id else [row["task_id"] for row in run.rows("contested_tasks", len(cast) + 1)]
    apps = apps_of(run.reader, tasks)
    for task in tasks:
        shown = [each for each in run.rows("task_samples", task) if each["screenshot"] and SampleKey.of(each) in apps]
        samples = [each | {"app": apps[SampleKey.of(each)]} for each in shown]
        pairs = [(a, b) for a, b in combinations(samples, 2) if a["model"] != b["model"] and _pair(a, b) not in cast]
        if pairs:
            first, second = random.sample(random.choice(pairs), 2)
            return first, second
    return None
