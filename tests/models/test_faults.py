import asyncio
import itertools
import socket
import time
from email.utils import formatdate

import pytest

from evalray.core.outcomes import HarnessFault
from evalray.models import Chat, Endpoint, PromptTooLong, breaker
from evalray.models.gate import LocalGate
from evalray.models.limits import RateLimiter
from support.model_server import Completion, Drip, Error, Hangup, ModelServer, Raw, delta, events


@pytest.mark.parametrize(
    "failure",
    [
        Error(429, "You exceeded your current quota, please check your plan and billing details."),
        Error(402, "Too much in flight", retry_after="0"),
        Error(500, "Context size has been exceeded."),
        Error(503, retry_after="soon"),
        Raw(b"<h1>Bad gateway</h1>", 502),
        Raw({"error": {"code": 429, "message": "Busy"}}),
        Raw(b"<html>"),
        Raw(b'{"error": ', 500, cut=True),
        Hangup(),
        events(delta(content="<html>"), cut=True),
        events(delta(content="<html>"), "[DONE]"),
        events(delta(content="<html>"), {"error": {"message": "Died"}}),
    ],
)
async def test_a_passing_fault_is_retried_and_leaves_no_trace(serve, ask, failure):
    server, chat = serve(failure, "Hi")
    assert ((await ask(chat)).text, len(server.requests)) == ("Hi", 2)


async def test_there_is_one_retry_layer(serve, ask):
    server, chat = serve(Error(500, "Out of memory"), retries=2)
    with pytest.raises(HarnessFault, match=r"after 3 attempts \(HTTP 500: Out of memory\)\. Check"):
        await ask(chat)
    assert len(server.requests) == 3


async def test_a_filtered_answer_is_tried_three_times_and_counts_against_the_budget(short_waits, ask):
    with ModelServer(lambda request: Completion("<html>", "content_filter")) as server:
        endpoint = Endpoint(base_url=server.url, input_price=0, output_price=1e6)
        chat = Chat("m", endpoint, LocalGate(limits := RateLimiter({"m": endpoint})))
        with pytest.raises(HarnessFault, match="filter stopped the answer after 3 attempts"):
            await ask(chat)
        await chat.close()
    assert (len(server.requests), limits.spent) == (3, 60)


@pytest.mark.parametrize("beat", [b": keep-alive\n\n", b"\n", events(delta(content="")).body])
async def test_a_stream_without_output_is_timed_out(serve, ask, beat):
    _, chat = serve(Drip(itertools.repeat(beat)), timeout=0.2, retries=0)
    with pytest.raises(HarnessFault, match=r"nothing came for 0\.2 s"):
        await asyncio.wait_for(ask(chat), 20)


async def test_a_stream_with_output_outlasts_the_timeout(serve, ask):
    _, chat = serve(Drip([events(delta(content="a")).body] * 75 + [events(delta("stop")).body]), timeout=1, retries=0)
    assert (await ask(chat)).text == "a" * 75


async def test_silence_ends_an_attempt(serve, ask):
    _, chat = serve(lambda request: time.sleep(0.5) or "Late", timeout=0.05, retries=0)
    with pytest.raises(HarnessFault, match=r"nothing came for 0\.05 s.*endpoints\.m\.timeout"):
        await ask(chat)


@pytest.mark.parametrize("retry_after", ["3600", formatdate(time.time() + 86_400, usegmt=True)], ids=["s", "date"])
async def test_retry_after_is_honoured_up_to_a_cap(serve, ask, monkeypatch, retry_after):
    monkeypatch.setattr(breaker, "LONGEST_RETRY_AFTER", 0.2)
    _, chat = serve("Warm", Error(429, retry_after=retry_after), "Hi")
    await ask(chat)
    started = time.monotonic()
    await ask(chat)
    assert 0.2 <= time.monotonic() - started < 10


def test_the_default_retries_outlast_the_breaker():
    waits = [breaker.wait_before(retry, None) for retry in range(Endpoint().retries)]
    assert breaker.OUTAGE_TIMEOUT < sum(waits) < 120


@pytest.mark.parametrize(
    "failure",
    [
        Error(400, "Too many tokens", "context_length_exceeded"),
        Error(400, "request (9000 tokens) exceeds the available context size (4096 tokens)"),
        Error(400, "prompt is too long: 210000 tokens > 200000 maximum"),
        Error(429, "Request too large for this model on tokens per min (TPM)"),
        Error(400, "Input length (9000 tokens) exceeds the maximum allowed length (8186 tokens)."),
        Error(422, "Input validation error: `inputs` tokens + `max_new_tokens` must be <= 4096."),
        Raw(b"", 413),
        events({"error": {"code": 400, "message": "This model's maximum context length is 4096 tokens."}}),
    ],
)
async def test_a_long_prompt_fails_alone_and_at_once(serve, ask, failure):
    server, chat = serve(failure, "Hi")
    with pytest.raises(PromptTooLong, match="the prompt is too long"):
        await ask(chat, schema={"type": "object"})
    assert ((await ask(chat)).text, len(server.requests)) == ("Hi", 2)


@pytest.mark.parametrize(
    ("failure", "remedy"),
    [
        (Error(401), "OPENAI_API_KEY"),
        (Raw([{"error": {"code": 400, "message": "Please pass a valid API key"}}], 400), "OPENAI_API_KEY"),
        (Error(404, "The model `m` does not exist."), "endpoints.m.model"),
        (Error(400, "m is not a valid model ID"), "endpoints.m.model"),
        (Error(429, "You exceeded your current quota", "insufficient_quota"), "Add credit"),
        (Error(400, "Budget has been exceeded! Current cost: 10.2, Max budget: 10.0"), "Add credit"),
        (Error(429, "Budget has been exceeded! Current cost: 10.2, Max budget: 10.0"), "Add credit"),
        (Raw({"error": {"code": 402, "message": "Pay up"}}), "Add credit"),
    ],
)
async def test_a_hopeless_endpoint_stops_the_remaining_calls(serve, ask, failure, remedy):
    server, chat = serve(failure, concurrency=1)
    faults = await asyncio.gather(*(ask(chat) for _ in range(20)), return_exceptions=True)
    assert all(isinstance(fault, HarnessFault) and remedy in str(fault) for fault in faults)
    assert [request.prompt for request in server.requests] == ["Hello", "Say OK."]


@pytest.mark.parametrize("failure", [Error(403, "Your input was flagged"), Error(500)])
async def test_one_bad_prompt_does_not_stop_the_others(serve, ask, monkeypatch, failure):
    monkeypatch.setattr(breaker, "OUTAGE_TIMEOUT", 0)
    _, chat = serve(lambda request: failure if request.prompt == "Bad" else "Hi", retries=2)
    with pytest.raises(HarnessFault, match=failure.message):
        await ask(chat, "Bad")
    assert (await ask(chat)).text == "Hi"


async def test_an_endpoint_that_dies_is_stopped_and_waiting_calls_wake(serve, ask, monkeypatch):
    monkeypatch.setattr(breaker, "OUTAGE_TIMEOUT", 0.2)
    server, chat = serve("Hi", Error(503, retry_after="60"), Error(503), retries=1000, concurrency=2)
    await ask(chat)

    calls = asyncio.gather(*(ask(chat, str(number)) for number in range(20)), return_exceptions=True)

    assert all("stopped for this run" in str(fault) for fault in await asyncio.wait_for(calls, 10))
    assert {request.prompt for request in server.requests} == {"Hello", "0", "1", "Say OK."}


async def test_an_address_that_never_answered_is_given_up_sooner(short_waits, ask, monkeypatch):
    monkeypatch.setattr(breaker, "FIRST_CONTACT_TIMEOUT", 0.1)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        chat = Chat("m", Endpoint(base_url=f"http://127.0.0.1:{closed.getsockname()[1]}/v1", retries=10**6))
        with pytest.raises(HarnessFault, match=r"stopped for this run: cannot connect.*m\.base_url"):
            await asyncio.wait_for(ask(chat), 20)
    await chat.close()


@pytest.mark.parametrize(
    "failure",
    [
        Error(500, "image input is not supported - hint: provide the mmproj"),
        Error(400, "Invalid content type. image_url is only supported by certain models."),
        Error(400, "Failed to deserialize the JSON body: messages[1]: unknown variant `image_url`, expected `text`"),
        Error(400, "This model does not support images."),
        Error(400, "Unsupported content type: image_url"),
        Error(404, "No endpoints found that support image input"),
    ],
)
async def test_an_image_for_a_text_model_is_not_retried(serve, ask, failure):
    server, chat = serve(failure)
    with pytest.raises(HarnessFault, match="Choose a vision model"):
        await ask(chat)
    assert len(server.requests) == 1


async def test_a_redirect_is_not_followed(serve, ask):
    with ModelServer(lambda request: "Hi") as elsewhere:
        _, chat = serve(Raw(b"", 307, {"Location": f"{elsewhere.url}/chat/completions"}))
        with pytest.raises(HarnessFault, match="redirects are not followed"):
            await ask(chat)
    assert elsewhere.requests == []
