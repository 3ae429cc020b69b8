"""Tasks from tables, in our format, HTMLBench's or InteractScience's."""

from collections.abc import Iterator, Mapping

from evalray.core.outcomes import UsageError
from evalray.core.tasks import Task
from evalray.formats.checks import parse_checks
from evalray.formats.columns import TASK_COLUMNS, Columns, Row
from evalray.formats.locations import files_under, locate
from evalray.formats.messages import at, shown
from evalray.formats.tables import TABLE_ENDINGS, is_table


def read_tasks(location: str, columns: Mapping[str, str] = {}) -> Iterator[Task]:
    """Stream the tasks in a file, folder or glob. `columns` maps our column names to the user's."""
    reader = Columns(columns, own=TASK_COLUMNS)
    origins: dict[str, str] = {}
    for path in filter(is_table, files_under(locate(location))):
        for row in reader.rows(path):
            with at(row.origin):
                task = parse_task(row)
                if task.id in origins:
                    raise UsageError(f"the id {task.id!r} is also at {origins[task.id]}. Give each task its own.")
            origins[task.id] = row.origin
            yield task
    if not origins:
        raise UsageError(f"{location}: found no tasks. They are rows in files that end in {TABLE_ENDINGS}.")
    reader.confirm_renames(location)


def parse_task(row: Row) -> Task:
    task_id = row.id()
    row.require("prompt")
    if not row.label("prompt"):
        raise UsageError("the prompt is empty.")
    tags, sub_type = _texts(row, "tags"), row.label("sub_type")
    return Task.model_validate(
        {
            "id": task_id,
            "prompt": row.text("prompt"),
            "system_prompt": row.text("system_prompt"),
            "criteria": _texts(row, "criteria"),
            "checks": parse_checks(row.items("test_cases")),
            "has_interaction": _has_interaction(row),
            "category": row.label("category"),
            "difficulty": row.label("difficulty"),
            "language": row.label("language"),
            "tags": [*tags, sub_type] if sub_type and sub_type not in tags else tags,
        }
    )


def _has_interaction(row: Row) -> bool | str:
    """Text is left to pydantic, which knows `TRUE`, `no` and `0`."""
    value = row.cells.get("has_interaction")
    return value if isinstance(value, bool) else row.label("has_interaction") or True


def _texts(row: Row, name: str) -> list[str]:
    texts = []
    for item in row.items(name):
        if not isinstance(item, str) or not item.strip():
            raise UsageError(f"each of {name!r} must be text that is not empty, not {shown(item)}.")
        texts.append(item.strip())
    return texts
