"""The store as DuckDB views: `samples` is the latest run or a chosen one, and `all_samples` is every run."""

import re
import threading
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING, Self

import duckdb
import pyarrow as pa

from evalray.core.outcomes import UsageError
from evalray.core.record import well_formed
from evalray.storage import confinement
from evalray.storage.across import AcrossRuns
from evalray.storage.catalog import UNBOUND, Catalog, database
from evalray.storage.damage import DamageError
from evalray.storage.declarations import StoreSchema
from evalray.storage.overwriting import require_new_files
from evalray.storage.schemas import PACK_VIEWS
from evalray.storage.soundness import Soundness
from evalray.storage.store import Store, TableFiles
from evalray.storage.syntax import unterminated

if TYPE_CHECKING:
    from evalray.storage.packs import Packs

_ATTEMPTS = 5
_LOCATED = (duckdb.ParserException, duckdb.BinderException, duckdb.CatalogException, duckdb.ConversionException)
_OF_THE_QUERY = (*_LOCATED, duckdb.PermissionException, duckdb.OutOfMemoryException)
# Through Arrow, these reach Python as raw bytes, with a wrong value or not at all.
_AWKWARD = re.compile(r"\b(TIME\w*|DATE|INTERVAL|BIT|BIGNUM|UHUGEINT|VARIANT|GEOMETRY)\b(?! [A-Z])|TIME ZONE")


def _spelt_out(relation: duckdb.DuckDBPyRelation) -> duckdb.DuckDBPyRelation:
    columns = [
        f"#{at}::VARCHAR" if _AWKWARD.search(str(kind)) else f"#{at}" for at, kind in enumerate(relation.types, 1)
    ]
    return relation.project(", ".join(columns))


def _table(relation: duckdb.DuckDBPyRelation, *, to_print: bool) -> pa.Table:
    return (_spelt_out(relation) if to_print else relation).to_arrow_table().rename_columns(relation.columns)


def _batches(relation: duckdb.DuckDBPyRelation, rows: int, *, to_print: bool) -> Iterator[pa.RecordBatch]:
    stream = (_spelt_out(relation) if to_print else relation).to_arrow_reader(rows)
    first = next(stream, None) or pa.RecordBatch.from_pylist([], stream.schema)
    for batch in chain([first], stream):
        yield batch.rename_columns(relation.columns)


def _chosen(store: Store, run: str, runs: list[str]) -> str:
    matches = [run] if run in runs else [known for known in runs if run and known.startswith(run)]
    if len(matches) > 1:
        raise UsageError(f"{run!r} could be any of the runs {', '.join(matches)}. Give more of the id.")
    if not matches:
        raise UsageError(f"{store.root} has no run {run!r}. Its runs: {', '.join(runs[-20:]) or 'none'}.")
    return matches[0]


@dataclass
class _QueryAttempt:
    views: set[str] = field(default_factory=set)
    sources: list[TableFiles] = field(default_factory=list)


class Reader:
    """One connection that follows a live run. Any thread may use it.

    `run` is an id, the start of one, or `AcrossRuns`. A `confined` reader takes one SELECT at a time, waits 10 s for
    an answer or a batch, and gives ROW_LIMIT rows to `query`. `memory`, such as "1GB", is what DuckDB may use before
    it spills into the folder `spill`.
    """

    def __init__(
        self,
        store: Store,
        run: str | AcrossRuns | None = None,
        *,
        confined: bool = False,
        memory: str = "",
        spill: str = "",
    ) -> None:
        self.store = store
        self._soundness = Soundness(store)
        starts = self._soundness.starts()
        self._run = _chosen(store, run, store.run_ids(starts)) if isinstance(run, str) else None
        self.across = run if isinstance(run, AcrossRuns) else None
        self._confined = confined
        self._lock = threading.Lock()
        self._memory, self._spill = memory, spill
        self._connect()

    def _connect(self) -> None:
        """Again when a new run adds a table, because a confined database cannot be allowed another folder."""
        self._db = database(self.store.backend)
        if self._memory:
            self._db.execute("SET memory_limit = ?", [self._memory]).execute("SET temp_directory = ?", [self._spill])
        self._catalog = Catalog(self.store, self._db, self._run, self.across)
        if self._confined:
            confinement.confine(self._db, self.store.backend, self._catalog.schema.tables)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._db.close()

    @property
    def run_id(self) -> str | None:
        """The run that the plain views show. Across runs, it is the latest."""
        with self._lock:
            return self._run or next(reversed(self.store.run_ids(self._soundness.starts())), None)

    @property
    def schema(self) -> StoreSchema:
        with self._lock:
            self._soundness.starts()  # a new run may have added tables
            return self.store.schema

    def verify(self) -> None:
        """Raise unless the run's rows are whole, and all the evidence and files that they cite are there."""
        self.query("SELECT 1 FROM samples, screenshots, contents LIMIT 0")

    def query(self, text: str, parameters: Sequence[object] = (), *, to_print: bool = False) -> pa.Table:
        """`to_print` gives times and the rarer types as DuckDB spells them."""
        attempt = _QueryAttempt()
        for left in reversed(range(_ATTEMPTS)):
            try:
                with self._relation(text, parameters, attempt) as (relation, cursor), self._deadline(cursor):
                    if self._confined and relation is not None:
                        relation = relation.limit(confinement.ROW_LIMIT)
                    answer = pa.table({}) if relation is None else _table(relation, to_print=to_print)
            except (duckdb.Error, OSError) as error:
                self._prepare_retry(error, attempt, left)
            else:
                if not self._compacted_since(attempt):
                    return confinement.bounded(answer) if self._confined else answer
        raise UsageError(f"{self.store.root} kept changing while it was read. Try again.")

    def batches(
        self, text: str, parameters: Sequence[object] = (), *, rows: int = 1000, to_print: bool = False
    ) -> Iterator[pa.RecordBatch]:
        """The answer a piece at a time. One with no rows is an empty batch, which has its columns.

        It cannot start again, so it fails if the run is compacted meanwhile.
        """
        attempt, begun = _QueryAttempt(), False
        for left in reversed(range(_ATTEMPTS)):
            try:
                with self._relation(text, parameters, attempt) as (relation, cursor):
                    batches = iter(()) if relation is None else _batches(relation, rows, to_print=to_print)
                    while True:
                        with self._deadline(cursor):  # the caller's own time does not count
                            if (batch := next(batches, None)) is None:
                                break
                        begun = True
                        yield batch
                break
            except (duckdb.Error, OSError) as error:
                self._prepare_retry(error, attempt, 0 if begun else left)
        if self._compacted_since(attempt):
            raise UsageError(f"The run in {self.store.root} was compacted while it was read. Try again.")

    def evidence(self, digest: str) -> bytes | None:
        """A screenshot or a DOM."""
        return self._packed("blobs", digest)

    def file(self, digest: str) -> bytes | None:
        """A row of `contents`."""
        return self._packed("apps", digest)

    def _packed(self, folder: str, digest: str) -> bytes | None:
        """None only for a digest that the run does not cite."""
        try:
            data = self._packs[folder].get(digest, insist=True)
        except DamageError:
            if (data := self._elsewhere(folder, digest)) is None:
                raise
        return self._elsewhere(folder, digest) if data is None else data

    def _elsewhere(self, folder: str, digest: str) -> bytes | None:
        if run_id := self.run_id:
            self._packs[folder].index.forget(self._soundness.require_evidence(run_id, folder))
        return self._packs[folder].get(digest)

    @cached_property
    def _packs(self) -> "dict[str, Packs]":
        from evalray.storage.packs import Packs  # a query does not wait for NumPy

        return {folder: Packs(self.store.backend, folder) for folder in ("blobs", "apps")}

    @contextmanager
    def _relation(
        self, text: str, parameters: Sequence[object], attempt: _QueryAttempt
    ) -> Iterator[tuple[duckdb.DuckDBPyRelation | None, duckdb.DuckDBPyConnection]]:
        """With its cursor. The relation is None for a statement with no rows."""
        text = well_formed(text)
        if not self._confined:
            require_new_files(text)
        with ExitStack() as using:
            with self._lock:
                attempt.sources = self._bind(text, attempt.views)
                cursor = using.enter_context(self._db.cursor())
                # The transaction keeps the views as they are now, whatever other threads bind.
                cursor.execute("BEGIN; SELECT 1 FROM (DESCRIBE all_tasks) LIMIT 0").fetchall()
            if self._confined:
                confinement.require_harmless(cursor, text)
            try:
                with self._deadline(cursor):
                    relation = cursor.sql(unterminated(text), params=list(parameters) or None)
                yield relation, cursor
            except _LOCATED:
                self._raise_with_line(text, parameters)
                raise
            if not self._confined:
                with suppress(duckdb.TransactionException):  # the statements may have ended it themselves
                    cursor.execute("COMMIT")  # or what they wrote to an attached database would be lost

    def _raise_with_line(self, text: str, parameters: Sequence[object]) -> None:
        """A relation's errors count the lines of DuckDB's wrapping too. Those of the bare query do not."""
        with self._db.cursor() as cursor, self._deadline(cursor):
            if [statement.type for statement in cursor.extract_statements(text)] == [duckdb.StatementType.SELECT]:
                cursor.execute(text, list(parameters))
                while cursor.fetchmany(confinement.ROW_LIMIT):
                    pass

    def _bind(self, text: str, views: set[str]) -> list[TableFiles]:
        """Adds those that the text names to `views`."""
        starts = self._soundness.starts()
        if self._catalog.schema is not self.store.schema:
            self._connect()
        views |= self._catalog.named_by(text)
        sources = self._catalog.bind(views, self._run, starts, self._soundness.require(views, self._run, starts))
        return self._bind(text, views) if self._soundness.vanished(sources) else sources

    def _deadline(self, cursor: duckdb.DuckDBPyConnection) -> AbstractContextManager[None]:
        return confinement.deadline(cursor) if self._confined else nullcontext()

    def _prepare_retry(self, error: Exception, attempt: _QueryAttempt, left: int) -> None:
        """A live run merges and compacts its files, so one that is gone may be no fault."""
        if left and UNBOUND in str(error):
            attempt.views = set(self._catalog.file_views)
        elif left and self._moved(error, attempt):
            self._soundness.forget()
        else:
            if not isinstance(error, _OF_THE_QUERY) or "parquet" in str(error).lower():
                self._soundness.look_inside(self._files(attempt))
            raise UsageError(str(error)) from error

    def _files(self, attempt: _QueryAttempt) -> list[str]:
        folders = {PACK_VIEWS[view] for view in PACK_VIEWS.keys() & attempt.views}
        packs = [f"{folder}/{name}" for folder in folders for name in self.store.backend.names(folder)]
        rows = [name for sources in attempt.sources for name in sources.names]
        return rows + [name for name in packs if name.endswith(".parquet")]

    def _moved(self, error: Exception, attempt: _QueryAttempt) -> bool:
        missing = isinstance(error, duckdb.IOException | OSError) or "FileNotFoundError" in str(error)
        return missing or self._compacted_since(attempt)

    def _compacted_since(self, attempt: _QueryAttempt) -> bool:
        """A file that was replaced may repeat the rows of the parts that were read with it."""
        stats = ((source, self.store.backend.stat(source.compacted)) for source in attempt.sources if source.version)
        return any(not now or now.version != then.version for then, now in stats)


def query(store: Store, text: str, parameters: Sequence[object] = (), *, to_print: bool = False) -> pa.Table:
    with Reader(store) as reader:
        return reader.query(text, parameters, to_print=to_print)
