"""Which worker holds which sample. Pure logic: it knows nothing of Ray or the store."""

from collections import Counter, defaultdict, deque
from collections.abc import Collection, Iterable, Mapping
from itertools import islice

from evalray.core.samples import Sample
from evalray.pipeline.plan import QueueName, SampleId, id_of, queue_of

ATTEMPTS = 3
_WINDOW = 128  # samples that are put in order together
_DRAWS = (b"requestAnimationFrame", b"setAnimationLoop", b"createCanvas")


def _likely_cost(sample: Sample) -> tuple[bool, int]:
    """The slowest start first, so that a run does not end with one core on one app."""
    answer = sample.answer
    source = b"".join([answer.text.encode(), *answer.files.values()]) if answer else b""
    return any(word in source for word in _DRAWS), len(source)


class Schedule:
    def __init__(self, queues: Mapping[QueueName, Iterable[Sample]]) -> None:
        self._fresh = {queue: iter(samples) for queue, samples in queues.items()}
        self._ready: dict[QueueName, deque[Sample]] = {queue: deque() for queue in queues}
        self._suspects: deque[Sample] = deque()  # on their last attempt
        self._held: dict[int, dict[SampleId, Sample]] = defaultdict(dict)  # until their rows are committed
        self._alone: set[int] = set()  # the workers that were last given a suspect
        self._losses: Counter[SampleId] = Counter()

    def _exhausted(self, queue: QueueName) -> bool:
        if not (ready := self._ready[queue]):
            ready += sorted(islice(self._fresh[queue], _WINDOW), key=_likely_cost, reverse=True)
        return not ready

    @property
    def finished(self) -> bool:
        return not any(self._held.values()) and not self._suspects and all(map(self._exhausted, self._ready))

    def holds(self, worker: int) -> bool:
        return bool(self._held[worker])

    def take(self, worker: int, wanted: Mapping[QueueName, int], limit: int) -> list[Sample]:
        """A last attempt has a worker to itself, so that a sample which kills workers takes no other with it."""
        held = self._held[worker]
        if not held:
            self._alone.discard(worker)
        if worker in self._alone:
            return []
        if self._suspects and not held:
            self._alone.add(worker)
            taken = [self._suspects.popleft()]
        else:
            turns = (
                queue for turn in range(max(wanted.values(), default=0)) for queue in wanted if turn < wanted[queue]
            )
            taken = list(islice((self._ready[queue].popleft() for queue in turns if not self._exhausted(queue)), limit))
        held |= {id_of(sample): sample for sample in taken}
        return taken

    def settle(self, worker: int, samples: Iterable[SampleId]) -> None:
        for sample in samples:
            del self._held[worker][sample]

    def take_back(self, worker: int, samples: Collection[SampleId]) -> None:
        """These count as never tried."""
        for sample in reversed([self._held[worker].pop(name) for name in samples]):
            last = self._losses[id_of(sample)] == ATTEMPTS - 1
            (self._suspects if last else self._ready[queue_of(sample)]).appendleft(sample)

    def lose(self, worker: int, *, blame: bool = True) -> list[Sample]:
        """Put a dead worker's samples back. Returns those that have been blamed too often to try again."""
        held = self._held[worker]
        self._losses.update(list(held) if blame else ())
        abandoned = [held.pop(name) for name in list(held) if self._losses[name] == ATTEMPTS]
        self.take_back(worker, list(held))
        del self._held[worker]
        return abandoned
