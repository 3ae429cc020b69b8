"""One process's side of the run's limits: it waits for leave to call, and knows which models are stopped."""

import asyncio
import contextlib
import itertools
import math
import time
from collections import defaultdict
from collections.abc import AsyncIterator, Callable, Iterable
from dataclasses import dataclass

from evalray.models.faults import ModelFault
from evalray.models.limits import Ask, Done, Heard, Kind, Limits, Note, Ruling, Stop

Bulletin = Ruling | Heard | Stop

_TELL_SECONDS = 5.0


@dataclass
class Leave:
    tokens: int | None = None  # the holder sets what it really used


class Gate:
    """`send` takes a note to the run's `Limits`, wherever they are. The answers come back through `receive`."""

    def __init__(self, send: Callable[[Note], None]) -> None:
        self.send = send
        self.stopped: dict[str, Stop] = {}
        self.heard_at: dict[str, float] = defaultdict(lambda: -math.inf)  # any output of each model, to any worker
        self._told_at: dict[str, float] = defaultdict(lambda: -math.inf)
        self._stopping: dict[str, asyncio.Event] = defaultdict(asyncio.Event)
        self._numbers = itertools.count()
        self._waiting: dict[int, asyncio.Future[Stop | None]] = {}

    @contextlib.asynccontextmanager
    async def leave(self, kind: Kind, name: str, prompt: int = 0, longest: int | None = None) -> AsyncIterator[Leave]:
        number, leave = next(self._numbers), Leave()
        ruling = self._waiting[number] = asyncio.get_running_loop().create_future()
        try:
            self.send(Ask(number, kind, name, prompt, longest))
            if refusal := await ruling:
                raise ModelFault(refusal.reason, refusal.cause)
            yield leave
        finally:
            del self._waiting[number]
            self.send(Done(number, leave.tokens))

    def receive(self, bulletins: Iterable[Bulletin]) -> None:
        for each in bulletins:
            match each:
                case Ruling() if (ruling := self._waiting.get(each.number)) and not ruling.done():
                    ruling.set_result(each.refusal)
                case Heard():
                    self.heard_at[each.name] = time.monotonic()
                case Stop():
                    self.stopped.setdefault(each.name, each)
                    self._stopping[each.name].set()

    def hear(self, name: str) -> None:
        """The model produced something, if only a piece of a long answer."""
        now = self.heard_at[name] = time.monotonic()
        if now - self._told_at[name] > _TELL_SECONDS:
            self._told_at[name] = now
            self.send(Heard(name))

    def stop(self, stop: Stop) -> None:
        """For the rest of the run, on every worker. The next run starts afresh."""
        self.receive([stop])
        self.send(stop)

    async def sleep(self, name: str, seconds: float) -> None:
        """Sleep, but wake if the model is stopped."""
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(self._stopping[name].wait(), seconds)


class OwnGate(Gate):
    """For a process that shares its limits with no other."""

    def __init__(self, limits: Limits) -> None:
        super().__init__(self._apply)
        self._limits = limits
        self._timer: asyncio.TimerHandle | None = None

    def resume(self) -> None:
        """Let stopped models be called again, for a process that outlives their outages."""
        self.stopped.clear()
        self._limits.stopped.clear()
        for stopping in self._stopping.values():
            stopping.clear()

    def _apply(self, note: Note) -> None:
        self._limits.hear(0, note)
        self._settle()

    def _settle(self) -> None:
        self.receive(ruling for _, ruling in self._limits.rulings(time.monotonic()))
        if self._timer:
            self._timer.cancel()
        if self._limits.pause < math.inf:
            self._timer = asyncio.get_running_loop().call_later(self._limits.pause, self._settle)
