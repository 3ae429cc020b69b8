"""evalray's asset cache behind HTTPS on loopback, so that a peer's browser gets the libraries that ours gets."""

import asyncio
import ssl
import subprocess
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from evalray.assets import Asset, Assets, AssetSettings
from evalray.core.outcomes import HarnessFault

_KINDS = {"script": "Script", "style": "Stylesheet", "image": "Image", "font": "Font", "empty": "Fetch"}
_CERTIFY = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=cdn -keyout key -out cert"


@cache
def _asset(url: str, kind: str) -> Asset:
    try:
        return asyncio.run(Assets(AssetSettings(offline=True)).resolve(url, kind))
    except HarnessFault as fault:
        return Asset(503, "text/plain", b"", "unavailable", str(fault))


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self) -> None:
        kind = _KINDS.get(self.headers.get("Sec-Fetch-Dest", ""), "Other")
        asset = _asset(f"https://{self.headers['Host']}{self.path}", kind)
        self.send_response(asset.status)
        self.send_header("Content-Type", asset.content_type)
        self.send_header("Content-Length", str(len(asset.body)))
        self.send_header("Access-Control-Allow-Origin", "*")
        self.send_header("Cache-Control", "max-age=86400, immutable")
        if asset.location:
            self.send_header("Location", asset.location)
        self.end_headers()
        self.wfile.write(asset.body)

    def handle(self) -> None:
        with suppress(OSError):  # the page was closed
            super().handle()

    def log_message(self, format: str, *args: object) -> None:
        pass


@contextmanager
def local_cdn() -> Iterator[int]:
    """Yields the port."""
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(_CERTIFY.split(), cwd=folder, check=True, capture_output=True)
        tls.load_cert_chain(f"{folder}/cert", f"{folder}/key")
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.socket = tls.wrap_socket(server.socket, server_side=True, do_handshake_on_connect=False)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server.server_port
        finally:
            server.shutdown()
