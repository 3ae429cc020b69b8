"""Where a store's files are: a folder or a bucket. Names are relative, with `/` between their parts."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import IO, NamedTuple

from evalray.core.outcomes import UsageError

ANY = "*"  # as a version: whatever is there, or nothing


class StoreError(UsageError):
    """The store cannot be used now. This stops the run, and is never a sample's outcome."""


class Stat(NamedTuple):
    version: str
    modified: float  # by the clock of the disk or the server


class StorageBackend(ABC):
    """Files appear whole or not at all. Every failure but a missing or an existing file is a StoreError."""

    root: Path | str

    def names(self, folder: str) -> list[str]:
        """The files directly in a folder, in order, without hidden ones."""
        return sorted(self.listing(folder))

    @abstractmethod
    def listing(self, folder: str) -> dict[str, Stat]:
        """The same files, each with its version."""

    @abstractmethod
    def folders(self, folder: str) -> list[str]:
        """The folders directly in a folder, in order."""

    @abstractmethod
    def holds(self, folder: str) -> bool:
        """Whether anything has this name or is below it."""

    @abstractmethod
    def stat(self, name: str) -> Stat | None: ...

    @abstractmethod
    def reading(self, name: str) -> AbstractContextManager[IO[bytes]]: ...

    @abstractmethod
    def writing(self, name: str, *, over: str | None = None) -> AbstractContextManager[IO[bytes]]:
        """A FileExistsError, unless the file is absent or, given `over`, has that version."""

    @abstractmethod
    def delete(self, names: Iterable[str]) -> None: ...

    def locked(self) -> AbstractContextManager[bool]:
        """Keep out a second writer where the system can. Gives whether it does so for this machine's processes."""
        return nullcontext(False)

    def sweep(self, folders: Iterable[str]) -> None:  # noqa: B027 - a bucket shows no half-written file
        """Remove the half-written files of killed processes."""

    def read(self, name: str) -> bytes:
        with self.reading(name) as file:
            return file.read()

    def write(self, name: str, data: bytes, *, over: str | None = None) -> None:
        with self.writing(name, over=over) as file:
            file.write(data)
