"""A scripted OpenAI-compatible server on loopback.

    with ModelServer(lambda request: f"You said {request.prompt}") as server:
        ...  # use server.url, then look at server.requests

A script maps a Request to a text, a Completion, an Error, a Raw body, a Drip or a Hangup. It runs in the
request's own thread, so it may sleep. `in_turn` makes a script from a list of replies.
"""

import contextlib
import json
import threading
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

PING = "Say OK."


@dataclass(frozen=True)
class Request:
    path: str
    headers: dict[str, str]  # names in lower case
    body: dict

    @property
    def model(self) -> str:
        return self.body["model"]

    @property
    def prompt(self) -> str:
        """The text of the last message."""
        content = self.body["messages"][-1]["content"]
        return content if isinstance(content, str) else "".join(part.get("text", "") for part in content)


@dataclass(frozen=True)
class Raw:
    """Exactly this body: bytes, or a value to send as JSON. With `cut`, the connection drops after it."""

    body: object
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)
    cut: bool = False


@dataclass(frozen=True)
class Completion:
    """An answer, streamed if the request asks for that.

    `logprobs` has a mapping for each of the first tokens, the chosen token first. They are sent only on request.
    """

    text: str | None
    finish_reason: str | None = "stop"
    reasoning: str | None = None
    prompt_tokens: int = 10
    completion_tokens: int = 20
    logprobs: Sequence[dict[str, float]] = ()

    def raw(self, request: Request) -> Raw:
        usage = {"prompt_tokens": self.prompt_tokens, "completion_tokens": self.completion_tokens}
        message = {"role": "assistant", "content": self.text, "reasoning_content": self.reasoning}
        if not request.body.get("stream"):
            choice = {"index": 0, "message": message, "finish_reason": self.finish_reason}
            return Raw({"choices": [choice | self._logprobs(request)], "usage": usage})
        text = self.text or ""
        chunks = [delta(**message | {"content": None})]
        chunks += [delta(content=text[start : start + 16]) for start in range(0, len(text), 16)]
        chunks[-1 if len(chunks) == 1 else 1]["choices"][0] |= self._logprobs(request)
        chunks.append(delta(finish_reason=self.finish_reason))
        if request.body.get("stream_options", {}).get("include_usage"):
            chunks.append({"choices": [], "usage": usage})
        return events(*chunks, "[DONE]")

    def _logprobs(self, request: Request) -> dict:
        if not (self.logprobs and request.body.get("logprobs")):
            return {"logprobs": None}
        places = [[{"token": token, "logprob": value} for token, value in each.items()] for each in self.logprobs]
        count = request.body.get("top_logprobs", 0)
        return {"logprobs": {"content": [each[0] | {"top_logprobs": each[:count]} for each in places]}}


@dataclass(frozen=True)
class Error:
    """An error in OpenAI's format."""

    status: int
    message: str = "Scripted failure"
    code: str | None = None
    retry_after: str | None = None

    def raw(self, request: Request) -> Raw:
        headers = {} if self.retry_after is None else {"Retry-After": self.retry_after}
        return Raw({"error": {"message": self.message, "code": self.code}}, self.status, headers)


@dataclass(frozen=True)
class Drip:
    """A body that is sent in these pieces, 20 ms apart."""

    pieces: Iterable[bytes]


class Hangup:
    """Close the connection without a word."""


Reply = str | Completion | Error | Raw | Drip | Hangup


def delta(finish_reason: str | None = None, **fields: object) -> dict:
    """One chunk of a streamed answer."""
    return {"choices": [{"index": 0, "delta": fields, "finish_reason": finish_reason}]}


def events(*chunks: object, cut: bool = False) -> Raw:
    """A stream of exactly these chunks. A string goes as it is, anything else as JSON."""
    lines = (f"data: {chunk if isinstance(chunk, str) else json.dumps(chunk)}\n\n" for chunk in chunks)
    return Raw("".join(lines).encode(), headers={"Content-Type": "text/event-stream"}, cut=cut)


def in_turn(*replies: Reply) -> Callable[[Request], Reply]:
    """A script that gives these replies in order, then the last one for ever."""
    remaining = iter(replies)
    return lambda request: next(remaining, replies[-1])


class ModelServer(ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self, script: Callable[[Request], Reply]) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.script = script
        self.requests: list[Request] = []
        self.url = f"http://127.0.0.1:{self.server_port}/v1"

    @property
    def asked(self) -> list[Request]:
        """The requests, less those that only try whether the model is alive."""
        return [each for each in self.requests if each.prompt != PING]

    def __enter__(self) -> "ModelServer":
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *exception: object) -> None:
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    server: ModelServer

    def do_POST(self) -> None:
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        request = Request(self.path, {name.lower(): value for name, value in self.headers.items()}, body)
        self.server.requests.append(request)
        if self.path.partition("?")[0] == "/v1/chat/completions":
            reply = self.server.script(request)
        else:
            reply = Error(404, "Not found")
        if isinstance(reply, str):
            reply = Completion(reply)
        with contextlib.suppress(ConnectionError):  # The client may have stopped waiting.
            if isinstance(reply, Drip):
                self._drip(reply)
            elif not isinstance(reply, Hangup):
                self._send(reply if isinstance(reply, Raw) else reply.raw(request))

    def _drip(self, reply: Drip) -> None:
        self.send_response(200)
        self.end_headers()
        for piece in reply.pieces:
            self.wfile.write(piece)
            time.sleep(0.02)

    def _send(self, reply: Raw) -> None:
        body = reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode()
        # A byte that is promised and never sent makes the end of the connection an error.
        length = len(body) + 1 if reply.cut else len(body)
        self.send_response(reply.status)
        for name, value in {"Content-Type": "application/json", **reply.headers}.items():
            self.send_header(name, value)
        self.send_header("Content-Length", str(length))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments: object) -> None:
        """Keep the tests' output clean."""
