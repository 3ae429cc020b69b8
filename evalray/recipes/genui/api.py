"""A form for a real person: what `evalray.forms` and `evalray form` do."""

import asyncio
import json
import sys
import webbrowser
from collections.abc import AsyncIterator, Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

from pydantic import JsonValue
from pydantic_core import to_json

from evalray.judging import Model
from evalray.recipes import RunSettings, UsageError
from evalray.recipes.genui import catalog
from evalray.recipes.genui.database import Changes
from evalray.recipes.genui.domain import Domain
from evalray.recipes.genui.live import LiveChannel
from evalray.recipes.genui.recipe import with_forms
from evalray.recipes.genui.tool_agent import Question, ToolAgent

_T = TypeVar("_T")
Show = Callable[[str], object]


@dataclass(frozen=True)
class Done:
    """If no action was accepted, `tool` is None, and `message` says why."""

    tool: str | None
    arguments: dict[str, JsonValue]
    result: JsonValue
    changes: Changes
    message: str | None


def open_in_browser(address: str) -> None:
    print(f"The form is at {address}", file=sys.stderr)
    webbrowser.open(address)


def ask(settings: RunSettings, question: str, records: object, show: Show, timeout: float | None) -> JsonValue:
    given = () if records is None else (to_json(records, fallback=str).decode(),)

    async def work() -> str:
        async with _connect(settings, None, show, timeout) as (_, channel):
            return await channel(Question("", question, given, ()))

    submission: JsonValue = json.loads(_run_blocking(work()))
    return submission


def carry_out(settings: RunSettings, request: str, domain: Domain | str, show: Show, timeout: float | None) -> Done:
    seed = settings.seed
    env = (
        catalog.environment_of(domain, seed)
        if isinstance(domain, Domain)
        else catalog.open_environment(str(domain), seed)
    )

    async def work() -> ToolAgent:
        async with _connect(settings, env.domain, show, timeout) as (model, channel):
            recipe = with_forms(settings.recipe)
            agent = ToolAgent(model, env, medium=recipe.medium, queries=recipe.queries)
            await agent.serve(request, channel, recipe.rounds)
            return agent

    agent = _run_blocking(work())
    last = agent.actions[-1] if agent.actions else None
    if last and last.refusal is None:
        return Done(last.call.tool, last.call.arguments, last.result, agent.db.changes(), None)
    refused = f"{last.call.tool} was refused: {last.refusal}" if last else None
    return Done(None, {}, None, {}, agent.stop_message or refused or "the agent took no action")


@asynccontextmanager
async def _connect(
    settings: RunSettings, domain: Domain | None, show: Show, timeout: float | None
) -> AsyncIterator[tuple[Model, LiveChannel]]:
    """The Tool Agent's model, and the way to the person."""
    recipe = with_forms(settings.recipe)
    if len(settings.models) != 1 and not (recipe.tool_agent and recipe.coder):
        raise UsageError("A live form needs one model: set models=NAME.")
    async with settings.connect() as (models, assets):
        agent, coder = (models.named(name or settings.models[0]) for name in (recipe.tool_agent, recipe.coder))
        yield agent, LiveChannel(recipe.generate, coder, domain, assets, show, timeout)


def _run_blocking(work: Coroutine[Any, Any, _T]) -> _T:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:  # a notebook's own thread already runs an event loop
        with ThreadPoolExecutor(1) as thread:
            return thread.submit(asyncio.run, work).result()
    return asyncio.run(work)  # here, Ctrl-C ends the wait
