"""Answers made elsewhere: rows of tables and logs, pages, components and projects."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path

from evalray.core.outcomes import UsageError
from evalray.core.record import well_formed
from evalray.core.samples import Answer
from evalray.formats.app_files import is_component, is_page, page_assets, read_component, read_page, read_project
from evalray.formats.failures import failed
from evalray.formats.folders import find_answers, is_next_export
from evalray.formats.locations import locate
from evalray.formats.logs.inspect_ai import is_eval_file
from evalray.formats.model_names import name_places
from evalray.formats.response import Response, ResponseKey
from evalray.formats.response_tables import ResponseTables
from evalray.formats.retries import Failures
from evalray.formats.side_files import holds_no_answers
from evalray.formats.tables import TABLE_ENDINGS, is_table, table_name
from evalray.formats.zips import is_zip, read_zip

_SET_ASIDE = re.compile(r"error-(\d{6})\.zip")  # by WebGen-Bench, to be generated again


def read_responses(location: str, columns: Mapping[str, str] = {}, *, with_tasks: bool = True) -> Iterator[Response]:
    """Stream the responses in a file, folder or glob. `columns` maps our column names to the user's."""
    yield from ResponseFiles(location, columns, with_tasks=with_tasks)


class ResponseFiles:
    """The responses at a location, to be read once. Failed requests come last."""

    def __init__(self, location: str, columns: Mapping[str, str] = {}, *, with_tasks: bool = True) -> None:
        self._location, self._renamed = location, columns
        self._failures = Failures()
        self._reader = ResponseTables(columns, self._failures, with_tasks=with_tasks)
        self.layouts = self._reader.layouts  # for each table that has been read, its format or its chosen columns
        named = locate(location)
        paths = list(find_answers(named))
        # A table or a component beside a page may be that page's own.
        self._assets = {path: page_assets(path) for path in paths if is_page(path) and not path.is_dir()}
        owned = {asset for assets in self._assets.values() for asset in assets}
        paths = [path for path in paths if path not in owned]
        self._apps = [path for path in paths if path.is_dir() or is_page(path) or is_zip(path) or is_component(path)]
        tables = [path for path in paths if (is_table(path) or is_eval_file(path)) and not path.is_dir()]
        projects = {path.with_suffix("") for path in self._apps if not path.is_dir()} | set(self._apps)
        self.skipped = [path for path in tables if named != [path] and holds_no_answers(path, projects, columns)]
        self._tables = sorted(set(tables).difference(self.skipped))

    def __iter__(self) -> Iterator[Response]:
        origins: dict[ResponseKey, str] = {}
        for response in self._answered():
            if response.key in origins:
                raise UsageError(
                    f"{response.origin}: model {response.model!r} also answers {response.task_id!r} at "
                    f"{origins[response.key]}. If they are two models, name them in a 'model' column. "
                    "Otherwise remove one, or number a table's answers in a 'sample' column."
                )
            origins[response.key] = response.origin
            yield response
        unanswered = list(self._failures.unanswered(origins))
        if not (origins or unanswered):
            raise UsageError(
                f"{self._location}: found no responses. They are .html files, components, project folders, "
                f"zip files, or rows in files that end in {TABLE_ENDINGS}, .eval."
            )
        self._reader.columns.confirm_renames(self._location)
        yield from unanswered

    def _answered(self) -> Iterator[Response]:
        apps = {path: _app_place(path) for path in self._apps}
        tasks_in: dict[Path, list[str]] = defaultdict(list)
        for folder, task_id in apps.values():
            tasks_in[folder].append(task_id)
        models = name_places(list(tasks_in), tasks_in.__getitem__)
        for path, (folder, task_id) in apps.items():
            answer, origin = self._app(path), well_formed(str(path))
            response = Response(model=models[folder], task_id=task_id, index=0, answer=answer, task=None, origin=origin)
            if answer.error:
                self._failures.hold(response)
            else:
                yield response
        places = {path: _absolute(path).with_name(table_name(path)) for path in self._tables}
        tables = {place: path for path, place in places.items()}
        models = name_places(list(tables), lambda place: self._unnamed_tasks(tables[place]))
        for path, place in places.items():
            yield from self._reader.responses(path, models[place])

    def _app(self, path: Path) -> Answer:
        if path.is_dir():
            return Answer(files=read_project(path))
        if _SET_ASIDE.fullmatch(path.name):
            return failed("WebGen-Bench set it aside as a failed generation")
        if is_page(path):
            return Answer(files=read_page(path, self._assets[path]))
        return Answer(files=read_zip(path) if is_zip(path) else read_component(path))

    def _unnamed_tasks(self, path: Path) -> Iterator[str]:
        """The tasks that a table answers, as far as its rows name no model."""
        for row, _, _ in ResponseTables(self._renamed, Failures(), with_tasks=False).rows(path):
            if row.cells.get("model"):
                return
            yield repr((row.cells.get("id") or row.cells.get("messages"), row.cells.get("sample")))


def _absolute(path: Path) -> Path:
    return Path(os.path.abspath(path))  # noqa: PTH100 - names "." and "..", but leaves a link its own name


def _app_place(path: Path) -> tuple[Path, str]:
    """The model's folder, and the task."""
    named = _absolute(path)
    if named.name == "out" and is_next_export(named):
        named = named.parent
    set_aside = _SET_ASIDE.fullmatch(named.name)
    return named.parent, well_formed(set_aside[1] if set_aside else named.name if path.is_dir() else named.stem)
