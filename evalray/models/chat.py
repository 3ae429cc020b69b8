"""Calls to one model: the only retry layer, the checks that it is alive, and the record of each call."""

import asyncio
import logging
import time
from collections.abc import Mapping, Sequence
from contextlib import AbstractAsyncContextManager, nullcontext
from functools import partial
from typing import TYPE_CHECKING

from pydantic import JsonValue

from evalray.core.finishes import model_finish
from evalray.core.record import well_formed
from evalray.core.samples import ModelCall
from evalray.models import breaker
from evalray.models.address import Address
from evalray.models.cap import Capacity
from evalray.models.dialect import ChatRequest
from evalray.models.endpoint import Endpoint
from evalray.models.faults import Cause, ModelFault, PromptTooLong, RequestError
from evalray.models.gate import Gate, LocalGate, Permit
from evalray.models.limits import CallUsage, ModelStopped, RateLimiter
from evalray.models.message import Message, estimate_tokens
from evalray.models.reply import Interrupted, Reply
from evalray.models.truncation import cut_by_ollama

if TYPE_CHECKING:
    from evalray.models.transport import Transport

log = logging.getLogger(__name__)

_PING = (Message(role="user", text="Say OK."),)
_PING_TOKENS = 16
_CAPPED_ATTEMPTS = 5  # errors that last this long may be due to our cap, as under a low limit on tokens per minute
_FILTER_RETRIES = 2  # each is billed, and a filter tends to do the same again


class Chat:
    """One model. Making one contacts nothing. Those that are given one gate share their limits and their budget."""

    def __init__(self, name: str, endpoint: Endpoint, gate: Gate | None = None) -> None:
        self.name = name
        self.endpoint = endpoint
        self._served_name = endpoint.model or name
        self._address = Address(name, endpoint)
        self._gate = gate or LocalGate(RateLimiter({name: endpoint}))
        self._breaker = breaker.Breaker(name, self._gate)
        # Whoever sets a timeout knows how long the server can be silent.
        self._has_own_timeout = "timeout" in endpoint.model_fields_set
        self._refused: set[str] = set()
        self._capacity = Capacity()
        self._server_truncates = False  # whether the server's own cap has ended a reply
        self._transport: Transport | None = None
        self._opening = asyncio.Lock()

    @property
    def identity(self) -> dict[str, JsonValue]:
        """What changes the model's output, for content keys. The order of the parameters does not."""
        return {"model": self._served_name, "parameters": _sorted(self.endpoint.parameters)}

    async def complete(
        self,
        messages: Sequence[Message],
        *,
        role: str,
        schema: Mapping[str, JsonValue] | None = None,
        parameters: Mapping[str, JsonValue] = {},
    ) -> ModelCall:
        """Return the model's answer, however poor, or raise ModelFault.

        A server may refuse or ignore `schema`: describe the format in the prompt too, and validate the text.
        """
        request = self._request({**self.endpoint.parameters, **parameters}, schema)
        prompt = estimate_tokens(messages)
        # The slot is kept between retries, so that a struggling server gets less traffic, not more.
        async with self._gate.acquire("slot", self.name, prompt, request.longest):
            request.refused |= self._refused
            # Providers count a cap against their rate limits, so the many short JSON replies get none until needed.
            if schema is None or self._server_truncates:
                request.add_cap(self._capacity, prompt)
            reply, seconds = await self._send_with_retries(request, messages, role)
            if model_finish(reply.finish_reason) == "length" and request.add_cap(self._capacity, prompt):
                self._server_truncates = True
                reply, seconds = await self._send_with_retries(request, messages, role)
        if cut_by_ollama(messages, reply):
            detail = f"Ollama read only {reply.usage.prompt} tokens of it; OLLAMA_CONTEXT_LENGTH sets its context"
            raise self._explain(RequestError(Cause.TOO_LONG, detail))
        return self._record(role, request, reply, seconds)

    async def _send_with_retries(
        self, request: ChatRequest, messages: Sequence[Message], role: str
    ) -> tuple[Reply, float]:
        retry = 0
        while not (stop := self._gate.stopped.get(self.name)):
            started = time.monotonic()
            try:
                return await self._send(request, messages, role)
            except RequestError as fault:
                await self._check_endpoint(fault, started)
                if self.name in self._gate.stopped:
                    continue
                filtered = fault.cause is Cause.FILTERED and retry >= _FILTER_RETRIES
                if filtered or not fault.cause.transient or retry == self.endpoint.retries:
                    raise self._explain(fault, attempts=retry + 1) from None
                await self._gate.sleep(self.name, breaker.wait_before(retry, fault.retry_after))
                retry += 1
                if retry >= _CAPPED_ATTEMPTS and fault.status:
                    request.drop_cap()
        raise ModelFault(stop.reason, stop.cause)

    async def ping(self) -> None:
        """Raise ModelFault unless the model answers a tiny request. The configured parameters stay out."""
        if fault := await self._probe():
            raise self._explain(fault)

    async def preflight(self) -> None:
        """Stop the model if a tiny request shows that it is dead. One that only struggles is left to its retries."""
        async with self._gate.acquire("preflight", self.name, estimate_tokens(_PING), _PING_TOKENS):
            started = time.monotonic()
            while (fault := await self._probe()) and fault.cause is Cause.UNREACHABLE:
                if time.monotonic() - started >= breaker.FIRST_CONTACT_TIMEOUT or not self.endpoint.retries:
                    break
                await asyncio.sleep(breaker.wait_before(0, None))
            if fault and (fault.cause.fatal or fault.cause in (Cause.UNREACHABLE, Cause.SILENT)):
                self._stop(fault)

    async def close(self) -> None:
        async with self._opening:
            if self._transport is not None:
                await self._transport.close()
                self._transport = None

    def _request(
        self, parameters: Mapping[str, JsonValue], schema: Mapping[str, JsonValue] | None = None
    ) -> ChatRequest:
        return ChatRequest(parameters, schema, stream=self.endpoint.stream, refused=self._refused)

    async def _send(self, request: ChatRequest, messages: Sequence[Message], role: str) -> tuple[Reply, float]:
        """One attempt and its seconds. It is repeated at once for each parameter that the server objects to."""
        async with self._opening:
            if self._transport is None:
                self._transport = await asyncio.to_thread(self._open)
            transport = self._transport
        prompt: dict[str, JsonValue] = {"model": self._served_name, "messages": [m.wire() for m in messages]}
        estimate = estimate_tokens(messages)
        while True:
            async with self._request_permit(estimate, request.longest) as permit:
                started = time.monotonic()
                try:
                    reply = await self._exchange(transport, prompt | request.parameters, is_ping=messages is _PING)
                except Interrupted as fault:
                    permit.tokens = self._report_usage(role, estimate, fault.reply)
                    raise
                except RequestError as fault:
                    permit.tokens = estimate if fault.status else None  # a refusal has no answer to count
                    if not request.adapt(fault):
                        raise
                else:
                    permit.tokens = self._report_usage(role, estimate, reply)
                    break
        self._gate.mark_alive(self.name)
        # Only an answer shows that the refusals were read rightly.
        for name in sorted(request.refused - self._refused):
            log.warning("Model %r refuses `%s`, so requests to it are adapted.", self.name, name)
        self._refused |= request.refused
        if request.capacity != Capacity():
            self._capacity = request.capacity
        return reply, time.monotonic() - started

    def _report_usage(self, role: str, estimate: int, reply: Reply) -> int:
        """Returns the tokens. A server that reports no counts must not escape the limits and the budget."""
        billed = reply.usage.billed or (estimate, reply.estimated_tokens)
        self._gate.send(CallUsage(self.name, role, *billed, self.endpoint.cost(*billed)))
        return sum(billed)

    def _request_permit(self, prompt: int, longest: int | None) -> AbstractAsyncContextManager[Permit]:
        if self.endpoint.requests_per_minute or self.endpoint.tokens_per_minute:
            return self._gate.acquire("request", self.name, prompt, longest)
        return nullcontext(Permit())  # which spares a trip to the driver

    async def _exchange(self, transport: "Transport", body: dict[str, JsonValue], *, is_ping: bool) -> Reply:
        """A reasoning model can think for minutes, so silence ends a request only if a ping meets silence too."""
        if self._has_own_timeout:
            return await transport.send(body, self.endpoint.timeout)
        started = time.monotonic()
        sending = asyncio.create_task(transport.send(body, self.endpoint.timeout))
        try:
            while not (await asyncio.wait([sending], timeout=breaker.PING_TIMEOUT / (1 if is_ping else 20)))[0]:
                if is_ping or (self._breaker.silent_since(started) and await self._stays_silent(started, sending)):
                    raise RequestError(Cause.SILENT, f"nothing came for {time.monotonic() - started:.0f} s")
            return sending.result()
        finally:
            sending.cancel()

    async def _stays_silent(self, started: float, sending: asyncio.Task[Reply]) -> bool:
        async with self._gate.acquire("lock", self.name):
            if self.name not in self._gate.stopped and self._breaker.silent_since(started):
                try:
                    fault = await self._probe(tries=1)
                except ModelFault:  # the budget is spent, and this call is already paid for
                    return False
                if fault and fault.cause is Cause.SILENT and self._breaker.silent_since(started):
                    self._stop(fault)
                elif fault:
                    self._gate.mark_alive(self.name)  # an error is not silence, so no second ping is needed yet
        return self.name in self._gate.stopped and not sending.done()

    def _open(self) -> "Transport":
        from evalray.models.transport import Transport

        return Transport(self._address, partial(self._gate.mark_alive, self.name))

    async def _check_endpoint(self, fault: RequestError, started: float) -> None:
        """Stop the model if a tiny request fails too. Otherwise one bad prompt could stop every run."""
        self._breaker.record_failure(fault, started)
        if not (fault.cause.fatal or self._breaker.timed_out):
            return
        async with self._gate.acquire("lock", self.name):
            if self.name not in self._gate.stopped and (fault.cause.fatal or self._breaker.timed_out):
                second = await self._probe()
                if second and (second.cause.fatal or self._breaker.timed_out):
                    self._stop(second if second.cause.fatal else fault)

    async def _probe(self, tries: int = 2) -> RequestError | None:
        request = self._request({"max_tokens": _PING_TOKENS})
        for last in (tries == 1 or self.endpoint.retries == 0, True):
            try:
                await self._send(request, _PING, "ping")
                break
            except RequestError as fault:
                if fault.hit_output_limit or fault.cause is Cause.FILTERED:
                    self._gate.mark_alive(self.name)
                    break
                if last or not fault.cause.transient:
                    return fault
                await asyncio.sleep(breaker.wait_before(0, fault.retry_after))
        return None

    def _stop(self, fault: RequestError) -> None:
        self._gate.stop(ModelStopped(self.name, str(self._explain(fault, stopped=True)), fault.cause))

    def _record(self, role: str, request: ChatRequest, reply: Reply, seconds: float) -> ModelCall:
        return ModelCall(
            role=role,
            model=self.name,
            parameters={"model": self._served_name, **request.parameters},
            text=self._address.redact_answer(reply.text),
            reasoning=reply.reasoning and self._address.redact_answer(reply.reasoning),
            finish_reason=reply.finish_reason,
            prompt_tokens=reply.usage.prompt,
            completion_tokens=reply.usage.completion,
            reasoning_tokens=reply.usage.reasoning,
            cost=self.endpoint.cost(*billed) if (billed := reply.usage.billed) else None,
            logprobs=reply.tokens or None,
            seconds=seconds,
        )

    def _explain(self, fault: RequestError, attempts: int = 1, *, stopped: bool = False) -> ModelFault:
        keyless = fault.cause is Cause.KEY and "authorization" not in self._address.headers
        cause, remedy = (Cause.NO_KEY if keyless else fault.cause).value
        remedy = remedy.format(settings=f"endpoints.{self.name}", variable=self.endpoint.api_key_env or "none")
        # Redacted before it is shortened, or half a key could remain.
        detail = " ".join(self._address.redact(well_formed(fault.detail)).split())[:400]
        evidence = f"HTTP {fault.status}: {detail or 'no body'}" if fault.status else detail
        state = " is stopped for this run" if stopped else ""
        tries = f" after {attempts} attempts" if attempts > 1 else ""
        return (PromptTooLong if fault.cause is Cause.TOO_LONG else ModelFault)(
            f"Model {self.name!r} at {self._address.url}{state}: {cause}{tries} ({evidence}). "
            f"{remedy}, then repeat the command.",
            fault.cause,
        )


def _sorted(value: JsonValue) -> JsonValue:
    return {key: _sorted(value[key]) for key in sorted(value)} if isinstance(value, dict) else value
