"""Reads a response body into an answer. No input or output happens here.

httpx2's reader of server-sent events is not used: it refuses a wrong content type, and drops llama.cpp's `error:` lines
and an unended last event.
"""

import json
import re
from dataclasses import dataclass

from evalray.core.finishes import model_finish
from evalray.core.record import well_formed
from evalray.core.samples import Token
from evalray.models.faults import Cause, RequestError, from_error
from evalray.models.logprobs import KEPT_TOKENS, read_tokens
from evalray.models.message import BYTES_PER_TOKEN

# This only chooses the message and the number of retries. `model_finish` says what counts as an answer.
_FILTER = re.compile(r"filter|safety|recitation|blocklist|prohibited|spii|sensitive|guardrail", re.IGNORECASE)


@dataclass(frozen=True)
class Usage:
    prompt: int | None = None
    completion: int | None = None
    reasoning: int | None = None
    total: int | None = None

    @property
    def billed(self) -> tuple[int, int] | None:
        """Tokens in and out. Some servers count reasoning, which is billed as output, in the total alone."""
        if self.prompt is None or self.completion is None:
            return None
        return self.prompt, max(self.completion, (self.total or 0) - self.prompt)


@dataclass(frozen=True)
class Reply:
    text: str
    reasoning: str | None
    finish_reason: str | None
    usage: Usage
    tokens: tuple[Token, ...] = ()
    fingerprint: str | None = None

    @property
    def estimated_tokens(self) -> int:
        return len((self.text + (self.reasoning or "")).encode()) // BYTES_PER_TOKEN


class Interrupted(RequestError):
    """An answer that the model did not end. It is billed all the same."""

    def __init__(self, reply: Reply) -> None:
        cause = Cause.FILTERED if _FILTER.search(reply.finish_reason or "") else Cause.BROKEN
        super().__init__(cause, f"the answer was interrupted: {reply.finish_reason}")
        self.reply = reply


class ReplyReader:
    """Takes server-sent events or plain JSON, whichever was asked for and whatever the content type says.

    httpx2's `EventSource` needs the right content type, and drops llama.cpp's `error:` lines and an unended last event.
    """

    def __init__(self) -> None:
        self.pieces: list[str] = []
        self.thoughts: list[str] = []
        self.finish_reason: str | None = None
        self.done = False
        self._usage = Usage()
        self._tokens: list[Token] = []
        self._fingerprint: str | None = None
        self._streamed = False
        self._event = b""
        self._partial_line = bytearray()
        self._plain = bytearray()

    def feed(self, data: bytes) -> None:
        # Lines are split as bytes: text would also split at U+2028, which JSON strings can hold.
        *lines, rest = data.split(b"\n")
        for line in lines:
            self._read_line(bytes(self._partial_line) + line)
            self._partial_line.clear()
        self._partial_line += rest

    def finish(self) -> Reply:
        """The answer, or a RequestError if it is not whole: a part must never be scored as the model's."""
        self.feed(b"\n")
        if self._plain.strip() and self.finish_reason is None:
            self._read_json(bytes(self._plain))
        return self.reply()

    def reply(self) -> Reply:
        # Joined first, as a surrogate pair can be split between two events.
        text, reasoning = well_formed("".join(self.pieces)), well_formed("".join(self.thoughts))
        if self.finish_reason is None:
            detail = "the response has no finish reason" if text else "the response holds no answer"
            raise RequestError(Cause.BROKEN, "the stream ended without a finish reason" if self._streamed else detail)
        tokens = tuple(self._tokens[:KEPT_TOKENS])
        reply = Reply(text, reasoning or None, self.finish_reason, self._usage, tokens, self._fingerprint)
        if not model_finish(self.finish_reason):
            raise Interrupted(reply)
        return reply

    def _read_line(self, line: bytes) -> None:
        field, colon, value = line.partition(b":")
        value = value.strip()
        if not colon or field not in (b"data", b"error", b"event", b"id", b"retry", b""):
            self._plain += line.strip()
        elif field == b"event":
            self._event = value
        elif value and (field == b"error" or (field == b"data" and self._event == b"error")):
            self._read_json(value, is_error=True)
        elif field == b"data" and value:
            self._streamed = True
            if value == b"[DONE]":
                self.done = True
            else:
                self._read_json(value)

    def _read_json(self, data: bytes, *, is_error: bool = False) -> None:
        source = data.decode("utf-8-sig", "replace")
        try:
            body = json.loads(source, strict=False)
        except ValueError:
            body = None
        if not isinstance(body, dict):
            raise RequestError(Cause.BROKEN, f"the response is not a JSON object: {source}")
        if is_error or body.get("error") or body.get("object") == "error":
            raise from_error(body.get("error") or body)
        if isinstance(fingerprint := body.get("system_fingerprint"), str):
            self._fingerprint = fingerprint
        match body:
            case {"choices": [dict(choice), *_]}:
                self._read_choice(choice)
        match body:
            # Gateways fill in zeros when they do not know, and no prompt has zero tokens.
            case {"usage": dict(usage)} if usage.get("prompt_tokens") or usage.get("completion_tokens"):
                self._usage = _read_usage(usage)

    def _read_choice(self, choice: dict[str, object]) -> None:
        if choice.get("error"):
            raise from_error(choice["error"])
        # Some streams repeat the whole answer so far as `message`, beside each `delta`.
        message = choice.get("delta") if self._streamed and "delta" in choice else choice.get("message")
        if isinstance(message, dict):
            # Some servers send the same reasoning under both names.
            _read_content(message.get("reasoning_content") or message.get("reasoning"), self.thoughts, [])
            _read_content(message.get("content") or message.get("refusal"), self.pieces, self.thoughts)
            in_answer = self.pieces or not self.thoughts  # the reasoning's tokens are not kept
            if in_answer and len(self._tokens) < KEPT_TOKENS:
                self._tokens += read_tokens(choice)
        elif choice.get("text") or (not self._streamed and choice.get("finish_reason") == "stop"):
            raise RequestError(Cause.BROKEN, "the response is not a chat completion: it has no message")
        reason = choice.get("finish_reason")
        # A gateway can close any stream with a "stop" of its own, which must not hide how the answer ended.
        if isinstance(reason, str) and reason and model_finish(self.finish_reason or "stop") == "stop":
            self.finish_reason = well_formed(reason)


def _read_content(content: object, pieces: list[str], thoughts: list[str]) -> None:
    match content:
        case None | "" | {"text": ""}:
            pass
        case list(parts):
            for part in parts:
                _read_content(part, pieces, thoughts)
        case {"thinking": thought} | {"type": "thinking" | "reasoning", "text": thought}:
            _read_content(thought, thoughts, thoughts)
        case str(text) | {"text": str(text)} | {"refusal": str(text)}:
            pieces.append(text)
        case {"type": str()}:
            pass  # an image, a citation or the like
        case _:
            raise RequestError(Cause.BROKEN, f"the content has an unknown shape: {content!r}")


def _read_usage(usage: dict[str, object]) -> Usage:
    details = usage.get("completion_tokens_details")
    reasoning = (details if isinstance(details, dict) else usage).get("reasoning_tokens")
    counts = usage.get("prompt_tokens"), usage.get("completion_tokens"), reasoning, usage.get("total_tokens")
    return Usage(*(count if type(count) is int and count >= 0 else None for count in counts))
