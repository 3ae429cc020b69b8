"""Which stored replies count, which are asked for again, and the seeds that they are asked for with."""

import pytest
from pydantic import BaseModel

from evalray.core.outcomes import HarnessFault, Outcome
from evalray.core.samples import ModelCall
from evalray.models import Message, Models
from support.commands import rows, write_rows
from support.evaluations import run_here
from support.model_server import Completion, ModelServer

HELLO = [Message(role="system", text="Be brief."), Message(role="user", text="Hello")]


class Grade(BaseModel):
    score: int


class Stored(dict):
    """Stored calls by key. `first` is what an earlier version left under the first key that is looked up."""

    def __init__(self, **first):
        call = {"role": "generator", "model": "m", "parameters": {}, "text": "Old", "finish_reason": "stop"}
        self.first = first and ModelCall(**call | first, seconds=1)

    async def __call__(self, stage, key, kind, run, **options):
        if key not in self:
            self[key] = kind(calls=(self.first,)) if self.first and not self else await run()
        return self[key]


def subject(chat, stored, index=0):
    return Models({"m": chat}, cached=stored, sample=("m", "task", index)).subject


async def test_the_keys_are_those_of_every_earlier_version(serve):
    _, chat = serve('{"score": 1}', parameters={"temperature": 0.5, "seed": 7})
    await subject(chat, stored := Stored()).complete(HELLO, role="generator")
    await subject(chat, stored, 1).complete(HELLO, role="generator", parameters={"top_p": 0.5}, draw=(1, 2))
    await Models({"m": chat}, cached=stored).named("m").ask(HELLO, Grade, role="judge", draw=1)
    assert list(stored) == [
        "6b73383870f12cf24c488b4370e9c3ee",
        "a1d39bd2a35b3957ed65df894e0eb2df",
        "300c361cd2a15e9802b638c64abc8c37",
    ]


async def test_samples_and_draws_get_distinct_and_repeatable_seeds(serve):
    async def seeds(seed):
        server, chat = serve('{"score": 1}', parameters={"seed": seed})
        for index in range(3):
            for draw in 0, 1, (1, 0):
                await subject(chat, Stored(), index).complete(HELLO, role="generator", draw=draw)
        await subject(chat, Stored()).ask(HELLO, Grade, role="judge", draw=2)
        return [request.body["seed"] for request in server.requests]

    first, other = await seeds(1), await seeds(2)
    assert (first[0], other[0], len({*first, *other})) == (1, 2, 20)
    assert await seeds(1) == first
    assert set(await seeds(-1)) == {-1}


@pytest.mark.parametrize(
    ("old", "parameters", "reason"),
    [
        ({"finish_reason": "content_filter"}, {}, "content_filter.*ask_again=true"),
        ({"finish_reason": None}, {}, "not ended by the model.*ask_again=true"),
        ({"finish_reason": "MAX_TOKENS"}, {}, r"did not choose.*endpoints\.m\.parameters\.max_tokens"),
        ({"parameters": {}}, {"temperature": 0}, r"endpoints\.m\.parameters\.temperature=null"),
        ({"parameters": {"seed": 7}}, {"seed": 7}, "not an independent sample.*ask_again=true"),
    ],
)
async def test_an_unusable_stored_reply_is_replaced_only_on_request(serve, old, parameters, reason):
    stored = Stored(**old)
    server, chat = serve("New", parameters=parameters)
    with pytest.raises(HarnessFault, match=reason):
        await subject(chat, stored, 1).complete(HELLO, role="generator")

    willing_server, willing = serve("New", parameters=parameters, ask_again=True)
    for asker in willing, willing, chat:
        assert (await subject(asker, stored, 1).complete(HELLO, role="generator")).text == "New"
    assert (len(server.requests), len(willing_server.requests)) == (0, 1)


async def test_a_stored_reply_with_the_users_own_seed_and_cap_still_counts(serve):
    parameters = {"seed": 7, "max_tokens": 9}
    _, chat = serve("New", parameters=parameters, ask_again=True)
    call = await subject(chat, Stored(parameters=parameters, finish_reason="MAX_TOKENS")).complete(HELLO, role="a")
    assert (call.text, call.finish_reason) == ("Old", "length")


async def test_an_answer_cut_at_no_chosen_limit_is_shown_without_a_score_and_not_sampled_again(tmp_path):
    write_rows(tmp_path / "tasks.jsonl", [{"id": "a", "prompt": "A counter"}])
    settings = (f"tasks={tmp_path / 'tasks.jsonl'}", "models=m")
    with ModelServer(lambda request: Completion("Let me think", "length")) as server:
        for _ in range(2):
            [result] = await run_here(tmp_path, server, *settings)
            assert (result.outcome, result.attempt.score) == (Outcome.HARNESS_FAULT, None)
        assert len(server.asked) == 1
        assert rows(tmp_path / "store", "SELECT text, finish_reason FROM answers") == [("Let me think", "length")]

        [result] = await run_here(tmp_path, server, *settings, "endpoints.m.parameters.max_tokens=20")
        assert (result.outcome, result.attempt.score) == (Outcome.NO_APP, 0)
