"""lm-evaluation-harness's --log_samples: MODEL/samples_TASK_DATE.jsonl, beside MODEL/results_DATE.json."""

import re
from functools import lru_cache
from pathlib import Path
from typing import Any

from evalray.core.keys import content_key
from evalray.core.outcomes import UsageError
from evalray.core.record import well_formed
from evalray.core.samples import Answer
from evalray.formats.headers import RESPONSE_COLUMNS, our_name
from evalray.formats.logs.entry import LogEntry, LogSource
from evalray.formats.tables import read_table, table_name

_DATE = re.compile(r"_(\d{4}-\d\d-\d\dT[\d.-]+)$")


def entries(row: dict[str, Any], source: LogSource) -> list[LogEntry] | None:
    if not ("resps" in row and "doc_id" in row):
        return None
    # A list for each request, which holds a text for each repeat. `filtered_resps` may be only a part of one.
    requests = row["resps"]
    if len(requests) != 1 or isinstance(requests[0], str) or not all(isinstance(text, str) for text in requests[0]):
        raise UsageError("'resps' holds no generated text. Only a generate_until task's samples are answers.")
    answers = [Answer(text=well_formed(text)) for text in requests[0]]
    if source.is_repeat((source.path, row["doc_id"], content_key(answers))):  # there is a row for each filter
        return []
    # The data set's own `answer` is a reference.
    doc = {key: value for key, value in (row.get("doc") or {}).items() if our_name(key) not in RESPONSE_COLUMNS}
    implied = {"id": row["doc_id"], "model": _model(source.path), "prompt": _prompt(row.get("arguments"))}
    return [LogEntry(answers, doc | {"doc_id": row["doc_id"]}, implied)]


def _prompt(arguments: Any) -> object:
    """The first argument of the first request. For a chat API, it is a list of one JSON text."""
    while arguments and isinstance(arguments, dict | list):
        arguments = next(iter(arguments.values() if isinstance(arguments, dict) else arguments))
    return arguments if isinstance(arguments, str) else None


def _model(path: Path) -> object:
    if not (date := _DATE.search(table_name(path))):
        return None
    results = next(path.parent.glob(f"*_{date[1]}.json"), None)
    return (results and _model_in(results)) or path.absolute().parent.name


@lru_cache(1)
def _model_in(results: Path) -> object:
    return next((dict(cells).get("model_name") for _, cells in read_table(results)), None)
