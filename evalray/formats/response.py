"""An answer that was made elsewhere."""

from evalray.core.record import Record
from evalray.core.samples import Answer
from evalray.core.tasks import Task

ResponseKey = tuple[str, str, int]


class Response(Record):
    model: str
    task_id: str
    index: int
    answer: Answer
    task: Task | None  # when the row carries its prompt
    origin: str  # "file:line", or the path of a page or a project

    @property
    def key(self) -> ResponseKey:
        return self.model, self.task_id, self.index
