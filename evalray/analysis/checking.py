"""One app through a recipe in this process, with no Ray and no store."""

import asyncio
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from evalray.analysis.story import Row, Story
from evalray.core.origins import origin_of
from evalray.core.outcomes import Outcome, UsageError
from evalray.core.record import well_formed
from evalray.core.samples import Sample
from evalray.core.tasks import Task
from evalray.formats.targets import allowed_origins, read_target
from evalray.pipeline.evaluation import Evaluation, Result
from evalray.pipeline.node_checks import WebGLCheck
from evalray.pipeline.overrides import load_config
from evalray.pipeline.result_cache import MemoryCache
from evalray.pipeline.rows import result_rows, task_row
from evalray.pipeline.specs import with_specs

_OF_A_RUN = ("store", "tasks", "responses", "models", "samples", "limit", "workers", "cluster", "columns", "commands")


class Checker:
    """Its browser stays open from one check to the next, until `close`."""

    def __init__(self, overrides: Sequence[str] = (), allow: Sequence[str] = ()) -> None:
        self._allowed = allowed_origins(allow)
        for key in (override.lstrip("+").partition("=")[0] for override in overrides if "=" in override):
            if key.partition(".")[0] in _OF_A_RUN:
                raise UsageError(f"{key}= is a setting of `evalray run`. A check takes one app, and keeps no store.")
        self._config = load_config(overrides)
        self._config.require_roles()
        self._evaluation = Evaluation(self._config, MemoryCache())
        self._webgl_check = WebGLCheck()

    async def __call__(self, target: str, prompt: str | None = None) -> Story:
        answer = read_target(target, self._allowed)
        name = "app" if answer.address else Path(target).resolve().stem
        task = Task(id=well_formed(name), prompt=well_formed(prompt) if prompt else None)
        if self._config.tests:
            [task] = await asyncio.to_thread(with_specs, self._config, {task.id: task}, [])
        result = await self._evaluation(Sample(model=well_formed(target), task=task, answer=answer))
        if answer.address and result.outcome is Outcome.HARNESS_FAULT and not result.attempt.app:
            raise UsageError(result.attempt.reason)  # nothing is there to check
        if (app := result.attempt.app) and any(b"canvas" in body.lower() for body in app.source.values()):
            await self._webgl_check(self._evaluation.pool, self._evaluation.assets)  # or the app would get the blame
        return _story(result)

    def screenshot(self, digest: str) -> bytes:
        return self._evaluation.memory.evidence(digest)

    async def close(self) -> None:
        await self._evaluation.close()


def _story(result: Result) -> Story:
    """As a store would tell it."""
    details: dict[str, list[Row]] = defaultdict(list)
    details.update({table: list(map(dict, rows)) for table, rows in result_rows([result]).items()})
    (sample,), trace = details.pop("samples"), result.attempt.trace
    for table in ("built_files", "measurements", "model_calls"):
        details.pop(table, None)
    if result.sample.answer and result.sample.answer.address and not sample["reason"]:
        calls = (
            row for row in details["requests"] if row["source"] == "unavailable" and row["kind"] in ("Fetch", "XHR")
        )
        if origins := sorted({origin_of(row["url"]) for row in calls}):
            sample["reason"] = f"The page could not reach {', '.join(origins[:5])}. --allow lets it reach an origin."
    kinds = [kind.model_dump() for kind in trace.kinds.values()] if trace else []
    return Story(
        {"real_time": None} | sample, dict(task_row(result.sample.task)), {"finding_kinds": kinds}, details, []
    )
