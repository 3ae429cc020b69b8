"""What the pipeline lends a recipe while it works on one sample."""

from collections.abc import Sequence
from typing import Protocol

from evalray.assets import Assets
from evalray.core.attempts import Attempt
from evalray.core.samples import App
from evalray.core.tables import TableRow
from evalray.core.tasks import Task
from evalray.models import Cached, Models
from evalray.stages.explore import Activity
from evalray.stages.explore.explorer import Exploration


class SampleContext(Protocol):
    models: Models
    assets: Assets
    cached: Cached
    partial: Attempt  # what is shown if a fault of ours ends the sample

    async def explore(self, app: App, task: Task, activities: Sequence[Activity]) -> Exploration:
        """Use the app in a browser, unless that is stored already."""

    def evidence(self, name: str) -> bytes:
        """A screenshot or a DOM of a trace."""

    def save_file(self, data: bytes) -> str:
        """Store a file, and return its digest in the `contents` view."""

    def add_row(self, row: TableRow) -> None:
        """Add a row to one of a stage's `tables`. It is written with the sample's final result, if it gets one."""
