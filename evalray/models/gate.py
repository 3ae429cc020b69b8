"""One process's client of the rate limiter: it waits for permits, and knows which models are stopped."""

import asyncio
import contextlib
import itertools
import math
import time
from collections import defaultdict
from collections.abc import AsyncIterator, Callable, Iterable
from dataclasses import dataclass

from evalray.models.faults import ModelFault
from evalray.models.limits import (
    GateMessage,
    ModelStopped,
    PermitDecision,
    PermitKind,
    PermitRelease,
    PermitRequest,
    RateLimiter,
    SignOfLife,
)

LimiterMessage = PermitDecision | SignOfLife | ModelStopped

_REPORT_SECONDS = 5.0


@dataclass
class Permit:
    tokens: int | None = None  # the holder sets what it really used


class Gate:
    """`send` takes a message to the run's `RateLimiter`, wherever that is. The answers come back through `receive`."""

    def __init__(self, send: Callable[[GateMessage], None]) -> None:
        self.send = send
        self.stopped: dict[str, ModelStopped] = {}
        self.last_output: dict[str, float] = defaultdict(lambda: -math.inf)  # of each model, to any worker
        self._reported_at: dict[str, float] = defaultdict(lambda: -math.inf)
        self._stopping: dict[str, asyncio.Event] = defaultdict(asyncio.Event)
        self._numbers = itertools.count()
        self._waiting: dict[int, asyncio.Future[ModelStopped | None]] = {}

    @contextlib.asynccontextmanager
    async def acquire(
        self, kind: PermitKind, name: str, prompt: int = 0, longest: int | None = None
    ) -> AsyncIterator[Permit]:
        number, permit = next(self._numbers), Permit()
        decision = self._waiting[number] = asyncio.get_running_loop().create_future()
        try:
            self.send(PermitRequest(number, kind, name, prompt, longest))
            if refusal := await decision:
                raise ModelFault(refusal.reason, refusal.cause)
            yield permit
        finally:
            del self._waiting[number]
            self.send(PermitRelease(number, permit.tokens))

    def receive(self, messages: Iterable[LimiterMessage]) -> None:
        for message in messages:
            match message:
                case PermitDecision() if (decision := self._waiting.get(message.number)) and not decision.done():
                    decision.set_result(message.refusal)
                case SignOfLife():
                    self.last_output[message.name] = time.monotonic()
                case ModelStopped():
                    self.stopped.setdefault(message.name, message)
                    self._stopping[message.name].set()

    def mark_alive(self, name: str) -> None:
        """The model produced something, if only a piece of a long answer."""
        now = self.last_output[name] = time.monotonic()
        if now - self._reported_at[name] > _REPORT_SECONDS:
            self._reported_at[name] = now
            self.send(SignOfLife(name))

    def stop(self, stop: ModelStopped) -> None:
        """For the rest of the run, on every worker. The next run starts afresh."""
        self.receive([stop])
        self.send(stop)

    async def sleep(self, name: str, seconds: float) -> None:
        """Sleep, but wake if the model is stopped."""
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(self._stopping[name].wait(), seconds)


class LocalGate(Gate):
    """For a process that shares its limits with no other."""

    def __init__(self, limits: RateLimiter) -> None:
        super().__init__(self._apply)
        self._limits = limits
        self._timer: asyncio.TimerHandle | None = None

    def resume(self) -> None:
        """Let stopped models be called again, for a process that outlives their outages."""
        self.stopped.clear()
        self._limits.stopped.clear()
        for stopping in self._stopping.values():
            stopping.clear()

    def _apply(self, message: GateMessage) -> None:
        self._limits.receive(0, message)
        self._deliver_decisions()

    def _deliver_decisions(self) -> None:
        self.receive(decision for _, decision in self._limits.decisions(time.monotonic()))
        if self._timer:
            self._timer.cancel()
        if self._limits.pause < math.inf:
            self._timer = asyncio.get_running_loop().call_later(self._limits.pause, self._deliver_decisions)
