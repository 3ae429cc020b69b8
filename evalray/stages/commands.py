"""What evalray gives to a command that a recipe adds."""

from collections.abc import Iterable, Sequence
from contextlib import AbstractAsyncContextManager
from typing import Any, Protocol

from evalray.stages.context import SampleContext
from evalray.stages.recipe import Recipe


class Job(Protocol):
    """A run's validated settings, and the ways to use them."""

    recipe: Recipe
    tasks: str | None
    models: tuple[str, ...]
    judge: str | None
    seed: int

    def run(self) -> bool:
        """Run it as `evalray run` does, with a progress bar. Returns whether every sample has a result."""

    def query(self, sql: str) -> list[dict[str, Any]]:
        """After `run`: query the views of that run."""

    def sample_context(self) -> AbstractAsyncContextManager[SampleContext]:
        """Models and a browser outside any sample. Their results are stored and reused."""


class CommandContext(Protocol):
    def job(self, overrides: Sequence[str]) -> Job: ...

    def print(self, text: str) -> None:
        """Print a line, with control characters escaped."""

    def print_table(self, names: Sequence[str], rows: Iterable[Sequence[Any]]) -> None: ...
