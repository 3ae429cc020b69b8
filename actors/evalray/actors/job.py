"""A whole run, from its settings to a compacted store."""

import asyncio
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, closing, nullcontext
from pathlib import Path
from typing import Any

import ray

from evalray.actors.cluster import cores, embedded
from evalray.actors.driver import Driver, Progress
from evalray.actors.joining import address_of, joined, require_reachable
from evalray.actors.messages import WorkerConfig
from evalray.browser.executable import find_executable
from evalray.browser.fonts import installed_fonts
from evalray.core.code import rules_version
from evalray.core.outcomes import HarnessFault, UsageError
from evalray.models.address import worker_environment
from evalray.pipeline.addresses import pinned_addresses
from evalray.pipeline.config import Config
from evalray.pipeline.identity import run_identity
from evalray.pipeline.ledger import Ledger
from evalray.pipeline.mirror import publish_assets
from evalray.pipeline.node_checks import NodeRequirements
from evalray.pipeline.plan import Plan
from evalray.storage.reader import query
from evalray.storage.store import Store

Summary = list[dict[str, Any]]

_WITH_COLUMNS = (
    "SELECT count(*) FILTER (len(criteria) > 0) AS criteria, count(*) FILTER (prose_tests != '[]') AS prose_tests, "
    "count(*) FILTER (checklist != '[]') AS checklist FROM tasks"
)


def run_job(
    config: Config, plan: Plan, note: Callable[[str], None], watch: Callable[[Progress], None]
) -> tuple[Store, str, Summary]:
    """Returns the store, the run's id and its summary."""
    config.require_roles()
    if not any(map(config.rubric, plan.tasks.values())):
        recipe = config.recipe
        raise UsageError(
            f"No task has {recipe.judge.needs}, which recipe {recipe.name} needs. Give tasks= or another recipe."
        )
    browser = find_executable(config.browser.executable, visible=config.browser.visible).identity
    run_id = run_identity(config, plan, browser)
    address = None if ray.is_initialized() else address_of(config.cluster)
    if address:
        require_reachable(address)
    for text in plan.notes:
        note(text)
    store = Store.create(config.store)
    with store.writing(), pinned_addresses(config, store):
        ledger = Ledger(store, run_id)
        done = ledger.begin(config, plan)
        _note_untested(config, store, note)
        progress = Progress(len(plan.ids), len(done))
        if done:
            note(f"Resuming run {run_id}: {len(done)} of {len(plan.ids)} samples are done.")
        if left := len(plan.ids) - len(done):
            watch(progress)
            shared = bool(address) or ray.is_initialized()
            expected = NodeRequirements(run_id, browser, rules_version(), installed_fonts(), shared)
            with _cluster(address, min(config.workers or cores(), left)):
                mirrored = bool(address) or (shared and len(ray.nodes()) > 1)  # type: ignore[no-untyped-call]
                if mirrored and config.cluster.publish_assets:
                    _publish(config, store, note)
                variables = worker_environment(map(config.endpoint, config.called))
                setup = WorkerConfig(_portable(config), store, variables, expected, mirrored)
                Driver(setup, ledger, plan.queues(done), progress, note).run(watch)
        ledger.finish()
        return store, run_id, query(store, "FROM summary").to_pylist()  # while this is still the latest run


def _note_untested(config: Config, store: Store, note: Callable[[str], None]) -> None:
    if untested := config.recipe.bound_judge.untested(has_model=bool(config.judge)):
        [counts] = query(store, _WITH_COLUMNS).to_pylist()
        for column, remedy in untested.items():
            if counts.get(column):
                note(f"The `{column}` of {counts[column]} tasks are not tested, and not in the score. {remedy}")


def _cluster(address: str | None, workers: int) -> AbstractContextManager[None]:
    """A Ray that the caller has started is used, and left running."""
    return nullcontext() if ray.is_initialized() else joined(address) if address else embedded(workers)


def _publish(config: Config, store: Store, note: Callable[[str], None]) -> None:
    note("Putting the apps' libraries in the store, for nodes that have no registry.")
    loop = asyncio.new_event_loop()
    publishing = loop.create_task(publish_assets(config, store))
    with closing(loop), ThreadPoolExecutor(1) as thread:  # a notebook's own thread already runs an event loop
        try:
            thread.submit(loop.run_until_complete, publishing).result()
        except HarnessFault as fault:
            note(f"Not all of them could be had, so each node will try for itself: {fault}")
        finally:
            loop.call_soon_threadsafe(publishing.cancel)  # after Ctrl-C


def _portable(config: Config) -> Config:
    """Workers have another working folder. They read no input, and the store knows its whole path."""
    if os.sep not in (program := config.browser.executable or ""):
        return config
    browser = config.browser.model_copy(update={"executable": str(Path(program).expanduser().absolute())})
    return config.model_copy(update={"browser": browser})
