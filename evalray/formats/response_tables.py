"""Responses from the rows of tables and logs."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from evalray.core.outcomes import UsageError
from evalray.core.record import well_formed
from evalray.core.samples import Answer
from evalray.formats.answers import refuse_rival_column, row_answers
from evalray.formats.chat import said_by
from evalray.formats.columns import Columns, InputRow
from evalray.formats.headers import RESPONSE_COLUMNS, Cells
from evalray.formats.logs import LogSource, read_entries
from evalray.formats.logs.batches import is_request
from evalray.formats.logs.inspect_ai import is_eval_file, read_eval_file
from evalray.formats.logs.replies import reply_model
from evalray.formats.messages import at, shown
from evalray.formats.metadata import describes_answer
from evalray.formats.model_names import ModelColumn
from evalray.formats.request_ids import stand_in_id
from evalray.formats.response import Response
from evalray.formats.retries import Failures
from evalray.formats.tables import read_table, table_name
from evalray.formats.tasks import parse_task

_SAMPLE = re.compile(r"\d{1,9}(\.0+)?|\d(\.\d+)?[eE]\+0?\d")  # a spreadsheet may write 1E+00


class _LoggedRequest(NamedTuple):
    row: InputRow
    answers: list[Answer]
    is_log: bool  # in a tool's own format


class ResponseTables:
    """Reads the tables of one location. Rows that hold an error go to `failures`."""

    def __init__(self, renamed: Mapping[str, str], failures: Failures, *, with_tasks: bool) -> None:
        self.columns = Columns(renamed, own=RESPONSE_COLUMNS)
        self.layouts: dict[Path, str] = {}
        self._failures, self._with_tasks = failures, with_tasks
        self._seen: set[object] = set()
        self._repeats = Counter[tuple[str, str]]()

    def responses(self, path: Path, default_model: str) -> Iterator[Response]:
        column = ModelColumn()
        for row, answers, is_log in self.rows(path):
            with at(row.origin):
                named, has_column = row.label("model"), "model" in row.cells
            has_answer = any(answer.error is None for answer in answers)
            if named or (has_column and has_answer):
                column.add(named, row.origin)
            model = named or default_model
            if named or has_answer:
                self._failures.saw_model(path, model)
            with at(row.origin):
                responses = self._responses(row, answers, model)
            for response in responses:
                if response.answer.error is None:
                    yield response
                else:
                    self._failures.hold(response, None if named else path, is_batch=is_log)

    def rows(self, path: Path) -> Iterator[_LoggedRequest]:
        source = LogSource(path, self._seen)
        for line, cells in read_eval_file(path) if is_eval_file(path) else read_table(path):
            origin = well_formed(f"{path}:{line}")
            with at(origin):
                if (requests := self._logged(source, origin, cells)) is None:
                    requests = [self._plain(path, origin, cells)]
            yield from requests

    def _logged(self, source: LogSource, origin: str, cells: Cells) -> list[_LoggedRequest] | None:
        """None for a plain row, which is also any row in which the user has named a column of text as the response."""
        if self.columns.is_renamed("response") and isinstance(self.columns.select(cells).get("response"), str):
            return None
        if is_request(record := dict(cells)):
            raise UsageError("this is a batch's request, not its result. Give the batch's output file.")
        if (log := read_entries(record, source)) is None:
            return None
        layout, entries = log
        self.layouts.setdefault(source.path, layout)
        self.columns.excuse("response")
        name = table_name(source.path)
        rows = ((self.columns.row(origin, list(entry.cells.items()), name, entry.implied), entry) for entry in entries)
        return [_LoggedRequest(row, entry.answers, is_log=True) for row, entry in rows]

    def _plain(self, path: Path, origin: str, cells: Cells) -> _LoggedRequest:
        if path not in self.layouts:
            self.layouts[path] = self.columns.chosen(cells)
        row = self.columns.row(origin, cells, table_name(path))
        if not self.columns.is_renamed("response"):
            refuse_rival_column(row)
        if "model" not in row.cells and (model := reply_model(row.structure("response"))):
            row.cells["model"] = model
        return _LoggedRequest(row, row_answers(row), is_log=False)

    def _responses(self, row: InputRow, answers: list[Answer], model: str) -> list[Response]:
        sample = row.label("sample") or "0"
        if not (_SAMPLE.fullmatch(sample) and float(sample).is_integer()):
            raise UsageError(f"'sample' must be a whole number from 0 up, not {shown(sample)}.")
        first, prompt = int(float(sample)), said_by("user", row.request())
        if "id" not in row.cells and row.conversation() and prompt:
            row.cells["id"] = stand_in_id(prompt)
            if "sample" not in row.cells:  # a log that has no ids does not number its repeats either
                first = self._repeats[model, row.id()]
                self._repeats[model, row.id()] += any(answer.error is None for answer in answers)
        task_id, task = row.id(), None
        if self._with_tasks and (prompt or row.cells.get("test_cases")):
            of_task = replace(row, unread=[cell for cell in row.unread if not describes_answer(cell[0])])
            task = parse_task(of_task, needs_prompt=False)
        return [
            Response(model=model, task_id=task_id, index=index, answer=answer, task=task, origin=row.origin)
            for index, answer in enumerate(answers, first * len(answers))
        ]
