"""When to try again, and when to give up on an endpoint altogether."""

import math
import time

from evalray.core.backoff import backoff
from evalray.models.faults import Cause, RequestError
from evalray.models.gate import Gate

FIRST_WAIT = 1.0
LONGEST_WAIT = 30.0
LONGEST_RETRY_AFTER = 60.0
OUTAGE_TIMEOUT = 65.0  # just over a per-minute rate limit's window
FIRST_CONTACT_TIMEOUT = 10.0
SILENCE_TIMEOUT = 60.0  # after which the model is sent a ping
PING_TIMEOUT = 45.0


def wait_before(retry: int, retry_after: float | None) -> float:
    return max(backoff(retry, FIRST_WAIT, LONGEST_WAIT), min(retry_after or 0, LONGEST_RETRY_AFTER))


class Breaker:
    """Watches this process's calls to one model. Output to any worker counts as a sign of life."""

    def __init__(self, name: str, gate: Gate) -> None:
        self._name = name
        self._gate = gate
        self._reached = False
        self._failing_since = self._failed_at = -math.inf

    def record_failure(self, fault: RequestError, started: float) -> None:
        self._reached |= fault.cause is not Cause.UNREACHABLE
        if fault.cause.transient:
            if not self._failing:
                self._failing_since = max(started, self._last_output)
            self._failed_at = time.monotonic()

    @property
    def timed_out(self) -> bool:
        """Whether there have been only failures for too long."""
        timeout = OUTAGE_TIMEOUT if self._reached or self._last_output > -math.inf else FIRST_CONTACT_TIMEOUT
        return self._failing and time.monotonic() - self._failing_since >= timeout

    def silent_since(self, started: float) -> bool:
        return time.monotonic() - max(started, self._last_output) >= SILENCE_TIMEOUT

    @property
    def _last_output(self) -> float:
        return self._gate.last_output[self._name]

    @property
    def _failing(self) -> bool:
        return self._failed_at > self._last_output
