"""A store, its runs, and which files hold a table's rows right now. docs/store.md shows the layout.

Each commit lists all of a run's parts, and a compacted file says which commit it includes. So a table is that file
plus the parts that came later, wherever compaction was interrupted.
"""

import json
import re
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

import pyarrow as pa

from evalray.core.outcomes import UsageError
from evalray.storage.backend import ANY, StorageBackend, StoreError
from evalray.storage.damage import DAMAGED, MISSING, SET_ASIDE, DamageError, damage_error
from evalray.storage.declarations import Declarations, StoreSchema, built_in, name_fault, table_fault
from evalray.storage.files import Footers, opened, read_footer, read_footers, write_table
from evalray.storage.folder import Folder
from evalray.storage.lease import Lease
from evalray.storage.schemas import FORMAT, PACKED, RUNS, SAMPLE_KEY, SHARED_TABLES, sql_type

THROUGH, ALL_TABLES = b"evalray.through", b"evalray.tables"  # in the footer of a compacted file
_DECLARED = b"evalray.declared"  # in the footer of a start
_MARKER = "evalray.json"
_FOLDERS = (*SHARED_TABLES, *PACKED, "runs", "_open", "_commits", "_writer", "_agreed", "_assets", SET_ASIDE)
_STARTS = "runs/_started"
_START = re.compile(r"runs/\d+-.+\.parquet")
_PART = re.compile(r"\w+\.\w+\.part")


@dataclass(frozen=True)
class Commit:
    number: int = 0
    parts: dict[str, int] = field(default_factory=dict)  # each with the number of the commit that added it


@dataclass(frozen=True)
class TableFiles:
    """The files of one table of one run."""

    compacted: str
    version: str | None  # of the compacted file, if it exists
    parts: tuple[str, ...]

    @property
    def names(self) -> list[str]:
        return [*([self.compacted] if self.version else []), *self.parts]


def table_of(part: str) -> str:
    return part.split(".")[-2]


def compacted_name(table: str, run_id: str) -> str:
    return f"{table}/{run_id}.parquet"


def commit_name(run_id: str, number: int) -> str:
    return f"_commits/{run_id}/{number:09}.json"


def rebuilding_name(run_id: str) -> str:
    return f"_commits/{run_id}/rebuilding"


def start_name(number: int, run_id: str) -> str:
    return f"runs/{number:06}-{run_id}.parquet"


def number_of(start: str) -> int:
    return int(Path(start).name.partition("-")[0])


def run_of(start: str) -> str:
    return Path(start).stem.partition("-")[2]


def _commit(number: object, parts: object) -> Commit:
    if not isinstance(number, int) or not isinstance(parts, dict):
        raise TypeError(parts)
    if not all(_PART.fullmatch(part) and isinstance(since, int) for part, since in parts.items()):
        raise ValueError(parts)
    return Commit(number, parts)


def _place(location: str | Path) -> StorageBackend:
    scheme, separator, _ = str(location).partition("://")
    if not separator:
        return Folder(location)
    if scheme.lower() != "s3":
        raise UsageError(f"store: {scheme}:// is not supported. Give a folder or s3://bucket/prefix.")
    from evalray.storage.bucket import Bucket  # botocore is slow to import

    return Bucket(str(location))


def _has_runs(place: StorageBackend) -> bool:
    starts = (name for name in place.names("runs") if _START.fullmatch(f"runs/{name}"))
    runs = {*map(run_of, starts), *place.folders("_commits")}
    return any(re.fullmatch(r"\d{9}\.json", name) for run in runs for name in place.names(f"_commits/{run}"))


def _is_store(place: StorageBackend) -> bool:
    try:
        version = json.loads(place.read(_MARKER))["format"]
    except (FileNotFoundError, ValueError, KeyError, TypeError) as error:
        missing = isinstance(error, FileNotFoundError)
        if _has_runs(place):
            raise damage_error(place, {_MARKER: MISSING if missing else DAMAGED}) from None
        if missing:
            return False
        raise UsageError(f"store: {place.root} is not a store, and holds an {_MARKER}. Choose another.") from None
    if version != FORMAT:
        raise UsageError(f"{place.root} has store format {version}; this evalray reads {FORMAT}. Upgrade evalray.")
    return True


def _require_free(place: StorageBackend) -> None:
    if (taken := next(filter(place.holds, (*_FOLDERS, *built_in().tables)), None)) and not _is_store(place):
        raise UsageError(f"store: {place.root} is not a store, and holds a {taken}/. Choose another.")


def _probe(place: StorageBackend, name: str) -> None:
    place.write(name, b"first")
    try:
        for version in (None, '"another"'):
            with suppress(FileExistsError):
                place.write(name, b"second", over=version)
        if place.read(name) != b"first":
            raise StoreError(f"store: {place.root} ignores conditional writes, which commits need. Choose another.")
    finally:
        place.delete([name])


def examine(location: str | Path) -> str:
    """Say what is at a location, or raise why a run could not use it. It makes no store."""
    place = _place(location)
    if not (exists := _is_store(place)):
        _require_free(place)
    nearest = place
    if isinstance(place, Folder):
        nearest = Folder(next(each for each in (place.root, *place.root.parents) if each.exists()))
    _probe(nearest, f".{uuid.uuid4().hex}.probe")
    return f"{place.root} {'is' if exists else 'can become'} a store"


class Store:
    """Pickled, it can be used on another node, but not as the writer."""

    def __init__(self, location: str | Path) -> None:
        """Open a store that exists."""
        self.place = _place(location)
        self.root = self.place.root  # a folder, or an address on S3
        self.location = str(self.root)
        self._lease: Lease | None = None
        self._start_footers: Footers = {}
        self._declared: dict[str, Declarations] = {}  # by run, before its start records them
        self._schema: StoreSchema | None = None
        if not _is_store(self.place):
            raise UsageError(f"{location} is not an evalray store. `evalray run store=…` makes one.")

    def __getstate__(self) -> dict[str, object]:
        return {**vars(self), "_lease": None}

    @classmethod
    def create(cls, location: str | Path) -> "Store":
        """Open a store, making it if there is none. Other files in the folder are left alone."""
        place, marker = _place(location), json.dumps({"format": FORMAT}).encode() + b"\n"
        try:
            if not _is_store(place):
                _require_free(place)
                with suppress(FileExistsError):  # another run was quicker
                    place.write(_MARKER, marker)
        except DamageError:
            place.write(_MARKER, marker, over=ANY)
        return cls(location)

    def check(self) -> None:
        """Raise unless this machine sees the store, and can write to it."""
        if not _is_store(self.place):
            raise StoreError(f"This machine has no store at {self.root}. Several nodes need a shared disk or S3.")
        _probe(self.place, f"_open/{uuid.uuid4().hex}.probe")

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Be the store's one writer."""
        with self.place.locked() as locked:
            self.check()
            self._lease = lease = Lease(self.place, locked=locked)
            try:
                self.place.sweep(name for name in (*_FOLDERS, *self.schema.recipe_tables) if name != "_writer")
                yield
            finally:
                self._lease = None
                lease.end()

    @property
    def lease(self) -> Lease | None:
        return self._lease

    @property
    def schema(self) -> StoreSchema:
        if not (schema := self._schema):
            unread = [start for start in self.starts() if start not in self._start_footers]
            schema = self.update_schema(read_footers(self.place, unread)[0])
        return schema

    def update_schema(self, start_footers: Footers) -> StoreSchema:
        """Take in what these starts record. The schema stays the same object unless that changes it."""
        self._start_footers = footers = self._start_footers | start_footers
        records = {run_of(start): footers[start].get(_DECLARED, b"") for start in sorted(footers)}
        runs = {run: Declarations.decode(records[run]) for run in self.run_ids(sorted(footers))}
        if unrecorded := [run for run, record in records.items() if not record]:
            runs[unrecorded[0]] = self._infer_tables(unrecorded)
        runs = {run: declared for run, declared in (runs | self._declared).items() if declared != Declarations()}
        if not self._schema or list(runs.items()) != list(self._schema.runs.items()):
            self._schema = StoreSchema(runs)
        return self._schema

    def _infer_tables(self, run_ids: list[str]) -> Declarations:
        """The first release recorded none. If one of its recipes is not installed, the files give the columns."""
        known, tables = StoreSchema({}).stored, {}
        files = [(name, compacted_name(name, run)) for name in self.place.folders("") for run in run_ids]
        for run in set(run_ids).intersection(self.place.folders("_open")):
            files += [(table_of(part), f"_open/{run}/{part}") for part in self.part_names(run)]
        for table, name in files:
            if table in known or table in tables or name_fault(table):
                continue
            with suppress(FileNotFoundError, DamageError), opened(self.place, name) as file:
                fields = file.schema_arrow
                is_copy = any(fields.names == schema.names for schema in known.values())  # such as a user's backup
                if fields.names[:4] + fields.names[-1:] == [*SAMPLE_KEY, "attempt"] and not is_copy:
                    tables[table] = {column.name: sql_type(column.type) for column in list(fields)[4:-1]}
        return Declarations({name: columns for name, columns in tables.items() if not table_fault(name, columns)})

    def part_names(self, run_id: str) -> list[str]:
        """All that are there, whether or not a commit lists them."""
        return list(filter(_PART.fullmatch, self.place.names(f"_open/{run_id}")))

    def declare(self, run_id: str, declared: Declarations) -> None:
        self._declared[run_id], self._schema = declared, None

    def start(self, run_id: str, version: str, config: str) -> None:
        """Make this run the latest. Starts are numbered, so that a wrong clock cannot reorder them."""
        earlier = {*self.starts(), *self.recorded_starts()}
        name = start_name(max(map(number_of, earlier), default=0) + 1, run_id)
        now = datetime.now(UTC).replace(tzinfo=None)
        row = {"run_id": run_id, "started_at": now, "version": version, "config": config}
        footer = {_DECLARED: self._declared.get(run_id, Declarations()).encode()}
        write_table(self.place, name, pa.Table.from_pylist([row], RUNS.with_metadata(footer)))
        self.record_starts([*earlier, name])

    def starts(self) -> list[str]:
        return [f"runs/{each}" for each in self.place.names("runs") if _START.fullmatch(f"runs/{each}")]

    def recorded_starts(self) -> list[str]:
        """What `starts` should give. Nothing but the finding of a deleted one depends on this record."""
        with suppress(FileNotFoundError):
            return list(filter(_START.fullmatch, self.place.read(_STARTS).decode(errors="replace").splitlines()))
        return []

    def record_starts(self, starts: Iterable[str]) -> None:
        self.place.write(_STARTS, "\n".join(sorted(starts)).encode(), over=ANY)

    def run_ids(self, starts: list[str] | None = None) -> list[str]:
        """Every run, the most recently started last."""
        ids = [run_of(each) for each in (self.starts() if starts is None else starts)]
        return list(dict.fromkeys(reversed(ids)))[::-1]

    def commit_numbers(self, run_id: str) -> list[int]:
        stems = (each.removesuffix(".json") for each in self.place.names(f"_commits/{run_id}"))
        return [int(each) for each in stems if each.isdigit()]

    def last_commit(self, run_id: str) -> Commit:
        while numbers := self.commit_numbers(run_id):
            with suppress(FileNotFoundError):  # newer ones have replaced it
                return self.read_commit(run_id, numbers[-1])
        return Commit()

    def read_commit(self, run_id: str, number: int) -> Commit:
        name = commit_name(run_id, number)
        try:
            return _commit(number, json.loads(self.place.read(name)))
        except (ValueError, TypeError):
            raise damage_error(self.place, {name: DAMAGED}, run_id) from None

    def write_commit(self, run_id: str, commit: Commit) -> None:
        self.place.write(commit_name(run_id, commit.number), json.dumps(commit.parts).encode())

    def back_up_commit(self, run_id: str, commit: Commit) -> None:
        """Without a copy, the loss of the last commit would leave an earlier one that looks like the last."""
        self.place.write(f"_commits/{run_id}/backup", json.dumps([commit.number, commit.parts]).encode(), over=ANY)

    def backup_commit(self, run_id: str) -> Commit:
        with suppress(FileNotFoundError, ValueError, TypeError):
            return _commit(*json.loads(self.place.read(f"_commits/{run_id}/backup")))
        return Commit()

    def sources(self, run_id: str, tables: Iterable[str] = ()) -> dict[str, TableFiles]:
        """Of these tables, or of all."""
        tables = tables or self.schema.tables
        commit = self.last_commit(run_id)  # first, since compaction drops parts only after it has replaced the files
        found = {}
        for table in sorted(tables, key=lambda each: each != "samples"):  # it is compacted last, so look at it first
            name = compacted_name(table, run_id)
            stat = self.place.stat(name)
            parts = {part: number for part, number in commit.parts.items() if table_of(part) == table}
            through = self.through(name) if stat and parts else 0
            later = tuple(f"_open/{run_id}/{part}" for part, number in parts.items() if number > through)
            found[table] = TableFiles(name, stat.version if stat else None, later)
        return found

    def through(self, compacted: str) -> int:
        if not (number := read_footer(self.place, compacted).get(THROUGH, b"")).isdigit():
            raise damage_error(self.place, {compacted: DAMAGED})
        return int(number)
