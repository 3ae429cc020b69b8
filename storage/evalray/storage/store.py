"""A store's folder, its runs, and which files hold a table's rows right now. docs/store.md shows the layout.

A compacted file says which commit it includes. So a table is that file plus the parts of later commits,
wherever compaction was interrupted.
"""

import fcntl
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

import pyarrow as pa

from evalray.core.outcomes import UsageError
from evalray.core.record import well_formed
from evalray.storage.files import DRAFT, listed, opened, published, write_table
from evalray.storage.schemas import FORMAT, RUNS, TABLES

THROUGH = b"evalray.through"
_MARKER = "evalray.json"
_FOLDERS = (*TABLES, "runs", "blobs", "apps", "stages", "_open")


@dataclass(frozen=True)
class Sources:
    """The files of one table of one run."""

    compacted: Path | None
    through: int
    parts: tuple[Path, ...]

    @property
    def paths(self) -> list[Path]:
        return [*([self.compacted] if self.compacted else []), *self.parts]


def _folder(location: str | Path) -> Path:
    if "://" in str(location):
        raise UsageError(f"store: {location} is not a folder. This version keeps stores on a local or shared disk.")
    root = Path(os.path.expanduser(location)).absolute()  # noqa: PTH111 - Path.expanduser raises for an unknown user
    if "\\" in str(root) or well_formed(str(root)) != str(root):
        raise UsageError(
            f"store: {str(root)!r} has a backslash or is not UTF-8, so DuckDB fails on it. Choose another."
        )
    return root


class Store:
    def __init__(self, location: str | Path) -> None:
        """Open a store that exists."""
        self.root = _folder(location)
        try:
            version = json.loads((self.root / _MARKER).read_bytes())["format"]
        except (FileNotFoundError, NotADirectoryError):
            raise UsageError(f"{location} is not an evalray store. `evalray run store=…` makes one.") from None
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise UsageError(f"{self.root / _MARKER} cannot be read: {error}") from error
        if version != FORMAT:
            raise UsageError(f"{location} has store format {version}; this evalray reads {FORMAT}. Upgrade evalray.")

    @classmethod
    def create(cls, location: str | Path) -> "Store":
        """Open a store, making it if there is none. Other files in the folder are left alone."""
        root = _folder(location)
        try:
            if not (root / _MARKER).exists():
                if taken := [name for name in _FOLDERS if (root / name).exists()]:
                    raise UsageError(f"store: {location} is not a store, and holds a {taken[0]}/. Choose another.")
                with published(root / _MARKER, replace=True) as draft:
                    draft.write_text(json.dumps({"format": FORMAT}) + "\n")
        except OSError as error:
            raise UsageError(f"store: {location} cannot be made: {error.strerror}.") from error
        return cls(root)

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Be the store's one writer. The lock ends with the process, so a killed run resumes at once."""
        try:
            lock = (self.root / ".lock").open("w")
        except OSError as error:
            raise UsageError(f"store: {self.root} cannot be written to: {error.strerror}.") from error
        with lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise UsageError(
                    f"Another run is writing to {self.root}. Wait for it, or choose another store=."
                ) from None
            for name in _FOLDERS:
                for draft in (self.root / name).glob(f".*{DRAFT}"):
                    draft.unlink(missing_ok=True)
            yield

    def start(self, run_id: str, version: str, config: str) -> None:
        """Make this run the latest. Starts are numbered, so that a wrong clock cannot reorder them."""
        starts = listed(self.root / "runs", ".parquet")
        number = int(starts[-1].name.partition("-")[0]) + 1 if starts else 1
        now = datetime.now(UTC).replace(tzinfo=None)
        row = {"run_id": run_id, "started_at": now, "version": version, "config": config}
        write_table(self.root / "runs" / f"{number:06}-{run_id}.parquet", pa.Table.from_pylist([row], RUNS))

    def run_ids(self) -> list[str]:
        """Every run, the most recently started last."""
        starts = [each.stem.partition("-")[2] for each in listed(self.root / "runs", ".parquet")]
        return list(dict.fromkeys(reversed(starts)))[::-1]

    def open_folder(self, run_id: str) -> Path:
        return self.root / "_open" / run_id

    def commits(self, run_id: str) -> dict[int, list[str]]:
        return {int(each.stem): json.loads(each.read_bytes()) for each in listed(self.open_folder(run_id), ".json")}

    def sources(self, run_id: str) -> dict[str, Sources]:
        compacted = {table: path for table in TABLES if (path := self.root / table / f"{run_id}.parquet").exists()}
        included = {table: int(opened(path).metadata.metadata[THROUGH]) for table, path in compacted.items()}
        commits = self.commits(run_id)  # read last, so that no table is ahead of them
        found = {}
        for table in TABLES:
            through = included.get(table, 0)
            parts = [
                self.open_folder(run_id) / name
                for number, names in commits.items()
                for name in names
                if number > through and name.endswith(f".{table}.part")
            ]
            found[table] = Sources(compacted.get(table), through, tuple(parts))
        return found
