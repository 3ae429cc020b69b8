"""A domain: data, typed tools that read or write it, and the rules that an agent is told.

`Domain.data` gives tables, each a dict of JSON rows by id. It and `errand` must take all their chance from the
generator that they are given, so that every worker draws the same.
"""

import inspect
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from random import Random
from typing import Any, get_type_hints

from pydantic import BaseModel, ConfigDict, JsonValue, ValidationError, create_model
from pydantic_core import to_json

from evalray.recipes import Record, UsageError
from evalray.recipes.genui.database import Database, Refusal, Tables

ASK, STOP = "ask_user", "stop"  # every agent has these two besides the domain's tools
_ARGUMENTS = ConfigDict(extra="forbid", coerce_numbers_to_str=True, str_strip_whitespace=True, allow_inf_nan=False)


class Errand(Record):
    """One task: what the user says, what the user wants, and the one call that does it."""

    request: str
    goal: str
    tool: str
    arguments: dict[str, JsonValue]
    withheld: tuple[str, ...]


class Tool:
    """A function whose first parameter is the database. Its docstring and its types are what the agent reads."""

    def __init__(self, function: Callable[..., object], *, writes: bool) -> None:
        self.name = function.__name__
        self.writes = writes
        self._function = function
        types = get_type_hints(function, include_extras=True)
        fields: dict[str, Any] = {}
        for name, parameter in list(inspect.signature(function).parameters.items())[1:]:
            if name not in types:
                raise UsageError(f"The parameter {name!r} of the tool {self.name} needs a type.")
            fields[name] = types[name], ... if parameter.default is parameter.empty else parameter.default
        self._arguments: type[BaseModel] = create_model(self.name, __config__=_ARGUMENTS, **fields)

    @cached_property
    def manual(self) -> str:
        schema = self._arguments.model_json_schema()
        summary = " ".join((self._function.__doc__ or "").split())
        return f"- {self.name}({_members(schema, schema.get('$defs', {}))}): {summary}"

    def typed(self, arguments: object) -> dict[str, Any]:
        try:
            return dict(self._arguments.model_validate(arguments))
        except ValidationError as error:
            problems = (f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in error.errors()[:8])
            raise Refusal(f"wrong arguments. {'; '.join(problems)}") from None

    def __call__(self, db: Database, arguments: object) -> JsonValue:
        result: JsonValue = json.loads(to_json(self._function(db, **self.typed(arguments))))
        return result


@dataclass(frozen=True)
class Domain:
    name: str
    rules: str
    data: Callable[[Random], Tables]
    reads: Sequence[Callable[..., object]]
    writes: Sequence[Callable[..., object]]
    errand: Callable[[Database, Random], Errand] | None = None  # draws one task; a live form needs none
    # The lenient comparison ignores the order of lists in these fields, and new values in those.
    unordered: Sequence[str] = ()
    generated: Sequence[str] = ()

    @cached_property
    def tools(self) -> dict[str, Tool]:
        tools = [Tool(each, writes=False) for each in self.reads] + [Tool(each, writes=True) for each in self.writes]
        names = [ASK, STOP, *(each.name for each in tools)]
        if taken := [name for name in names if names.count(name) > 1]:
            raise UsageError(f"The domain {self.name} cannot have a tool called {taken[0]}: the name is taken.")
        return {each.name: each for each in tools}

    def manual(self, *, writes: bool) -> str:
        return "\n".join(each.manual for each in self.tools.values() if each.writes == writes)

    def call(self, db: Database, tool: str, arguments: object) -> tuple[JsonValue, Database]:
        """The result, and the database afterwards. `db` itself never changes, so a refusal leaves nothing behind."""
        if tool not in self.tools:
            raise Refusal(f"there is no tool called {tool!r}")
        scratch = db.copy()
        return self.tools[tool](scratch, arguments), scratch if self.tools[tool].writes else db


def _members(schema: dict[str, Any], definitions: dict[str, Any]) -> str:
    return ", ".join(
        f"{name}{'' if name in schema.get('required', ()) else '?'}: {_type(member, definitions)}"
        for name, member in schema.get("properties", {}).items()
    )


def _type(schema: dict[str, Any], definitions: dict[str, Any]) -> str:
    """In TypeScript's notation, which is a fraction of a JSON schema's length, and what the coder writes."""
    match schema:
        case {"$ref": str(path)}:
            name = path.rpartition("/")[2]
            others = {key: each for key, each in definitions.items() if key != name}  # a type may hold itself
            return _type(definitions.get(name, {"type": "object"}), others)
        case {"anyOf": list(choices)}:
            return " | ".join(_type(each, definitions) for each in choices)
        case {"enum": list(values)}:
            return " | ".join(json.dumps(each, ensure_ascii=False) for each in values)
        case {"const": value}:
            return json.dumps(value, ensure_ascii=False)
        case {"items": dict(item)}:
            return f"Array<{_type(item, definitions)}>"
        case {"properties": _}:
            return f"{{{_members(schema, definitions)}}}"
        case {"format": "date"}:
            return '"YYYY-MM-DD"'
    return str(schema.get("type", "any"))
