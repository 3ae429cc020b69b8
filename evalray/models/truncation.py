"""Signs that a server dropped part of a prompt in place of refusing it.

Ollama does that, and its OpenAI-compatible API cannot turn it off. It drops the oldest messages but for the system's,
and then the start of what is left. The only trace is a prompt count that is too low.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from evalray.models.message import Message, estimate_tokens
from evalray.models.reply import Reply

_MAX_CHARACTERS_PER_TOKEN = 6  # prose has 4 to 5, and code fewer
_REPEATS = re.compile(r"(.)\1+", re.DOTALL)  # a run, such as an indent, can be one token


def _fewest_tokens(messages: Sequence[Message]) -> int:
    return sum(len(_REPEATS.sub(r"\1", message.text)) for message in messages) // _MAX_CHARACTERS_PER_TOKEN


def cut_by_ollama(messages: Sequence[Message], reply: Reply) -> bool:
    """Other servers are not held to their counts, as some leave out what they had cached."""
    if reply.fingerprint != "fp_ollama" or not (count := reply.usage.prompt):
        return False
    # Some versions cut a prompt to exactly the window, which is a power of two unless it was set otherwise.
    fills_window = count >= 2048 and count.bit_count() == 1 and count < estimate_tokens(messages)
    return fills_window or count < _fewest_tokens(messages)


class Counted(NamedTuple):
    """A conversation, and the server's count of its tokens."""

    messages: Sequence[Message]
    tokens: int | None


def lost_turns(before: Counted, after: Counted) -> bool:
    """Whether a conversation's count grew by less than the turns that were added to it."""
    if not before.tokens or not after.tokens or after.tokens == before.tokens:
        return False
    if _pictures(after) < _pictures(before) or after.tokens < _fewest_tokens(after.messages[:1]):
        return False  # a count without even the system message leaves out what was cached
    return after.tokens < before.tokens + _fewest_tokens(after.messages[len(before.messages) :])


def _pictures(conversation: Counted) -> int:
    return sum(len(message.images) for message in conversation.messages)
