"""Models as one sample sees them: each reply is stored, so none is paid for twice, and each is counted."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Protocol, TypeVar

from pydantic import BaseModel, JsonValue

from evalray.core.finishes import model_finish
from evalray.core.keys import content_key
from evalray.core.outcomes import HarnessFault, UsageError
from evalray.core.record import Record
from evalray.core.samples import ModelCall
from evalray.core.stages import Role
from evalray.models.chat import Chat
from evalray.models.message import Message
from evalray.models.seeds import derived_seed
from evalray.models.structured import complaint, read_object
from evalray.models.usable import UnusableReply, unfinished, wrong_settings

_R = TypeVar("_R", bound=Record)
_T = TypeVar("_T", bound=BaseModel)

Calls = dict[str, tuple[ModelCall, ...]]  # by request, so that a reply which is used twice counts once


class Cached(Protocol):
    async def __call__(
        self,
        stage: str,
        inputs: object,
        kind: type[_R],
        run: Callable[[], Awaitable[_R]],
        *,
        paid: bool = False,
        agreed: bool = False,
    ) -> _R:
        """The stored result for these inputs, or else `run`'s. If `agreed`, every worker gets the same one."""


async def _every_time(stage: str, inputs: object, kind: type[_R], run: Callable[[], Awaitable[_R]], **_: bool) -> _R:
    return await run()


class Unanswered(HarnessFault):
    """The server works, but its model kept giving replies that cannot be used."""


class _Exchange(Record):
    calls: tuple[ModelCall, ...]


@dataclass(frozen=True)
class Model:
    """The same request gets the same stored reply. To get another, change `draw`."""

    _chat: Chat
    _cached: Cached
    _calls: Calls
    _scope: tuple[str, str, int] | None  # the sample, if the replies are its own

    @property
    def name(self) -> str:
        return self._chat.name

    @property
    def identity(self) -> object:
        return self._chat.name, self._chat.identity

    async def complete(
        self,
        messages: Sequence[Message],
        *,
        role: str,
        schema: Mapping[str, JsonValue] | None = None,
        parameters: Mapping[str, JsonValue] = {},
        draw: object = 0,
        reminder: str = "",
    ) -> ModelCall:
        """The reply, however poor, or `UnusableReply` if it is not the model's own.

        `role` labels it in the store, and `parameters` go over the endpoint's. `reminder` repeats part of the
        conversation in its first message, the system's, which a server that drops old messages keeps.
        """
        sent = self._seeded(parameters, draw)
        turns = list(messages)
        if reminder:
            turns[0] = turns[0].model_copy(update={"text": f"{turns[0].text}\n\n{reminder}"})

        async def exchange() -> _Exchange:
            return _Exchange(calls=(await self._chat.complete(turns, role=role, schema=schema, parameters=sent),))

        def problem(call: ModelCall) -> str | None:
            return self._wrong_settings(call, sent, draw) or unfinished(call, sent)

        return await self._stored((role, messages, schema, parameters, draw), exchange, problem)

    async def ask(
        self,
        messages: Sequence[Message],
        kind: type[_T],
        *,
        role: str,
        check: Callable[[_T], object] = lambda _: None,
        draw: object = 0,
        attempts: int = 3,
        agreed: bool = False,
    ) -> _T:
        """A JSON reply that fits `kind`, and at which `check` raises no ValueError. Others go back with the reason.

        `Unanswered` stores nothing, so a resumed run asks afresh. Never use this to ask a model under test again.
        """
        schema = kind.model_json_schema()
        inputs = (role, messages, schema, draw, attempts)
        sent = self._seeded({}, draw)

        async def exchange() -> _Exchange:
            turns, calls = list(messages), list[ModelCall]()
            for _ in range(attempts):
                calls.append(await self._chat.complete(turns, role=role, schema=schema, parameters=sent))
                try:
                    check(read_object(calls[-1].text, kind))
                except ValueError as error:
                    turns += [Message(role="assistant", text=calls[-1].text[:2000]), complaint(error)]
                else:
                    return _Exchange(calls=tuple(calls))
            self._calls[content_key(self.identity, inputs, len(self._calls))] = tuple(calls)
            last = unfinished(calls[-1], sent)
            raise Unanswered(
                f"the {role} {self.name} gave no usable reply in {attempts} tries. "
                + (f"The last {last}" if last else f"The last: {calls[-1].text[:200]!r}")
            )

        # An object that passed `check` is whole, whatever ended the reply.
        call = await self._stored(inputs, exchange, lambda call: self._wrong_settings(call, sent, draw), agreed=agreed)
        return read_object(call.text, kind)

    @property
    def _index(self) -> int:
        return self._scope[2] if self._scope else 0

    def _seeded(self, parameters: Mapping[str, JsonValue], draw: object) -> dict[str, JsonValue]:
        wanted = {**self._chat.endpoint.parameters, **parameters}
        return wanted | derived_seed(wanted, self._index, draw)

    def _wrong_settings(self, call: ModelCall, sent: Mapping[str, JsonValue], draw: object) -> str | None:
        # Other draws, such as repairs and votes, are never reported as samples.
        return wrong_settings(call, sent, own_seed=self._index > 0 and draw == 0)

    async def _stored(
        self,
        request: object,
        exchange: Callable[[], Awaitable[_Exchange]],
        problem: Callable[[ModelCall], str | None],
        *,
        agreed: bool = False,
    ) -> ModelCall:
        """The key holds only what the user and the stage asked for, so that a reply outlives our defaults."""
        key = content_key(self.identity, self._scope, request)

        async def load(name: str, run: Callable[[], Awaitable[_Exchange]]) -> ModelCall:
            self._calls[name] = (await self._cached("call", name, _Exchange, run, paid=True, agreed=agreed)).calls
            last = self._calls[name][-1]
            return last.model_copy(update={"finish_reason": model_finish(last.finish_reason) or last.finish_reason})

        def require_usable(call: ModelCall) -> ModelCall:
            if reason := problem(call):
                raise UnusableReply(f"The reply of model {self.name!r} {reason}", call)
            return call

        async def replacement() -> _Exchange:
            if not self._chat.endpoint.ask_again:
                require_usable(first)
            return await exchange()

        first = await load(key, exchange)
        return require_usable(await load(content_key(key, "again"), replacement)) if problem(first) else first


@dataclass(frozen=True)
class Models:
    """The run's models, lent to one sample."""

    chats: Mapping[str, Chat] = field(default_factory=dict)
    role_models: Mapping[Role, str] = field(default_factory=dict)
    cached: Cached = _every_time
    sample: tuple[str, str, int] = ("", "", 0)  # model, task and index
    calls: Calls = field(default_factory=dict)

    def named(self, name: str, *, own: bool = False) -> Model:
        """Samples that send the same request share its reply, unless it is to be this sample's `own`."""
        return Model(self.chats[name], self.cached, self.calls, self.sample if own else None)

    def has(self, role: Role) -> bool:
        return role in self.role_models

    def role(self, role: Role, *, own: bool = False) -> Model:
        if role not in self.role_models:
            raise UsageError(f"This needs a model: set {role}=NAME.")
        return self.named(self.role_models[role], own=own)

    @property
    def subject(self) -> Model:
        """The model under test."""
        return self.named(self.sample[0], own=True)

    def apart(self) -> "Models":
        """The same models with a count of their own, for a stage that stores its calls with its result."""
        return replace(self, calls={})
