import asyncio
import base64
import subprocess
import sys
import time

import pytest
from pydantic import ValidationError

from evalray.core.keys import content_key
from evalray.core.outcomes import HarnessFault
from evalray.models import Chat, Endpoint, Message
from support.model_server import Completion, Error, Raw, delta, events


@pytest.mark.parametrize("stream", [True, False])
async def test_a_call_records_what_was_sent_and_what_came(serve, ask, stream):
    parameters = {"temperature": 0.7, "top_k": 20, "chat_template_kwargs": {"enable_thinking": True}}
    answer = Completion("你好 " * 20, "length", "Hmm", prompt_tokens=1000, completion_tokens=500)
    server, chat = serve(
        answer, model="org/served", parameters=parameters, stream=stream, input_price=2, output_price=10
    )

    call = await ask(chat)

    [request] = server.requests
    assert request.body == {"messages": [{"role": "user", "content": "Hello"}], **call.parameters}
    assert call.parameters.items() >= {"model": "org/served", **parameters}.items()
    assert call.parameters.get("stream", False) is stream
    assert (call.role, call.model, call.text) == ("generate", "m", answer.text)
    assert (call.reasoning, call.finish_reason) == ("Hmm", "length")
    assert (call.prompt_tokens, call.completion_tokens, call.cost) == (1000, 500, pytest.approx(0.007))


async def test_what_the_server_did_not_report_is_none(serve, ask):
    _, chat = serve(events(delta("stop", content="Hi")), input_price=1, output_price=1)
    call = await ask(chat)
    assert call.reasoning is call.prompt_tokens is call.completion_tokens is call.cost is None


async def test_plain_json_may_answer_a_streaming_request(serve, ask):
    _, chat = serve(Raw({"choices": [{"message": {"content": "Hi"}, "finish_reason": "stop"}]}))
    assert (await ask(chat)).text == "Hi"


@pytest.mark.parametrize("stream", [True, False])
async def test_an_empty_answer_is_never_sampled_again(serve, ask, stream):
    server, chat = serve(Completion(None, "length", "Still thinking"), "Second try", stream=stream)
    call = await ask(chat)
    assert (call.text, call.reasoning, len(server.requests)) == ("", "Still thinking", 1)


async def test_a_finished_answer_survives_a_dropped_connection(serve, ask):
    _, chat = serve(events(delta(content="Hi"), delta("stop"), cut=True), "Second try")
    assert (await ask(chat)).text == "Hi"


async def test_a_long_stream_arrives_whole(serve, ask):
    text = "".join(f"<p>{number} é😀</p>" for number in range(20_000))
    _, chat = serve(text)
    assert (await ask(chat)).text == text


async def test_images_go_as_data_urls(serve):
    png, jpeg = b"\x89PNG\r\n\x1a\n...", b"\xff\xd8\xff..."
    server, chat = serve("A cat")

    await chat.complete([Message(role="user", text="Look", images=(png, jpeg))], role="judge")

    text, *images = server.requests[0].body["messages"][0]["content"]
    assert text == {"type": "text", "text": "Look"}
    assert [image["image_url"]["url"] for image in images] == [
        f"data:image/png;base64,{base64.b64encode(png).decode()}",
        f"data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}",
    ]


def test_other_image_formats_are_refused():
    with pytest.raises(ValidationError, match="JPEG or PNG"):
        Message(role="user", text="Look", images=(b"GIF89a",))


@pytest.mark.parametrize("limit", [3, 1])
async def test_the_concurrency_is_reached_and_kept(serve, ask, limit):
    running, counts = [], []

    def script(request):
        running.append(request)
        time.sleep(0.08)
        counts.append(len(running))
        running.pop()
        return "Hi"

    _, chat = serve(script, concurrency=limit)
    await asyncio.gather(*(ask(chat) for _ in range(limit * 3)))
    assert max(counts) == limit


async def test_a_cancelled_call_frees_its_slot(serve, ask):
    _, chat = serve(lambda r: Error(429, retry_after="30") if r.prompt == "Wait" else "Hi", concurrency=1)
    with pytest.raises(TimeoutError):
        await asyncio.wait_for(ask(chat, "Wait"), 0.1)
    assert (await ask(chat)).text == "Hi"


def test_identity_holds_only_what_changes_the_output():
    def key(name, base_url="http://localhost/v1", **settings):
        return content_key(Chat(name, Endpoint(base_url=base_url, **settings)).identity)

    plain = key("a", parameters={"x": 1, "y": 2})
    assert plain == key("b", "http://127.0.0.1:1/v1", model="a", parameters={"y": 2, "x": 1}, stream=False)
    assert plain != key("a", parameters={"x": 1, "y": 3})
    assert plain != key("b", parameters={"x": 1, "y": 2})


def test_making_a_chat_does_not_import_the_http_client():
    code = (
        "import sys; from evalray.models import *; Chat('m', Endpoint(base_url='http://localhost/v1')); "
        "print({'httpx2'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


async def test_ping_is_tiny(serve):
    server, chat = serve("OK", parameters={"max_tokens": 30_000})
    await chat.ping()
    assert [request.body["max_tokens"] for request in server.requests] == [16]


async def test_ping_retries_once(serve):
    server, chat = serve(Error(503, "Loading model"))
    with pytest.raises(HarnessFault, match="Loading model"):
        await chat.ping()
    assert len(server.requests) == 2


async def test_ping_accepts_a_reasoning_model_that_ran_out_of_tokens(serve):
    message = "Could not finish the message because max_tokens or model output limit was reached."
    server, chat = serve(Error(400, message))
    await chat.ping()
    assert len(server.requests) == 1
