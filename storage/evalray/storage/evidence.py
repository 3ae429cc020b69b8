"""Which packs are damaged, and which screenshots, DOMs and files that a run's rows cite are in no sound pack."""

import json
import re
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from evalray.core.keys import content_key
from evalray.storage.backend import ANY, StorageBackend
from evalray.storage.catalog import database, select_rows
from evalray.storage.damage import DAMAGED, MISSING, Damage, damage_error, set_aside
from evalray.storage.index import Index
from evalray.storage.inspection import EVERYTHING, file_damage
from evalray.storage.packs import rescue
from evalray.storage.schemas import EVIDENCE, FILE
from evalray.storage.store import Store, TableFiles

_PACK = re.compile(r"[0-9a-f]{32}(\.small)?\.parquet")
_READ_THROUGH = 32  # packs, the most recently changed
CITED = {"blobs": EVIDENCE, "apps": FILE}  # by folder: the type of the columns that hold its keys


class Loss(NamedTuple):
    samples: set[tuple[str, str, int]]  # model, task and index
    packs: Damage  # those that the lost evidence may have been in


def _checked(backend: StorageBackend, folder: str) -> dict[str, str]:
    """The version of each pack when it was last found sound. Without this record, every pack is looked at."""
    with suppress(FileNotFoundError, ValueError, TypeError):
        return dict(json.loads(backend.read(f"{folder}/_checked")))
    return {}


def _survey(backend: StorageBackend, folder: str, read_through: int) -> tuple[dict[str, str], Damage]:
    """The versions of the sound packs, and what is wrong with the others."""
    checked = _checked(backend, folder)
    packs = {f"{folder}/{name}": stat for name, stat in backend.listing(folder).items() if _PACK.fullmatch(name)}
    changed = [name for name, stat in packs.items() if checked.get(name) != stat.version]
    changed.sort(key=lambda name: packs[name].modified, reverse=True)
    damage = {
        **dict.fromkeys(checked.keys() - packs.keys(), MISSING),
        **file_damage(backend, changed[:read_through], EVERYTHING),
        **file_damage(backend, changed[read_through:], 0),
    }
    return {name: stat.version for name, stat in packs.items() if name not in damage}, damage


def pack_damage(backend: StorageBackend, folder: str) -> Damage:
    """A missing pack may only have been merged into another: `lost_evidence` says whether anything went with it."""
    return _survey(backend, folder, _READ_THROUGH)[1]


def clear_damaged_packs(backend: StorageBackend, folder: str, *, quick: bool = False) -> Damage:
    """Only the store's writer may. What can still be read of a pack goes into a new one."""
    sound, damage = _survey(backend, folder, 0 if quick else _READ_THROUGH)
    for name in (name for name, fault in damage.items() if fault == DAMAGED):
        rescue(backend, name)
        set_aside(backend, name)
    if not quick and file_damage(backend, [f"{folder}/_index"], EVERYTHING).get(f"{folder}/_index") == DAMAGED:
        backend.delete([f"{folder}/_index"])
    if sound != _checked(backend, folder):
        backend.write(f"{folder}/_checked", json.dumps(sound).encode(), over=ANY)
    return damage


def stages_were_lost(store: Store, damage: Damage) -> bool:
    """Now or earlier. It is noted, since the answers in such a pack may not be wanted until a later run."""
    note = "stages/_lost"
    if damage or (store.starts() and not any(map(_PACK.fullmatch, store.backend.names("stages")))):
        store.backend.write(note, b"", over=ANY)
    return bool(store.backend.stat(note))


def lost_evidence(store: Store, run_id: str, folder: str, damage: Damage) -> Loss:
    """The search takes seconds in a large run. So the writer notes the files with which it found nothing lost."""
    backend, note = store.backend, f"_commits/{run_id}/{folder}.whole"
    sources = store.sources(run_id, dict(store.schema.columns_of_type(CITED[folder])))
    packs = [name for name in backend.names(folder) if _PACK.fullmatch(name) and f"{folder}/{name}" not in damage]
    files = content_key(packs, list(sources.values())).encode()
    with suppress(FileNotFoundError):
        if backend.read(note) == files:
            return Loss(set(), {})
    loss = _search(store, sources, folder, damage)
    if store.lease and not loss.samples:
        backend.write(note, files, over=ANY)
    return loss


def _search(store: Store, sources: dict[str, TableFiles], folder: str, damage: Damage) -> Loss:
    cited = " UNION ALL ".join(
        f'SELECT model, task_id, sample, "{column}" AS key FROM ({select_rows(store, table, [sources[table]])})'
        for table, column in store.schema.columns_of_type(CITED[folder])
    )
    keys = f"SELECT DISTINCT key FROM ({cited}) WHERE key IS NOT NULL"
    prefixed = f"SELECT key, ('0x' || key[:16])::UBIGINT AS prefix FROM ({keys}) WHERE key ~ '[0-9a-f]{{32}}'"
    with database(store.backend) as db:
        db.execute(f"CREATE TABLE cited AS {prefixed}")
        index = Index(store.backend, folder)
        index.refresh()  # after the rows, as a live run stores evidence before the rows that cite it
        index.forget(damage)
        prefixes = db.sql("SELECT prefix FROM cited").fetchnumpy()["prefix"]
        if not len(absent := np.setdiff1d(prefixes, index.prefixes())):
            return Loss(set(), {})
        lost = "SELECT key FROM cited WHERE prefix IN (SELECT unnest(?::UBIGINT[]))"
        rows = db.execute(f"SELECT DISTINCT * FROM ({cited}) WHERE key IN ({lost})", [absent.tolist()]).fetchall()
    unnamed = {f"{folder}/": f"is missing the pack that held {min(row[3] for row in rows)}"}  # it was never recorded
    return Loss({row[:3] for row in rows}, damage or unnamed)


def require_evidence(store: Store, run_id: str, folder: str, damage: Damage) -> None:
    if (loss := lost_evidence(store, run_id, folder, damage)).samples:
        raise damage_error(store.backend, loss.packs, run_id)
