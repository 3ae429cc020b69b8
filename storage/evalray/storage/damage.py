"""Files that are missing or cannot be read: how that is said, and where such a file goes."""

import shutil
import uuid
from collections.abc import Mapping
from contextlib import suppress

from evalray.storage.backend import StorageBackend, StoreError

SET_ASIDE = "_damaged"
MISSING, DAMAGED = "is missing", "is damaged"
_MOST_NAMED = 3

Damage = Mapping[str, str]  # what is wrong, by file


class DamageError(StoreError):
    """Repeating the run rebuilds the file."""


def describe(backend: StorageBackend, damage: Damage) -> str:
    named = [f"{backend.root}/{name} {fault}" for name, fault in sorted(damage.items())[:_MOST_NAMED]]
    more = len(damage) - len(named)
    return ", ".join([*named, f"and {more} more files are missing or damaged"] if more else named)


def damage_error(backend: StorageBackend, damage: Damage, run_id: str | None = None) -> DamageError:
    found = f"store: {describe(backend, damage)}."
    if run_id is None:
        return DamageError(f"{found} Repeat the run to rebuild what is lost.")
    return DamageError(
        f"{found} Repeat the run to rebuild what is lost: give the command of run {run_id} again. "
        "If evalray or the browser has changed since, that makes a new run from the stored answers, "
        f"and the old one stays damaged until you move */*{run_id}* out of the store."
    )


def keep_copy(backend: StorageBackend, name: str) -> None:
    copy = f"{SET_ASIDE}/{name}.{uuid.uuid4().hex[:8]}"
    with suppress(FileNotFoundError), backend.reading(name) as source, backend.writing(copy) as target:
        shutil.copyfileobj(source, target)


def set_aside(backend: StorageBackend, name: str) -> None:
    """A damaged file may hold answers that were paid for, and that a person can still get out."""
    keep_copy(backend, name)
    backend.delete([name])
