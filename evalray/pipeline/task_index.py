"""A run's tasks by id, in little memory."""

import pickle
import tempfile
import weakref
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from threading import Lock
from typing import NamedTuple

from pydantic import JsonValue

from evalray.core.keys import content_key
from evalray.core.tasks import Task

_METADATA_IN_MEMORY = 16 << 20


class _PackedTask(NamedTuple):
    key: str
    pickled: bytes
    metadata_offset: int | None


class TaskIndex(Mapping[str, Task]):
    """Kept pickled: as objects, a sweep's tasks and their checks would take gigabytes.

    Metadata can be most of a file, so it waits in a temporary one.
    """

    def __init__(self) -> None:
        self._packed: dict[str, _PackedTask] = {}
        self._disputed: dict[str, set[str]] = defaultdict(set)
        self._file = tempfile.SpooledTemporaryFile(_METADATA_IN_MEMORY)  # noqa: SIM115 - closed with the index
        self._lock = Lock()
        weakref.finalize(self, self._file.close)

    def __getitem__(self, name: str) -> Task:
        packed = self._packed[name]
        task: Task = pickle.loads(packed.pickled)
        if packed.metadata_offset is not None:
            with self._lock:
                self._file.seek(packed.metadata_offset)
                task.metadata.update(pickle.load(self._file))
        return task

    def __contains__(self, name: object) -> bool:
        return name in self._packed

    def __iter__(self) -> Iterator[str]:
        return iter(self._packed)

    def __len__(self) -> int:
        return len(self._packed)

    def add(self, task: Task) -> None:
        key, offset = content_key(task), None
        if task.metadata:
            offset = self._file.seek(0, 2)
            self._file.write(pickle.dumps(task.metadata))
            task = task.model_copy(update={"metadata": {}})
        self._packed[task.id] = _PackedTask(key, pickle.dumps(task), offset)

    def merge_metadata(self, name: str, metadata: Mapping[str, JsonValue]) -> None:
        """Take in another row of the same task. A column in which two rows differ is about their answers."""
        if not metadata or (task := self[name]).metadata == metadata:
            return
        merged, disputed = dict(task.metadata), self._disputed[name]
        for header, value in metadata.items():
            if merged.get(header) in (None, ""):
                merged[header] = value
            elif value not in (None, "", merged[header]):
                disputed.add(header)
        agreed = {header: value for header, value in merged.items() if header not in disputed}
        if agreed != task.metadata:
            self.add(task.model_copy(update={"metadata": agreed}))

    def keep(self, names: Collection[str]) -> None:
        self._packed = {name: packed for name, packed in self._packed.items() if name in names}

    def content_keys(self) -> list[str]:
        return sorted(packed.key for packed in self._packed.values())
