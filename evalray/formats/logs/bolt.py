"""A chat exported from bolt.diy, as WebGen-Bench saves one for each task."""

from typing import Any

from evalray.core.samples import Answer
from evalray.formats.chat import read_turn, said_by
from evalray.formats.logs.entry import LogEntry, LogSource
from evalray.formats.tables import table_name


def entries(row: dict[str, Any], source: LogSource) -> list[LogEntry] | None:
    if not ("exportDate" in row and "messages" in row):
        return None
    # The project is the sum of the turns: the first is often a template, which later ones add to.
    text = said_by("assistant", [read_turn(message) for message in row["messages"]])
    return [
        LogEntry([Answer(text=text)], {}, {"id": table_name(source.path), "model": source.path.absolute().parent.name})
    ]
