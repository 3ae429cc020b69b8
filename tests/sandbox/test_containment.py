"""Servers that misbehave towards the test's own files and listener. Each stops by itself, should a guard fail."""

import json
import socket
import uuid

import psutil
import pytest

from evalray.core.outcomes import Outcome, Unscorable
from evalray.core.samples import Launch
from evalray.sandbox import container
from evalray.sandbox.back_end import BackEnd
from evalray.sandbox.installed import install

SERVER = """
import http.server, json, os, socket, time

class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        try:
            result = act()
        except (OSError, KeyError) as error:
            result = type(error).__name__
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(result).encode())

def act():
{body}

http.server.HTTPServer(("127.0.0.1", 8000), Handler).serve_forever()
"""
FORKS = """
for made in range(300):
    try:
        if not os.fork():
            os.setsid(); time.sleep(60); os._exit(0)
    except BlockingIOError:
        return made
return 300
"""
FILLS = """
written = {}
for name in ("big", "/tmp/big", "/dev/shm/big"):
    with open(name, "wb", buffering=0) as file:
        try:
            for _ in range(150):
                file.write(bytes(1 << 20))
        except OSError:
            pass
    written[name] = os.path.getsize(name) >> 20
    os.remove(name)
return written
"""


@pytest.fixture
async def ask(cached_assets, tmp_path):
    """Gives the reply of a server whose one route has this body. Afterwards, none of its processes may be left."""
    mark = uuid.uuid4().hex

    def running():
        return [each for each in psutil.process_iter(["cmdline"]) if mark in " ".join(each.info["cmdline"] or ())]

    async def ask(body, **limits):
        launch = Launch(start=f"python server.py {mark}", requirements=(), **limits)
        code = SERVER.format(body="\n".join(f"    {line}" for line in body.strip().splitlines()))
        server = BackEnd(launch, {"server.py": code.encode()}, await install(launch, cached_assets), tmp_path)
        try:
            reply = await server.answer({"method": "GET", "url": "http://app.localhost/", "headers": {}})
            assert running()
            return reply.fault.detail if reply.fault else json.loads(reply.body)
        finally:
            await server.close()
            assert running() == []

    return ask


async def test_a_server_reaches_no_file_variable_or_listener_of_ours(ask, tmp_path, monkeypatch):
    (tmp_path / "planted").write_text("planted")
    monkeypatch.setenv("PLANTED", "planted")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        attempts = {
            f"open({str(tmp_path / 'planted')!r}).read()": "FileNotFoundError",
            f"open({str(tmp_path / 'written')!r}, 'w').write('a')": "FileNotFoundError",
            f"open({__file__!r}).read()": "FileNotFoundError",
            "os.environ['PLANTED']": "KeyError",
            f"socket.create_connection({listener.getsockname()}).close()": "ConnectionRefusedError",
            "[name for _, name in socket.if_nameindex()]": ["lo"],
            "open('own', 'w').write('a')": 1,
        }
        body = f"""
def outcome(line):
    try:
        return eval(line)
    except (OSError, KeyError) as error:
        return type(error).__name__
return [outcome(line) for line in {list(attempts)!r}]"""
        assert await ask(body) == list(attempts.values())
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
    assert not (tmp_path / "written").exists()


async def test_the_kernel_stops_a_fork_loop(ask, monkeypatch):
    monkeypatch.setattr(container, "MAX_PROCESSES", 1000)  # so that our own count does not end it first
    assert 200 < await ask(FORKS) < container.MAX_TASKS


async def test_a_server_cannot_fill_a_disk(ask):
    assert all(100 < megabytes <= container.DISK_MB for megabytes in (await ask(FILLS)).values())


@pytest.mark.parametrize(
    ("body", "limits", "outcome", "told"),
    [
        (FORKS.replace("300", "80"), {}, Outcome.APP_CRASHED, "more than 64 processes"),
        ("global held\nheld = b'a' * (200 << 20)", {"memory_mb": 128}, Outcome.APP_CRASHED, "128 MB"),
        ("while time.process_time() < 10: pass", {"seconds": 1}, Outcome.APP_HUNG, "more than 1 s on GET /"),
    ],
    ids=["processes", "memory", "time"],
)
async def test_a_server_that_passes_a_limit_has_failed(ask, body, limits, outcome, told):
    with pytest.raises(Unscorable, match=told) as raised:
        await ask(body, **limits)
    assert raised.value.outcome is outcome


async def test_a_route_that_never_answers_is_a_fault(ask):
    assert await ask("time.sleep(60)", seconds=2) == "GET / is never answered"
