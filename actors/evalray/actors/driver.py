"""Gives workers their samples and permits for model calls, commits what they save, and replaces those that fail."""

import contextlib
import math
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import ray
from ray.exceptions import ActorUnavailableError, RayError, RayTaskError

from evalray.actors.capacity import queue_capacity
from evalray.actors.interrupts import deferred_interrupts
from evalray.actors.messages import WorkerConfig, WorkReport, WorkRequest
from evalray.actors.schedule import ATTEMPTS, Schedule
from evalray.actors.worker_pool import WorkerHandle, WorkerPool
from evalray.core.attempts import Attempt
from evalray.core.outcomes import HarnessFault, Outcome, UsageError
from evalray.core.samples import Sample
from evalray.models.gate import LimiterMessage
from evalray.models.limits import CallUsage, ModelStopped, SignOfLife
from evalray.pipeline.evaluation import Result
from evalray.pipeline.ledger import Ledger
from evalray.pipeline.node_checks import UnfitNode
from evalray.pipeline.plan import QueueName
from evalray.pipeline.spending import Spending

_IDLE_SECONDS = 0.5
_STOP_SECONDS = 15
_MAX_PREFETCH = 256  # samples that a fast worker holds beyond its capacity


@dataclass
class Progress:
    planned: int
    reused: int  # final before this command started
    ended: Counter[Outcome] = field(default_factory=Counter)
    stages: dict[int, Counter[str]] = field(default_factory=dict)  # by worker

    @property
    def left(self) -> int:
        return self.planned - self.reused - self.ended.total()


class Driver:
    def __init__(
        self,
        setup: WorkerConfig,
        ledger: Ledger,
        queues: Mapping[QueueName, Iterable[Sample]],
        progress: Progress,
        note: Callable[[str], None],
    ) -> None:
        self._config = config = setup.config
        self._ledger = ledger
        self._progress = progress
        self._note = cache(note)  # every worker sends the same warnings
        self._schedule = Schedule(queues)
        self._capacity = cache(lambda workers: queue_capacity(config, queues, workers))
        self._pool = WorkerPool(setup, progress.left, self._note)
        self._spending = Spending(ledger)
        self._limits = config.limits(self._spending.so_far(config) if config.budget is not None else 0)
        self._limits.unchecked = {name for queue in queues for name in config.called_for(queue)}
        self._preflight_worker: int | None = None  # it pings each model before its first call
        self._outbox: dict[int, list[LimiterMessage]] = defaultdict(list)
        self._parts: list[str] = []  # saved, and not yet committed
        self._deaths = 0  # since a sample was last saved
        self._can_commit = True

    def run(self, watch: Callable[[Progress], None]) -> None:
        with deferred_interrupts() as check_interrupt:
            try:
                while not self._schedule.finished:
                    check_interrupt()
                    self._pool.refresh()
                    self._dispatch()
                    self._collect()
                    self._send_permits()
                    self._commit()
                    watch(self._progress)
            finally:
                self._stop()

    def _dispatch(self) -> None:
        handles = list(self._pool.handles.values())
        workers = max(1, sum(not handle.retiring for handle in handles))
        for handle in handles:
            if handle.call or not (report := handle.report):
                continue
            if handle.retiring and not self._schedule.holds(handle.number) and not self._runs_preflight(handle):
                self._release(handle)
                self._close([handle], time.monotonic() + _STOP_SECONDS)
                continue
            capacity = self._capacity(workers)
            wanted = {
                queue: capacity[queue] + min(report.pace[queue], _MAX_PREFETCH) - report.unfinished[queue]
                for queue in capacity
            }
            # No more than its share, so that a short run, or the end of a long one, is spread over all the workers.
            limit = max(0, math.ceil(self._progress.left / workers) - report.unfinished.total())
            samples = [] if handle.retiring else self._schedule.take(handle.number, wanted, limit)
            preflight = []
            if self._preflight_worker is None:
                self._preflight_worker, preflight = handle.number, sorted(self._limits.unchecked)
            handle.call = handle.actor.exchange.remote(WorkRequest(capacity, samples, preflight, handle.stale))
            handle.due, handle.stale = time.monotonic() + self._config.cluster.patience, False

    def _runs_preflight(self, handle: WorkerHandle) -> bool:
        return handle.number == self._preflight_worker and bool(self._limits.unchecked)

    def _collect(self) -> None:
        handles, pause = list(self._pool.handles.values()), min(_IDLE_SECONDS, self._limits.pause)
        if not (calls := [handle.call for handle in handles if handle.call]):
            time.sleep(pause)
            return
        ray.wait(calls, timeout=pause)
        now = time.monotonic()  # before the check, so that a pause of the driver's own is not held against a worker
        ready = set(ray.wait(calls, num_returns=len(calls), timeout=0)[0])
        for handle in handles:
            if handle.call in ready:
                self._receive(handle)
            elif not self._pool.has_node(handle):
                self._on_worker_lost(handle, "its node has left", blame=False)
            elif now > handle.due:
                self._note("A worker stopped answering, and was replaced.")
                self._on_worker_lost(handle, "it stopped answering")

    def _receive(self, handle: WorkerHandle) -> None:
        call, handle.call = handle.call, None
        try:
            report = ray.get(call)
        except RayError as error:
            cause = error.cause if isinstance(error, RayTaskError) else error
            if not isinstance(cause, UsageError):
                blame = not isinstance(error, ActorUnavailableError)
                self._on_worker_lost(handle, str(error).strip()[-1000:], blame=blame)
                return
            failure: UsageError | None = cause
        else:
            self._accept(handle, report)
            failure = report.failure
        if isinstance(failure, UnfitNode):
            self._on_worker_lost(handle, str(failure), blame=False, unfit=True)
        elif failure:
            raise failure from None

    def _accept(self, handle: WorkerHandle, report: WorkReport) -> None:
        handle.report = report
        handle.unsaved |= report.ended
        self._progress.ended.update(report.ended.values())
        self._progress.stages[handle.number] = report.stages
        self._schedule.take_back(handle.number, report.returned)
        for warning in report.warnings:
            self._note(warning)
        for message in report.limiter_messages:
            self._limits.receive(handle.number, message)
            if isinstance(message, CallUsage):
                self._spending.add(message)
            elif isinstance(message, SignOfLife | ModelStopped):
                for other in self._pool.handles.keys() - {handle.number}:
                    self._outbox[other].append(message)
            if isinstance(message, ModelStopped):
                self._note(self._limits.stopped[message.name].reason)
        if report.saved:
            self._parts += report.parts
            self._schedule.settle(handle.number, report.saved)
            for sample in report.saved:
                handle.unsaved.pop(sample, None)
            self._deaths = 0

    def _send_permits(self) -> None:
        for worker, decision in self._limits.decisions(time.monotonic()):
            self._outbox[worker].append(decision)
        for worker, messages in self._outbox.items():
            if (handle := self._pool.handles.get(worker)) and handle.report:
                handle.actor.deliver.remote(messages)
        self._outbox.clear()

    def _commit(self, *, last: bool = False) -> None:
        if self._can_commit and (self._parts or self._spending.due or last):
            self._can_commit = False  # after a failure nobody knows whether the commit was made
            if parts := self._parts + self._spending.write():
                self._ledger.commit(parts)
            self._parts, self._can_commit = [], True

    def _release(self, handle: WorkerHandle) -> None:
        self._limits.forget(handle.number)
        self._progress.stages.pop(handle.number, None)
        if self._preflight_worker == handle.number:
            self._preflight_worker = None

    def _on_worker_lost(self, handle: WorkerHandle, cause: str, *, blame: bool = True, unfit: bool = False) -> None:
        self._release(handle)
        self._pool.replace(handle, cause, unfit=unfit)
        blame = blame and self._pool.has_node(handle)
        self._progress.ended -= Counter(handle.unsaved.values())
        self._schedule.take_back(handle.number, handle.unsaved)
        if abandoned := self._schedule.lose(handle.number, blame=blame):
            fault = Attempt(outcome=Outcome.HARNESS_FAULT, reason=f"its worker died {ATTEMPTS} times: {cause}")
            self._ledger.record([Result(sample, self._config.rubric(sample.task), fault) for sample in abandoned])
            self._progress.ended[Outcome.HARNESS_FAULT] += len(abandoned)
        self._deaths += bool(handle.report) and self._pool.has_node(handle)
        if self._deaths > 2 * ATTEMPTS * max(1, len(self._pool.handles)):
            raise HarnessFault(f"The workers keep dying. The last said: {cause}")

    def _stop(self) -> None:
        """Also after Ctrl-C or an error: save what has ended, and close the browsers."""
        deadline = time.monotonic() + _STOP_SECONDS
        started = [handle for handle in self._pool.handles.values() if handle.report]
        try:
            last = [(handle, handle.actor.exchange.remote(WorkRequest(stopping=True))) for handle in started]
            for handle, call in last:
                with contextlib.suppress(RayError):
                    for pending in filter(None, (handle.call, call)):
                        self._accept(handle, _reply(pending, deadline))
            self._commit(last=True)
        finally:
            self._close(list(self._pool.handles.values()), deadline)

    def _close(self, handles: list[WorkerHandle], deadline: float) -> None:
        for handle, closed in [(handle, handle.report and handle.actor.close.remote()) for handle in handles]:
            with contextlib.suppress(RayError):
                if closed:
                    _reply(closed, deadline)
            self._pool.kill(handle)


def _reply(call: Any, deadline: float) -> Any:
    return ray.get(call, timeout=max(0.1, deadline - time.monotonic()))
