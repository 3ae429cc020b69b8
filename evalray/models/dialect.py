"""Fits a request to what one server accepts, learning from its refusals."""

import re
from collections.abc import Mapping, Set
from dataclasses import replace

from pydantic import JsonValue

from evalray.core.keys import content_key
from evalray.models.cap import CAP_NAMES, Capacity, chosen_cap, is_about_cap, stated_cap, stated_window, usual_cap_below
from evalray.models.faults import Cause, RequestError

_RENAMED = {"max_tokens": "max_completion_tokens", "max_completion_tokens": "max_tokens"}
# A value out of range is the user's mistake and must fail, so these words mean "not at all".
_UNSUPPORTED = (
    r"unsupported|not (be )?support|n't support|deprecated|unknown|unrecognized|unexpected|extra_forbidden"
    r"|not (permitted|allowed)|only .{0,20}(allowed|supported)|must be verified"
)
_SUBJECTS = {
    "stream_options": "stream_options|include_usage",
    "stream": "stream(ing)?",
    "max_tokens": "max_tokens",
    "max_completion_tokens": "max_completion_tokens",
}
_MAY_STATE_A_CAP = (Cause.REFUSED, Cause.TOO_LONG, Cause.BROKEN)  # a gateway can pass a refusal on as a 500
_MAX_CAPS = 7  # that one call tries
_ABOUT_LOGPROBS = re.compile(r"log.?prob", re.IGNORECASE)
_ABOUT_SCHEMA = re.compile(r"response_format|json.schema|grammar", re.IGNORECASE)


class ChatRequest:
    """The parameters of one call, less those that the server refuses. None that changes the answer is given up."""

    def __init__(
        self,
        parameters: Mapping[str, JsonValue],
        schema: Mapping[str, JsonValue] | None,
        *,
        stream: bool,
        refused: Set[str],
    ) -> None:
        self.refused = set(refused)
        self.capacity = Capacity()
        self._wanted = {name: value for name, value in parameters.items() if value is not None}
        self._may_cap = not any(name in parameters for name in CAP_NAMES)
        self._cap: int | None = None  # ours, not the user's
        self._caps_tried = 0
        self._prompt = 0
        # Remembered by its content: a server that refuses one schema may take another.
        self._schema_name = None if schema is None else f"response_format {content_key(dict(schema))[:8]}"
        if schema is not None:
            self._wanted["response_format"] = {
                "type": "json_schema",
                "json_schema": {"name": "answer", "schema": dict(schema)},
            }
        if stream:
            self._wanted |= {"stream": True, "stream_options": {"include_usage": True}}

    @property
    def parameters(self) -> dict[str, JsonValue]:
        wanted = self._wanted | ({"max_tokens": self._cap} if self._cap else {})
        sent: dict[str, JsonValue] = {name: value for name, value in wanted.items() if name not in self.refused}
        for name, other in _RENAMED.items():
            if name in wanted and name in self.refused:
                sent.setdefault(other, wanted[name])
        if "stream" in self.refused:
            sent.pop("stream_options", None)
        if "logprobs" in self.refused:
            sent.pop("top_logprobs", None)
        if self._schema_name in self.refused:
            del sent["response_format"]
        return sent

    @property
    def longest(self) -> int | None:
        """The user's limit on the answer's tokens. Ours is too far above most answers to serve as an estimate."""
        return chosen_cap(self._wanted)

    def add_cap(self, capacity: Capacity, prompt: int) -> bool:
        """Send a cap of ours. False if the user has set that parameter, or if ours was tried already."""
        if not self._may_cap or self._caps_tried:
            return False
        self.capacity, self._prompt = capacity, prompt
        return self._try_cap(capacity.first_cap(prompt))

    def drop_cap(self) -> bool:
        return self._cap is not None and self._try_cap(None)

    def adapt(self, fault: RequestError) -> bool:
        """Give up what the server objects to. False if there is nothing to give up."""
        if fault.hit_output_limit:
            return False
        named = self._named(fault)
        if named in (None, *CAP_NAMES) and (cap := self._stated_cap(fault)):
            return self._lower_cap(cap, fault)
        if named:
            return self._give_up(named) or self.drop_cap()
        if fault.cause is Cause.REFUSED and _objects_to("temperature", fault.detail) and "temperature" in self._wanted:
            fault.cause = Cause.TEMPERATURE
            return False
        if self._cap and is_about_cap(fault.detail) and fault.cause in _MAY_STATE_A_CAP:
            return self._lower_cap(None if stated_window(fault.detail) else usual_cap_below(self._cap), fault)
        # Whatever the words, our own cap must not fail a call that would work without it.
        unaffordable = fault.cause is Cause.QUOTA and is_about_cap(fault.detail)
        may_be_cap = unaffordable or fault.cause in (Cause.REFUSED, Cause.TOO_LONG)
        return self._give_up(self._guess(fault)) or (may_be_cap and self.drop_cap())

    def _named(self, fault: RequestError) -> str | None:
        # A mention is enough, whatever the status: they do not change the answer, and some servers allow only a few.
        if "logprobs" in self.parameters and fault.cause is not Cause.TOO_LONG and _ABOUT_LOGPROBS.search(fault.detail):
            return "logprobs"
        if fault.cause is Cause.REFUSED or fault.status == 501:
            candidates = (name for name in _SUBJECTS if name in self.parameters)
            return next((name for name in candidates if _objects_to(name, fault.detail)), None)
        return self._schema_name if fault.status == 500 and _ABOUT_SCHEMA.search(fault.detail) else None

    def _guess(self, fault: RequestError) -> str | None:
        """Refusals of these two are worded too variously to recognize, so any other is taken for one."""
        if fault.cause is Cause.REFUSED or fault.status == 501:
            return "logprobs" if "logprobs" in self.parameters else self._schema_name
        return None

    def _give_up(self, name: str | None) -> bool:
        if name is None or name in self.refused or _RENAMED.get(name) in self.refused:
            return False
        self.refused.add(name)
        return True

    def _stated_cap(self, fault: RequestError) -> int | None:
        if self._cap and fault.cause in _MAY_STATE_A_CAP:
            return stated_cap(fault.detail, self._cap, self._prompt)
        return None

    def _lower_cap(self, cap: int | None, fault: RequestError) -> bool:
        if window := stated_window(fault.detail):
            self.capacity = replace(self.capacity, window=window)
        elif cap and fault.cause is not Cause.TOO_LONG:  # that would depend on this prompt
            self.capacity = replace(self.capacity, answer=cap)
        return self._try_cap(cap if self._caps_tried < _MAX_CAPS else None)

    def _try_cap(self, cap: int | None) -> bool:
        self._cap = cap
        self._caps_tried += 1
        return True


def _objects_to(name: str, message: str) -> bool:
    subject = rf"\b({_SUBJECTS.get(name, name)})\b"
    # In one sentence, as some servers quote the whole request in their error.
    objection = rf"{subject}[^.]{{0,40}}({_UNSUPPORTED})|({_UNSUPPORTED})[^.]{{0,40}}{subject}"
    # A mention is enough for `stream_options`: we alone set it, and it does not change the answer.
    return re.search(subject if name == "stream_options" else objection, message, re.IGNORECASE) is not None
