"""Which packs are damaged, and which screenshots, DOMs and files that a run's rows cite are in no sound pack."""

import json
import re
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from evalray.core.keys import content_key
from evalray.storage.backend import ANY, StorageBackend
from evalray.storage.catalog import database, select_rows
from evalray.storage.damage import DAMAGED, MISSING, Damage, set_aside
from evalray.storage.index import Index
from evalray.storage.inspection import EVERYTHING, file_damage
from evalray.storage.packs import rescue
from evalray.storage.schemas import EVIDENCE, FILE
from evalray.storage.store import Store, TableFiles

_PACK = re.compile(r"[0-9a-f]{32}(\.small)?\.parquet")
_READ_THROUGH = 32  # packs, the most recently changed
CITED = {"blobs": EVIDENCE, "apps": FILE}  # by folder: the type of the columns that hold its keys


class Loss(NamedTuple):
    keys: set[str]
    samples: set[tuple[str, str, int]]  # model, task and index


def _checked(place: StorageBackend, folder: str) -> dict[str, str]:
    """The version of each pack when it was last found sound. Without this record, every pack is looked at."""
    with suppress(FileNotFoundError, ValueError, TypeError):
        return dict(json.loads(place.read(f"{folder}/_checked")))
    return {}


def _survey(place: StorageBackend, folder: str, read_through: int) -> tuple[dict[str, str], Damage]:
    """The versions of the sound packs, and what is wrong with the others."""
    checked = _checked(place, folder)
    packs = {f"{folder}/{name}": stat for name, stat in place.listing(folder).items() if _PACK.fullmatch(name)}
    changed = [name for name, stat in packs.items() if checked.get(name) != stat.version]
    changed.sort(key=lambda name: packs[name].modified, reverse=True)
    damage = {
        **dict.fromkeys(checked.keys() - packs.keys(), MISSING),
        **file_damage(place, changed[:read_through], EVERYTHING),
        **file_damage(place, changed[read_through:], 0),
    }
    return {name: stat.version for name, stat in packs.items() if name not in damage}, damage


def pack_damage(place: StorageBackend, folder: str) -> Damage:
    """A missing pack may only have been merged into another: `lost_evidence` says whether anything went with it."""
    return _survey(place, folder, _READ_THROUGH)[1]


def clear_damaged_packs(place: StorageBackend, folder: str, *, quick: bool = False) -> Damage:
    """Only the store's writer may. What can still be read of a pack goes into a new one."""
    sound, damage = _survey(place, folder, 0 if quick else _READ_THROUGH)
    for name in (name for name, fault in damage.items() if fault == DAMAGED):
        rescue(place, name)
        set_aside(place, name)
    if not quick and file_damage(place, [f"{folder}/_index"], EVERYTHING).get(f"{folder}/_index") == DAMAGED:
        place.delete([f"{folder}/_index"])
    if sound != _checked(place, folder):
        place.write(f"{folder}/_checked", json.dumps(sound).encode(), over=ANY)
    return damage


def stages_were_lost(store: Store, damage: Damage) -> bool:
    """Now or earlier. It is noted, since the answers in such a pack may not be wanted until a later run."""
    note = "stages/_lost"
    if damage or (store.starts() and not any(map(_PACK.fullmatch, store.place.names("stages")))):
        store.place.write(note, b"", over=ANY)
    return bool(store.place.stat(note))


def lost_evidence(store: Store, run_id: str, folder: str, damage: Damage) -> Loss:
    """The search takes seconds in a large run. So the writer notes the files with which it found nothing lost."""
    place, note = store.place, f"_commits/{run_id}/{folder}.whole"
    sources = store.sources(run_id, dict(store.schema.columns_of_type(CITED[folder])))
    packs = [name for name in place.names(folder) if _PACK.fullmatch(name) and f"{folder}/{name}" not in damage]
    files = content_key(packs, list(sources.values())).encode()
    with suppress(FileNotFoundError):
        if place.read(note) == files:
            return Loss(set(), set())
    loss = _search(store, sources, folder, damage)
    if store.lease and not loss.keys:
        place.write(note, files, over=ANY)
    return loss


def _search(store: Store, sources: dict[str, TableFiles], folder: str, damage: Damage) -> Loss:
    cited = " UNION ALL ".join(
        f'SELECT model, task_id, sample, "{column}" AS key FROM ({select_rows(store, table, [sources[table]])})'
        for table, column in store.schema.columns_of_type(CITED[folder])
    )
    keys = f"SELECT DISTINCT key FROM ({cited}) WHERE key IS NOT NULL"
    prefixed = f"SELECT key, ('0x' || key[:16])::UBIGINT AS prefix FROM ({keys}) WHERE key ~ '[0-9a-f]{{32}}'"
    with database(store.place) as db:
        db.execute(f"CREATE TABLE cited AS {prefixed}")
        index = Index(store.place, folder)
        index.refresh()  # after the rows, as a live run stores evidence before the rows that cite it
        index.forget(damage)
        prefixes = db.sql("SELECT prefix FROM cited").fetchnumpy()["prefix"]
        if not len(absent := np.setdiff1d(prefixes, index.prefixes())):
            return Loss(set(), set())
        lost = "SELECT key FROM cited WHERE prefix IN (SELECT unnest(?::UBIGINT[]))"
        rows = db.execute(f"SELECT DISTINCT * FROM ({cited}) WHERE key IN ({lost})", [absent.tolist()]).fetchall()
    return Loss({row[3] for row in rows}, {row[:3] for row in rows})


def blamed(folder: str, damage: Damage, loss: Loss) -> Damage:
    """The packs that the lost keys may have been in. A pack that went before it was recorded has no known name."""
    return damage or {f"{folder}/": f"is missing the pack that held {min(loss.keys)}"}
