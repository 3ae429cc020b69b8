"""Two servers can use one model name."""

import pytest

from evalray.core.outcomes import UsageError
from evalray.pipeline.addresses import pinned_addresses
from evalray.pipeline.overrides import load_config
from evalray.storage.store import Store
from support.commands import write_tasks
from support.evaluations import run_here
from support.model_server import ModelServer

RUN = ("tasks=tasks.jsonl", "models=m")


@pytest.fixture
def store(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_tasks(tmp_path / "tasks.jsonl", "a")
    return Store.create("store")


def pinned(store, url, *overrides):
    return pinned_addresses(load_config([*RUN, f"endpoints.m.base_url={url}", *overrides]), store)


async def test_a_new_address_stops_the_run_until_it_is_said_to_be_the_same_model(store, tmp_path):
    with ModelServer(lambda request: "No.") as server, pinned(store, server.url):
        await run_here(tmp_path, server, *RUN)
    with pytest.raises(UsageError, match=r"endpoints\.m\.same_model=true"), pinned(store, "http://other/v1"):
        pass
    same_answers = [
        (f"{server.url.replace('//', '//user:secret@')}/",),
        ("http://other/v1", "endpoints.m.same_model=true"),
        ("http://other/v1",),
        (server.url,),
    ]
    for settings in (*same_answers, ("http://third/v1", "endpoints.m.model=another")):
        with pinned(store, *settings):
            pass
    assert not [path for path in store.root.rglob("*") if path.is_file() and b"//other" in path.read_bytes()]


def test_an_address_that_gave_no_answer_binds_nobody(store):
    for url in ("http://mistyped/v1", "http://right/v1"):
        with pinned(store, url):
            assert len(list(store.root.glob("_agreed/addresses/*/*"))) == 1
