"""What passes between the browser and an app's server, with a Unix socket in the server's place."""

import asyncio
from base64 import b64encode
from pathlib import Path

import pytest

from evalray.core.samples import Backend
from evalray.sandbox.server import AppServer, ServerReply


async def exchange(folder, monkeypatch, reply, **request):
    received = []

    async def respond(reader, writer):
        received.append(await reader.readuntil(b"the end"))
        writer.write(reply)
        writer.close()

    async def start():
        ended = asyncio.get_running_loop().create_future()
        ended.cancel()
        return ended

    server = AppServer(Backend(files={}, packages={}), Path(), folder)
    monkeypatch.setattr(server, "_start", start)
    sent = {"method": "POST", "postDataEntries": [{"bytes": b64encode(b"the end").decode()}]} | request
    async with await asyncio.start_unix_server(respond, folder / "socket"):
        return await server.answer(sent), received[0]


async def test_a_request_and_its_reply_pass_unchanged(tmp_path, monkeypatch):
    reply = b"HTTP/1.1 302 Found\r\nLocation: /b\r\nSet-Cookie: a=1\r\nSet-Cookie: b=2\r\nContent-Length: 2\r\n\r\nhi"
    headers = {"X-Name": "é", "Accept-Encoding": "gzip"}
    got, sent = await exchange(tmp_path, monkeypatch, reply, url="https://app.localhost/a|b?q={`}", headers=headers)

    assert got == ServerReply(302, [("Location", "/b"), ("Set-Cookie", "a=1"), ("Set-Cookie", "b=2")], b"hi")
    first, *fields = sent.decode().split("\r\n")
    assert first.startswith("POST /a|b?q={`} HTTP/1.")
    assert set(fields) == {"Host: app.localhost", "X-Name: é", "Content-Length: 7", "", "the end"}


@pytest.mark.parametrize(
    ("reply", "status", "body"),
    [(b"HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\npart", 200, b"part"), (b"", 502, b""), (b"no\r\n\r\n", 502, b"")],
)
async def test_a_reply_that_breaks_off_is_no_fault_of_ours(tmp_path, monkeypatch, reply, status, body):
    got, _ = await exchange(tmp_path, monkeypatch, reply, url="http://app.localhost/", headers={})
    assert (got.status, got.body) == (status, body)
