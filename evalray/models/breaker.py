"""When to try again, and when to give up on an endpoint altogether."""

import asyncio
import contextlib
import random
import time

from evalray.models.faults import Cause, Fault

FIRST_WAIT = 1.0
LONGEST_WAIT = 30.0
LONGEST_RETRY_AFTER = 60.0
PATIENCE = 65.0  # just over a per-minute rate limit's window
PATIENCE_IF_NEVER_REACHED = 10.0


def wait_before(retry: int, retry_after: float | None) -> float:
    """Seconds until the given retry, counted from 0. Jitter keeps actors from returning together."""
    backoff = min(FIRST_WAIT * 2.0 ** min(retry, 16), LONGEST_WAIT) * random.uniform(0.75, 1)
    return max(backoff, min(retry_after or 0, LONGEST_RETRY_AFTER))


class Breaker:
    """Watches all calls to one model. Once tripped it stays so: the next run starts afresh."""

    def __init__(self) -> None:
        self.fault: Fault | None = None
        self._tripped = asyncio.Event()
        self._reached = False
        self._last_output = -float("inf")
        self._failing_since: float | None = None

    def note_output(self) -> None:
        """The model produced something, if only a piece of a long answer."""
        self._reached = True
        self._last_output = time.monotonic()
        self._failing_since = None

    def note_failure(self, fault: Fault, started: float) -> None:
        self._reached |= fault.cause is not Cause.UNREACHABLE
        if fault.cause.transient and self._failing_since is None:
            self._failing_since = max(started, self._last_output)

    @property
    def overdue(self) -> bool:
        """Whether there have been only failures for too long."""
        patience = PATIENCE if self._reached else PATIENCE_IF_NEVER_REACHED
        return self._failing_since is not None and time.monotonic() - self._failing_since >= patience

    def trip(self, fault: Fault) -> None:
        self.fault = fault
        self._tripped.set()

    async def sleep(self, seconds: float) -> None:
        """Sleep, but wake if the breaker trips."""
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(self._tripped.wait(), seconds)
