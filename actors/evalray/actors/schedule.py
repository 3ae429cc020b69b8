"""Which worker holds which sample. Pure logic: it knows nothing of Ray or the store."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterable

from evalray.core.samples import Sample
from evalray.pipeline.plan import SampleId, id_of

ATTEMPTS = 3


class Schedule:
    def __init__(self, samples: Iterable[Sample]) -> None:
        self._fresh = iter(samples)
        self._queue: deque[Sample] = deque()
        self._held: dict[int, dict[SampleId, Sample]] = defaultdict(dict)  # until their rows are committed
        self._losses: Counter[SampleId] = Counter()

    @property
    def exhausted(self) -> bool:
        """Whether every sample has been handed out."""
        if not self._queue and (sample := next(self._fresh, None)):
            self._queue.append(sample)
        return not self._queue

    @property
    def finished(self) -> bool:
        return self.exhausted and not any(self._held.values())

    def take(self, worker: int, count: int) -> list[Sample]:
        taken: list[Sample] = []
        while len(taken) < count and not self.exhausted:
            taken.append(self._queue.popleft())
        self._held[worker] |= {id_of(sample): sample for sample in taken}
        return taken

    def settle(self, worker: int, samples: Iterable[SampleId]) -> None:
        for sample in samples:
            del self._held[worker][sample]

    def lose(self, worker: int) -> list[Sample]:
        """Put a dead worker's samples back. Returns those that have been lost too often to try again."""
        hopeless: list[Sample] = []
        for name, sample in self._held.pop(worker, {}).items():
            self._losses[name] += 1
            (hopeless if self._losses[name] >= ATTEMPTS else self._queue).append(sample)
        return hopeless
