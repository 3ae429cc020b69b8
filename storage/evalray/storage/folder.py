"""A store's files on a local or a shared disk."""

import fcntl
import os
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from evalray.core.outcomes import UsageError
from evalray.core.record import well_formed
from evalray.storage.backend import ANY, Stat, StorageBackend, StoreError

_DRAFT = ".draft"


class Folder(StorageBackend):
    root: Path

    def __init__(self, location: str | Path) -> None:
        self.root = Path(os.path.expanduser(location)).absolute()  # noqa: PTH111 - Path's raises for an unknown user
        if "\\" in (text := str(self.root)) or well_formed(text) != text:
            raise UsageError(f"store: {text!r} has a backslash or is not UTF-8, so DuckDB fails on it. Choose another.")

    @contextmanager
    def _readable(self, name: str) -> Iterator[None]:
        try:
            yield
        except (FileNotFoundError, NotADirectoryError):
            raise FileNotFoundError(self.root / name) from None
        except OSError as error:
            raise StoreError(f"store: {self.root / name} cannot be read: {error.strerror or error}.") from error

    def _unwritable(self, error: OSError) -> StoreError:
        return StoreError(
            f"store: {self.root} cannot be written to: {error.strerror or error}. "
            "What was saved is whole. Fix that, and repeat the command."
        )

    def _entries(self, folder: str, *, folders: bool) -> list[str]:
        with suppress(FileNotFoundError), self._readable(folder), os.scandir(self.root / folder) as entries:
            return sorted(
                entry.name for entry in entries if not entry.name.startswith(".") and entry.is_dir() == folders
            )
        return []

    def names(self, folder: str) -> list[str]:
        return self._entries(folder, folders=False)

    def listing(self, folder: str) -> dict[str, Stat]:
        return {name: stat for name in self.names(folder) if (stat := self.stat(f"{folder}/{name}"))}

    def folders(self, folder: str) -> list[str]:
        return self._entries(folder, folders=True)

    def holds(self, folder: str) -> bool:
        return self.stat(folder) is not None

    def stat(self, name: str) -> Stat | None:
        with suppress(FileNotFoundError), self._readable(name):
            found = (self.root / name).stat()
            return Stat(f"{found.st_ino}-{found.st_mtime_ns}-{found.st_size}", found.st_mtime)
        return None

    @contextmanager
    def reading(self, name: str) -> Iterator[IO[bytes]]:
        with self._readable(name), (self.root / name).open("rb") as file:
            yield file

    @contextmanager
    def writing(self, name: str, *, over: str | None = None) -> Iterator[IO[bytes]]:
        path = self.root / name
        draft = path.with_name(f".{uuid.uuid4().hex}{_DRAFT}")
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with draft.open("wb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            self._publish(draft, name, over)
        except OSError as error:
            if isinstance(error, FileExistsError) and path.exists():
                raise
            raise self._unwritable(error) from error
        finally:
            with suppress(OSError):
                draft.unlink()

    def _publish(self, draft: Path, name: str, over: str | None) -> None:
        path = self.root / name
        if over is None:
            try:
                os.link(draft, path)
            except FileExistsError:
                if not draft.samefile(path):  # NFS sends a request again when the reply was lost
                    raise
        elif over == ANY or ((now := self.stat(name)) and now.version == over):
            draft.replace(path)
        else:
            raise FileExistsError(path)
        if over != ANY:  # what it replaces may be deleted next, so its name must outlast a power cut
            with suppress(OSError):
                folder = os.open(path.parent, os.O_RDONLY)
                try:
                    os.fsync(folder)
                finally:
                    os.close(folder)

    def delete(self, names: Iterable[str]) -> None:
        try:
            for name in names:
                (self.root / name).unlink(missing_ok=True)
        except OSError as error:
            raise self._unwritable(error) from error

    @contextmanager
    def locked(self) -> Iterator[bool]:
        try:
            lock = (self.root / ".lock").open("a")  # not emptied, as it may be the user's own
        except OSError as error:
            raise self._unwritable(error) from error
        with lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                held = True
            except BlockingIOError:
                raise UsageError(
                    f"Another run is writing to {self.root}. Wait for it, or choose another store=."
                ) from None
            except OSError:  # a shared disk that is mounted without locks
                held = False
            yield held

    def sweep(self, folders: Iterable[str]) -> None:
        drafts = (draft for name in folders for draft in (self.root / name).rglob(f".{'[0-9a-f]' * 32}{_DRAFT}"))
        self.delete(str(draft.relative_to(self.root)) for draft in drafts)
