"""A tiny npm registry on loopback, for the real npm client to talk to.

with Registry() as registry:
    registry.publish("widget", "1.0.0", {"widget.js": "window.widget = 1"}, main="widget.js")
    for name, value in registry.environment(tmp_path).items():
        monkeypatch.setenv(name, value)
"""

import base64
import hashlib
import io
import json
import tarfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote

from evalray.assets.npm import CANARY


def tarball(name: str, version: str, files: dict[str, str | bytes], **manifest: object) -> bytes:
    """A package as npm publishes it. `manifest` adds fields to its package.json."""
    files = {"package.json": json.dumps({"name": name, "version": version, **manifest}), **files}
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as tar:
        for path, content in files.items():
            data = content.encode() if isinstance(content, str) else content
            member = tarfile.TarInfo(f"package/{path}")
            member.size = len(data)
            tar.addfile(member, io.BytesIO(data))
    return buffer.getvalue()


class Registry:
    def __init__(self) -> None:
        self.requests: list[str] = []
        self.statuses: dict[str, int] = {}  # by path, or "*" for all: answer with this error instead
        self.private: dict[str, int] = {}  # by name, or "*" for all: the status for a request with no login
        self.with_login: list[str] = []
        self._packages: dict[str, dict] = {}
        self._tarballs: dict[str, bytes] = {}
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), self._handler())
        self.url = f"http://127.0.0.1:{self._server.server_port}/"
        self.publish(CANARY, "1.0.0", {})

    def __enter__(self) -> "Registry":
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """From here on, connections are refused."""
        self._server.shutdown()
        self._server.server_close()

    def environment(self, cache_home: Path) -> dict[str, str]:
        """The variables that point npm here, and keep what it brings out of the user's own cache."""
        return {
            "npm_config_registry": self.url,
            "NPM_CONFIG_REGISTRY": self.url,
            "npm_config_noproxy": "127.0.0.1",
            "XDG_CACHE_HOME": str(cache_home),
        }

    def publish(self, name: str, version: str, files: dict[str, str | bytes], **manifest: object) -> None:
        """The version published last is `latest`."""
        data = tarball(name, version, files, **manifest)
        path = f"{name}/-/{version}.tgz"
        self._tarballs[path] = data
        integrity = "sha512-" + base64.b64encode(hashlib.sha512(data).digest()).decode()
        dist = {"tarball": self.url + path, "integrity": integrity}
        package = self._packages.setdefault(name, {"name": name, "versions": {}, "time": {}})
        package["versions"][version] = {"name": name, "version": version, "dist": dist, **manifest}
        package["time"][version] = "2024-01-01T00:00:00.000Z"
        package["dist-tags"] = {"latest": version}

    def publish_with_scripts(self, name: str, witness: Path) -> None:
        """Version 1.0.0 of a package with an index.js, each of whose scripts creates `witness` if it runs."""
        hooks = ("preinstall", "install", "postinstall", "prepare", "prepack", "postpack")
        scripts = dict.fromkeys(hooks, f"touch '{witness}'")
        self.publish(name, "1.0.0", {"index.js": "window.loaded = true;"}, scripts=scripts)

    def _respond(self, path: str, login: bool) -> tuple[int, bytes]:
        self.requests.append(path)
        if login:
            self.with_login.append(path)
        elif status := self.private.get(path.partition("/-/")[0]) or self.private.get("*"):
            return status, b"{}"
        if status := self.statuses.get(path) or self.statuses.get("*"):
            return status, b"{}"
        if path in self._packages:
            return 200, json.dumps(self._packages[path]).encode()
        return (200, self._tarballs[path]) if path in self._tarballs else (404, b"{}")

    def _handler(self) -> type[BaseHTTPRequestHandler]:
        respond = self._respond

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self) -> None:
                status, body = respond(unquote(self.path).removeprefix("/"), "Authorization" in self.headers)
                self.send_response(status)
                self.send_header("Content-Length", str(len(body)))
                self.end_headers()
                self.wfile.write(body)

            def log_message(self, *_: object) -> None:
                """Requests are in `Registry.requests`."""

        return Handler
