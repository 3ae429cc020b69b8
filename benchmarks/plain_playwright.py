"""Plain `npx playwright test`, with evalray's release of it and the same Chromium, and a server for its pages."""

import asyncio
import contextlib
import json
import re
import shutil
import ssl
import subprocess
import threading
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from evalray.assets import Assets, AssetSettings
from evalray.browser.executable import find_executable
from evalray.browser.spec_runner import install

Reply = tuple[int, Mapping[str, str], bytes]  # the status, headers and body
_COLOUR = re.compile(r"\x1b\[\d+m")


@dataclass(frozen=True)
class Verdict:
    passed: bool
    error: str
    line: int
    seconds: float


def verdicts(report: Path) -> dict[tuple[str, str], Verdict]:
    """Those in a report of Playwright's, by file and title. A skipped test has none."""

    def specs(suite: Mapping[str, Any]) -> Iterator[Mapping[str, Any]]:
        yield from suite.get("specs", ())
        for inner in suite.get("suites", ()):
            yield from specs(inner)

    found = {}
    for spec in specs(json.loads(report.read_text())):
        [result] = spec["tests"][0]["results"]
        if result["status"] != "skipped":
            error = _COLOUR.sub("", "\n".join(each["message"] for each in result["errors"]))
            found[spec["file"], spec["title"]] = Verdict(spec["ok"], error, spec["line"], result["duration"] / 1000)
    return found


def command(folder: Path, workers: int, flags: Sequence[str] = ()) -> list[str]:
    """Runs the tests in `folder`/tests, and writes `folder`/report.json. `flags` are Chromium's."""
    if not (packages := folder / "node_modules").exists():
        shutil.copytree(asyncio.run(install(Assets(AssetSettings()))) / "node_modules", packages)
        (packages / ".bin").mkdir()
        (packages / ".bin/playwright").symlink_to("../@playwright/test/cli.js")
        (packages / ".bin/playwright").chmod(0o755)
    config = {
        "testDir": "tests",
        "fullyParallel": True,
        "reporter": [["json", {"outputFile": "report.json"}]],
        "use": {"launchOptions": {"executablePath": find_executable(None).path, "args": list(flags)}},
    }
    (folder / "playwright.config.js").write_text(f"module.exports = {json.dumps(config)};")
    # Playwright exits with 1 if a test fails.
    script = 'rm -f report.json; npx playwright test "$@"; test -s report.json'
    return ["sh", "-c", script, "sh", f"--workers={workers}"]


@cache
def _library(host: str, path: str) -> Reply:
    kind = "Stylesheet" if ".css" in path else "Script"
    asset = asyncio.run(Assets(AssetSettings(offline=True)).resolve(f"https://{host}{path}", kind))
    headers = {"Content-Type": asset.content_type, "Access-Control-Allow-Origin": "*"}
    return asset.status, headers | ({"Location": asset.location} if asset.location else {}), asset.body


@contextlib.contextmanager
def serving(folder: Path, pages: Mapping[str, bytes] = {}) -> Iterator[list[str]]:
    """One server for every HTTPS host: `pages` by host, and else the asset cache. Yields Chromium's flags for it."""

    def answer(host: str, path: str) -> Reply:
        if host not in pages:
            return _library(host, path)
        is_home = path.partition("?")[0] in ("/", "/index.html")
        return (200, {"Content-Type": "text/html; charset=utf-8"}, pages[host]) if is_home else (404, {}, b"")

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            status, headers, body = answer(self.headers["Host"], self.path)
            with contextlib.suppress(OSError):  # the test has ended
                self.send_response_only(status)
                for name, value in {**headers, "Content-Length": str(len(body))}.items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(body)

    key = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=cdn -keyout key -out cert"
    subprocess.run(key.split(), cwd=folder, check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(folder / "cert", folder / "key")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.socket = tls.wrap_socket(server.socket, server_side=True, do_handshake_on_connect=False)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        rules = f"MAP *:443 127.0.0.1:{server.server_port},MAP * ~NOTFOUND"
        try:
            yield [f"--host-resolver-rules={rules}", "--ignore-certificate-errors"]
        finally:
            server.shutdown()
