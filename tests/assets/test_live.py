"""`fetch_from_cdn`, with a server on loopback in the place of every CDN."""

import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from evalray.assets import Assets, AssetSettings, live
from evalray.core.outcomes import HarnessFault
from evalray.core.samples import App

ANSWERS = {
    "/unpkg.com/a": (302, {"Location": "/a@1.0.0/a.js"}),
    "/unpkg.com/a@1.0.0/a.js": (200, {"Content-Type": "text/javascript"}),
    "/unpkg.com/away": (302, {"Location": "https://elsewhere.invalid/a.js"}),
    "/unpkg.com/busy": (503, {}),
    "/unpkg.com/cut": (200, {"Content-Length": "1000"}),
}


@pytest.fixture
def requests(tmp_path, monkeypatch):
    seen = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            seen.append(self.path)
            status, headers = ANSWERS.get(self.path, (404, {}))
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(b"code")

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        monkeypatch.setattr(live, "origin", lambda host: f"http://127.0.0.1:{server.server_port}/{host}")
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield seen
        server.shutdown()


def fetching(**settings):
    return Assets(AssetSettings(fetch_from_cdn=True, **settings))


async def test_follows_redirects_and_keeps_what_came(requests):
    app = App(files={"index.html": b'<script src="https://unpkg.com/a"></script>'})
    (_, hop), (url, final) = first = await fetching().prefetch(app)

    assert (hop.status, hop.location) == (302, url)
    assert (final.source, final.body) == ("cdn", b"code")
    assert final.detail == f"https://unpkg.com/a@1.0.0/a.js sha256:{hashlib.sha256(b'code').hexdigest()}"
    assert await fetching(offline=True).prefetch(app) == first
    assert len(requests) == 2


async def test_contacts_listed_hosts_only(requests):
    urls = ["https://unpkg.com/away", "https://elsewhere.invalid/data", "https://polyfill.io/v3/polyfill.js"]
    sources = [(await fetching().resolve(url, "Fetch")).source for url in urls]
    assert sources == ["unavailable", "unavailable", "stand_in"]
    assert requests == ["/unpkg.com/away"]


async def test_only_a_404_blames_the_app(requests):
    assert (await fetching().resolve("https://unpkg.com/nothing", "Script")).source == "not_found"
    for path, message in (("busy", "answered 503"), ("cut", "could not fetch")):
        with pytest.raises(HarnessFault, match=message):
            await fetching().resolve(f"https://unpkg.com/{path}", "Script")
    with pytest.raises(HarnessFault, match="evalray assets"):
        await fetching(offline=True).resolve("https://unpkg.com/busy", "Script")
