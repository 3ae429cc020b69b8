import asyncio
import threading

import pytest

from evalray.models import Cause, ModelFault, breaker
from support.model_server import PING, Error


@pytest.fixture
def release(monkeypatch):
    """Silence is noticed at once. Requests that wait on this event stay silent until it is set."""
    monkeypatch.setattr(breaker, "SILENCE_TIMEOUT", 0.05)
    yield (event := threading.Event())
    event.set()


async def test_a_silent_model_is_stopped_long_before_its_timeout(serve, ask, release, monkeypatch):
    monkeypatch.setattr(breaker, "PING_TIMEOUT", 1)
    server, chat = serve(lambda request: release.wait() and "Late", concurrency=3)
    faults = await asyncio.wait_for(asyncio.gather(*(ask(chat) for _ in range(9)), return_exceptions=True), 60)
    assert all(each.cause is Cause.SILENT and "endpoints.m.timeout" in str(each) for each in faults)
    assert (len(server.asked), len(server.requests)) == (3, 4)


async def test_a_model_that_thinks_in_silence_goes_on_if_it_answers_a_ping(serve, ask, release, monkeypatch):
    monkeypatch.setattr(breaker, "PING_TIMEOUT", 5)
    server, chat = serve(
        lambda request: ((release.set() if request.prompt == PING else release.wait(60)) and "Late") or "OK"
    )
    assert ((await ask(chat)).text, len(server.asked)) == ("Late", 1)


async def test_whoever_sets_a_timeout_is_believed(serve, ask, release, monkeypatch):
    monkeypatch.setattr(breaker, "PING_TIMEOUT", 0.05)
    server, chat = serve(lambda request: release.wait(0.5) or "Late", timeout=60)
    assert ((await ask(chat)).text, len(server.requests)) == ("Late", 1)


@pytest.mark.parametrize("trouble", [Error(503), Error(429), Error(400, "Unknown parameter")])
async def test_preflight_spares_a_model_that_only_struggles(serve, ask, trouble):
    _, chat = serve(lambda request: trouble if request.prompt == PING else "Hi")
    await chat.preflight()
    assert (await ask(chat)).text == "Hi"


async def test_preflight_stops_a_model_that_is_not_there(serve, ask, monkeypatch):
    monkeypatch.setattr(breaker, "FIRST_CONTACT_TIMEOUT", 0)
    server, chat = serve("Hi")
    server.__exit__()
    await chat.preflight()
    with pytest.raises(ModelFault, match="stopped for this run: cannot connect") as caught:
        await ask(chat)
    assert " after " not in str(caught.value)
