"""An endpoint's three limits. Each says how long a request must wait, and counts those that go ahead."""

import math
from collections import Counter
from collections.abc import Callable, Hashable, Mapping
from typing import Protocol

from evalray.models.address import Address
from evalray.models.endpoint import Endpoint

# A request reaches its server a little after it is let go, and not always equally late.
_MINUTE = 61.0


class Meter(Protocol):
    def wait(self, name: str, tokens: int, now: float) -> float:
        """Seconds until such a request may go: infinite if that depends on another one ending."""

    def acquire(self, ticket: Hashable, name: str, tokens: int, now: float) -> None: ...

    def release(self, ticket: Hashable, name: str, tokens: int | None) -> None:
        """The request has ended. `tokens` is what it really used, if that is known."""


class SlotMeter:
    def __init__(self, limit: int, names: int = 1) -> None:
        self._limit = limit
        self._per_model = max(1, limit - (names > 1))  # so that a model which hangs does not shut out the others
        self._held: Counter[str] = Counter()

    def wait(self, name: str, tokens: int, now: float) -> float:
        return 0 if self._held.total() < self._limit and self._held[name] < self._per_model else math.inf

    def acquire(self, ticket: Hashable, name: str, tokens: int, now: float) -> None:
        self._held[name] += 1

    def release(self, ticket: Hashable, name: str, tokens: int | None) -> None:
        self._held[name] -= 1


class RequestMeter:
    """Requests go at even intervals, since servers also enforce a minute's limit over its parts."""

    def __init__(self, per_minute: int, names: int = 1) -> None:
        self._interval = _MINUTE / per_minute
        self._next = -math.inf

    def wait(self, name: str, tokens: int, now: float) -> float:
        return max(0, self._next - now)

    def acquire(self, ticket: Hashable, name: str, tokens: int, now: float) -> None:
        self._next = now + self._interval

    def release(self, ticket: Hashable, name: str, tokens: int | None) -> None:
        pass


class TokenMeter:
    """The requests of the last minute: by their estimate while they run, and then by the server's count."""

    def __init__(self, per_minute: int, names: int = 1) -> None:
        self._limit = per_minute
        self._recent: dict[Hashable, tuple[float, int]] = {}  # when each expires, the earliest first
        self._total = 0

    def wait(self, name: str, tokens: int, now: float) -> float:
        while self._recent:
            ticket, (expiry, counted) = next(iter(self._recent.items()))
            if expiry > now:
                return 0 if self._total + tokens <= self._limit else expiry - now
            self._total -= counted
            del self._recent[ticket]
        return 0  # even one that is larger than the limit, which is for the server to refuse

    def acquire(self, ticket: Hashable, name: str, tokens: int, now: float) -> None:
        self._recent[ticket] = now + _MINUTE, tokens
        self._total += tokens

    def release(self, ticket: Hashable, name: str, tokens: int | None) -> None:
        if tokens is not None and ticket in self._recent:
            expiry, estimate = self._recent[ticket]
            self._recent[ticket] = expiry, tokens
            self._total += tokens - estimate


def meters(
    endpoints: Mapping[str, Endpoint], setting: str, kind: Callable[[int, int], Meter]
) -> dict[str, list[Meter]]:
    """Each name keeps its own limit. Those at one address that set it also keep, together, the largest of theirs."""
    limits = {name: limit for name, endpoint in endpoints.items() if (limit := getattr(endpoint, setting))}
    found = {name: [kind(limits[name], 1)] if name in limits else [] for name in endpoints}
    servers: dict[str, list[str]] = {}
    for name in limits:
        if setting in endpoints[name].model_fields_set:
            servers.setdefault(Address(name, endpoints[name]).url, []).append(name)
    for names in servers.values():
        if len(names) > 1:
            shared = kind(max(limits[name] for name in names), len(names))
            for name in names:
                found[name].append(shared)
    return found
