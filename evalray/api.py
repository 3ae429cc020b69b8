"""evalray from Python. Each function does what the command of the same name does.

    run = evalray.api.run("recipe=checks", tasks="tasks.jsonl", responses="answers.jsonl")
    evalray.api.sql(run.store, "SELECT model, avg(score) FROM samples GROUP BY model")

Heavy modules are imported where they are used, so that a query does not wait for Ray.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from os import PathLike, fspath
from pathlib import Path
from typing import TYPE_CHECKING, Any

from evalray.core.outcomes import HarnessFault, UsageError

if TYPE_CHECKING:
    import pyarrow as pa

    from evalray.actors.driver import Progress
    from evalray.analysis.audit import Audit
    from evalray.pipeline.config import Config

__all__ = ["HarnessFault", "Run", "UsageError", "assets", "run", "sql"]


@dataclass(frozen=True)
class Run:
    id: str
    store: Path | str  # a folder, or an s3:// address
    summary: list[dict[str, Any]]  # the rows of the `summary` view

    @property
    def complete(self) -> bool:
        """False if any sample is still `pending` or a `harness_fault`. Running again retries those."""
        return not any(row["pending"] or row["harness_faults"] for row in self.summary)

    @property
    def tested(self) -> bool:
        """Whether any sample has a score."""
        return any(row["scored"] or row["failed"] for row in self.summary)


def run(*overrides: str, **settings: object) -> Run:
    """Evaluate, or resume evaluating. Takes Hydra overrides, keyword settings or both."""
    import logging

    return _run(_config(overrides, settings), logging.getLogger("evalray").warning, lambda _: None)


def sql(store: str | PathLike[str], query: str, parameters: Sequence[object] = ()) -> "pa.Table":
    """Query a store's views. `parameters` fill the query's `?` marks."""
    from evalray.storage import reader
    from evalray.storage.store import Store

    return reader.query(Store(fspath(store)), query, parameters)


def assets(*overrides: str, **settings: object) -> dict[str, str]:
    """Cache all that a run with these settings needs. Returns where each address is answered from."""
    import asyncio
    from concurrent.futures import ThreadPoolExecutor

    from evalray.pipeline.warming import warm_cache

    config = _config(overrides, settings)
    with ThreadPoolExecutor(1) as thread:  # a notebook's own thread already runs an event loop
        return thread.submit(asyncio.run, warm_cache(config)).result()


def _config(overrides: Sequence[str], settings: Mapping[str, object]) -> "Config":
    from evalray.pipeline.overrides import load_config

    return load_config(overrides, settings)


def _run(config: "Config", note: Callable[[str], None], watch: "Callable[[Progress], None]") -> Run:
    from evalray.actors.job import run_job
    from evalray.pipeline.plan import FilePlan

    store, run_id, summary = run_job(config, FilePlan(config), note, watch)
    return Run(run_id, store.root, summary)


def _audit(config: "Config", note: Callable[[str], None], watch: "Callable[[Progress], None]") -> "Audit":
    from evalray.actors.job import run_job
    from evalray.analysis.audit import audit, subjects
    from evalray.pipeline.plan import Plan

    # A store of its own, so that the user's latest run stays the latest.
    if "://" in config.store:
        raise UsageError("An audit writes its lists to a folder. Give it a store= on a disk.")
    apart = config.model_copy(update={"store": f"{config.store.rstrip('/')}/audit"})
    return audit(*subjects(config), lambda samples: run_job(apart, Plan(samples), note, watch)[0])
