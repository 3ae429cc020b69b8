"""The form of an agent's reply: as told to the model, as a schema for its server, and as read."""

import inspect
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any, get_args

from pydantic import BaseModel, JsonValue, model_validator

from evalray.interaction.actions.base import Choice
from evalray.models.structured import read_object

Kinds = tuple[type[Choice], ...]


def _names(kind: type[Choice]) -> Sequence[str]:
    return get_args(kind.model_fields["do"].annotation)


class _Reply(BaseModel):
    plan: JsonValue = ""
    action: dict[str, JsonValue]

    @model_validator(mode="before")
    @classmethod
    def _unflatten(cls, reply: Any) -> Any:
        """Models also write the action's keys beside the plan."""
        if isinstance(reply, dict) and isinstance(name := reply.get("action", reply.get("do")), str):
            return {"plan": reply.get("plan"), "action": reply | {"do": name}}
        return reply


def read_reply(text: str, kinds: Kinds) -> tuple[str, Choice]:
    """The plan and the choice. Raises ValueError."""
    reply = read_object(text, _Reply)
    return str(reply.plan or ""), read_choice(reply.action, kinds)


def read_choice(written: Mapping[str, object], kinds: Kinds) -> Choice:
    """The one of these kinds that its `do` names. Raises ValueError."""
    name = str(written.get("do")).strip().lower()
    for kind in kinds:
        if name in _names(kind):
            keys = {key: value for key, value in written.items() if value is not None}
            return kind.model_validate(keys | {"do": name})
    raise ValueError(f'"do" must be one of: {", ".join(name for kind in kinds for name in _names(kind))}')


def _keys(kind: type[Choice]) -> dict[str, Any]:
    """Each key's schema, bare: a key that may be null may be left out instead."""
    keys = {}
    for name, schema in kind.model_json_schema()["properties"].items():
        plain = schema["anyOf"][0] if "anyOf" in schema else schema
        keys[name] = {word: value for word, value in plain.items() if word not in ("title", "default", "const")}
    return keys | {"do": {"type": "string", "enum": list(_names(kind))}}


@cache
def schema_of(kinds: Kinds) -> dict[str, JsonValue]:
    def closed(properties: dict[str, Any], required: list[str]) -> dict[str, Any]:
        return {"type": "object", "properties": properties, "required": required, "additionalProperties": False}

    choices = [
        closed(_keys(kind), [name for name, field in kind.model_fields.items() if name == "do" or field.is_required()])
        for kind in kinds
    ]
    return closed({"plan": {"type": "string", "maxLength": 400}, "action": {"anyOf": choices}}, ["plan", "action"])


@cache
def manual(kinds: Kinds) -> str:
    """A line for each kind, with its keys and its docstring, for a model's instructions."""

    def key(kind: type[Choice], name: str, schema: dict[str, Any]) -> str:
        choices = f": {'|'.join(schema['enum'])}" if "enum" in schema else ""
        return f"{name}{'' if kind.model_fields[name].is_required() else '?'}{choices}"

    lines = []
    for kind in kinds:
        keys = ", ".join(key(kind, name, schema) for name, schema in _keys(kind).items() if name != "do")
        lines.append(f"- {', '.join(_names(kind))}{f' ({keys})' if keys else ''}: {inspect.getdoc(kind)}")
    return "\n".join(" ".join(line.split()) for line in lines)
