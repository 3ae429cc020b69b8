import json

import pytest

from evalray.models.faults import RequestError
from evalray.models.reply import ReplyReader, Usage
from support.model_server import delta, events


def read(body, size=None):
    data = body if isinstance(body, bytes) else json.dumps(body, indent=2).encode()
    size = size or len(data) or 1
    reader = ReplyReader()
    for start in range(0, len(data), size):
        reader.feed(data[start : start + size])
    return reader.finish()


def whole(finish_reason="stop", **message):
    return {"choices": [{"message": message, "finish_reason": finish_reason}]}


THINKING = {"type": "thinking", "thinking": [{"type": "text", "text": "Hmm"}]}


@pytest.mark.parametrize(
    ("message", "text", "reasoning"),
    [
        ({"content": "Hi", "reasoning": "Hmm"}, "Hi", "Hmm"),
        ({"content": "Hi", "reasoning_content": "Hmm"}, "Hi", "Hmm"),
        ({"content": "Hi", "reasoning": "Hmm", "reasoning_content": "Hmm"}, "Hi", "Hmm"),
        ({"content": None, "refusal": "I cannot"}, "I cannot", None),
        ({"content": [{"type": "refusal", "refusal": "I cannot"}]}, "I cannot", None),
        ({"content": [THINKING, {"type": "text", "text": "H"}, {"type": "image_url"}, "i"]}, "Hi", "Hmm"),
        ({"content": None}, "", None),
        ({"content": "a\ud83db", "reasoning": "\ude00"}, "a\ufffdb", "\ufffd"),
    ],
)
def test_shapes_of_a_message(message, text, reasoning):
    for body in whole(**message), events(delta(**message), delta("stop")).body:
        reply = read(body)
        assert (reply.text, reply.reasoning) == (text, reasoning)


def test_a_surrogate_pair_split_between_events_is_joined():
    assert read(events(delta(content="\ud83d"), delta("stop", content="\ude00")).body).text == "😀"


@pytest.mark.parametrize("size", [1, 2, 7, 1000])
def test_a_stream_may_be_cut_into_packets_anywhere(size):
    text = "é😀 \u2028 \x85 data: x\n"
    stream = (
        ': keep-alive\r\n\r\nevent: message\r\nid: 1\r\ndata: {"choices": []}\r\n\r\n'
        f"data:{json.dumps(delta('', content=text), ensure_ascii=False)}\r\n\r\n"
        f"data: {json.dumps(delta('stop'))}"
    )
    reply = read(stream.encode(), size)
    assert (reply.text, reply.finish_reason) == (text, "stop")


@pytest.mark.parametrize("reason", ["STOP", "end_turn", "eos", "MAX_TOKENS", "tool_calls", "refusal"])
def test_a_finish_by_the_model_is_taken_in_any_spelling(reason):
    assert read(whole(reason, content="Hi")).finish_reason == reason


def test_a_closing_stop_does_not_hide_a_cut():
    assert read(events(delta("length", content="Hi"), delta("stop")).body).finish_reason == "length"


@pytest.mark.parametrize(
    ("body", "detail"),
    [
        (b"", "no answer"),
        (b"<html>Sign in</html>", "not a JSON object"),
        (b'{"choices": [{"message": {"content": "Hi', "not a JSON object"),
        ({"choices": []}, "no answer"),
        ({"choices": [{"text": "Hi", "finish_reason": "length"}]}, "not a chat completion"),
        ({"error": "Overloaded"}, "Overloaded"),
        ({"object": "error", "message": "Engine is dead"}, "Engine is dead"),
        ({"choices": [{"error": {"message": "Provider died"}, "finish_reason": "stop"}]}, "Provider died"),
        (whole(None, content=None), "no answer"),
        (whole(content=42), "unknown shape"),
        (whole(None, content="<html>"), "no finish reason"),
        *((whole(reason, content="<html>"), reason) for reason in ("cancelled", "timeout", "unheard_of")),
        (whole("content_filter: RECITATION", content=None), "RECITATION"),
        (events(delta("content_filter", content="<html>"), delta("stop")).body, "content_filter"),
        (events(delta("stop", content="<html>"), delta("content_filter")).body, "content_filter"),
        (whole("abort", content="<html>"), "interrupted"),
        (whole("insufficient_system_resource", content="<html>"), "interrupted"),
        (events(delta(content="<html>"), "[DONE]").body, "without a finish reason"),
        (events(delta(content="<html>"), '{"choi', delta("stop")).body, "not a JSON object"),
        (events(delta(content="<html>"), {"error": {"message": "Died"}}, delta("stop")).body, "Died"),
        (b'event: error\ndata: {"message": "Died"}\n\n', "Died"),
        (b'error: {"code": 500, "message": "Died"}\n\n', "Died"),
    ],
)
def test_anything_but_a_whole_answer_is_a_fault_to_retry(body, detail):
    with pytest.raises(RequestError) as caught:
        read(body)
    assert detail in caught.value.detail
    assert caught.value.cause.transient


@pytest.mark.parametrize(
    ("usage", "expected"),
    [
        (
            {
                "prompt_tokens": 5,
                "completion_tokens": 9,
                "completion_tokens_details": {"reasoning_tokens": 4},
            },
            Usage(5, 9, 4),
        ),
        ({"prompt_tokens": 5, "completion_tokens": None, "completion_tokens_details": None}, Usage(5)),
        ({"prompt_tokens": 0, "completion_tokens": 0}, Usage()),
        (None, Usage()),
    ],
)
def test_usage(usage, expected):
    assert read(whole(content="Hi") | {"usage": usage}).usage == expected


def test_cost_counts_reasoning_once_wherever_it_is_reported():
    inside = Usage(prompt=100, completion=50, reasoning=40, total=150)
    outside = Usage(prompt=100, completion=10, reasoning=40, total=150)
    assert inside.billed == outside.billed == (100, 50)
