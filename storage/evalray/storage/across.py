"""The views of a reader that shows each model's latest answers, whichever runs they are in."""

from collections.abc import Mapping
from dataclasses import dataclass

from evalray.core.resources import resource
from evalray.core.tables import Columns
from evalray.storage.syntax import literal


@dataclass(frozen=True)
class AcrossRuns:
    """A sample can then be in a view once for each rubric, so joins need `run_id`."""

    models: tuple[str, ...] = ()  # none means all
    shared: bool = True  # only the tasks that these models share

    def views(self, tables: Mapping[str, Columns]) -> dict[str, str]:
        names = ", ".join(map(literal, self.models))
        latest = resource(__name__, "views/latest_answers.sql").format(
            models=f"model IN ({names})" if names else "true"
        )
        views = {"latest_answers": latest}
        for table, columns in tables.items():
            keys = ", ".join(key for key in ("run_id", "model", "task_id") if key in columns)
            chosen = "(FROM latest_answers WHERE shared)" if self.shared else "latest_answers"
            views[table] = f'FROM "all_{table}" SEMI JOIN {chosen} USING ({keys})'
        return views
