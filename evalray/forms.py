"""Ask a person with a generated form, and describe a domain of your own. See docs/recipes/genui.md.

answers = evalray.forms.ask("Which seat?", {"free": ["3A", "7C"]}, model="NAME")
done = evalray.forms.carry_out("I am ada@example.com. Cancel a trip.", DOMAIN, model="NAME")
"""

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

from evalray.assets import Assets
from evalray.core.outcomes import HarnessFault, UsageError
from evalray.models import Model, Models
from evalray.pipeline.config import Config
from evalray.pipeline.overrides import load_config
from evalray.recipes.genui import catalog
from evalray.recipes.genui.database import Changes, Database, Refusal
from evalray.recipes.genui.domain import Domain, Errand
from evalray.recipes.genui.live import Person
from evalray.recipes.genui.recipe import with_forms
from evalray.recipes.genui.tool_agent import Question, ToolAgent

__all__ = ["Database", "Domain", "Done", "Errand", "HarnessFault", "Refusal", "UsageError", "ask", "carry_out"]

_T = TypeVar("_T")
_Show = Callable[[str], object]


@dataclass(frozen=True)
class Done:
    """If no action was accepted, `tool` is None, and `message` says why."""

    tool: str | None
    arguments: dict[str, JsonValue]
    result: JsonValue
    changes: Changes
    message: str | None


def _in_browser(address: str) -> None:
    print(f"The form is at {address}", file=sys.stderr)
    webbrowser.open(address)


def ask(
    question: str,
    records: object = None,
    *,
    model: str,
    show: _Show = _in_browser,
    timeout: float | None = None,
    **settings: object,
) -> JsonValue:
    """Have `model` write a form for the question and these records, show it, and return what the person submits."""
    config = load_config(["recipe=genui"], {"models": [model], **settings})
    given = () if records is None else (to_json(records, fallback=str).decode(),)

    async def work() -> str:
        async with _cast(config, None, show, timeout) as (_, person):
            return await person(Question("", question, given, ()))

    submission: JsonValue = json.loads(_wait_for(work()))
    return submission


def carry_out(
    request: str,
    domain: Domain | str,
    *,
    model: str,
    show: _Show = _in_browser,
    timeout: float | None = None,
    **settings: object,
) -> Done:
    """The whole task: queries, the form, and the action. A text for `domain` means what it does in `tasks=`."""
    config = load_config(["recipe=genui"], {"models": [model], **settings})
    opened = catalog.world_of(domain, config.seed) if isinstance(domain, Domain) else None
    return _carry_out(request, opened or catalog.open_world(str(domain), config.seed), config, show, timeout)


def _carry_out(request: str, world: catalog.World, config: Config, show: _Show, timeout: float | None) -> Done:
    async def work() -> ToolAgent:
        async with _cast(config, world.domain, show, timeout) as (model, person):
            recipe = with_forms(config.recipe)
            agent = ToolAgent(model, world, medium=recipe.medium, queries=recipe.queries)
            await agent.serve(request, person, recipe.rounds)
            return agent

    agent = _wait_for(work())
    last = agent.actions[-1] if agent.actions else None
    if last and last.refusal is None:
        return Done(last.call.tool, last.call.arguments, last.result, agent.db.changes(), None)
    refused = f"{last.call.tool} was refused: {last.refusal}" if last else None
    return Done(None, {}, None, {}, agent.parting or refused or "the agent took no action")


@asynccontextmanager
async def _cast(
    config: Config, domain: Domain | None, show: _Show, timeout: float | None
) -> AsyncIterator[tuple[Model, Person]]:
    """The Tool Agent's model, and the way to the person."""
    recipe = with_forms(config.recipe)
    if len(config.models) != 1 and not (recipe.tool_agent and recipe.coder):
        raise UsageError("A live form needs one model: set models=NAME.")
    models = Models(config.chats())
    agent, coder = (models.named(name or config.models[0]) for name in (recipe.tool_agent, recipe.coder))
    try:
        yield agent, Person(recipe.generate, coder, domain, Assets(config.assets), show, timeout)
    finally:
        await asyncio.gather(*(chat.close() for chat in models.chats.values()))


def _wait_for(work: Coroutine[Any, Any, _T]) -> _T:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:  # a notebook's own thread already runs an event loop
        with ThreadPoolExecutor(1) as thread:
            return thread.submit(asyncio.run, work).result()
    return asyncio.run(work)  # here, Ctrl-C ends the wait
