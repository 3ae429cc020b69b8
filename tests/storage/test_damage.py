"""Any file of a store can be lost. Reading says so, and repeating the run rebuilds it without buying an answer."""

import asyncio
import random
import shutil
from functools import cache
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from evalray.cli.main import main
from evalray.core.keys import digest
from evalray.core.outcomes import UsageError
from evalray.core.samples import Answer
from evalray.pipeline import ledger
from evalray.pipeline.store_cache import StoreCache
from evalray.stages.explore import Explorer
from evalray.storage.backend import ANY
from evalray.storage.declarations import StoreSchema
from evalray.storage.packs import Packs
from evalray.storage.reader import Reader
from evalray.storage.store import Store
from support import evaluations
from support.commands import page, rows, write_tasks
from support.evaluations import run_here
from support.model_server import ModelServer
from support.s3 import KINDS
from support.stores import Killed, killed_at

RUN = ("tasks=tasks.jsonl", "models=m", "recipe=checks")
VIEWS = [name for name in StoreSchema({}).tables if name != "spending"] + ["screenshots", "doms", "contents"]
HARMS = {
    "deleted": lambda data: None,
    "emptied": lambda data: b"",
    "truncated": lambda data: data[: len(data) // 2],
    "garbage": lambda data: random.Random(0).randbytes(len(data)),
}


@pytest.fixture(scope="module")
def server():
    with ModelServer(lambda request: page(request.prompt, works=request.prompt == "a")) as server:
        yield server


@pytest.fixture(scope="module")
def originals(server, tmp_path_factory):
    """A finished run and one that was never compacted, with what the browser found for them."""
    folder, found, explore = tmp_path_factory.mktemp("originals"), {}, Explorer.__call__

    async def once_each(explorer, app, task, models):
        if task.id not in found:
            found[task.id] = await explore(explorer, app, task, models)
        return found[task.id]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Explorer, "__call__", once_each)
        load = cache(lambda *overrides, load=evaluations.load_config: load(list(overrides)))
        patch.setattr(evaluations, "load_config", lambda overrides: load(*overrides))
        patch.chdir(folder)
        write_tasks(Path("tasks.jsonl"), "a", "b")
        asyncio.run(run_here(folder / "finished", server, *RUN))
        with patch.context() as stopping:
            stopping.setattr(ledger.Ledger, "finish", lambda _: None)
            asyncio.run(run_here(folder / "stopped", server, *RUN))
        yield folder


@pytest.fixture
def repeat(originals, server, tmp_path):
    """Gives the tasks that were evaluated. No answer may be bought."""

    def repeat(*overrides):
        server.requests.clear()
        results = asyncio.run(run_here(tmp_path, server, *RUN, *overrides))
        assert server.requests == []
        return sorted(result.sample.task.id for result in results)

    return repeat


@pytest.fixture
def copy(originals, tmp_path):
    def copy(kind="finished", *, old=False):
        """An `old` store has none of the records that came after the first release."""
        shutil.rmtree(tmp_path / "store", ignore_errors=True)
        left_out = shutil.ignore_patterns(*(("backup", "_started", "_checked", "*.whole") if old else ()))
        return shutil.copytree(originals / kind / "store", tmp_path / "store", ignore=left_out)

    return copy


def harm(path, how="deleted"):
    data = HARMS[how](path.read_bytes())
    path.unlink() if data is None else path.write_bytes(data)
    return path


def only(store, pattern):
    [path] = store.glob(pattern)
    return path


def everything(store):
    """In one query, since each makes the reader look at the store again."""
    timeless = "SELECT COLUMNS(lambda name: name NOT IN ('seconds', 'finished_at'))"
    selects = (f"SELECT '{view}', (SELECT list(r::VARCHAR) FROM ({timeless} FROM {view}) AS r)" for view in VIEWS)
    return {view: sorted(found or ()) for view, found in rows(store, " UNION ALL ".join(selects))}


@pytest.fixture(scope="module")
def before(originals):
    """A stopped run shows the same rows."""
    return everything(originals / "finished/store")


def files_of(store):
    return sorted(
        (path for path in store.rglob("*") if path.is_file()), key=lambda path: (path.parts[-2], path.suffixes)
    )


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.slow
def test_whatever_is_damaged_no_view_is_smaller_and_a_repeat_gives_the_same_rows(copy, repeat, before, seed):
    chance = random.Random(seed)
    store = copy(chance.choice(["finished", "stopped"]))
    for path in chance.sample(files_of(store), chance.choice([1, 1, 2])):
        harm(path, chance.choice(list(HARMS)))
    try:
        assert everything(store) == before
    except UsageError as error:
        assert "Repeat the run" in str(error)
    repeat()
    assert everything(store) == before
    if seed < 2:
        assert repeat() == []


@pytest.mark.parametrize(
    ("kind", "pattern", "how"),
    [
        ("finished", "samples/*", "deleted"),
        ("finished", "checks/*", "truncated"),
        ("finished", "runs/0*", "deleted"),
        ("finished", "_commits/*/*5.json", "garbage"),
        ("finished", "evalray.json", "emptied"),
        ("finished", "blobs/*.parquet", "garbage"),
        ("stopped", "_open/*/*.steps.part", "deleted"),
        ("stopped", "runs/0*", "deleted"),
    ],
)
def test_a_store_of_the_first_release_names_the_file_and_is_rebuilt(copy, repeat, before, kind, pattern, how):
    store = copy(kind, old=True)
    path = harm(only(store, pattern), how)
    with pytest.raises(UsageError, match=f"{path} is (missing|damaged).*Repeat the run"):
        everything(store)
    repeat()
    assert everything(store) == before


def test_every_reading_command_names_the_file(copy, capsys, tmp_path):
    path = harm(only(store := copy(), "checks/*"))
    commands = [["sql", "FROM summary"], ["leaderboard"], ["explain", "m", "a"], ["compare", path.stem, path.stem]]
    for command, *arguments in [*commands, ["export", "report", str(tmp_path / "report.html")]]:
        assert main([command, str(store), *arguments]) == 2
        assert f"{path} is missing. Repeat the run" in capsys.readouterr().err


def test_a_lost_pack_is_named_and_only_its_samples_are_done_again(copy, repeat, before):
    store = copy()
    path = harm(only(store, "apps/*.parquet"))
    with Reader(Store(store)) as reader, pytest.raises(UsageError, match=f"{path} is missing"):
        reader.file(digest(page("a").encode()))
    kept = Packs(Store(store).backend, "apps")
    kept.put(digest(data := page("b", works=False).encode()), "file", data)
    kept.save(kept.unsaved())
    assert repeat() == ["a"]
    assert everything(store) == before


def test_the_loss_of_a_stopped_runs_last_commit_is_noticed_and_costs_no_work(copy, repeat):
    path = harm(only(store := copy("stopped"), "_commits/*/*3.json"))
    with pytest.raises(UsageError, match=f"{path} is missing"):
        rows(store, "FROM samples")
    assert repeat() == []


@pytest.mark.parametrize("table", ["samples", "model_calls"])
def test_answers_survive_in_rows_when_their_pack_is_damaged_too_and_the_pack_is_kept(copy, repeat, before, table):
    store = copy()
    remains = harm(only(store, "stages/*.parquet"), "truncated").read_bytes()
    harm(only(store, f"{table}/*"))
    assert repeat() == ["a", "b"]
    assert everything(store)["answers"] == before["answers"]
    assert only(store, "_damaged/stages/*").read_bytes() == remains


def test_a_lost_stage_pack_costs_no_answer_now_or_in_a_later_run_that_asks_the_same(copy, repeat, server, tmp_path):
    harm(only(copy(), "stages/*.parquet"))
    assert repeat() == []
    assert repeat("browser.seed=1") == ["a", "b"]
    asyncio.run(run_here(tmp_path, server, *RUN, "endpoints.m.parameters.temperature=0.3"))
    assert len(server.requests) == 2


@pytest.mark.parametrize("pattern", ["steps/*", "runs/0*", "_commits/*/*5.json"])
@pytest.mark.slow
def test_an_older_runs_damage_blocks_only_the_views_that_show_it(copy, repeat, pattern):
    path = harm(only(store := copy(), pattern))
    old = only(store, "samples/*").stem
    repeat("browser.seed=1")
    assert len(everything(store)["samples"]) == len(rows(store, "FROM runs")) == 2
    with pytest.raises(UsageError, match=f"{path} is missing"):
        rows(store, "FROM all_samples")
    for each in store.glob(f"*/*{old}*"):  # as the message says
        shutil.rmtree(each) if each.is_dir() else each.unlink()
    assert len(rows(store, "FROM all_samples")) == 2


def test_a_new_run_does_not_reuse_an_exploration_whose_screenshots_are_lost(copy, repeat):
    harm(only(store := copy(), "blobs/*.parquet"))
    repeat("samples=1", "limit=1")
    assert rows(store, "SELECT count(jpeg) FROM samples JOIN screenshots ON screenshot = digest") == [(1,)]


def test_damage_inside_a_file_with_a_sound_footer_is_found(copy, repeat, before):
    store = copy()
    data = bytearray((path := only(store, "answers/*")).read_bytes())
    texts = pq.read_metadata(path).row_group(0).column(4)
    data[texts.data_page_offset - 8] ^= 1  # near the end of the dictionary
    path.write_bytes(data)
    with pytest.raises(UsageError, match=f"{path} is damaged"):
        rows(store, "FROM answers")
    repeat()
    assert everything(store) == before


@pytest.mark.parametrize(("pattern", "moment"), [("checks/*", 12), ("blobs/*.parquet", 30)])
def test_a_rebuild_that_is_killed_begins_again(copy, repeat, before, monkeypatch, pattern, moment):
    store = copy()
    harm(only(store, pattern))
    begin = ledger.Ledger.begin

    def killed(self, *arguments):
        with killed_at(self.store, moment):
            begin(self, *arguments)
        raise Killed

    with monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setattr(ledger.Ledger, "begin", killed)
        repeat()
    with pytest.raises(UsageError, match="rebuild that has not ended"):
        rows(store, "FROM samples")
    repeat()
    assert everything(store) == before


def test_lost_spending_is_counted_again_from_the_calls(copy, repeat):
    harm(only(store := copy(), "spending/*"))
    repeat()
    assert rows(store, "SELECT called_model, role, calls FROM spending") == [("m", "generator", 2)]


async def test_a_damaged_agreed_result_is_set_aside_and_made_again(tmp_path):
    async def answer():
        return Answer(text="agreed")

    await StoreCache(store := Store.create(tmp_path)).cached("draft", 1, Answer, answer, agreed=True)
    path = harm(only(tmp_path, "_agreed/*/*"), "truncated")
    assert await StoreCache(store).cached("draft", 1, Answer, answer, agreed=True) == await answer()
    assert Answer.model_validate_json(path.read_bytes()).text == "agreed"
    assert only(tmp_path, "_damaged/_agreed/*/*").read_bytes().startswith(b'{"text":"agreed"')


@pytest.mark.slow
def test_on_s3_too(copy, repeat, before, use_s3, monkeypatch):
    store = copy()
    remote = Store.create(use_s3(KINDS[-1]).location())
    for path in files_of(store):
        if path.parent.name not in ("samples", "_writer"):
            data = b"garbage" if path.parent.name == "blobs" else path.read_bytes()
            remote.backend.write(str(path.relative_to(store)), data, over=ANY)
    with pytest.raises(UsageError, match=r"samples/\w+\.parquet is missing"):
        everything(remote.location)
    monkeypatch.setattr(Store, "create", lambda _: remote)
    assert repeat() == ["a", "b"]
    assert everything(remote.location) == before
