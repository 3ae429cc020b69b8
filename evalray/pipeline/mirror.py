"""The asset cache by way of the store, so that a node with no registry gets what any other has fetched."""

import shutil
import tarfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import pyarrow as pa

from evalray.assets import Assets
from evalray.assets.cache import Cache, default_root
from evalray.pipeline.config import Config
from evalray.pipeline.warming import warm_cache
from evalray.storage.store import Store


class MirroredCache(Cache):
    """It takes what it lacks from the store before it asks a registry, and publishes each entry that it uses."""

    def __init__(self, store: Store, root: Path | None = None) -> None:
        super().__init__(root or default_root())
        self._backend = store.backend
        self._shared: set[str] = set()

    def _name(self, section: str, key: str) -> str:
        return f"_assets/{section}/{self._folder(section, key).name}.tar.zst"

    def _miss_name(self, folder: Path) -> str:
        return f"_assets/{folder.parent.name}/{folder.name}.miss"

    def entry(self, section: str, key: str, fill: Callable[[Path], None]) -> Path:
        name = self._name(section, key)
        folder = super().entry(section, key, lambda draft: None if self._fetch(name, draft) else fill(draft))
        if name not in self._shared:
            self._publish(name, folder)
            self._shared.add(name)
        return folder

    def forget(self, section: str, key: str) -> None:
        super().forget(section, key)
        self._backend.delete([self._miss_name(self._folder(section, key))])

    def _stored_miss(self, folder: Path) -> bytes | None:
        if self._backend.stat(name := self._miss_name(folder)):
            return bytes(self._backend.read(name))
        if miss := super()._stored_miss(folder):  # an offline driver speaks for its nodes
            self._publish_miss(folder, miss)
        return miss

    def _store_miss(self, folder: Path, draft: Path, miss: bytes) -> None:
        super()._store_miss(folder, draft, miss)
        self._publish_miss(folder, miss)

    def _publish_miss(self, folder: Path, miss: bytes) -> None:
        with suppress(FileExistsError):
            self._backend.write(self._miss_name(folder), miss)

    def _fetch(self, name: str, draft: Path) -> bool:
        if not self._backend.stat(name):
            return False
        packed = pa.BufferReader(self._backend.read(name))
        try:
            with tarfile.open(fileobj=pa.CompressedInputStream(packed, "zstd"), mode="r|") as archive:
                for member in archive:
                    _unpack(archive, member, draft)
        except (tarfile.TarError, OSError) as error:
            if getattr(error, "errno", None):  # this machine's disk; Arrow's word for bad zstd has no number
                raise
            self._backend.delete([name])  # so that it is fetched and published again
            self._shared.discard(name)
            shutil.rmtree(draft)
            draft.mkdir()
            return False
        self._shared.add(name)
        return True

    def _publish(self, name: str, folder: Path) -> None:
        if self._backend.stat(name):
            return
        packed = pa.BufferOutputStream()
        with (
            pa.CompressedOutputStream(packed, "zstd") as stream,
            tarfile.open(fileobj=stream, mode="w|", dereference=True) as archive,
        ):
            for path in sorted(folder.iterdir()):
                archive.add(path, path.name)
        with suppress(FileExistsError):
            self._backend.write(name, packed.getvalue().to_pybytes())


def _unpack(archive: tarfile.TarFile, member: tarfile.TarInfo, folder: Path) -> None:
    """Only plain files and folders, and only below `folder`, whoever wrote the archive."""
    path = folder / member.name
    if member.name.startswith("/") or ".." in Path(member.name).parts or not (member.isfile() or member.isdir()):
        raise tarfile.TarError(f"it holds {member.name!r}")
    (path if member.isdir() else path.parent).mkdir(parents=True, exist_ok=True)
    if source := archive.extractfile(member):
        with path.open("wb") as file:
            shutil.copyfileobj(source, file)
        path.chmod(0o755 if member.mode & 0o100 else 0o644)


async def publish_assets(config: Config, store: Store) -> None:
    """Put in the store all that the run is known to need."""
    await warm_cache(config, Assets(config.assets, MirroredCache(store)))
