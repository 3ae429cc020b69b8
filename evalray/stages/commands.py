"""What evalray gives to a command that a recipe adds."""

from collections.abc import Iterable, Sequence
from contextlib import AbstractAsyncContextManager
from pathlib import Path
from typing import Any, Protocol

from evalray.assets import Assets
from evalray.models import Models
from evalray.stages.context import SampleContext
from evalray.stages.recipe import Recipe


class RunSettings(Protocol):
    """A run's validated settings."""

    recipe: Recipe
    tasks: str | None
    models: tuple[str, ...]
    judge: str | None
    seed: int

    def connect(self) -> AbstractAsyncContextManager[tuple[Models, Assets]]:
        """For work that needs no store and no browser. Every call to a model is a new one."""


class Job(RunSettings, Protocol):
    def run(self) -> bool:
        """Run it as `evalray run` does, with a progress bar. Returns whether every sample has a result."""

    def query(self, sql: str) -> list[dict[str, Any]]:
        """After `run`: query the views of that run."""

    def sample_context(self, evidence: Iterable[str | None] = ()) -> AbstractAsyncContextManager[SampleContext]:
        """Models and a browser outside any sample. Their results are stored and reused. `evidence` is prefetched."""


class CommandContext(Protocol):
    def job(self, overrides: Sequence[str]) -> Job: ...

    def print(self, text: str) -> None:
        """Print a line, with control characters escaped."""

    def print_table(self, names: Sequence[str], rows: Iterable[Sequence[Any]]) -> None: ...

    def write_file(self, path: Path, data: bytes) -> Path:
        """Returns where it went: a file that holds something else is kept, and the new one gets another name."""
