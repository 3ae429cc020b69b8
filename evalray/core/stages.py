"""What all stages share. A recipe names each of its stages with `_target_`."""

from collections.abc import Callable
from typing import ClassVar

from evalray.core.record import Record

Evidence = Callable[[str], bytes]
"""Gives a stored screenshot or DOM by its digest."""


class Stage(Record):
    """A stage's fields are its settings. With its version, they are part of the key of each result."""

    version: ClassVar[int] = 1

    @property
    def identity(self) -> object:
        return type(self).__name__, self.version, self.model_dump(mode="json")
