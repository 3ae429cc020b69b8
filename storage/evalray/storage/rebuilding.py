"""Make a damaged run whole again, by putting back to `pending` the samples whose rows or evidence are lost.

Only the store's writer may. A mark stands while rows are taken out, so a rebuild that was stopped begins again.

Rebuilt rows get new times, and a lost `spending` then counts reused calls as paid. A lost pack of stages keeps
finished samples, but a judge, agent or repairer is asked again if its reply is needed.
"""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress

import pyarrow as pa
import pyarrow.compute as pc

from evalray.storage.backend import ANY
from evalray.storage.compaction import write_compacted
from evalray.storage.damage import DAMAGED, MISSING, Damage, DamageError, keep_copy, set_aside
from evalray.storage.files import read_footers
from evalray.storage.inspection import EVERYTHING, file_damage, lost_starts
from evalray.storage.merging import stored_rows
from evalray.storage.store import (
    Commit,
    Store,
    commit_name,
    compacted_name,
    included_commits,
    part_path,
    rebuilding_name,
    run_of,
    table_of,
)
from evalray.storage.writer import Committer


def restore_starts(store: Store, run_id: str) -> Damage:
    """This run is about to get a new row. Other runs' losses are recorded, so that they keep their place in order."""
    lost = lost_starts(store)
    damage = file_damage(
        store.backend, [name for name in (*store.starts(), *lost) if run_of(name) == run_id], EVERYTHING
    )
    for name in damage:
        set_aside(store.backend, name)
    store.record_starts([*store.starts(), *(name for name in lost if name not in damage)])
    return damage


def restore_commit(store: Store, run_id: str) -> Damage:
    """Repeat the newest commit that can be read, under a number above all that the run's files mention."""
    backend, numbers, backup = store.backend, store.commit_numbers(run_id), store.backup_commit(run_id)
    readable, unreadable = Commit(), []
    for number in reversed(numbers):
        with suppress(DamageError):
            readable = store.read_commit(run_id, number)
            break
        unreadable.append(number)
    footers, _ = read_footers(backend, [compacted_name(table, run_id) for table in store.schema.tables])
    compacted = max(included_commits(footers).values(), default=0)
    newest = max(*numbers, backup.number, compacted, 0)
    if readable.number == newest:
        return {}
    best = max(readable, backup, key=lambda commit: commit.number)
    if best.number < compacted - 1 and backend.names(f"_open/{run_id}"):  # some tables may be ahead of the others
        backend.write(rebuilding_name(run_id), b"", over=ANY)
    store.write_commit(run_id, Commit(newest + 1, best.parts))
    for number in unreadable:
        set_aside(backend, commit_name(run_id, number))
    return {commit_name(run_id, newest): DAMAGED if unreadable else MISSING}


@contextmanager
def _rebuilding(committer: Committer) -> Iterator[None]:
    backend, mark = committer.store.backend, rebuilding_name(committer.run_id)
    committer.exchange((), ())  # fails unless this is still the writer
    backend.write(mark, b"", over=ANY)
    yield
    backend.delete([mark])


def start_over(committer: Committer, damage: Damage, parts: Sequence[str]) -> None:
    """Leave the run with these parts alone, and with its `spending` unless they replace that too."""
    backend, run_id = committer.store.backend, committer.run_id
    dropped = [table for table in committer.store.schema.tables if table != "spending" or lost_spending(damage)]
    with _rebuilding(committer):
        old = [part for part in committer.last.parts if table_of(part) in dropped]
        calls = [part_path(run_id, part) for part in old if table_of(part) == "model_calls"]
        for name in {compacted_name("model_calls", run_id), *calls, *damage} - {rebuilding_name(run_id)}:
            keep_copy(backend, name)
        committer.exchange(parts, old)
        backend.delete(
            [compacted_name(table, run_id) for table in sorted(dropped, key=lambda name: name != "spending")]
        )


def lost_spending(damage: Damage) -> bool:
    return any(name.startswith("spending/") or name.endswith(".spending.part") for name in damage)


def take_out(committer: Committer, samples: Collection[tuple[str, str, int]], pending: Sequence[str]) -> None:
    """Remove every row of these samples from a run that was just compacted, and commit `pending` in their place."""
    store, run_id = committer.store, committer.run_id
    gone = pa.array(["\0".join(map(str, sample)) for sample in samples])

    def without_them(rows: pa.Table) -> pa.Table:
        sample_key = pc.binary_join_element_wise(rows["model"], rows["task_id"], rows["sample"].cast(pa.string()), "\0")
        return rows.filter(pc.invert(pc.is_in(sample_key, gone)))

    with _rebuilding(committer):
        for table, sources in store.sources(run_id).items():
            if "sample" in (schema := store.schema.stored[table]).names:
                rows = map(without_them, stored_rows(store.backend, sources.names, schema))
                write_compacted(store, table, sources, rows, committer.last.number)
        committer.exchange(pending, ())
