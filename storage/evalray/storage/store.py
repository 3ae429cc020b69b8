"""A store, its runs, and which files hold a table's rows right now.

Each commit lists all of a run's parts, and a compacted file says which commit it includes. So a table is that file
plus the parts that came later, wherever compaction was interrupted.

    evalray.json               the format version
    runs/NUMBER-RUN.parquet    one row for each start of a run, with its recipe's tables and views in the footer
    TABLE/RUN.parquet          a run's rows, once its command has ended. `attempt` marks those of an unfinished attempt
    blobs/, apps/, stages/     packs of screenshots and DOMs, apps' files and stages' results, each with an `_index`
    _open/RUN/*.TABLE.part     rows that are not compacted yet. They count while the last commit names them
    _commits/RUN/NUMBER.json   commits, each created only if absent, and a `backup` of the last
    _writer/, .lock            the writer's lease and its lock
    _agreed/                   what all workers must share, such as drafted criteria. The first write counts
    _assets/                   libraries for nodes that have no registry
    _damaged/                  files that could not be read. They may hold answers that were paid for
    _started, _checked, _lost, *.whole
                               notes of the runs that started, the packs found sound, answers that survive only in
                               rows, and runs with all their evidence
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

INCLUDED_COMMIT, ALL_TABLES = b"evalray.through", b"evalray.tables"  # in the footer of a compacted file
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


def part_path(run_id: str, part: str) -> str:
    return f"_open/{run_id}/{part}"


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


def included_commits(footers: Footers) -> dict[str, int]:
    """The last commit that each compacted file includes. A file that does not say is left out."""
    return {
        name: int(number) for name, footer in footers.items() if (number := footer.get(INCLUDED_COMMIT, b"")).isdigit()
    }


def _commit(number: object, parts: object) -> Commit:
    if not isinstance(number, int) or not isinstance(parts, dict):
        raise TypeError(parts)
    if not all(_PART.fullmatch(part) and isinstance(since, int) for part, since in parts.items()):
        raise ValueError(parts)
    return Commit(number, parts)


def _open_backend(location: str | Path) -> StorageBackend:
    scheme, separator, _ = str(location).partition("://")
    if not separator:
        return Folder(location)
    if scheme.lower() != "s3":
        raise UsageError(f"store: {scheme}:// is not supported. Give a folder or s3://bucket/prefix.")
    from evalray.storage.bucket import Bucket  # botocore is slow to import

    return Bucket(str(location))


def _has_runs(backend: StorageBackend) -> bool:
    starts = (name for name in backend.names("runs") if _START.fullmatch(f"runs/{name}"))
    runs = {*map(run_of, starts), *backend.folders("_commits")}
    return any(re.fullmatch(r"\d{9}\.json", name) for run in runs for name in backend.names(f"_commits/{run}"))


def _is_store(backend: StorageBackend) -> bool:
    try:
        version = json.loads(backend.read(_MARKER))["format"]
    except (FileNotFoundError, ValueError, KeyError, TypeError) as error:
        missing = isinstance(error, FileNotFoundError)
        if _has_runs(backend):
            raise damage_error(backend, {_MARKER: MISSING if missing else DAMAGED}) from None
        if missing:
            return False
        raise UsageError(f"store: {backend.root} is not a store, and holds an {_MARKER}. Choose another.") from None
    if version != FORMAT:
        raise UsageError(f"{backend.root} has store format {version}; this evalray reads {FORMAT}. Upgrade evalray.")
    return True


def _require_free(backend: StorageBackend) -> None:
    if (taken := next(filter(backend.holds, (*_FOLDERS, *built_in().tables)), None)) and not _is_store(backend):
        raise UsageError(f"store: {backend.root} is not a store, and holds a {taken}/. Choose another.")


def _probe(backend: StorageBackend, name: str) -> None:
    backend.write(name, b"first")
    try:
        for version in (None, '"another"'):
            with suppress(FileExistsError):
                backend.write(name, b"second", over=version)
        if backend.read(name) != b"first":
            raise StoreError(f"store: {backend.root} ignores conditional writes, which commits need. Choose another.")
    finally:
        backend.delete([name])


def examine(location: str | Path) -> str:
    """Say what is at a location, or raise why a run could not use it. It makes no store."""
    backend = _open_backend(location)
    if not (exists := _is_store(backend)):
        _require_free(backend)
    nearest = backend
    if isinstance(backend, Folder):
        nearest = Folder(next(path for path in (backend.root, *backend.root.parents) if path.exists()))
    _probe(nearest, f".{uuid.uuid4().hex}.probe")
    return f"{backend.root} {'is' if exists else 'can become'} a store"


class Store:
    """Pickled, it can be used on another node, but not as the writer."""

    def __init__(self, location: str | Path) -> None:
        """Open a store that exists."""
        self.backend = _open_backend(location)
        self.root = self.backend.root  # a folder, or an address on S3
        self.location = str(self.root)
        self.lease: Lease | None = None
        self._start_footers: Footers = {}
        self._declared: dict[str, Declarations] = {}  # by run, before its start records them
        self._schema: StoreSchema | None = None
        if not _is_store(self.backend):
            raise UsageError(f"{location} is not an evalray store. `evalray run store=…` makes one.")

    def __getstate__(self) -> dict[str, object]:
        return {**vars(self), "lease": None}

    @classmethod
    def create(cls, location: str | Path) -> "Store":
        """Open a store, making it if there is none. Other files in the folder are left alone."""
        backend, marker = _open_backend(location), json.dumps({"format": FORMAT}).encode() + b"\n"
        try:
            if not _is_store(backend):
                _require_free(backend)
                with suppress(FileExistsError):  # another run was quicker
                    backend.write(_MARKER, marker)
        except DamageError:
            backend.write(_MARKER, marker, over=ANY)
        return cls(location)

    def check(self) -> None:
        """Raise unless this machine sees the store, and can write to it."""
        if not _is_store(self.backend):
            raise StoreError(f"This machine has no store at {self.root}. Several nodes need a shared disk or S3.")
        _probe(self.backend, f"_open/{uuid.uuid4().hex}.probe")

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Be the store's one writer."""
        with self.backend.locked() as locked:
            self.check()
            self.lease = lease = Lease(self.backend, locked=locked)
            try:
                self.backend.sweep(name for name in (*_FOLDERS, *self.schema.recipe_tables) if name != "_writer")
                yield
            finally:
                self.lease = None
                lease.end()

    @property
    def schema(self) -> StoreSchema:
        if not (schema := self._schema):
            unread = [start for start in self.starts() if start not in self._start_footers]
            schema = self.update_schema(read_footers(self.backend, unread)[0])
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
        files = [(name, compacted_name(name, run)) for name in self.backend.folders("") for run in run_ids]
        for run in set(run_ids).intersection(self.backend.folders("_open")):
            files += [(table_of(part), part_path(run, part)) for part in self.part_names(run)]
        for table, name in files:
            if table in known or table in tables or name_fault(table):
                continue
            with suppress(FileNotFoundError, DamageError), opened(self.backend, name) as file:
                fields = file.schema_arrow
                is_copy = any(fields.names == schema.names for schema in known.values())  # such as a user's backup
                if fields.names[:4] + fields.names[-1:] == [*SAMPLE_KEY, "attempt"] and not is_copy:
                    tables[table] = {column.name: sql_type(column.type) for column in list(fields)[4:-1]}
        return Declarations({name: columns for name, columns in tables.items() if not table_fault(name, columns)})

    def part_names(self, run_id: str) -> list[str]:
        """All that are there, whether or not a commit lists them."""
        return list(filter(_PART.fullmatch, self.backend.names(f"_open/{run_id}")))

    def declare(self, run_id: str, declared: Declarations) -> None:
        self._declared[run_id], self._schema = declared, None

    def start(self, run_id: str, version: str, config: str) -> None:
        """Make this run the latest. Starts are numbered, so that a wrong clock cannot reorder them."""
        earlier = {*self.starts(), *self.recorded_starts()}
        name = start_name(max(map(number_of, earlier), default=0) + 1, run_id)
        now = datetime.now(UTC).replace(tzinfo=None)
        row = {"run_id": run_id, "started_at": now, "version": version, "config": config}
        footer = {_DECLARED: self._declared.get(run_id, Declarations()).encode()}
        write_table(self.backend, name, pa.Table.from_pylist([row], RUNS.with_metadata(footer)))
        self.record_starts([*earlier, name])

    def starts(self) -> list[str]:
        return [f"runs/{name}" for name in self.backend.names("runs") if _START.fullmatch(f"runs/{name}")]

    def recorded_starts(self) -> list[str]:
        """What `starts` should give. Nothing but the finding of a deleted one depends on this record."""
        with suppress(FileNotFoundError):
            return list(filter(_START.fullmatch, self.backend.read(_STARTS).decode(errors="replace").splitlines()))
        return []

    def record_starts(self, starts: Iterable[str]) -> None:
        self.backend.write(_STARTS, "\n".join(sorted(starts)).encode(), over=ANY)

    def run_ids(self, starts: list[str] | None = None) -> list[str]:
        """Every run, the most recently started last."""
        ids = [run_of(start) for start in (self.starts() if starts is None else starts)]
        return list(dict.fromkeys(reversed(ids)))[::-1]

    def commit_numbers(self, run_id: str) -> list[int]:
        stems = (name.removesuffix(".json") for name in self.backend.names(f"_commits/{run_id}"))
        return [int(stem) for stem in stems if stem.isdigit()]

    def last_commit(self, run_id: str) -> Commit:
        while numbers := self.commit_numbers(run_id):
            with suppress(FileNotFoundError):  # newer ones have replaced it
                return self.read_commit(run_id, numbers[-1])
        return Commit()

    def read_commit(self, run_id: str, number: int) -> Commit:
        name = commit_name(run_id, number)
        try:
            return _commit(number, json.loads(self.backend.read(name)))
        except (ValueError, TypeError):
            raise damage_error(self.backend, {name: DAMAGED}, run_id) from None

    def write_commit(self, run_id: str, commit: Commit) -> None:
        self.backend.write(commit_name(run_id, commit.number), json.dumps(commit.parts).encode())

    def back_up_commit(self, run_id: str, commit: Commit) -> None:
        """Without a copy, the loss of the last commit would leave an earlier one that looks like the last."""
        self.backend.write(f"_commits/{run_id}/backup", json.dumps([commit.number, commit.parts]).encode(), over=ANY)

    def backup_commit(self, run_id: str) -> Commit:
        with suppress(FileNotFoundError, ValueError, TypeError):
            return _commit(*json.loads(self.backend.read(f"_commits/{run_id}/backup")))
        return Commit()

    def sources(self, run_id: str, tables: Iterable[str] = ()) -> dict[str, TableFiles]:
        """Of these tables, or of all."""
        tables = tables or self.schema.tables
        commit = self.last_commit(run_id)  # first, since compaction drops parts only after it has replaced the files
        found = {}
        for table in sorted(tables, key=lambda name: name != "samples"):  # it is compacted last, so look at it first
            name = compacted_name(table, run_id)
            stat = self.backend.stat(name)
            parts = {part: number for part, number in commit.parts.items() if table_of(part) == table}
            included = self._included_commit(name) if stat and parts else 0
            later = tuple(part_path(run_id, part) for part, number in parts.items() if number > included)
            found[table] = TableFiles(name, stat.version if stat else None, later)
        return found

    def _included_commit(self, compacted: str) -> int:
        if not (found := included_commits({compacted: read_footer(self.backend, compacted)})):
            raise damage_error(self.backend, {compacted: DAMAGED})
        return found[compacted]
