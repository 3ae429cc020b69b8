"""Generated answers whose stored stage is lost, put back from the rows that still hold them."""

import asyncio
import json
from collections.abc import Awaitable, Callable, Collection, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import chain, groupby
from typing import Any, TypeVar

from evalray.core.outcomes import HarnessFault
from evalray.core.record import Record
from evalray.core.samples import ModelCall
from evalray.models import Chat, Message, Models
from evalray.models.limits import CallUsage
from evalray.pipeline.config import Config
from evalray.pipeline.plan import Plan, SampleId
from evalray.pipeline.result_cache import ResultCache
from evalray.pipeline.store_cache import StoreCache
from evalray.stages.generate import Generator
from evalray.stages.recipe import Recipe
from evalray.storage.damage import DamageError
from evalray.storage.files import opened
from evalray.storage.store import Store, compacted_name, part_path, run_of, table_of

_R = TypeVar("_R", bound=Record)
_Row = dict[str, Any]
_SAMPLE_COLUMNS = ["model", "task_id", "sample"]
_SAVED_EVERY = 200  # samples


def _files(store: Store, run_id: str, table: str) -> list[str]:
    """Found without the commit, which may be damaged. A row that is there twice does no harm."""
    parts = (part_path(run_id, part) for part in store.part_names(run_id) if table_of(part) == table)
    return [compacted_name(table, run_id), *parts]


def _sample_id(row: _Row) -> SampleId:
    return row["model"], row["task_id"], row["sample"]


def _rows(store: Store, name: str, samples: Collection[SampleId] | None = None) -> Iterator[_Row]:
    """As many as can be read. The texts of other samples are not."""
    with suppress(FileNotFoundError, DamageError), opened(store.backend, name) as file:
        for group in range(file.num_row_groups):
            if samples is None:
                yield from file.read_row_group(group, use_threads=False).to_pylist()
                continue
            owners = file.read_row_group(group, _SAMPLE_COLUMNS, use_threads=False).to_pylist()
            if wanted := [at for at, owner in enumerate(owners) if _sample_id(owner) in samples]:
                yield from file.read_row_group(group, use_threads=False).take(wanted).to_pylist()


def _call(row: _Row) -> ModelCall:
    logprobs = row["logprobs"] and json.loads(row["logprobs"])
    parsed = {"model": row["called_model"], "parameters": json.loads(row["parameters"]), "logprobs": logprobs}
    return ModelCall.model_validate({name: row.get(name) for name in ModelCall.model_fields} | parsed)


def _replies(
    store: Store, run_id: str, settings: _Row, config: Config, samples: Collection[SampleId]
) -> Iterator[tuple[SampleId, list[ModelCall]]]:
    for name in _files(store, run_id, "model_calls"):
        for sample, rows in groupby(_rows(store, name, samples), _sample_id):
            yield sample, [_call(row) for row in rows if row["role"] == "generator"]
    # After a repair, `answers` holds the best version instead of the first.
    for name in () if settings["recipe"]["repair"] else _files(store, run_id, "answers"):
        for row in _rows(store, name, samples):
            reply = {column: row[column] for column in ("text", "reasoning", "finish_reason")}
            sent = config.endpoint(row["model"]).parameters
            yield (
                _sample_id(row),
                [ModelCall(role="generator", model=row["model"], parameters=sent, seconds=0, **reply)],
            )


def _settings(store: Store, run_id: str) -> _Row | None:
    starts = (name for name in reversed(store.starts()) if run_of(name) == run_id)
    return next((json.loads(row["config"]) for name in starts for row in _rows(store, name)), None)


def _asked_alike(store: Store, run_id: str, then: _Row, config: Config, plan: Plan) -> Callable[[SampleId], bool]:
    """Whether that other run sent the request for a sample that this one would send."""
    now = json.loads(config.storable())

    def request(settings: _Row, model: str) -> object:
        endpoints = [settings["endpoints"].get(name, {}) for name in ("default", model)]
        sent = [(endpoint.get("model"), endpoint.get("parameters") or {}) for endpoint in endpoints]
        return model in settings["models"], settings["recipe"].keys(), settings["recipe"]["generate"], sent

    models = {model for model in config.models if request(then, model) == request(now, model)}
    rows = chain.from_iterable(_rows(store, name) for name in _files(store, run_id, "tasks")) if models else ()
    tasks = {
        task.id
        for row in rows
        if (task := plan.tasks.get(row["task_id"]))
        and (task.prompt, task.system_prompt) == (row["prompt"], row["system_prompt"])
    }
    return lambda sample: sample[0] in models and sample[1] in tasks


async def _put_back(
    memory: ResultCache, chats: dict[str, Chat], messages: list[Message], sample: SampleId, calls: list[ModelCall]
) -> None:
    """Ask as the generator does, so that the keys are its own, but answer from the rows."""
    left = iter(calls)

    async def cached(stage: str, inputs: object, kind: type[_R], run: Callable[[], Awaitable[_R]], **_: bool) -> _R:
        call = next(left, None)

        async def salvaged() -> _R:
            if call is None:
                raise HarnessFault("no row holds this reply")
            return kind.model_validate({"calls": [call]})

        return await memory.cached(stage, inputs, kind, salvaged)

    with suppress(HarnessFault):
        await Models(chats, {}, cached, sample).subject.complete(messages, role="generator")


def salvage_answers(
    store: Store, run_id: str, others: Collection[str], config: Config, plan: Plan, left: Iterable[SampleId]
) -> None:
    """For the samples that are `left`, from this run's rows and from those of `others` that asked the same."""
    generator, asked = (
        config.recipe.generate,
        {sample for sample in left if sample[0] in config.models and sample[0] not in config.commands},
    )
    if not asked or type(generator) is not Generator or type(config.recipe) is not Recipe:
        return

    async def salvage() -> None:
        memory, chats = StoreCache(store), config.chats()
        sources = [(run_id, json.loads(config.storable()), asked)]
        for other in others:
            if settings := _settings(store, other):
                sources.append(
                    (other, settings, set(filter(_asked_alike(store, other, settings, config, plan), asked)))
                )
        replies = (each for run, settings, some in sources for each in _replies(store, run, settings, config, some))
        for count, (sample, calls) in enumerate(replies, 1):
            await _put_back(memory, chats, generator.messages(plan.tasks[sample[1]]), sample, calls)
            if count % _SAVED_EVERY == 0:
                await memory.save()
        await memory.save()

    with ThreadPoolExecutor(1) as thread:  # a notebook's own thread already runs an event loop
        thread.submit(asyncio.run, salvage()).result()


def salvage_spending(store: Store, run_id: str) -> Iterator[CallUsage]:
    """From the calls that the run's samples cite. A call that was reused counts as paid."""
    with suppress(DamageError):
        for name in store.sources(run_id, ["model_calls"])["model_calls"].names:
            for row in _rows(store, name):
                tokens = row["prompt_tokens"] or 0, row["completion_tokens"] or 0
                yield CallUsage(row["called_model"], row["role"], *tokens, row["cost"])
