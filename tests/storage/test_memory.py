"""Stage results in every kind of backend, and in none."""

import asyncio
import os
import resource
import threading
from contextlib import contextmanager

import pytest

from evalray.core.keys import digest
from evalray.core.outcomes import HarnessFault
from evalray.core.record import Record
from evalray.pipeline import result_cache, store_cache
from evalray.pipeline.result_cache import MemoryCache
from evalray.pipeline.store_cache import StoreCache
from evalray.storage.backend import StoreError
from evalray.storage.store import Store


class Said(Record):
    text: str


async def ask(memory, inputs, text=None, **options):
    """Without a text, the result must be known already."""

    async def run():
        assert text, "it was bought again"
        return Said(text=text)

    return (await memory.cached("call", inputs, Said, run, **options)).text


@contextmanager
def files_limited_to(size):
    """The system refuses each write beyond it, as on a full disk."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


async def test_paid_results_are_stored_together_before_they_return_with_all_that_led_to_them(location, monkeypatch):
    monkeypatch.setattr(store_cache, "_REFRESH_SECONDS", 0)
    monkeypatch.setattr(store_cache, "_REFRESH_SHARE", float("inf"))
    store = Store.create(location)
    first, other = StoreCache(store), StoreCache(store)
    await ask(other, "warm", "up")
    first.keep_evidence(digest(b"<p>"), b"<p>")
    await ask(first, "trace", "free")
    together = asyncio.Barrier(30)

    async def answer():
        await together.wait()
        return Said(text="paid")

    await asyncio.gather(*(first.cached("call", each, Said, answer, paid=True) for each in range(30)))
    assert len(store.backend.names("stages")) == 2
    for memory in (other, StoreCache(store)):
        assert [await ask(memory, each) for each in ("trace", 0, 29)] == ["free", "paid", "paid"]
        assert memory.evidence(digest(b"<p>")) == b"<p>"


async def test_workers_that_draft_at_once_agree_on_one_draft(location):
    store, together = Store.create(location), asyncio.Barrier(4)

    async def draft(text):
        async def run():
            await together.wait()
            return Said(text=text)

        return (await StoreCache(store).cached("call", "criteria", Said, run, paid=True, agreed=True)).text

    drafts = await asyncio.gather(*map(draft, "abcd"))
    assert {*drafts} == {await ask(StoreCache(store), "criteria", agreed=True)}


async def test_a_full_disk_stops_all_buying_and_saving_and_leaves_the_store_whole(tmp_path):
    memory = StoreCache(store := Store.create(tmp_path))
    await ask(memory, "before", "kept", paid=True)
    with files_limited_to(1 << 20), pytest.raises(StoreError, match="cannot be written to: File too large"):
        await ask(memory, "large", os.urandom(2 << 20).hex(), paid=True)
    for later in (ask(memory, "after", paid=True), memory.save()):
        with pytest.raises(StoreError):
            await later
    assert (await ask(StoreCache(store), "before"), list(tmp_path.rglob("*.draft"))) == ("kept", [])


async def test_the_event_loop_never_waits_for_s3(s3, monkeypatch):
    first = StoreCache(store := Store.create(s3.location()))
    first.keep_evidence(name := digest(b"<p>"), b"<p>")
    await first.save()
    threads, request, memory = set(), store.backend._request, StoreCache(store)
    monkeypatch.setattr(
        store.backend, "_request", lambda *it, **more: threads.add(threading.current_thread()) or request(*it, **more)
    )
    memory.keep_file(b"file")
    await ask(memory, "a", "b", paid=True, agreed=True)
    await memory.recall([name, None])
    await memory.save()
    assert (memory.evidence(name), bool(threads), threading.current_thread() in threads) == (b"<p>", True, False)


async def test_without_a_store_a_result_goes_before_its_evidence_and_what_was_paid_for_stays(monkeypatch):
    monkeypatch.setattr(result_cache, "EVIDENCE_BYTES", 400)
    memory = MemoryCache()
    memory.keep_evidence("first", bytes(100))
    await ask(memory, "trace", "old")
    await ask(memory, "criteria", "paid", paid=True)
    assert await ask(memory, "trace") == "old"
    for each in range(3):
        memory.keep_evidence(str(each), bytes(100))
    assert (await ask(memory, "trace", "new"), await ask(memory, "criteria")) == ("new", "paid")
    assert memory.evidence("first") == bytes(100)
    for each in range(8):
        memory.keep_evidence(str(each), bytes(100))
    with pytest.raises(HarnessFault):
        memory.evidence("first")
