"""Who may call a model now. A run has one of these, however many workers ask. Pure logic: it is told the time.

Models at one address also share the largest limit that any of them sets. One model can take all of those calls but
one, so a model that hangs blocks no other. Until the server reports its count, a request counts as its estimated
prompt plus its cap, or plus the longest answer so far.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from typing import Literal, NamedTuple

from evalray.models.endpoint import Endpoint
from evalray.models.faults import Cause
from evalray.models.meters import Meter, RequestMeter, SlotMeter, TokenMeter, meters

# A slot lasts for a call with its retries, and a request for one attempt. A preflight is a slot that goes first.
# One worker at a time holds the lock of a name.
PermitKind = Literal["preflight", "slot", "request", "lock"]
_QueueKey = tuple[PermitKind, str]  # the kind, and the model
Ticket = tuple[int, int]  # the worker, and its own number for the permit

BUDGET_SPENT = "The budget is spent, so no more calls were made. Raise budget=, then repeat the command."
_USUAL_ANSWER = 4096  # tokens, until the model has shown its own


class PermitRequest(NamedTuple):
    number: int
    kind: PermitKind
    name: str
    prompt: int = 0  # tokens, estimated
    longest: int | None = None  # the limit on the answer's tokens


class PermitRelease(NamedTuple):
    """Also withdraws a request that still waits."""

    number: int
    tokens: int | None = None


class CallUsage(NamedTuple):
    name: str
    role: str
    prompt: int  # tokens
    completion: int
    cost: float | None


class SignOfLife(NamedTuple):
    name: str


class ModelStopped(NamedTuple):
    name: str
    reason: str
    cause: Cause


class PermitDecision(NamedTuple):
    number: int
    refusal: ModelStopped | None = None


GateMessage = PermitRequest | PermitRelease | CallUsage | SignOfLife | ModelStopped


class RateLimiter:
    def __init__(self, endpoints: Mapping[str, Endpoint], budget: float | None = None, spent: float = 0) -> None:
        self.spent = spent
        self.stopped: dict[str, ModelStopped] = {}
        self.unchecked: set[str] = set()  # models whose calls wait for their preflight to end
        self.pause = math.inf  # after `decisions`: seconds until time alone can let another request through
        self._endpoints = endpoints
        self._budget = math.inf if budget is None else budget
        requests = meters(endpoints, "requests_per_minute", RequestMeter)
        tokens = meters(endpoints, "tokens_per_minute", TokenMeter)
        self._meters: dict[PermitKind, dict[str, list[Meter]]] = {
            "preflight": (slots := meters(endpoints, "concurrency", SlotMeter)),
            "slot": slots,
            "request": {name: requests[name] + tokens[name] for name in endpoints},
            "lock": {},
        }
        self._queues: dict[_QueueKey, dict[Ticket, PermitRequest]] = {}  # the one that was served last comes last
        self._held: dict[Ticket, PermitRequest] = {}
        self._queue_keys: dict[Ticket, _QueueKey] = {}  # of those that wait
        self._busy: Counter[_QueueKey] = Counter()
        self._reserved: dict[Ticket, float] = {}  # what the calls under way may yet cost
        self._longest: dict[str, int] = {}
        self._highest_cost: dict[str, float] = defaultdict(float)

    def receive(self, worker: int, message: GateMessage) -> None:
        match message:
            case PermitRequest():
                key = self._queue_keys[worker, message.number] = message.kind, message.name
                self._queues.setdefault(key, {})[worker, message.number] = message
            case PermitRelease():
                self._end((worker, message.number), message.tokens)
            case CallUsage():
                self.spent += message.cost or 0
                self._highest_cost[message.name] = max(self._highest_cost[message.name], message.cost or 0)
                if message.role != "ping":
                    self._longest[message.name] = max(self._longest.get(message.name, 0), message.completion)
            case ModelStopped():
                self.stopped.setdefault(message.name, message)

    def forget(self, worker: int) -> None:
        """Free all that a lost worker held or waited for."""
        for ticket in [ticket for ticket in (*self._held, *self._queue_keys) if ticket[0] == worker]:
            self._end(ticket, None)

    def decisions(self, now: float) -> Iterator[tuple[int, PermitDecision]]:
        """The requests that can be decided now, each with its worker. The name with least under way goes first."""
        self.pause = math.inf
        open_queues = list(self._queues)
        while open_queues:
            key = min(open_queues, key=lambda queue: self._busy[queue] if queue[0] == "slot" else 0)
            open_queues.remove(key)
            ticket, request = next(iter(self._queues[key].items()))
            refusal = self._refusal(request)
            if not refusal and (wait := self._wait(request, now)):
                self.pause = min(self.pause, wait)
                continue
            self._end(ticket, None)
            if key in self._queues:
                self._queues[key] = self._queues.pop(key)
                open_queues.append(key)
            if not refusal:
                self._grant(ticket, request, now)
            yield ticket[0], PermitDecision(request.number, refusal)

    def _refusal(self, request: PermitRequest) -> ModelStopped | None:
        if request.kind == "lock":
            return None
        if self.spent >= self._budget:
            return ModelStopped(request.name, BUDGET_SPENT, Cause.QUOTA)
        return self.stopped.get(request.name)

    def _wait(self, request: PermitRequest, now: float) -> float:
        if request.kind == "lock":
            return math.inf if self._busy[request.kind, request.name] else 0
        committed = self.spent + sum(self._reserved.values())
        if request.kind == "slot" and (request.name in self.unchecked or committed >= self._budget):
            return math.inf
        tokens = self._tokens(request)
        return max((meter.wait(request.name, tokens, now) for meter in self._meters_of(request)), default=0)

    def _grant(self, ticket: Ticket, request: PermitRequest, now: float) -> None:
        self._held[ticket] = request
        self._busy[request.kind, request.name] += 1
        for meter in self._meters_of(request):
            meter.acquire(ticket, request.name, self._tokens(request), now)
        if request.kind == "slot" and self._budget < math.inf:
            likely = self._endpoints[request.name].cost(request.prompt, self._tokens(request) - request.prompt) or 0
            self._reserved[ticket] = max(likely, self._highest_cost[request.name])

    def _end(self, ticket: Ticket, tokens: int | None) -> None:
        if key := self._queue_keys.pop(ticket, None):
            del self._queues[key][ticket]
            if not self._queues[key]:
                del self._queues[key]
        elif request := self._held.pop(ticket, None):
            self._busy -= {(request.kind, request.name): 1}
            self._reserved.pop(ticket, None)
            if request.kind == "preflight":
                self.unchecked.discard(request.name)
            for meter in self._meters_of(request):
                meter.release(ticket, request.name, tokens)

    def _meters_of(self, request: PermitRequest) -> list[Meter]:
        return self._meters[request.kind].get(request.name, [])

    def _tokens(self, request: PermitRequest) -> int:
        return request.prompt + (request.longest or self._longest.get(request.name, _USUAL_ANSWER))
