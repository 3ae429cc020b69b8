"""Where a command's output goes. It appears when it is whole, and replaces only that command's own, unchanged output.

The proof is a hidden receipt beside the output, `.NAME.evalray`, with the command and a digest of each thing written.
"""

import hashlib
import json
import os
import stat
import tempfile
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from evalray.core.keys import content_key
from evalray.core.outcomes import UsageError

_REMEDY = "Move or delete it, or choose another place."


class Destination:
    """Files or folders called `names` in `folder`. Making one refuses at once if anything is in their way.

    They replace all that the command last wrote under the same first name. Nothing is written in or over `inputs`.
    """

    def __init__(self, folder: Path, names: Sequence[str], command: str, inputs: Collection[Path] = ()) -> None:
        self._folder, self._names, self._command, self._inputs = folder, names, command, inputs
        self._receipt = folder / f".{names[0]}.evalray"
        with _writing_to(folder):
            self._replaced()

    @contextmanager
    def drafted(self) -> Iterator[Path]:
        """An empty folder to write `names` in. They move into place if the block ends without an error."""
        folder = self._folder
        made = [each for each in (folder, *folder.parents) if not each.exists()]
        try:
            with _writing_to(folder):
                folder.mkdir(parents=True, exist_ok=True)
                with tempfile.TemporaryDirectory(prefix=".evalray-", dir=folder) as scratch:
                    (draft := Path(scratch, "new")).mkdir()
                    yield draft
                    self._move_in(draft, Path(scratch))
        finally:
            for each in made:
                with suppress(OSError):  # it holds the output
                    each.rmdir()

    def _move_in(self, draft: Path, scratch: Path) -> None:
        digests = {name: _digest(draft / name, {}) for name in self._names}
        (receipt := scratch / "receipt").write_text(json.dumps({"command": self._command, "digests": digests}) + "\n")
        for at, path in enumerate(self._replaced()):  # again, since the work may have taken hours
            if path.is_dir() or path.name not in digests or (draft / path.name).is_dir():
                path.rename(scratch / f"old-{at}")
        for name in self._names:
            (draft / name).replace(self._folder / name)
        receipt.replace(self._receipt)

    def _earlier(self) -> dict[str, str]:
        """The digests of what this command wrote here."""
        if not os.path.lexists(self._receipt):
            return {}
        with suppress(ValueError):
            match json.loads(self._receipt.read_bytes()):
                case {"command": command, "digests": dict(digests)} if all(Path(it).name == it for it in digests):
                    return digests if command == self._command else {}
        raise UsageError(f"{self._receipt} exists, and is not a receipt of evalray's. {_REMEDY}")

    def _replaced(self) -> list[Path]:
        earlier = self._earlier()
        paths = [self._folder / name for name in dict.fromkeys([*self._names, *earlier])]
        for path in paths:
            if any(_lies_in(path, each) for each in self._inputs):
                raise UsageError(f"{path} is part of the input. Choose another name, so that nothing is lost.")
        present = list(filter(os.path.lexists, paths))
        for path in present:
            status = path.lstat()
            if stat.S_ISREG(status.st_mode) and not status.st_size:  # as mktemp leaves it
                continue
            if path.name not in earlier:
                raise UsageError(f"{path} exists, and is not known to be from `evalray {self._command}`. {_REMEDY}")
            if _digest(path, {}) != earlier[path.name]:
                raise UsageError(f"{path} has been changed since `evalray {self._command}` wrote it. {_REMEDY}")
        return present


@contextmanager
def drafted_file(path: Path, command: str, inputs: Collection[Path] = ()) -> Iterator[Path]:
    """The same for one file: it gives the path to write to."""
    if path.is_dir():
        raise UsageError(f"{path} cannot be written: it is a folder. Give a file's name.")
    with Destination(path.parent, [path.name], command, inputs).drafted() as draft:
        yield draft / path.name


def write_under_free_name(wanted: Path, data: bytes) -> Path:
    """For a name that evalray chooses. If another file has it, a number is added. Returns the path."""
    with _writing_to(wanted.parent):
        wanted.parent.mkdir(parents=True, exist_ok=True)
        path, numbers = wanted, count(2)
        while os.path.lexists(path):
            if path.is_file() and path.read_bytes() == data:
                return path
            path = wanted.with_stem(f"{wanted.stem}-{next(numbers)}")
        with path.open("xb") as file:
            file.write(data)
    return path


@contextmanager
def _writing_to(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise UsageError(f"{folder} cannot be written to: {error.strerror or error}. Choose another place.") from error


def _lies_in(path: Path, source: Path) -> bool:
    real = Path(os.path.realpath(path))
    return source.exists() and any(each.exists() and each.samefile(source) for each in (real, *real.parents))


def _digest(path: Path, known: dict[int, str]) -> str:
    """Of a file's bytes, or of all that a folder holds. `known` is by inode: apps share libraries by hard links."""
    status = path.lstat()
    if stat.S_ISDIR(status.st_mode):
        return content_key([(os.fsencode(each.name), _digest(each, known)) for each in sorted(path.iterdir())])
    if not stat.S_ISREG(status.st_mode):
        return "a link or a device"
    if status.st_ino not in known:
        with path.open("rb") as file:
            known[status.st_ino] = hashlib.file_digest(file, "sha256").hexdigest()
    return known[status.st_ino]
