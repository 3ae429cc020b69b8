"""Which worker holds which sample. Pure logic: it knows nothing of Ray or the store."""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Iterable
from itertools import islice

from evalray.core.samples import Sample
from evalray.pipeline.plan import SampleId, id_of

ATTEMPTS = 3
_WINDOW = 128  # samples that are put in order together
_DRAWS = re.compile(rb"requestAnimationFrame|setAnimationLoop|createCanvas")


def _likely_cost(sample: Sample) -> tuple[bool, int]:
    """The slowest start first, so that a run does not end with one core on one app."""
    answer = sample.answer
    source = b"".join([answer.text.encode(), *answer.files.values()]) if answer else b""
    return bool(_DRAWS.search(source)), len(source)


class Schedule:
    def __init__(self, samples: Iterable[Sample]) -> None:
        self._fresh = iter(samples)
        self._queue: deque[Sample] = deque()
        self._suspects: deque[Sample] = deque()  # on their last attempt
        self._held: dict[int, dict[SampleId, Sample]] = defaultdict(dict)  # until their rows are committed
        self._losses: Counter[SampleId] = Counter()

    def _exhausted(self) -> bool:
        if not self._queue:
            self._queue += sorted(islice(self._fresh, _WINDOW), key=_likely_cost, reverse=True)
        return not self._queue

    @property
    def finished(self) -> bool:
        return self._exhausted() and not self._suspects and not any(self._held.values())

    def take(self, worker: int, count: int) -> list[Sample]:
        """A last attempt has a worker to itself, so that a sample which kills workers takes no other with it."""
        held = self._held[worker]
        taken: list[Sample] = []
        if self._suspects:
            if count and not held:
                taken.append(self._suspects.popleft())
        elif not any(self._losses[name] == ATTEMPTS - 1 for name in held):
            while len(taken) < count and not self._exhausted():
                taken.append(self._queue.popleft())
        held |= {id_of(sample): sample for sample in taken}
        return taken

    def settle(self, worker: int, samples: Iterable[SampleId]) -> None:
        for sample in samples:
            del self._held[worker][sample]

    def lose(self, worker: int) -> list[Sample]:
        """Put a dead worker's samples back. Returns those that have been lost too often to try again."""
        hopeless: list[Sample] = []
        for name, sample in self._held.pop(worker, {}).items():
            self._losses[name] += 1
            left = ATTEMPTS - self._losses[name]
            (self._queue if left > 1 else self._suspects if left else hopeless).append(sample)
        return hopeless
