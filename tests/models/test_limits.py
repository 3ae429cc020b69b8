import asyncio
import math
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evalray.core.outcomes import UsageError
from evalray.models import Chat, Endpoint, ModelFault
from evalray.models.gate import LocalGate
from evalray.models.limits import BUDGET_SPENT, CallUsage, PermitRelease, PermitRequest, RateLimiter
from evalray.pipeline.overrides import load_config
from support.model_server import Error, ModelServer, delta, events

HERE, THERE = "http://127.0.0.1:1/v1", "http://127.0.0.1:2/v1"


def granted(limits, now=0):
    return [decision.number for _, decision in limits.decisions(now) if not decision.refusal]


@settings(derandomize=True, database=None, deadline=None)
@given(st.integers(1, 4), st.integers(1, 4), st.lists(st.sampled_from("abc"), max_size=40), st.randoms())
def test_slots_are_never_exceeded_or_lost(first, second, names, chance):
    places = {"a": (HERE, first), "b": (HERE, second), "c": (THERE, 2)}
    limits = RateLimiter({name: Endpoint(base_url=url, concurrency=most) for name, (url, most) in places.items()})
    unasked, waiting, held = list(enumerate(names)), set(), set()
    while unasked or waiting or held:
        if (unasked and chance.random() < 0.7) or not held:
            number, name = unasked.pop()
            limits.receive(number % 7, PermitRequest(number, "slot", name))
            waiting.add(number)
        elif chance.random() < 0.2:
            limits.forget(lost := min(held) % 7)
            waiting, held = ({each for each in group if each % 7 != lost} for group in (waiting, held))
        else:
            held.remove(number := chance.choice(sorted(held)))
            limits.receive(number % 7, PermitRelease(number))
        held |= set(granted(limits))
        waiting -= held
        busy = Counter(names[each] for each in held)
        assert all(busy[name] <= most for name, (_, most) in places.items())
        assert busy["a"] + busy["b"] <= max(first, second)
        assert held or not waiting


@pytest.mark.parametrize(
    ("settings", "expected"), [({"concurrency": 4}, {"hung": 3, "other": 1}), ({}, {"hung": 16, "other": 16})]
)
def test_a_model_that_hangs_leaves_room_on_its_server(settings, expected):
    limits = RateLimiter(dict.fromkeys(expected, Endpoint(base_url=HERE, **settings)))
    found = {}
    for worker, name in enumerate(expected):
        for number in range(20):
            limits.receive(worker, PermitRequest(number, "slot", name))
        found[name] = len(granted(limits))
    assert found == expected


@settings(derandomize=True, database=None, deadline=None)
@given(st.integers(1, 200), st.lists(st.tuples(st.sampled_from("ab"), st.integers(1, 900)), min_size=1, max_size=60))
def test_no_minute_has_too_many_requests_or_tokens(per_minute, asks):
    endpoint = Endpoint(base_url=HERE, requests_per_minute=per_minute, tokens_per_minute=2000)
    limits, now, times = RateLimiter({"a": endpoint, "b": endpoint}), 0, {}
    for number, (name, tokens) in enumerate(asks):
        limits.receive(number % 3, PermitRequest(number, "request", name, tokens, 100))
    while now < math.inf:
        times |= dict.fromkeys(granted(limits, now), now)
        now += limits.pause + 1e-6
    assert len(times) == len(asks)
    for start in times.values():
        minute = [asks[number][1] + 100 for number, time in times.items() if start <= time <= start + 60]
        assert len(minute) <= per_minute and sum(minute) <= 2000


def test_tokens_that_were_not_used_are_free_again():
    limits = RateLimiter({"m": Endpoint(base_url=HERE, tokens_per_minute=1000)})
    for number in range(2):
        limits.receive(0, PermitRequest(number, "request", "m", 100, 700))
    assert granted(limits) == [0]
    limits.receive(0, PermitRelease(0, tokens=150))
    assert granted(limits) == [1]


def test_calls_under_way_count_against_the_budget_until_their_cost_is_known():
    limits = RateLimiter({"m": Endpoint(base_url=HERE, input_price=0, output_price=1e6)}, budget=25, spent=5)
    for number in range(4):
        limits.receive(0, PermitRequest(number, "slot", "m", 0, 10))
    assert granted(limits) == [0, 1]
    for note in (CallUsage("m", "generator", 0, 1, 1), PermitRelease(0)):
        limits.receive(0, note)
    assert granted(limits) == [2]
    limits.receive(0, CallUsage("m", "generator", 0, 19, 19))
    assert [decision.refusal.reason for _, decision in limits.decisions(0)] == [BUDGET_SPENT]


async def test_a_server_that_reports_no_counts_does_not_escape_the_budget(ask):
    with ModelServer(lambda request: events(delta("stop", content="word " * 60))) as server:
        endpoint = Endpoint(base_url=server.url, input_price=0, output_price=1e6)
        chat = Chat("m", endpoint, LocalGate(RateLimiter({"m": endpoint}, budget=150)))
        ended = await asyncio.gather(*(ask(chat) for _ in range(5)), return_exceptions=True)
        await chat.close()
    assert (len(server.requests), sum(isinstance(each, ModelFault) for each in ended)) == (2, 3)


async def test_a_retry_waits_its_turn_too(serve, ask):
    server, chat = serve(Error(500), "Hi", requests_per_minute=1)
    call = asyncio.create_task(ask(chat))
    while not server.requests:
        await asyncio.sleep(0.01)
    await asyncio.sleep(0.2)
    assert (len(server.requests), call.cancel()) == (1, True)


def test_a_budget_needs_every_models_prices(monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", HERE)
    config = load_config(["models=[a]", "judge=j", "budget=5", "endpoints.a={input_price:1,output_price:0}"])
    with pytest.raises(UsageError, match=r"endpoints\.j\.input_price"):
        config.chats()
