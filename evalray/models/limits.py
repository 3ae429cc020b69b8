"""Who may call a model now. A run has one of these, however many workers ask. Pure logic: it is told the time."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from typing import Literal, NamedTuple

from evalray.models.endpoint import Endpoint
from evalray.models.faults import Cause
from evalray.models.meters import Meter, RequestMeter, SlotMeter, TokenMeter, meters

# A slot lasts for a call with its retries, and a request for one attempt. A preflight is a slot that goes first.
# One worker at a time has a name's turn.
PermitKind = Literal["preflight", "slot", "request", "turn"]
Ticket = tuple[int, int]  # the worker, and its own number for the ask

BUDGET_SPENT = "The budget is spent, so no more calls were made. Raise budget=, then repeat the command."
_USUAL_ANSWER = 4096  # tokens, until the model has shown its own


class PermitRequest(NamedTuple):
    number: int
    kind: PermitKind
    name: str
    prompt: int = 0  # tokens, estimated
    longest: int | None = None  # the limit on the answer's tokens


class PermitRelease(NamedTuple):
    """Also withdraws an ask that still waits."""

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
        self.pause = math.inf  # after `rulings`: seconds until time alone can let another ask through
        self._endpoints = endpoints
        self._budget = math.inf if budget is None else budget
        paces, tokens = (
            meters(endpoints, "requests_per_minute", RequestMeter),
            meters(endpoints, "tokens_per_minute", TokenMeter),
        )
        self._meters: dict[PermitKind, dict[str, list[Meter]]] = {
            "preflight": (slots := meters(endpoints, "concurrency", SlotMeter)),
            "slot": slots,
            "request": {name: paces[name] + tokens[name] for name in endpoints},
            "turn": {},
        }
        self._queues: dict[
            tuple[PermitKind, str], dict[Ticket, PermitRequest]
        ] = {}  # the one that was served last comes last
        self._held: dict[Ticket, PermitRequest] = {}
        self._places: dict[Ticket, tuple[PermitKind, str]] = {}  # of those that wait
        self._busy: Counter[tuple[PermitKind, str]] = Counter()
        self._reserved: dict[Ticket, float] = {}  # what the calls under way may yet cost
        self._longest: dict[str, int] = {}
        self._dearest: dict[str, float] = defaultdict(float)

    def hear(self, worker: int, note: GateMessage) -> None:
        match note:
            case PermitRequest():
                place = self._places[worker, note.number] = note.kind, note.name
                self._queues.setdefault(place, {})[worker, note.number] = note
            case PermitRelease():
                self._end((worker, note.number), note.tokens)
            case CallUsage():
                self.spent += note.cost or 0
                self._dearest[note.name] = max(self._dearest[note.name], note.cost or 0)
                if note.role != "ping":
                    self._longest[note.name] = max(self._longest.get(note.name, 0), note.completion)
            case ModelStopped():
                self.stopped.setdefault(note.name, note)

    def forget(self, worker: int) -> None:
        """Free all that a lost worker held or waited for."""
        for ticket in [each for each in (*self._held, *self._places) if each[0] == worker]:
            self._end(ticket, None)

    def decisions(self, now: float) -> Iterator[tuple[int, PermitDecision]]:
        """The asks that can be settled now, each with its worker. The name with least under way goes first."""
        self.pause = math.inf
        open_queues = list(self._queues)
        while open_queues:
            place = min(open_queues, key=lambda each: self._busy[each] if each[0] == "slot" else 0)
            open_queues.remove(place)
            ticket, ask = next(iter(self._queues[place].items()))
            refusal = self._refusal(ask)
            if not refusal and (wait := self._wait(ask, now)):
                self.pause = min(self.pause, wait)
                continue
            self._end(ticket, None)
            if place in self._queues:
                self._queues[place] = self._queues.pop(place)
                open_queues.append(place)
            if not refusal:
                self._grant(ticket, ask, now)
            yield ticket[0], PermitDecision(ask.number, refusal)

    def _refusal(self, ask: PermitRequest) -> ModelStopped | None:
        if ask.kind == "turn":
            return None
        if self.spent >= self._budget:
            return ModelStopped(ask.name, BUDGET_SPENT, Cause.QUOTA)
        return self.stopped.get(ask.name)

    def _wait(self, ask: PermitRequest, now: float) -> float:
        if ask.kind == "turn":
            return math.inf if self._busy[ask.kind, ask.name] else 0
        committed = self.spent + sum(self._reserved.values())
        if ask.kind == "slot" and (ask.name in self.unchecked or committed >= self._budget):
            return math.inf
        return max((each.wait(ask.name, self._tokens(ask), now) for each in self._meters_of(ask)), default=0)

    def _grant(self, ticket: Ticket, ask: PermitRequest, now: float) -> None:
        self._held[ticket] = ask
        self._busy[ask.kind, ask.name] += 1
        for meter in self._meters_of(ask):
            meter.take(ticket, ask.name, self._tokens(ask), now)
        if ask.kind == "slot" and self._budget < math.inf:
            likely = self._endpoints[ask.name].cost(ask.prompt, self._tokens(ask) - ask.prompt) or 0
            self._reserved[ticket] = max(likely, self._dearest[ask.name])

    def _end(self, ticket: Ticket, tokens: int | None) -> None:
        if place := self._places.pop(ticket, None):
            del self._queues[place][ticket]
            if not self._queues[place]:
                del self._queues[place]
        elif ask := self._held.pop(ticket, None):
            self._busy -= {(ask.kind, ask.name): 1}
            self._reserved.pop(ticket, None)
            if ask.kind == "preflight":
                self.unchecked.discard(ask.name)
            for meter in self._meters_of(ask):
                meter.give(ticket, ask.name, tokens)

    def _meters_of(self, ask: PermitRequest) -> list[Meter]:
        return self._meters[ask.kind].get(ask.name, [])

    def _tokens(self, ask: PermitRequest) -> int:
        return ask.prompt + (ask.longest or self._longest.get(ask.name, _USUAL_ANSWER))
