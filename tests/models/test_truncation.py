import pytest

from evalray.models import PromptTooLong
from support.model_server import Raw

PROSE = "The button adds one to the counter. " * 600  # about 4,800 tokens


def counting(tokens, fingerprint):
    choice = {"message": {"content": "Hi"}, "finish_reason": "stop"}
    return Raw({"choices": [choice], "usage": {"prompt_tokens": tokens}, "system_fingerprint": fingerprint})


@pytest.mark.parametrize("tokens", [2050, 4096])
async def test_a_prompt_that_ollama_cut_is_too_long(serve, ask, tokens):
    _, chat = serve(counting(tokens, "fp_ollama"))
    with pytest.raises(PromptTooLong, match="OLLAMA_CONTEXT_LENGTH"):
        await ask(chat, PROSE)


@pytest.mark.parametrize(
    ("prompt", "tokens", "fingerprint"),
    [(PROSE, 4800, "fp_ollama"), (f"{' ' * 40}<br>\n" * 500, 2000, "fp_ollama"), (PROSE, 12, "fp_other")],
    ids=["whole", "indented", "cached elsewhere"],
)
async def test_other_counts_are_no_sign_of_a_cut(serve, ask, prompt, tokens, fingerprint):
    _, chat = serve(counting(tokens, fingerprint))
    assert (await ask(chat, prompt)).text == "Hi"
