"""Messages and their content blocks, as the chat APIs and ShareGPT write them."""

import re
from typing import Any, NamedTuple

from evalray.core.outcomes import UsageError
from evalray.core.record import well_formed
from evalray.formats.messages import shown

_ROLES = {"human": "user", "developer": "system", "gpt": "assistant", "model": "assistant", "ai": "assistant"}
_TEXT_BLOCKS = ("text", "output_text", "input_text", "refusal")
_REASONING_BLOCKS = ("thinking", "reasoning", "reasoning_text", "summary_text", "redacted_thinking")


APP = re.compile(r"```|<(?:!doctype|html|body|div|script|svg|boltArtifact)\b", re.IGNORECASE)


class Turn(NamedTuple):
    role: str
    text: str
    reasoning: str = ""
    has_more: bool = False  # a block that is not text: an image, a file, a tool call


def is_message(value: object) -> bool:
    keys = value.keys() if isinstance(value, dict) else set()
    return bool(keys & {"role", "from"} and keys & {"content", "parts", "value", "tool_calls"})


def is_conversation(value: object) -> bool:
    return isinstance(value, list) and bool(value) and all(map(is_message, value))


def is_blocks(value: object) -> bool:
    """An answer can itself be a JSON list, so one block must be of a known type and hold what that type holds."""
    if not (isinstance(value, list) and all(isinstance(block, dict) for block in value)):
        return False
    return any(
        (block.get("type") in _TEXT_BLOCKS + _REASONING_BLOCKS and block.keys() & {"text", "thinking", "reasoning"})
        or ("text" in block and block.keys() <= {"text", "thought", "thoughtSignature"})
        for block in value
    )


def read_turn(message: dict[str, Any]) -> Turn:
    role = str(message.get("role") or message.get("from") or "assistant").lower()
    content = next((message[key] for key in ("content", "parts", "value", "refusal") if message.get(key)), None)
    turn = read_content(content, _ROLES.get(role, role))
    turn = turn._replace(has_more=turn.has_more or bool(message.get("tool_calls") or message.get("function_call")))
    apart = message.get("reasoning_content") or message.get("reasoning") or message.get("thinking")
    return turn._replace(reasoning=well_formed(apart)) if isinstance(apart, str) else turn


def read_content(content: object, role: str = "assistant") -> Turn:
    """Text, or a list of blocks. An API splits one text at its citations, so the blocks join with nothing between."""
    if isinstance(content, str | None):
        return Turn(role, well_formed(content or ""))
    if not isinstance(content, list):
        raise UsageError(f"a message's content must be text or a list of blocks, not {shown(content)}.")
    texts, thoughts, has_more = [], [], False
    for given in content:
        block = given if isinstance(given, dict) else {"text": given}
        kind = block.get("type") or ("text" if block.get("text") is not None else None)
        if kind in _REASONING_BLOCKS or block.get("thought"):
            thoughts.append(_thought(block))
        elif kind in _TEXT_BLOCKS:
            texts.append(read_content(block.get("text") or block.get("refusal")).text)
        elif kind == "message":  # an item of OpenAI's Responses API
            texts.append(read_content(block.get("content")).text)
        else:
            has_more = True
    return Turn(role, "".join(texts), "\n\n".join(filter(None, thoughts)), has_more)


def _thought(block: dict[str, Any]) -> str:
    keys = ("summary",) if block.get("redacted") else ("thinking", "reasoning", "text", "content", "summary")
    inner = read_content(next((block[key] for key in keys if block.get(key)), None))
    return inner.text or inner.reasoning


def last_turn(turns: list[Turn]) -> Turn:
    """It has more than its text if any of the assistant's turns has, as when an agent wrote its files earlier."""
    return turns[-1]._replace(has_more=any(turn.has_more for turn in turns if turn.role == "assistant"))


def said_by(role: str, turns: list[Turn]) -> str:
    return "\n\n".join(turn.text for turn in turns if turn.role == role and turn.text.strip())
