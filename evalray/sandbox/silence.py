"""Tells a program that works without answering from one that the machine does not let run."""

import time
from collections.abc import Callable

_LEAST_SHARE = 0.02  # of a core: a program that gets this much is still making progress


class Silence:
    """What a program has done since it last answered. Only its CPU time can be held against it."""

    def __init__(self, cpu_seconds: Callable[[], float]) -> None:
        self._cpu_seconds = cpu_seconds
        self.reset()

    def reset(self) -> None:
        self._wall, self._cpu = time.monotonic(), self._cpu_seconds()

    @property
    def worked(self) -> float:
        return self._cpu_seconds() - self._cpu

    @property
    def stalled(self) -> float:
        """Seconds on the wall clock that its work does not account for."""
        return time.monotonic() - self._wall - self.worked / _LEAST_SHARE
