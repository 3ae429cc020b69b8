import asyncio

import pytest

from evalray.models import PromptTooLong
from support.model_server import Completion, Error

VLLM = "This model's maximum context length is 8192 tokens."


def limited(most, message, status=400):
    """A server that cuts answers short by default, and refuses a cap above `most`."""

    def script(request):
        if (cap := request.body.get("max_tokens")) is None:
            return Completion("Half", "length")
        return Error(status, message.format(cap=cap, total=cap + 40)) if cap > most else "Whole"

    return script


@pytest.mark.parametrize(
    ("most", "message"),
    [
        (16384, "max_tokens is too large: {cap}. This model supports at most 16384 completion tokens."),
        (32000, "max_tokens: {cap} > 32000, which is the maximum allowed number of output tokens for c-4-20250514"),
        (8192, "Invalid max_tokens value, the valid range of max_tokens is [1, 8192]"),
        (8192, "maxOutputTokens is {cap} but the supported range is from 1 (inclusive) to 8193 (exclusive)"),
        (12000, "Only up to 12000 is supported for max_tokens"),
        (8192, "max_tokens is too large"),
        (8152, VLLM + " However, you requested {total} tokens (40 in the messages, {cap} in the completion)."),
        (8152, "'max_tokens' is too large: {cap}. " + VLLM[:-1] + " and your request has 40 input tokens"),
        (8189, "max_tokens={cap} cannot be greater than max_model_len=max_total_tokens=8192."),
        (8152, "Requested token count exceeds the model's maximum context length of 8192 tokens. You requested a "
               "total of {total} tokens: 40 tokens from the input messages and {cap} tokens for the completion."),
        (8153, "`inputs` tokens + `max_new_tokens` must be <= 8193. Given: 40 `inputs` tokens and {cap} more"),
    ],
)  # fmt: skip
async def test_our_cap_steps_down_to_what_the_server_takes(serve, ask, most, message):
    server, chat = serve(limited(most, message), retries=0)
    for _ in range(2):
        call = await ask(chat)
        assert call.text == "Whole"
        assert most - 32 <= call.parameters["max_tokens"] <= most
    assert server.requests[-1].body["max_tokens"] < 64_000
    assert [request.body["max_tokens"] for request in server.requests].count(64_000) == 1


@pytest.mark.parametrize(
    "refusal",
    [
        Error(400, "Bad request"),
        Error(400, "Unknown parameter: max_tokens or max_completion_tokens"),
        Error(400, "max_tokens must be at most 512"),
        Error(400, VLLM + " Your prompt contains at least 1 input tokens."),
        Error(402, "This request requires more credits, or fewer max_tokens. You can only afford 9000."),
        Error(429, "Request too large on tokens per min (TPM): Limit 30000, Requested 64010."),
        Error(429, "Requests have exceeded the token rate limit of your pricing tier."),
        Error(500),
    ],
)
async def test_our_cap_never_fails_a_call_that_works_without_it(serve, ask, refusal):
    _, chat = serve(lambda request: refusal if any(name.startswith("max") for name in request.body) else "Hi")
    assert (await ask(chat)).text == "Hi"


async def test_a_passing_rate_limit_keeps_the_cap(serve, ask):
    _, chat = serve(Error(429, "This would exceed 8000 output tokens per minute. Reduce max_tokens."), "Hi")
    assert (await ask(chat)).parameters["max_tokens"] == 64_000


async def test_a_long_prompt_leaves_later_answers_their_room(serve, ask):
    def script(request):
        prompt, cap = len(request.prompt) // 4, request.body.get("max_tokens", 1)
        return Error(400, f"{VLLM} Your request has {prompt} input tokens") if prompt + cap > 8192 else "Hi"

    _, chat = serve(script)
    assert 2100 < (await ask(chat, "x" * 24_000)).parameters["max_tokens"] <= 2192
    with pytest.raises(PromptTooLong):
        await ask(chat, "x" * 40_000)
    assert (await ask(chat)).parameters["max_tokens"] > 8100


async def test_a_json_reply_gets_a_cap_once_the_server_has_cut_one(serve, ask):
    server, chat = serve(limited(64_000, ""))
    assert [(await ask(chat, schema={"type": "object"})).text for _ in range(2)] == ["Whole", "Whole"]
    assert [request.body.get("max_tokens") for request in server.requests] == [None, 64_000, 64_000]


@pytest.mark.parametrize("parameters", [{"max_tokens": 9}, {"max_completion_tokens": 9}, {"max_tokens": None}])
async def test_the_users_setting_is_the_only_cap(serve, ask, parameters):
    _, chat = serve("Hi", parameters=parameters, stream=False)
    chosen = {name: value for name, value in parameters.items() if value}
    assert (await ask(chat)).parameters == {"model": "m", **chosen}


async def test_our_cap_is_not_counted_against_tokens_per_minute(serve, ask):
    _, chat = serve("Hi", tokens_per_minute=30_000)
    calls = await asyncio.wait_for(asyncio.gather(*(ask(chat) for _ in range(4))), 20)
    assert [call.parameters["max_tokens"] for call in calls] == [64_000] * 4
