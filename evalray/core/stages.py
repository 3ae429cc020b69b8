"""What all stages share. A recipe names each of its stages with `_target_`."""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import ClassVar, Literal

from evalray.core.code import plugin_digest
from evalray.core.record import Record
from evalray.core.tables import TableRow

Evidence = Callable[[str], bytes]
"""Gives a stored screenshot or DOM by its digest."""

Role = Literal["agent", "judge", "repairer"]


class Stage(Record):
    """A stage's fields are its settings. With its code, they are part of the key of each result."""

    version: ClassVar[int] = 1  # for a change that no code shows, as in a service that the stage calls
    tables: ClassVar[tuple[type[TableRow], ...]] = ()  # those that it adds rows to
    views_sql: ClassVar[str] = ""  # CREATE VIEW statements over the store's tables and views

    @cached_property
    def code(self) -> str | None:
        """Read once for each run, so that an edit during the run does not pass for the code that is running."""
        return plugin_digest(type(self))

    @property
    def kinds(self) -> object:
        return [(type(part).__module__, type(part).__qualname__, part.version, part.code) for part in self.parts()]

    @property
    def identity(self) -> object:
        return self.kinds, self.model_dump(mode="json", serialize_as_any=True)

    @property
    def roles(self) -> tuple[Role, ...]:
        """The roles that the user must fill for this stage to run."""
        return ()

    @property
    def optional_roles(self) -> tuple[Role, ...]:
        """Those that it uses if they are filled."""
        return ()

    @property
    def named_models(self) -> tuple[str, ...]:
        """The models that its own settings name."""
        return ()

    def parts(self) -> Iterator["Stage"]:
        """This stage, and those among its settings."""
        yield self
        for setting in (getattr(self, name) for name in type(self).model_fields):
            for each in setting.values() if isinstance(setting, dict) else [setting]:
                if isinstance(each, Stage):
                    yield from each.parts()
