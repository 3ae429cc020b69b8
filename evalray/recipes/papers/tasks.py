"""A task for each PDF, each text file and each row of a table."""

import json
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from pydantic import Field, ValidationError

from evalray.judging import Task
from evalray.recipes import (
    InputRow,
    Record,
    TaskReader,
    UsageError,
    at,
    digest,
    open_text,
    well_formed,
    well_formed_json,
)
from evalray.recipes.papers.pdf import MAX_BYTES, require_text
from evalray.recipes.papers.specification import Specification

_PROSE = (".txt", ".md")
_MAX_PROSE = 100_000
_NO_TASKS = ("readme", "license", "licence", "notice")
_LISTS = ("mechanisms", "state", "modules", "interactions")


class Paper(Record):
    """What a task has besides its prompt. With neither a PDF nor a specification, the prompt is one in prose."""

    pdf_digest: str | None = None
    # Neither is part of the task's identity, and the bytes are read only as a sample is sent to its worker.
    pdf_path: str = Field("", exclude=True)
    pdf: bytes = Field(b"", exclude=True, repr=False)
    specification: Specification | None = None
    written_by: str | None = None  # the model behind the specification
    reference: dict[str, bytes] = {}  # the files of an app to judge beside
    reference_screenshots: tuple[str, ...] = ()


class PaperTask(Task):
    paper: Paper


def paper_of(task: Task) -> Paper:
    return task.paper if isinstance(task, PaperTask) else Paper()


def with_paper(task: Task, **fields: object) -> PaperTask:
    """The task with these fields of its paper replaced."""
    return PaperTask.model_validate(dict(task) | {"paper": paper_of(task).model_copy(update=fields)})


class PaperReader(TaskReader):
    def files(self) -> list[Path]:
        return [path for path in super().files() if path.stem.lower() not in _NO_TASKS or self.named == [path]]

    def read_file(self, path: Path) -> Iterator[tuple[str, Task]]:
        origin, name = well_formed(str(path)), self.file_id(path)
        if path.suffix.lower() == ".pdf":
            with at(origin):
                require_text(pdf := _read_pdf(path))
            task = Task(id=name, prompt=f"An interactive app that explains the paper {name}.")
            yield origin, with_paper(task, pdf_digest=digest(pdf), pdf_path=str(path.absolute()))
        elif path.suffix.lower() in _PROSE:
            yield origin, Task(id=name, prompt=_read_prose(path))
        else:
            yield from super().read_file(path)

    def read_row(self, row: InputRow, path: Path) -> Task:
        """The specification is in the row's own columns, or in one named so, or else it is the prompt."""
        cells = {"_".join(header.lower().split()): value for header, value in row.written}
        given = cells.get("specification") or None
        if any(cells.get(name) for name in ("modules", "interactions")):
            given = {name: value for name, value in cells.items() if name in Specification.model_fields}
        elif isinstance(given, str) and given.lstrip().startswith("{"):
            given = _decoded("specification", given)
        specification = None if given is None or isinstance(given, str) else _specification(given)
        prompt = {"prompt": str(specification or given)} if given else {}
        task = super().read_row(replace(row, cells={"id": self.file_id(path)} | row.cells | prompt), path)
        author = well_formed(str(cells.get("written_by") or "")) or None
        return with_paper(task, specification=specification, written_by=author) if specification else task

    def why_empty(self) -> str:
        return f"found no papers (.pdf) and no specifications ({', '.join(_PROSE)}, or rows of JSON, CSV or Parquet)."


def with_pdf(task: Task) -> Task:
    """The task with the bytes of its paper."""
    if not (paper := paper_of(task)).pdf_digest:
        return task
    with at(paper.pdf_path):
        if digest(pdf := _read_pdf(Path(paper.pdf_path))) != paper.pdf_digest:
            raise UsageError("changed during the run. Repeat the command.")
    return with_paper(task, pdf=pdf)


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
