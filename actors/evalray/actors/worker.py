"""The actor: it evaluates samples concurrently, writes their rows as parts, and reports which files hold them."""

import asyncio
import contextlib
import gc
import logging
import os
import sys
import time
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Coroutine

from evalray.actors.messages import WorkerConfig, WorkReport, WorkRequest
from evalray.actors.scratch import confine_temporary_files
from evalray.core.outcomes import UsageError
from evalray.core.samples import Sample
from evalray.models.gate import Gate, LimiterMessage
from evalray.models.limits import GateMessage
from evalray.pipeline.evaluation import Evaluation, Result
from evalray.pipeline.mirror import MirroredCache
from evalray.pipeline.node_checks import WebGLCheck, check_node
from evalray.pipeline.plan import QueueName, id_of, queue_of
from evalray.pipeline.rows import result_rows
from evalray.pipeline.store_cache import StoreCache
from evalray.storage.writer import write_parts

_REPORT_SECONDS = 0.5
_PACE_SECONDS = 0.4
_BATCH = 1000
# Results wait for a tenth of the run's age: little is lost to a kill, and a long run makes few files.
_SAVE_SECONDS = (2, 30)


class _Warnings(logging.Handler):
    """Nobody reads a worker's log, so its warnings travel with the reports."""

    def __init__(self, send: Callable[[str], None]) -> None:
        super().__init__(logging.WARNING)
        self._send = send

    def emit(self, record: logging.LogRecord) -> None:
        self._send(record.getMessage())


def _schedule_as_batch() -> None:
    """This thread and its browsers keep their share of the cores, but do not interrupt each other at each message."""
    if sys.platform == "linux" and os.sched_getscheduler(0) == os.SCHED_OTHER:
        with contextlib.suppress(OSError):  # some sandboxes forbid it
            os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))


class Worker:
    """The driver calls `start`, and then one `exchange` at a time. It may call `deliver` at any moment."""

    async def start(self, setup: WorkerConfig) -> WorkReport:
        os.environ.update(setup.variables)
        if setup.expected.shared:  # a Ray of our own cleans up after all its workers
            confine_temporary_files()
        self._setup = setup
        self._report = WorkReport()
        self._report_ready = asyncio.Event()
        self._failure: BaseException | None = None
        self._capacity: dict[QueueName, int] = {}
        self._backlog: dict[QueueName, deque[tuple[float, Sample]]] = defaultdict(deque)  # each with when it came
        self._running: Counter[QueueName] = Counter()
        self._recent: deque[tuple[float, QueueName]] = deque()
        self._tasks: set[asyncio.Task[None]] = set()
        self._unsaved: list[Result] = []
        self._saving: asyncio.Task[None] | None = None
        self._started_at = self._saved_at = time.monotonic()
        logging.getLogger("evalray").addHandler(_Warnings(lambda text: self._report.warnings.append(text)))
        await asyncio.to_thread(check_node, setup.config, setup.store, setup.expected)
        self._gate = Gate(self._send_to_limiter)
        self._webgl_check = WebGLCheck()
        cache = MirroredCache(setup.store) if setup.mirrored else None
        self._results = StoreCache(setup.store)
        self._evaluate = Evaluation(
            setup.config, self._results, gate=self._gate, webgl_check=self._webgl_check, cache=cache
        )
        # The browser's replies are many short-lived objects, which would have Python search the libraries for garbage.
        gc.freeze()
        gc.set_threshold(20_000)
        _schedule_as_batch()
        return WorkReport()

    async def exchange(self, request: WorkRequest) -> WorkReport:
        """Take on more work, and report as soon as there is news, or else in a moment."""
        if request.stopping:
            self._report_ready.set()  # for the exchange before this one
            await self._stop()
        else:
            self._apply(request)
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(_REPORT_SECONDS):
                    await self._report_ready.wait()
        self._report_ready.clear()
        report, failure = self._take_report(), self._failure or self._webgl_check.failure
        if isinstance(failure, UsageError):
            return WorkReport(limiter_messages=report.limiter_messages, failure=failure)  # its spending still counts
        if failure:
            raise failure
        return report

    async def deliver(self, messages: list[LimiterMessage]) -> None:
        self._gate.receive(messages)

    async def close(self) -> None:
        await self._cancel()
        await self._evaluate.close()

    def _apply(self, request: WorkRequest) -> None:
        if request.refresh:
            self._results.refresh()
        for name in request.preflight:
            self._tasks.add(self._spawn(self._evaluate.preflight(name)))
        self._capacity, now = request.capacity, time.monotonic()
        for sample in request.samples:
            self._backlog[queue_of(sample)].append((now, sample))
        self._start_samples()
        idle = not self._running.total()
        interval = min(max(_SAVE_SECONDS[0], (now - self._started_at) / 10), _SAVE_SECONDS[1])
        if not self._saving and (len(self._unsaved) >= (1 if idle else _BATCH) or now - self._saved_at > interval):
            self._saving = self._spawn(self._save())

    def _spawn(self, work: Coroutine[None, None, None]) -> asyncio.Task[None]:
        task = asyncio.create_task(work)
        task.add_done_callback(self._on_task_done)
        return task

    def _on_task_done(self, task: asyncio.Task[None]) -> None:
        self._tasks.discard(task)
        if not task.cancelled() and (error := task.exception()):
            self._failure = self._failure or error
            self._report_ready.set()

    def _start_samples(self) -> None:
        """Nothing starts while results pile up behind a slow store."""
        if len(self._unsaved) >= 2 * _BATCH:
            return
        for queue, backlog in self._backlog.items():
            while backlog and self._running[queue] < self._capacity.get(queue, 0):
                self._running[queue] += 1
                self._tasks.add(self._spawn(self._work(backlog.popleft()[1])))

    async def _work(self, sample: Sample) -> None:
        queue = queue_of(sample)
        try:
            result = await self._evaluate(sample)
        finally:
            self._running[queue] -= 1
        self._unsaved.append(result)
        self._report.ended[id_of(sample)] = result.outcome
        self._recent.append((time.monotonic(), queue))
        self._start_samples()
        if len(self._backlog[queue]) <= len(self._report.ended) // 2:  # in time for more to come before it runs out
            self._report_ready.set()

    def _send_to_limiter(self, message: GateMessage) -> None:
        self._report.limiter_messages.append(message)
        self._report_ready.set()

    def _take_report(self) -> WorkReport:
        """Samples that could not start go back, so that none waits behind a slow app while another worker is free."""
        report, self._report, now = self._report, WorkReport(), time.monotonic()
        for backlog in self._backlog.values():
            while backlog and now - backlog[0][0] >= _REPORT_SECONDS:
                report.returned.append(id_of(backlog.popleft()[1]))
        while self._recent and now - self._recent[0][0] > _PACE_SECONDS:
            self._recent.popleft()
        report.pace = Counter(queue for _, queue in self._recent)
        report.unfinished = self._running + Counter({queue: len(backlog) for queue, backlog in self._backlog.items()})
        report.stages = +self._results.busy
        return report

    async def _save(self) -> None:
        results, self._unsaved, self._saved_at = self._unsaved, [], time.monotonic()
        await self._results.save()
        if results:
            store, run_id = self._setup.store, self._setup.expected.run_id
            parts = await asyncio.to_thread(lambda: write_parts(store, run_id, result_rows(results)))
            self._report.parts += parts
            self._report.saved += [id_of(result.sample) for result in results]
            self._report_ready.set()
        self._saving = None

    async def _cancel(self) -> None:
        self._backlog.clear()
        for task in self._tasks:
            task.cancel()
        if self._tasks:
            await asyncio.wait(self._tasks, timeout=_REPORT_SECONDS)

    async def _stop(self) -> None:
        await self._cancel()
        if self._saving:
            await asyncio.wait([self._saving])
        if not self._failure:
            await asyncio.wait([self._spawn(self._save())])
