"""Answers as other tools save them. Each family of formats is one function, from a row to its entries."""

from collections.abc import Callable
from typing import Any

from evalray.core.outcomes import UsageError
from evalray.formats.logs import batches, bolt, inspect_ai, lm_eval, replies
from evalray.formats.logs.entry import LogEntry, LogSource

__all__ = ["LogEntry", "LogSource", "read_entries"]

# Each returns None for a row that is not of its format.
_FORMATS: dict[str, Callable[[dict[str, Any], LogSource], list[LogEntry] | None]] = {
    "lm-evaluation-harness's samples": lm_eval.entries,
    "an Inspect AI log": inspect_ai.entries,
    "batch results": batches.entries,
    "a chat exported from bolt": bolt.entries,
    "an API's replies": replies.entries,
}


def read_entries(row: dict[str, Any], source: LogSource) -> tuple[str, list[LogEntry]] | None:
    """The name of the row's format and its entries, or None for a plain row."""
    for name, entries in _FORMATS.items():
        try:
            found = entries(row, source)
        except (AttributeError, LookupError, TypeError, ValueError) as error:
            raise UsageError(
                f"the row looks like {name}, but is not laid out so ({error!r}). Mend or remove it."
            ) from None
        if found is not None:
            return name, found
    return None
