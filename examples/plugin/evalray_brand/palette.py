"""The task's own column."""

import re

from evalray.judging import Task


def palette_of(task: Task) -> list[str]:
    """Colours written as #rrggbb, in a list or, as in a CSV file, in one text."""
    return re.findall(r"#[0-9a-f]{6}\b", str(task.metadata.get("palette")).lower())


def is_on_brand(color: str, task: Task) -> bool:
    is_grey = color[1:3] == color[3:5] == color[5:7]
    return is_grey or color in palette_of(task)
