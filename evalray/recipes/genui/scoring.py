"""Whether the agent did what the user wanted, read from the database."""

from collections.abc import Sequence
from typing import ClassVar, Literal

from pydantic_core import to_json

from evalray.judging import Judge, Task
from evalray.recipes import Record
from evalray.recipes.genui import comparison
from evalray.recipes.genui.catalog import Environment
from evalray.recipes.genui.database import Database, Refusal
from evalray.recipes.genui.domain import Domain
from evalray.recipes.genui.scenarios import Call, ScenarioTask
from evalray.recipes.genui.tool_agent import ToolAction

Failure = Literal["no_valid_interaction", "wrong_tool", "wrong_arguments"]


class Score(Record):
    failure: Failure | None
    lenient: bool
    difference: tuple[comparison.FieldDifference, ...]
    lenient_difference: tuple[comparison.FieldDifference, ...]


class DatabaseMatch(Judge):
    needs: ClassVar[str] = "a database"

    scale: str  # the rubric's name

    def rubric(self, task: Task, *, has_model: bool) -> str | None:
        return self.scale if isinstance(task, ScenarioTask) else None


def score(
    env: Environment, reference: Call, actions: Sequence[ToolAction], final: Database, *, answered: bool
) -> Score:
    try:
        expected = env.domain.call(env.db, reference.tool, reference.arguments)[1]
    except Refusal:
        expected = env.db
    changes = expected.changes(), final.changes()
    exact, lenient = comparison.exact(*changes), comparison.lenient(*changes, env.domain)
    called = any(each.call.tool == reference.tool for each in actions)
    took_another = any(each.refusal is None and each.call.tool != reference.tool for each in actions)
    # Where the right end is an unchanged database, any refused call would reach it. The call itself is then compared.
    proven = called if changes[0] else any(_same_call(env.domain, action.call, reference) for action in actions)
    failure: Failure | None = None
    if not answered:
        failure = "no_valid_interaction"
    elif exact or not proven:
        failure = "wrong_arguments" if called and not took_another else "wrong_tool"
    return Score(
        failure=failure,
        lenient=failure is None or (proven and not lenient),
        difference=tuple(exact),
        lenient_difference=tuple(lenient),
    )


def _same_call(domain: Domain, call: Call, reference: Call) -> bool:
    """Lists of one length may be reordered together, as old items and their replacements can be."""

    def normal(arguments: object) -> object:
        typed = domain.tools[reference.tool].typed(arguments)
        lists = [value for value in typed.values() if isinstance(value, list)]
        if len({len(value) for value in lists}) != 1:
            return typed
        others = {name: value for name, value in typed.items() if not isinstance(value, list)}
        return others, sorted(map(to_json, zip(*lists, strict=True)))

    try:
        return call.tool == reference.tool and normal(call.arguments) == normal(reference.arguments)
    except Refusal:
        return False
