"""Tasks from tables, in our format or a published benchmark's."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import islice
from pathlib import Path

from evalray.core.outcomes import UsageError
from evalray.core.record import well_formed
from evalray.core.tasks import Task
from evalray.formats.chat import said_by
from evalray.formats.checks import parse_checks
from evalray.formats.columns import Columns, InputRow
from evalray.formats.headers import TASK_COLUMNS
from evalray.formats.locations import files_under, locate
from evalray.formats.messages import at, shown
from evalray.formats.metadata import task_metadata
from evalray.formats.prose import categories, checklist_tests, parse_checklist, parse_prose_tests, parse_test_lists
from evalray.formats.side_files import holds_no_tasks
from evalray.formats.tables import TABLE_ENDINGS, is_table, read_table, table_name

_THREE_D = re.compile(r"(?<![a-z0-9])3d|three\.?js", re.IGNORECASE)


def task_tables(location: str, columns: Mapping[str, str] = {}) -> list[Path]:
    """The files whose rows are the tasks, one task to a row."""
    named = locate(location)
    return [
        path for path in files_under(named) if is_table(path) and (named == [path] or not holds_no_tasks(path, columns))
    ]


def task_layouts(location: str, columns: Mapping[str, str] = {}) -> dict[Path, str]:
    """The columns that are read in each table's first row."""
    reader, paths = Columns(columns, own=TASK_COLUMNS), task_tables(location, columns)
    return {path: reader.chosen(cells) for path in paths for _, cells in islice(read_table(path), 1)}


class TaskReader:
    """Streams the tasks in a file, folder or glob. A recipe that has other kinds of file or row makes a subclass."""

    def __init__(self, location: str, columns: Mapping[str, str] = {}) -> None:
        self.location, self.columns = location, columns
        self.named = locate(location)  # the files and folders that the user named
        self._reader = Columns(columns, own=TASK_COLUMNS)
        self._names = Counter[str]()

    def __iter__(self) -> Iterator[Task]:
        origins: dict[str, str] = {}
        paths = self.files()
        self._names = Counter(table_name(path) for path in paths if is_table(path))
        for path in paths:
            for origin, task in self.read_file(path):
                if first := origins.get(task.id):
                    raise UsageError(f"{origin}: the id {task.id!r} is also at {first}. Give each task its own.")
                origins[task.id] = origin
                yield task
        if not origins:
            raise UsageError(f"{self.location}: {self.why_empty()}")
        self._reader.confirm_renames(self.location)

    def files(self) -> list[Path]:
        return list(files_under(self.named))

    def read_file(self, path: Path) -> Iterator[tuple[str, Task]]:
        """Each task with its place, for messages. A file that is no table has none."""
        if not is_table(path):
            return
        name = table_name(path)
        for row in self._reader.rows(path, f"{path.absolute().parent.name}-{name}" if self._names[name] > 1 else name):
            with at(row.origin):
                task = self.read_row(row, path)
            yield row.origin, task

    def read_row(self, row: InputRow, path: Path) -> Task:
        return parse_task(row)

    def file_id(self, path: Path) -> str:
        """The id of a task that is a whole file."""
        return well_formed(table_name(path))

    def why_empty(self) -> str:
        return f"found no tasks. They are rows in files that end in {TABLE_ENDINGS}."


class _PromptReader(TaskReader):
    def files(self) -> list[Path]:
        return task_tables(self.location, self.columns)

    def read_row(self, row: InputRow, path: Path) -> Task:
        task = parse_task(row)
        if any(turn.has_more or turn.role not in ("system", "user") for turn in row.request()):
            raise UsageError(
                "a prompt is text from the system and the user, but this one has an image, a file or "
                "another role's turn. Rewrite it as text."
            )
        if row.mapping("website_summary") and _THREE_D.search(path.absolute().parent.name):  # only the folder says so
            return task.model_copy(update={"tags": tuple(dict.fromkeys([*task.tags, "3d"]))})
        return task

    def why_empty(self) -> str:
        if any(path.suffix.lower() == ".pdf" for path in files_under(self.named)):
            return f"{super().why_empty()} A paper's PDF is a task for recipe=iwebgen or recipe=papervoyager."
        return super().why_empty()


def read_tasks(location: str, columns: Mapping[str, str] = {}) -> Iterator[Task]:
    """Stream the tasks in a file, folder or glob. `columns` maps our column names to the user's."""
    yield from _PromptReader(location, columns)


def parse_task(row: InputRow, *, needs_prompt: bool = True) -> Task:
    task_id, request = row.id(), row.request()
    if not (prompt := said_by("user", request)) and needs_prompt:
        row.require("prompt")
        raise UsageError("the prompt is empty.")
    nested, lists = row.mapping("category"), row.mapping("test_cases")
    category, *subcategories = categories(nested) if nested else [row.label("category")]
    tags = _tags(row)
    more = [each for each in dict.fromkeys([row.label("sub_type"), *subcategories]) if each and each not in tags]
    if lists and "steps" in lists:
        lists = None  # one scripted check without its list, which is refused below
    prose_tests = parse_test_lists(lists) if lists else parse_prose_tests(row.items("prose_tests"))
    checklist = row.items("checklist")
    task = Task.model_validate(
        {
            "id": task_id,
            "prompt": prompt or None,
            "system_prompt": row.text("system_prompt") or said_by("system", request) or None,
            "criteria": _texts(row, "criteria"),
            "checks": parse_checks(row.items("test_cases")) if lists is None else (),
            "checklist": parse_checklist(checklist),
            "prose_tests": prose_tests or checklist_tests(checklist),
            **_has_interaction(row),
            "category": category or None,
            "difficulty": row.label("difficulty"),
            "language": row.label("language"),
            "tags": [*tags, *more],
        }
    )
    return task.model_copy(update={"metadata": task_metadata(row.unread)}) if row.unread else task


def _has_interaction(row: InputRow) -> dict[str, bool | str]:
    """The field, if the row gives it. Text is left to pydantic, which knows `TRUE`, `no` and `0`."""
    value = row.cells.get("has_interaction")
    if isinstance(value, bool):
        return {"has_interaction": value}
    return {"has_interaction": text} if (text := row.label("has_interaction")) else {}


def _tags(row: InputRow) -> list[str]:
    """A list, or labels as people type them into one cell."""
    cell = row.cells.get("tags")
    if isinstance(cell, str) and not cell.lstrip().startswith("[") and cell.strip() != "null":
        return [tag.strip() for tag in re.split(r"[,;|\n]", row.text("tags") or "") if tag.strip()]
    return _texts(row, "tags")


def _texts(row: InputRow, name: str) -> list[str]:
    texts = []
    for item in row.items(name):
        if not isinstance(item, str) or not item.strip():
            raise UsageError(f"each of {name!r} must be text that is not empty, not {shown(item)}.")
        texts.append(item.strip())
    return texts
