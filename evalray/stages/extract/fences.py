"""Markdown's code fences, read and written. An app's own blocks need more care: see `blocks`."""

import re
from typing import NamedTuple

_BLOCK = re.compile(
    r"(?<!`)(`{3,}+)(?P<info>[^\n`]*+)\n(?P<code>.*?)(?:(?P<end>(?<!`)\1`*+[ \t]*+$)|\Z)", re.DOTALL | re.MULTILINE
)


class FencedBlock(NamedTuple):
    info: str  # what follows the opening fence, as a rule the language
    code: str
    closed: bool  # false where the text ends inside it


def fenced_blocks(text: str) -> list[FencedBlock]:
    blocks = _BLOCK.finditer(text.replace("\r\n", "\n"))
    return [FencedBlock(block["info"].strip(), block["code"], bool(block["end"])) for block in blocks]


def fence_for(*texts: str) -> str:
    """A fence that nothing in the texts can close."""
    return "`" * max([3, *(len(run) + 1 for text in texts for run in re.findall("`{3,}", text))])


def fenced(text: str, language: str = "", *, fence: str = "") -> str:
    fence = fence or fence_for(text)
    return f"{fence}{language}\n{text.rstrip()}\n{fence}"
