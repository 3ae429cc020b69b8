"""What a run has paid for, kept as it goes, so that a budget also counts samples that have no result yet."""

import time

from evalray.models.limits import CallUsage
from evalray.pipeline.config import Config
from evalray.pipeline.ledger import Ledger
from evalray.pipeline.rows import spending_rows
from evalray.storage.reader import query
from evalray.storage.writer import write_parts

_WRITE_SECONDS = 10
_SO_FAR = (
    "SELECT called_model, cost IS NULL, sum(prompt_tokens), sum(completion_tokens), sum(cost) "
    "FROM spending GROUP BY ALL"
)


class Spending:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._unwritten: list[CallUsage] = []
        self._written_at = time.monotonic()

    def so_far(self, config: Config) -> float:
        """Calls that were made before their model had prices count at today's."""
        columns = (column.to_pylist() for column in query(self._ledger.store, _SO_FAR).columns)
        return sum(
            (config.endpoint(name).cost(int(prompt), int(completion)) if unpriced else cost) or 0
            for name, unpriced, prompt, completion, cost in zip(*columns, strict=True)
        )

    def add(self, paid: CallUsage) -> None:
        self._unwritten.append(paid)

    @property
    def due(self) -> bool:
        return bool(self._unwritten) and time.monotonic() - self._written_at > _WRITE_SECONDS

    def write(self) -> list[str]:
        """Returns the parts to commit."""
        rows = spending_rows(self._unwritten)
        self._unwritten, self._written_at = [], time.monotonic()
        return write_parts(self._ledger.store, self._ledger.run_id, {"spending": rows})
