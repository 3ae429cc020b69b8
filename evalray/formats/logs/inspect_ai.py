"""Inspect AI's logs: one JSON object, or a .eval file, which is a zip with a JSON file for each sample."""

import json
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from evalray.core.outcomes import UsageError
from evalray.core.samples import Answer
from evalray.formats.chat import read_turn
from evalray.formats.failures import failed
from evalray.formats.headers import RESPONSE_COLUMNS, Cells, our_name
from evalray.formats.logs.entry import LogEntry, LogSource
from evalray.formats.logs.replies import answer_of
from evalray.formats.streams import ROW_LIMIT, check_inflation
from evalray.formats.zips import open_zip, read_member

_Object = dict[str, Any]
_HEADERS = ("header.json", "_journal/start.json")  # a log that is still being written has only the second
_ATTACHMENT = "attachment://"


def is_eval_file(path: Path) -> bool:
    return path.suffix.lower() == ".eval"


def read_eval_file(path: Path) -> Iterator[tuple[int, Cells]]:
    """Each sample as a log of its own, with its number."""
    with open_zip(path) as archive:
        members = {member.filename: member for member in archive.infolist()}  # the last of a name is the newest
        check_inflation(sum(member.file_size for member in members.values()), path.stat().st_size)
        if (header := next((members[name] for name in _HEADERS if name in members), None)) is None:
            raise UsageError("it has no header.json, so it is not a log of Inspect AI.")
        run = _load(archive, header).get("eval")
        samples = (member for name, member in members.items() if name.startswith("samples/") and name.endswith(".json"))
        for number, member in enumerate(samples, 1):
            yield number, [("eval", run), ("samples", [_load(archive, member)])]


def _load(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> _Object:
    if member.file_size > ROW_LIMIT:
        raise UsageError(f"{member.filename} holds more than {ROW_LIMIT >> 20} MiB, which is the limit.")
    if not isinstance(loaded := json.loads(read_member(archive, member)), dict):
        raise UsageError(f"{member.filename} is not a JSON object.")
    return loaded


def entries(row: _Object, source: LogSource) -> list[LogEntry] | None:
    if not (isinstance(run := row.get("eval"), dict) and "model" in run and "task" in run):
        return None
    # The log of a retry repeats the samples that had finished, under the same uuid.
    return [
        _entry(sample, run["model"])
        for sample in row.get("samples") or ()
        if sample.get("error") or not (sample.get("uuid") and source.is_repeat(sample["uuid"]))
    ]


def _entry(sample: _Object, model: str) -> LogEntry:
    attachments = sample.get("attachments") or {}
    asked, output = _resolved(sample.get("input"), attachments), _resolved(sample.get("output") or {}, attachments)
    metadata = sample.get("metadata") or {}
    own = {key: value for key, value in metadata.items() if our_name(key) not in (*RESPONSE_COLUMNS, "id", "prompt")}
    implied = {"id": sample["id"], "model": model, "sample": sample.get("epoch", 1) - 1, "prompt": asked}
    return LogEntry([_answer(sample, output)], own, implied)


def _answer(sample: _Object, output: _Object) -> Answer:
    """Inspect scores the first choice alone."""
    if error := sample.get("error") or output.get("error"):
        return failed(error)
    if sample.get("invalidation"):
        return failed("the sample is marked as invalid")
    if not output.get("choices"):
        return failed("the sample has no output")
    return answer_of(read_turn(output["choices"][0]["message"]), output["choices"][0].get("stop_reason"))


def _resolved(value: Any, attachments: dict[str, str]) -> Any:
    """A long text may be stored once, and referred to by its hash."""
    if isinstance(value, str) and value.startswith(_ATTACHMENT):
        return attachments[value.removeprefix(_ATTACHMENT)]
    if isinstance(value, dict):
        return {key: _resolved(item, attachments) for key, item in value.items()}
    return [_resolved(item, attachments) for item in value] if isinstance(value, list) else value
