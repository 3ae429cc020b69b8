"""A file's text, decompressed and within limits."""

import codecs
import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, TextIO, cast

from evalray.core.outcomes import UsageError
from evalray.formats.messages import at

ROW_LIMIT = 128 * 2**20
# Real answers inflate about 5 times. The allowance is for files of answers that are nearly all the same.
INFLATION_LIMIT = 200
INFLATION_ALLOWANCE = 2**30
_COMPRESSED = (".gz", ".zst", ".zstd")


def uncompressed(path: Path) -> Path:
    """The name without `.gz` or `.zst`."""
    return path.with_suffix("") if path.suffix.lower() in _COMPRESSED else path


def file_ending(path: Path) -> str:
    return uncompressed(path).suffix.lower()


def check_inflation(inflated: int, compressed: int) -> None:
    if inflated > max(INFLATION_ALLOWANCE, INFLATION_LIMIT * compressed):
        raise UsageError(
            f"it inflates past {INFLATION_ALLOWANCE >> 30} GiB and {INFLATION_LIMIT} times its size, which is the "
            "limit. If you trust it, decompress it first."
        )


def zstd_reader(file: IO[bytes]) -> io.BufferedReader:
    import pyarrow  # here, as importing it takes longer than reading most text files

    return io.BufferedReader(pyarrow.CompressedInputStream(file, "zstd"))


class _Limited(io.BufferedIOBase):
    """Counts what is read, so that no parser is handed more than the limits allow."""

    def __init__(self, path: Path, file: IO[bytes], content: io.BufferedIOBase) -> None:
        self._path, self._file, self._content = path, file, content
        self._total = 0
        self.row_bytes = 0
        self.newlines = 0

    def readable(self) -> bool:
        return True

    def read1(self, size: int = -1) -> bytes:
        data = self._content.read1(size)
        self._total += len(data)
        self.row_bytes += len(data)
        self.newlines += data.count(b"\n")
        if self.row_bytes > ROW_LIMIT:
            raise UsageError(
                f"{self._path}: a row holds more than {ROW_LIMIT >> 20} MiB, which is the limit. "
                "If one JSON object wraps all the rows, save them as JSON Lines, or an Inspect log as .eval."
            )
        if self._total > INFLATION_ALLOWANCE:
            with at(str(self._path)):
                check_inflation(self._total, self._file.tell())
        return data


def end_row(file: TextIO) -> None:
    """Start the count towards `ROW_LIMIT` again."""
    cast(_Limited, file.buffer).row_bytes = 0


@contextmanager
def open_text(path: Path, newline: str | None) -> Iterator[TextIO]:
    with path.open("rb") as file:
        ending = path.suffix.lower()
        content = (
            gzip.GzipFile(fileobj=file) if ending == ".gz" else zstd_reader(file) if ending in _COMPRESSED else file
        )
        limited = _Limited(path, file, content)
        try:
            encoding = "utf-16" if content.peek(2)[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE) else "utf-8-sig"
            yield io.TextIOWrapper(cast(IO[bytes], limited), encoding, "surrogatepass", newline)
        except UnicodeDecodeError as error:
            line = 1 + limited.newlines - error.object.count(b"\n", error.start)
            raise UsageError(f"{path}:{line}: the text is not UTF-8. Save the file as UTF-8.") from None
        except (EOFError, zlib.error) as error:
            raise UsageError(f"{path}: the file is damaged or cut short ({error}). Copy it again.") from None
