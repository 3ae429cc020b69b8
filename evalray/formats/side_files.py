"""Files that tools leave beside the rows: settings, summaries, requests."""

from collections.abc import Collection, Mapping
from itertools import islice
from pathlib import Path

from evalray.core.outcomes import UsageError
from evalray.formats.headers import folded, known_names
from evalray.formats.logs.batches import is_request
from evalray.formats.streams import file_ending
from evalray.formats.tables import read_table

_CONTENT = {"response", "messages", "website_summary"}
_LOG_KEYS = {"eval", "resps", "custom_id", "request", "choices", "candidates"}


def holds_no_tasks(path: Path, renamed: Mapping[str, str]) -> bool:
    names = _settings(path, renamed)
    return names is not None and not names & {"id", "prompt"}


def holds_no_answers(path: Path, projects: Collection[Path], renamed: Mapping[str, str]) -> bool:
    """`projects` are the apps at the same location, without their endings."""
    ending = file_ending(path)
    if ending == ".json" and path.with_suffix("") in projects:
        return "id" not in known_names(next(iter(_first_rows(path)), {}))  # the chat that made the app
    if (names := _settings(path, renamed)) is not None:
        return not ("id" in names and names & {"prompt", "error", "finish_reason"})
    return ending == ".jsonl" and "response" not in renamed and any(map(is_request, _first_rows(path)))


def _settings(path: Path, renamed: Mapping[str, str]) -> set[str] | None:
    """Our names for the keys of a .json file that is one object, with no answer in it. None for any other file."""
    rows = _first_rows(path) if file_ending(path) == ".json" else []
    if len(rows) != 1:
        return None
    names, headers = known_names(rows[0]), set(map(folded, rows[0]))
    is_row = names & _CONTENT or _LOG_KEYS & rows[0].keys() or headers.intersection(map(folded, renamed.values()))
    return None if is_row or any(isinstance(value, str) and "</" in value for value in rows[0].values()) else names


def _first_rows(path: Path) -> list[dict[str, object]]:
    try:
        return [dict(cells) for _, cells in islice(read_table(path), 2)]
    except UsageError:
        return []  # the fault is reported when the file is read
