"""The messages of a judge's request, and how other people's words are quoted in them."""

import json

from evalray.browser.journal import clipped
from evalray.core.resources import prompt
from evalray.models import Message


def judge_prompt(module: str, *names: str) -> str:
    """A judge's prompts, followed by the rules of evidence that all judges share."""
    return f"{prompt(module, *names)}\n\n{prompt(__name__, 'evidence')}"


def conversation(system: str, *paragraphs: str, images: tuple[bytes, ...] = ()) -> list[Message]:
    """A system message, and one from the user with the paragraphs that are not empty."""
    text = "\n\n".join(filter(None, paragraphs))
    return [Message(role="system", text=system), Message(role="user", text=text, images=images)]


def quote_line(text: str, limit: int) -> str:
    """As a JSON string, which no text can end early."""
    return json.dumps(clipped(" ".join(text.split()), limit), ensure_ascii=False)


def blockquote(text: str, limit: int) -> str:
    """With a mark before every line, so that none can pass for ours."""
    return clipped("\n".join(f"> {line}" for line in text[:limit].splitlines()), limit) or "> "
