"""A task for each PDF, each text file and each row of a table."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from pydantic import ValidationError

from evalray.core.keys import digest
from evalray.core.outcomes import UsageError
from evalray.core.papers import Paper, Specification
from evalray.core.record import well_formed, well_formed_json
from evalray.core.tasks import Task
from evalray.formats.columns import Columns, InputRow
from evalray.formats.headers import TASK_COLUMNS
from evalray.formats.locations import files_under, locate
from evalray.formats.messages import at
from evalray.formats.papers.pdf import MAX_BYTES, require_text
from evalray.formats.streams import open_text
from evalray.formats.tables import TABLE_ENDINGS, is_table, read_table, table_name
from evalray.formats.tasks import parse_task

_PROSE = (".txt", ".md")
_MAX_PROSE = 100_000
_NO_TASKS = ("readme", "license", "licence", "notice")
_LISTS = ("mechanisms", "state", "modules", "interactions")


def read_paper_tasks(location: str, columns: Mapping[str, str] = {}) -> Iterator[Task]:
    origins: dict[str, str] = {}
    reader, named = Columns(columns, own=TASK_COLUMNS), locate(location)
    for path in files_under(named):
        if path.stem.lower() in _NO_TASKS and named != [path]:
            continue
        for origin, task in _tasks_in(path, reader):
            if task.id in origins:
                raise UsageError(f"{origin}: the id {task.id!r} is also at {origins[task.id]}. Give each task its own.")
            origins[task.id] = origin
            yield task
    if not origins:
        raise UsageError(
            f"{location}: found no papers (.pdf) and no specifications ({', '.join(_PROSE)}, {TABLE_ENDINGS})."
        )
    reader.confirm_renames(location)


def with_pdf(task: Task) -> Task:
    """The task with the bytes of its paper."""
    if not (paper := task.paper) or not paper.pdf_digest:
        return task
    with at(paper.pdf_path):
        if digest(pdf := _read_pdf(Path(paper.pdf_path))) != paper.pdf_digest:
            raise UsageError("changed during the run. Repeat the command.")
    return task.model_copy(update={"paper": paper.model_copy(update={"pdf": pdf})})


def _tasks_in(path: Path, reader: Columns) -> Iterator[tuple[str, Task]]:
    origin, name = well_formed(str(path)), well_formed(table_name(path))
    if path.suffix.lower() == ".pdf":
        with at(origin):
            require_text(pdf := _read_pdf(path))
        paper = Paper(pdf_digest=digest(pdf)).model_copy(update={"pdf_path": str(path.absolute())})
        yield origin, Task(id=name, prompt=f"An interactive app that explains the paper {name}.", paper=paper)
    elif path.suffix.lower() in _PROSE:
        yield origin, Task(id=name, prompt=_read_prose(path))
    elif is_table(path):
        for row, (_, cells) in zip(reader.rows(path), read_table(path), strict=True):
            with at(row.origin):
                task = _row_task(row, {"_".join(header.lower().split()): value for header, value in cells}, name)
            yield row.origin, task


def _read_pdf(path: Path) -> bytes:
    if (size := path.stat().st_size) > MAX_BYTES:
        raise UsageError(f"the PDF has {size >> 20} MB, and the limit is {MAX_BYTES >> 20}.")
    return path.read_bytes()


def _read_prose(path: Path) -> str:
    try:
        with open_text(path, newline=None) as file:
            text = file.read(_MAX_PROSE + 1)
    except OSError as error:
        raise UsageError(f"{path}: cannot be read: {error.strerror or error}.") from None
    if not text.strip() or len(text) > _MAX_PROSE:
        raise UsageError(f"{path}: a specification must have from 1 to {_MAX_PROSE} characters.")
    return well_formed(text.strip())


def _row_task(row: InputRow, cells: dict[str, object], file_name: str) -> Task:
    """The specification is in the row's own columns, or in one named so, or else it is the prompt."""
    given = cells.get("specification") or None
    if any(cells.get(name) for name in ("modules", "interactions")):
        given = {name: value for name, value in cells.items() if name in Specification.model_fields}
    elif isinstance(given, str) and given.lstrip().startswith("{"):
        given = _decoded("specification", given)
    specification = None if given is None or isinstance(given, str) else _specification(given)
    prompt = {"prompt": str(specification or given)} if given else {}
    task = parse_task(replace(row, cells={"id": file_name} | row.cells | prompt))
    author = well_formed(str(cells.get("written_by") or "")) or None
    return task.model_copy(update={"paper": specification and Paper(specification=specification, written_by=author)})


def _specification(given: object) -> Specification:
    if isinstance(given, dict):
        given = {
            name: _decoded(name, value) if name in _LISTS and isinstance(value, str) else value
            for name, value in given.items()
            if value is not None
        }
    try:
        return Specification.model_validate(well_formed_json(given))
    except ValidationError as error:
        first = error.errors()[0]
        place = " ".join(f"no. {part + 1}" if isinstance(part, int) else part for part in first["loc"])
        cause = first["msg"].removeprefix("Value error, ").replace("Tuple", "The list").replace("tuple", "list")
        raise UsageError(f"the specification is not valid: {place + ': ' if place else ''}{cause}.") from None


def _decoded(name: str, text: str) -> object:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{name!r} must be JSON ({error}).") from None
