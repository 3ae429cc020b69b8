"""The tool calls in a model's reply."""

import json
import re
from collections.abc import Iterator

from evalray.generating import Answer, ModelCall, is_under_reasoning, require_intact, without_reasoning
from evalray.recipes import Unscorable, well_formed_json
from evalray.recipes.genui.scenarios import Call

_START = re.compile(r'\{\s*"')
_ARGUMENTS = ("arguments", "args", "parameters", "input")


def answer_of(call: ModelCall) -> Answer:
    """Raises `HarnessFault` if the server garbled it."""
    return intact(Answer(text=call.text, reasoning=call.reasoning, finish_reason=call.finish_reason))


def intact(answer: Answer) -> Answer:
    """With its text in place, where the server filed all of it under reasoning."""
    require_intact(answer)
    return (
        answer.model_copy(update={"text": answer.reasoning, "reasoning": None})
        if is_under_reasoning(answer)
        else answer
    )


def visible_text(reply: str) -> str:
    """The reply without its reasoning."""
    try:
        return without_reasoning(reply).strip()
    except Unscorable:
        return ""


def calls_in(text: str) -> list[Call]:
    """Fences, tags and words around them are passed over, and so are the wrappers that models learnt elsewhere."""
    calls: list[Call] = []
    decoder, at = json.JSONDecoder(strict=False, parse_constant=str), 0
    while start := _START.search(text, at):
        try:
            value, at = decoder.raw_decode(text, start.start())
            calls += _calls(well_formed_json(value))
        except RecursionError:
            return []
        except ValueError:
            at = start.end()
    return calls


def _calls(value: object) -> Iterator[Call]:
    if isinstance(value, list):
        for item in value:
            yield from _calls(item)
    elif isinstance(value, dict):
        given = [value[key] for key in _ARGUMENTS if key in value]
        # A bare "name" is no call: it may be a record that the model quotes.
        tool = value.get("tool") or (value.get("name") if given else None)
        if isinstance(tool, str):
            arguments = given[0] if given else {key: item for key, item in value.items() if key != "tool"}
            arguments = well_formed_json(json.loads(arguments)) if isinstance(arguments, str) else arguments
            yield Call.model_validate({"tool": tool, "arguments": arguments or {}})
        else:
            yield from _calls([value.get(key) for key in ("calls", "tool_calls", "function")])
