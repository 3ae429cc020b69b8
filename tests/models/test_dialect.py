import pytest

from evalray.core.outcomes import HarnessFault
from support.model_server import Error, Raw

SCHEMA = {"type": "object", "properties": {"score": {"type": "integer"}}}
STREAM = {"stream": True, "stream_options": {"include_usage": True}}
CAP = {"max_tokens": 64_000}
MAX_TOKENS = (
    "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead."
)
TEMPERATURE = "Unsupported value: 'temperature' does not support 0.2 with this model. Only the default (1) is."
FORBIDDEN = {"detail": [{"type": "extra_forbidden", "loc": ["body", "max_completion_tokens"]}]}


def refusing(**errors):
    return lambda request: next((error for name, error in errors.items() if name in request.body), "Hi")


@pytest.mark.parametrize(
    ("name", "error", "parameters", "sent"),
    [
        ("max_tokens", Error(400, MAX_TOKENS), {}, {"max_completion_tokens": 64_000, **STREAM}),
        ("max_tokens", Error(400, MAX_TOKENS), {"max_tokens": 9}, {"max_completion_tokens": 9, **STREAM}),
        (
            "max_completion_tokens",
            Raw(FORBIDDEN, 422),
            {"max_completion_tokens": 9},
            {"max_tokens": 9, **STREAM},
        ),
        ("stream_options", Error(400, "Unknown parameter: 'stream_options'."), {}, {"stream": True, **CAP}),
        ("stream", Error(400, "Your organization must be verified to stream this model."), {}, CAP),
        ("stream", Error(501, "Streaming is not supported"), {}, CAP),
    ],
)
async def test_a_refusal_is_met_once_and_remembered(serve, ask, caplog, name, error, parameters, sent):
    server, chat = serve(refusing(**{name: error}), parameters=parameters, retries=0)
    identity = chat.identity

    first, second = await ask(chat), await ask(chat)

    assert first.parameters == second.parameters == {"model": "m", **sent}
    assert [name in request.body for request in server.requests] == [True, False, False]
    assert caplog.text.count(f"refuses `{name}`") == 1
    assert chat.identity == identity


async def test_several_refusals_in_one_call(serve, ask):
    script = refusing(max_tokens=Error(400, MAX_TOKENS), stream=Error(501, "Streaming is not supported"))
    _, chat = serve(script, parameters={"max_tokens": 9})
    assert (await ask(chat)).parameters == {"model": "m", "max_completion_tokens": 9}


@pytest.mark.parametrize("message", [TEMPERATURE, "invalid temperature: only 1 is allowed"])
@pytest.mark.parametrize("schema", [None, SCHEMA])
async def test_a_refused_temperature_is_an_error_whose_remedy_works(serve, ask, message, schema):
    script = refusing(temperature=Error(400, message))
    server, chat = serve(script, parameters={"temperature": 0.2})
    with pytest.raises(HarnessFault, match=r"Set endpoints\.m\.parameters\.temperature=null"):
        await ask(chat, schema=schema)
    assert len(server.requests) == 1

    _, chat = serve(script, parameters={"temperature": None})
    assert (await ask(chat, schema=schema)).text == "Hi"


@pytest.mark.parametrize(
    "message",
    [
        "Invalid 'temperature': decimal above maximum value. Expected a value <= 2, but got 7 instead.",
        "max_tokens is too large: 99999. This model supports at most 16384 completion tokens.",
        "Unsupported parameter: 'top_k'. The request was {'temperature': 7, 'max_tokens': 99999}",
        "Unsupported parameter: 'top_k'. The request was {'stream': True}",
    ],
)
async def test_a_mistake_of_the_user_is_not_papered_over(serve, ask, message):
    server, chat = serve(Error(400, message), "Hi", parameters={"temperature": 7, "max_tokens": 99999})
    with pytest.raises(HarnessFault, match=r"Check endpoints\.m\.parameters"):
        await ask(chat)
    assert len(server.requests) == 1


async def test_a_server_that_refuses_both_limits_ends_in_a_fault(serve, ask):
    server, chat = serve(Error(400, MAX_TOKENS), parameters={"max_tokens": 9})
    with pytest.raises(HarnessFault, match="Unsupported parameter"):
        await ask(chat)
    assert len(server.requests) == 2


async def test_a_refused_schema_is_dropped_and_others_are_still_sent(serve, ask):
    def script(request):
        schema = request.body.get("response_format", {}).get("json_schema", {}).get("schema")
        return Error(400, "Bad request") if schema == SCHEMA else "{}"

    server, chat = serve(script)

    calls = [await ask(chat, schema=schema) for schema in (SCHEMA, SCHEMA, {"type": "object"})]

    assert ["response_format" in call.parameters for call in calls] == [False, False, True]
    assert len(server.requests) == 4


async def test_a_server_error_is_no_refusal(serve, ask):
    _, chat = serve(Error(500, "Unexpected end of stream"), "{}")
    assert (await ask(chat, schema=SCHEMA)).parameters.keys() == {"model", "response_format", *STREAM}


async def test_a_guess_that_did_not_help_is_forgotten(serve, ask):
    _, chat = serve(lambda request: Error(400, "Bad image") if request.prompt == "Bad" else "{}")
    with pytest.raises(HarnessFault, match="Bad image"):
        await ask(chat, "Bad", schema=SCHEMA)
    assert (await ask(chat, schema=SCHEMA)).parameters["response_format"]["json_schema"]["schema"] == SCHEMA
