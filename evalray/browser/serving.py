"""A web server for one person's own browser: on loopback, behind a token, and closed to other sites.

Werkzeug's server is not used: it closes every connection, which makes a request take three times the CPU.
"""

import json
import re
import secrets
import socket
import sys
import threading
from collections.abc import Callable, Container, Generator, Mapping
from contextlib import closing, suppress
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from socketserver import TCPServer
from typing import Any, Self
from urllib.parse import parse_qsl, unquote

from evalray.assets.asset import TEXT
from evalray.core.outcomes import HarnessFault, UsageError

MAX_BODY_BYTES = 2**20
# The port is left free, because a tunnel may change it.
_OWN_HOST = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d{1,5})?")
_GUEST_HOST = re.compile(r"[a-z0-9._-]+\.localhost(:\d{1,5})?")
_DEFAULT_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
_STREAMED = {"Transfer-Encoding": "chunked", "Connection": "close"}


@dataclass(frozen=True)
class HttpRequest:
    method: str  # GET or POST
    host: str  # with its port
    target: str  # the path and the query, as sent
    body: bytes = b""
    purpose: str = ""  # Sec-Fetch-Dest, such as "document" or "script"

    @property
    def path(self) -> str:
        return unquote(self.target.partition("?")[0])

    @property
    def query(self) -> dict[str, str]:
        return dict(parse_qsl(self.target.partition("?")[2], keep_blank_values=True))

    def json(self) -> dict[str, Any]:
        try:
            value = json.loads(self.body)
        except (ValueError, RecursionError) as error:
            raise UsageError(f"The request is not JSON: {error}") from error
        if not isinstance(value, dict):
            raise UsageError("The request is not a JSON object.")
        return value


@dataclass(frozen=True)
class HttpResponse:
    body: bytes | Generator[bytes, None, None]  # pieces are sent as they are made
    content_type: str = TEXT
    status: int = 200
    headers: Mapping[str, str] = field(default_factory=dict)  # these win over the defaults, which allow nothing

    @classmethod
    def json(cls, value: object) -> Self:
        return cls(json.dumps(value, allow_nan=False, separators=(",", ":")).encode(), "application/json")

    @classmethod
    def refusal(cls, status: int, reason: str) -> Self:
        return cls(reason.encode(errors="replace"), status=status)


Handler = Callable[[HttpRequest], HttpResponse]


class LoopbackServer:
    """Serves on threads of its own while it is entered. A handler's `UsageError` becomes a 400.

    Each request needs the token in its query, as `address` has it, unless it gets one of the `public` paths. There is
    no cookie, since a browser would send that to every port. `guests` answers for hosts under `.localhost`, which are
    other origins: it must keep a secret of its own.
    """

    def __init__(
        self, handler: Handler, *, port: int = 0, public: Container[str] = (), guests: Handler | None = None
    ) -> None:
        self._handler = handler
        self._public = public
        self._guests = guests
        self._token = secrets.token_urlsafe(24)
        try:
            self._listener = _Listener(port, self._answer)
        except (OSError, OverflowError) as error:
            raise UsageError(f"Port {port} cannot be used: {error}. Choose another with --port.") from error
        self.port = self._listener.server_address[1]

    @property
    def address(self) -> str:
        return f"http://127.0.0.1:{self.port}/?token={self._token}"

    def __enter__(self) -> Self:
        threading.Thread(target=self._listener.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._listener.shutdown()
        self._listener.server_close()

    def _answer(self, request: HttpRequest, headers: Message) -> HttpResponse:
        if self._guests and _GUEST_HOST.fullmatch(request.host):
            return _guarded(self._guests, request)
        if not _OWN_HOST.fullmatch(request.host):
            return HttpResponse.refusal(403, "This server answers only to 127.0.0.1 and localhost.")
        if _from_elsewhere(request, headers):
            return HttpResponse.refusal(403, "This server does not answer other sites.")
        # A wrong token is refused on a public path too, or the page would keep it in place of the right one.
        token = request.query.get("token")
        public = token is None and request.method == "GET" and request.path in self._public
        if public or self._is_token(token or ""):
            return _guarded(self._handler, request)
        return HttpResponse.refusal(403, "First open the address that evalray printed, with its token. Then come back.")

    def _is_token(self, given: str) -> bool:
        return secrets.compare_digest(given.encode(errors="replace"), self._token.encode())


def _from_elsewhere(request: HttpRequest, headers: Message) -> bool:
    """Another site may link to a page, and do nothing more."""
    own = f"http://{request.host}"
    followed_link = request.method == "GET" and request.purpose == "document"
    foreign = headers.get("Sec-Fetch-Site", "none") not in ("none", "same-origin")
    return headers.get("Origin", own) != own or (foreign and not followed_link)


def _guarded(handler: Handler, request: HttpRequest) -> HttpResponse:
    try:
        return handler(request)
    except UsageError as error:
        return HttpResponse.refusal(400, str(error))
    except HarnessFault as fault:
        return HttpResponse.refusal(502, str(fault))


class _Listener(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, port: int, answer: Callable[[HttpRequest, Message], HttpResponse]) -> None:
        self.answer = answer
        super().__init__(("127.0.0.1", port), _Handler)

    def server_bind(self) -> None:
        TCPServer.server_bind(self)  # HTTPServer's own would ask DNS for this machine's name

    def handle_error(self, request: socket.socket | tuple[bytes, socket.socket], client_address: Any) -> None:
        if not isinstance(sys.exception(), ConnectionError):  # as when a page is left while it loads
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    server: _Listener
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self) -> None:
        length = self.headers.get("Content-Length", "0")
        if not re.fullmatch(r"[0-9]{1,9}", length) or int(length) > MAX_BODY_BYTES:
            self.close_connection = True
            self._send(HttpResponse.refusal(413, f"A request may hold up to {MAX_BODY_BYTES} bytes."))
            return
        host, body = self.headers.get("Host", "").lower(), self.rfile.read(int(length))
        request = HttpRequest(self.command, host, self.path, body, self.headers.get("Sec-Fetch-Dest", ""))
        try:
            response = self.server.answer(request, self.headers)
        except Exception as error:
            self._send(HttpResponse.refusal(500, f"A fault of evalray's: {error!r}. Its terminal has the details."))
            raise
        self._send(response)

    do_POST = do_GET

    def _send(self, response: HttpResponse) -> None:
        self.send_response(response.status)
        body = response.body
        size = {"Content-Length": str(len(body))} if isinstance(body, bytes) else _STREAMED
        for name, value in {
            **_DEFAULT_HEADERS,
            "Content-Type": response.content_type,
            **size,
            **response.headers,
        }.items():
            self.send_header(name, value)
        self.end_headers()
        if isinstance(body, bytes):
            self.wfile.write(body)
        else:
            self._stream(body)

    def _stream(self, pieces: Generator[bytes, None, None]) -> None:
        """After an error the connection ends without the last chunk, so a client knows that the body is not whole."""
        with closing(pieces), suppress(UsageError, HarnessFault):
            for piece in filter(None, pieces):
                self.wfile.write(b"%x\r\n%b\r\n" % (len(piece), piece))
            self.wfile.write(b"0\r\n\r\n")

    def log_message(self, format: str, *args: object) -> None:
        """Addresses hold the token, so none is logged."""
