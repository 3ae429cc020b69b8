"""A project in a zip file. Nothing of it is written to disk here."""

import copy
import re
import stat
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from evalray.core.outcomes import UsageError
from evalray.formats.app_files import NOT_SOURCE, as_utf8, check_size
from evalray.formats.messages import at, shown
from evalray.formats.streams import zstd_reader

MAX_FILES = 10_000
_LITTER = {*NOT_SOURCE, "__MACOSX", ".DS_Store"}
_PARTS = ("src", "app", "pages", "public")
_ENCRYPTED, _NAMES_IN_UTF8 = 0x1, 0x800
_ZSTANDARD = 93


def is_zip(path: Path) -> bool:
    return path.suffix.lower() == ".zip"


@contextmanager
def open_zip(path: Path) -> Iterator[zipfile.ZipFile]:
    with at(str(path)):
        try:
            with zipfile.ZipFile(path) as archive:
                yield archive
        except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError, RecursionError) as error:
            raise UsageError(f"this is not a zip file, or it is damaged ({error}).") from None


def read_zip(path: Path) -> dict[str, bytes]:
    with open_zip(path) as archive:
        members = _members(archive)
        files = {name: as_utf8(read_member(archive, members[name]), Path(name)) for name in sorted(members)}
    tops = {name.partition("/")[0] if "/" in name else "" for name in files}
    top = tops.pop() if len(tops) == 1 else ""  # the folder that was zipped
    return {name.removeprefix(f"{top}/"): data for name, data in files.items()} if top not in _PARTS else files


def _members(archive: zipfile.ZipFile) -> dict[str, zipfile.ZipInfo]:
    members = {}
    for member in archive.infolist():
        name = _name(member)
        parts = [part for part in name.split("/") if part not in ("", ".")]
        if ".." in parts or re.match(r"/|[A-Za-z]:/", name):
            raise UsageError(f"the path {shown(name)} leads out of the project. Zip the project's folder alone.")
        if parts and not (name.endswith("/") or _LITTER & set(parts) or stat.S_ISLNK(member.external_attr >> 16)):
            members["/".join(parts)] = member
    if not members:
        raise UsageError("it holds no file of a project.")
    if len(members) > MAX_FILES:
        raise UsageError(f"it holds {len(members):,} files, and the limit is {MAX_FILES:,}.")
    if table := next((name for name in members if name.endswith((".jsonl", ".parquet")) and "/" not in name), None):
        raise UsageError(f"a zip file is one project, but this one holds the table {shown(table)}. Unpack it.")
    check_size(sum(member.file_size for member in members.values()))
    return members


def _name(member: zipfile.ZipInfo) -> str:
    """Many programs write names in UTF-8 without saying so, and some with backslashes."""
    name = member.filename
    if not member.flag_bits & _NAMES_IN_UTF8:
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    return name.replace("\\", "/")


def read_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    """Never more than the size that it declares. Only Deflate and Zstandard can be stopped there."""
    if member.flag_bits & _ENCRYPTED:
        raise UsageError("it has a password. Zip it again without one.")
    if member.compress_type == _ZSTANDARD:
        return _read_zstandard(archive, member)
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise UsageError("it is not compressed with Deflate, the usual method. Zip it again.")
    with archive.open(member) as file:
        return file.read(member.file_size + 1)


def _read_zstandard(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    """zipfile learns this method in Python 3.14, so it is asked for the bytes as they are stored."""
    stored = copy.copy(member)
    stored.compress_type, stored.file_size = zipfile.ZIP_STORED, member.compress_size
    del stored.CRC  # which is that of the inflated bytes
    with archive.open(stored) as file:
        data = zstd_reader(file).read(member.file_size)
    if zlib.crc32(data) != member.CRC:
        raise zipfile.BadZipFile(f"bad checksum for {member.filename}")
    return data
