"""What a reader makes sure of, so that a damaged store never gives a smaller answer."""

from collections.abc import Collection, Iterable
from contextlib import suppress

from evalray.storage.damage import DAMAGED, Damage, DamageError, damage_error
from evalray.storage.files import read_footers
from evalray.storage.inspection import EVERYTHING, file_damage, lost_starts, run_damage
from evalray.storage.schemas import PACK_VIEWS
from evalray.storage.store import Store, TableFiles, run_of


class Soundness:
    """A run is inspected when it is first read, and again after a query has missed a file."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._sound: set[str] = set()  # runs
        self._starts: list[str] | None = None
        self._unsound_starts: dict[str, str] = {}
        self._packs: dict[tuple[str, str], tuple[list[str], Damage]] = {}  # by run and folder, with the listing
        self._seen: set[str] = set()  # compacted files

    def starts(self) -> list[str]:
        """With those that are lost, so that an older run never passes for the latest."""
        present = self._store.starts()
        if present != self._starts or self._unsound_starts:
            lost = lost_starts(self._store)
            unseen = set(present).difference(self._starts or ()).union(self._unsound_starts.keys() & present, lost)
            footers, damage = read_footers(self._store.backend, unseen, lambda _: EVERYTHING)
            if footers or self._starts is None:
                self._store.update_schema(footers)
            self._starts, self._unsound_starts = present, dict(damage)
        return sorted({*present, *self._unsound_starts})

    def require(self, views: Collection[str], run_id: str | None, starts: list[str]) -> set[str]:
        """Raise unless the runs that these views show are whole. Returns other runs' unsound files, to leave out."""
        every = self._store.run_ids(starts)
        shown = [run_id] if run_id else every[-1:]
        runs = every if any(view.startswith("all_") for view in views) else shown
        for run in reversed(runs):
            self._require_rows(run)
        unsound = set(self._unsound_starts)
        for folder in {PACK_VIEWS[view] for view in PACK_VIEWS.keys() & views}:
            # The views of packs cover the store, but joined to a run's table they give only that run's evidence.
            for run in runs if self._store.schema.tables.keys() & views else self._readable(every):
                unsound.update(self.require_evidence(run, folder))
        return unsound

    def _readable(self, runs: Iterable[str]) -> list[str]:
        readable = []
        for run in runs:
            with suppress(DamageError):
                self._require_rows(run)
                readable.append(run)
        return readable

    def _require_rows(self, run_id: str) -> None:
        starts = {name: fault for name, fault in self._unsound_starts.items() if run_of(name) == run_id}
        if damage := starts or (run_id not in self._sound and run_damage(self._store, run_id)):
            raise damage_error(self._store.backend, damage, run_id)
        self._sound.add(run_id)

    def require_evidence(self, run_id: str, folder: str) -> Damage:
        """Returns the unsound packs that the run can do without."""
        from evalray.storage.evidence import pack_damage, require_evidence  # a query does not wait for NumPy

        backend = self._store.backend
        names = backend.names(folder)
        if (known := self._packs.get((run_id, folder))) and known[0] == names:
            return known[1]
        damage = pack_damage(backend, folder)
        require_evidence(self._store, run_id, folder, damage)
        self._packs[run_id, folder] = names, damage
        return damage

    def vanished(self, sources: Iterable[TableFiles]) -> bool:
        """Whether a compacted file went since an earlier query. If so, the runs are inspected again."""
        found = {source.compacted: source.version for source in sources}
        if gone := {name for name, version in found.items() if not version} & self._seen:
            self.forget()
        self._seen = self._seen.union(name for name, version in found.items() if version) - gone
        return bool(gone)

    def forget(self) -> None:
        self._sound.clear()
        self._packs.clear()
        self._starts = None

    def look_inside(self, files: Collection[str]) -> None:
        """After an error that may come from damage deep in a file, which only reading it through can find."""
        damage = file_damage(self._store.backend, files, EVERYTHING)
        if inside := {name: fault for name, fault in damage.items() if fault == DAMAGED}:
            error = damage_error(self._store.backend, inside)
            raise DamageError(f"{error} If the same file is named after that, move it out of the store first.")
