"""Which of a run's files are missing or damaged. It only reads, and a live writer does not mislead it.

Most of it follows from the order of writing. A run commits its tasks before it gets a row in `runs/`, and compaction
writes a file for every table, `samples` last, before it drops any part.
"""

import json
import math
from collections.abc import Collection
from itertools import count

from evalray.storage.backend import StorageBackend
from evalray.storage.damage import DAMAGED, MISSING, Damage, DamageError
from evalray.storage.declarations import first_tables
from evalray.storage.files import read_footers
from evalray.storage.store import (
    ALL_TABLES,
    Commit,
    Store,
    commit_name,
    compacted_name,
    included_commits,
    number_of,
    part_path,
    rebuilding_name,
    run_of,
    start_name,
    table_of,
)

# Reading all of a large store would take minutes. So beyond these sizes, only a file's footer is read.
QUICK, THOROUGH, EVERYTHING = 1 << 18, 2 << 20, math.inf


def file_damage(backend: StorageBackend, names: Collection[str], depth: float) -> Damage:
    return read_footers(backend, names, lambda _: depth)[1]


def lost_starts(store: Store) -> list[str]:
    """The files that `runs/` lacks, for runs that are otherwise there."""
    recorded, runs = store.recorded_starts(), store.backend.folders("_commits")
    present = store.starts()
    lost = [name for name in recorded if name not in present and run_of(name) in runs]
    taken = {number_of(name) for name in (*recorded, *present)}
    free = (number for number in count(1) if number not in taken)
    unlisted = set(runs).difference(store.run_ids([*present, *lost]))
    worked = [run for run in sorted(unlisted) if _has_results(store, run)]
    started = store.run_ids() if worked else []  # meanwhile
    return lost + [start_name(next(free), run) for run in worked if run not in started]


def _has_results(store: Store, run_id: str) -> bool:
    """More than its plan, which a run that was killed before its start can have."""
    tables = set(map(table_of, store.part_names(run_id)))
    return bool(tables - {"tasks", "samples"} or store.backend.stat(compacted_name("samples", run_id)))


def run_damage(store: Store, run_id: str, depth: float = QUICK) -> Damage:
    """Of the commits and rows of a run that has started."""
    first = _inspect(store, run_id, depth)
    again = _inspect(store, run_id, depth) if first else {}  # a live run may have merged what the first look missed
    return {name: fault for name, fault in again.items() if name in first}


def _inspect(store: Store, run_id: str, depth: float) -> Damage:
    backend, backup = store.backend, store.backup_commit(run_id)
    if backend.stat(rebuilding_name(run_id)):
        return {rebuilding_name(run_id): "marks a rebuild that has not ended"}
    try:
        commit = store.last_commit(run_id)
    except DamageError:
        return {commit_name(run_id, store.commit_numbers(run_id)[-1]): DAMAGED}
    compacted = {table: compacted_name(table, run_id) for table in ("samples", *store.schema.tables)}
    committed = backend.stat(commit_name(run_id, commit.number)) if depth > QUICK else None

    def depth_for(name: str) -> float:
        """Nothing of ours changes a file after the commit that follows it."""
        stat = committed and backend.stat(name)
        return EVERYTHING if committed and stat and stat.modified > committed.modified else depth

    # `samples` before the others, because it is written after them.
    footers, damage = read_footers(backend, [compacted["samples"]], depth_for)
    more_footers, more_damage = read_footers(backend, list(compacted.values())[1:], depth_for)
    footers, damage = footers | more_footers, {**damage, **more_damage}
    included = included_commits(footers)
    damage |= dict.fromkeys(footers.keys() - included.keys(), DAMAGED)
    if commit.number < (newest := max(included.values(), default=0)) or commit.number < backup.number:
        return {commit_name(run_id, max(backup.number, newest + 1)): MISSING}
    absent = {table for table, name in compacted.items() if damage.get(name) == MISSING}
    written = footers.get(compacted["samples"], {}).get(ALL_TABLES)
    expected = (
        (json.loads(written) if written else first_tables()) if _was_compacted(store, run_id, commit, absent) else ()
    )
    for table in absent.difference(expected):
        del damage[compacted[table]]
    live = [
        part
        for part, number in commit.parts.items()
        if number > included.get(compacted_name(table_of(part), run_id), 0)
    ]
    return damage | dict(read_footers(backend, [part_path(run_id, part) for part in live], depth_for)[1])


def _was_compacted(store: Store, run_id: str, commit: Commit, absent: Collection[str]) -> bool:
    if "samples" not in absent:
        return True
    if "tasks" in map(table_of, commit.parts):
        return False
    if commit.parts:
        return "tasks" not in absent
    return (
        len(absent) < len(store.schema.tables)
        or commit.number > 2
        or "tasks" in map(table_of, store.part_names(run_id))
    )
