"""The pipeline and the terminal, as a recipe's own command sees them."""

from collections.abc import AsyncIterator, Iterable, Sequence
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

from evalray import api
from evalray.cli.output import print_table, printable
from evalray.cli.progress import Bar
from evalray.core.samples import Sample
from evalray.core.tasks import Task
from evalray.formats.destination import write_under_free_name
from evalray.pipeline.config import Config
from evalray.pipeline.evaluation import Evaluation
from evalray.pipeline.overrides import load_config
from evalray.pipeline.run_settings import LoadedSettings
from evalray.pipeline.store_cache import StoreCache
from evalray.stages.commands import CommandContext, Job
from evalray.stages.context import SampleContext
from evalray.storage.reader import Reader
from evalray.storage.store import Store


class Terminal(CommandContext):
    def job(self, overrides: Sequence[str]) -> Job:
        return _Job(load_config(overrides), self)

    def print(self, text: str) -> None:
        print(printable(text), flush=True)

    def print_table(self, names: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
        print_table(names, rows)

    def write_file(self, path: Path, data: bytes) -> Path:
        return write_under_free_name(path, data)


class _Job(LoadedSettings, Job):
    def __init__(self, config: Config, terminal: Terminal) -> None:
        super().__init__(config)
        self._terminal = terminal

    def run(self) -> bool:
        with Bar() as bar:
            self._run = api._run(self._config, self._terminal.print, bar.watch)
        return self._run.complete

    def query(self, sql: str) -> list[dict[str, Any]]:
        with Reader(Store(self._config.store), self._run.id) as reader:
            rows: list[dict[str, Any]] = reader.query(sql).to_pylist()
        return rows

    @asynccontextmanager
    async def sample_context(self, evidence: Iterable[str | None] = ()) -> AsyncIterator[SampleContext]:
        store = Store(self._config.store)
        evaluation = Evaluation(self._config, StoreCache(store))
        with store.writing():
            try:
                await evaluation.memory.recall(evidence)
                yield evaluation.context(Sample(model="", task=Task(id="audit")))
            finally:
                await evaluation.memory.save()
                await evaluation.close()
