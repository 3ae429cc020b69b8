"""Against the server at EVALRAY_TEST_BASE_URL, whose model EVALRAY_TEST_MODEL names.

It must need no key and support JSON schemas, as `llama-server` does.
"""

import json
import os

import pytest

from evalray.models import Chat, Endpoint

BASE_URL = os.environ.get("EVALRAY_TEST_BASE_URL")
SCHEMA = {
    "type": "object",
    "properties": {"sky": {"enum": ["blue", "green"]}},
    "required": ["sky"],
    "additionalProperties": False,
}


@pytest.mark.skipif(not BASE_URL, reason="set EVALRAY_TEST_BASE_URL to a keyless OpenAI-compatible server")
@pytest.mark.parametrize("stream", [True, False])
async def test_a_real_server_gives_text_usage_and_json(ask, stream):
    endpoint = Endpoint(base_url=BASE_URL, stream=stream, parameters={"max_tokens": 40, "temperature": 0})
    chat = Chat(os.environ.get("EVALRAY_TEST_MODEL", "test"), endpoint)
    try:
        await chat.ping()
        plain = await ask(chat, "Name a colour.")
        structured = await ask(chat, "What colour is the sky? Answer in JSON.", schema=SCHEMA)
    finally:
        await chat.close()

    assert plain.text.strip()
    assert plain.finish_reason in ("stop", "length")
    assert plain.prompt_tokens > 0
    assert 0 < plain.completion_tokens <= 40
    assert json.loads(structured.text)["sky"] in ("blue", "green")
