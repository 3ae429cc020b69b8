"""Unpacks a package that a stranger may have published."""

import shutil
import tarfile
import zlib
from pathlib import Path

from evalray.assets.asset import Unavailable

MAX_UNPACKED_BYTES = 512 * 2**20
MAX_MEMBERS = 100_000
_MAX_PATH_BYTES = 240


def unpack(archive: Path, target: Path) -> list[str]:
    """Write the regular files under `target` and return their paths. Links, devices and modes are dropped."""
    paths: set[str] = set()
    size = 0
    try:
        with tarfile.open(archive, "r:gz") as tar:
            for count, member in enumerate(tar, start=1):
                size += member.size
                if size > MAX_UNPACKED_BYTES or count > MAX_MEMBERS:
                    raise Unavailable(f"{archive.name} is over {MAX_UNPACKED_BYTES:,} bytes or {MAX_MEMBERS:,} files")
                path = _inner_path(member.name)
                if path and member.isfile() and (content := tar.extractfile(member)):
                    (target / path).parent.mkdir(parents=True, exist_ok=True)
                    with (target / path).open("wb") as file:
                        shutil.copyfileobj(content, file)
                    paths.add(path)
    except (tarfile.TarError, zlib.error, EOFError) as error:
        raise Unavailable(f"{archive.name} is damaged: {error}") from error
    except (FileExistsError, IsADirectoryError, NotADirectoryError) as error:
        raise Unavailable(f"{archive.name} has a file and a folder of the same name") from error
    return sorted(paths)


def _inner_path(name: str) -> str | None:
    """The path below the archive's one top folder, unless it could lead elsewhere."""
    parts = [part for part in name.split("/") if part not in ("", ".")]
    path = "/".join(parts[1:])
    if name.startswith("/") or ".." in parts or "\\" in name or not name.isprintable():
        return None
    return path if len(path.encode()) <= _MAX_PATH_BYTES else None
