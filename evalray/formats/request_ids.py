"""Ids that stand for a task where its own id is missing or too long."""

import re
from urllib.parse import unquote

from evalray.core.keys import digest

# OpenAI states no limit, but several services that take its files have this one.
_LONGEST_CUSTOM_ID = 64
_CUSTOM_ID = re.compile(r"er\|(\d{1,9})\|([^|]+)\|(.+)", re.DOTALL)


def stand_in_id(text: str) -> str:
    """For a task's prompt or for its id. A plan finds the task again by either."""
    return f"#{digest(text.strip().encode())[:16]}"


def custom_id(model: str, task_id: str, sample: int) -> str:
    """Names a request of a batch. Only a long model name makes it longer than 64 characters."""
    start = f"er|{sample}|{model.replace('%', '%25').replace('|', '%7C')}|"
    short = stand_in_id(task_id)
    return start + (task_id if len(task_id) <= max(_LONGEST_CUSTOM_ID - len(start), len(short)) else short)


def parse_custom_id(name: object) -> dict[str, object]:
    """The columns that one of our own custom ids stands for; none for any other."""
    found = _CUSTOM_ID.fullmatch(name) if isinstance(name, str) else None
    return {"sample": found[1], "model": unquote(found[2]), "id": found[3]} if found else {}
