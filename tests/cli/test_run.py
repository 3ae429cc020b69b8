"""One story, since each start of Ray takes seconds: generate with awkward names, meet an outage, and repeat."""

import json
import shlex
from types import SimpleNamespace

import duckdb
import pyarrow.parquet as pq
import pytest

from support.commands import Shell, page, rows, write_rows, write_tasks
from support.model_server import Completion, Error, ModelServer

KEY, OTHER_KEY, PASSWORD = "sk-first-0123456789abcdefghij", "sk-other-0123456789abcdefghij", "hunter2hunter2"
GOOD, FLAKY = "org/good-4.1:latest", "1.50"
AWKWARD = "a b, c=d 'e' \"f\" [g] ${h} 数据"


@pytest.fixture(scope="module")
def story(tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    for shadow in ("storage", "actors", "pyarrow"):
        (folder / f"{shadow}.py").write_text("raise SystemExit('the wrong module')")
    write_tasks(folder / AWKWARD / "tasks \udcff.jsonl", "one", "two\ud800")
    logs = "<script>console.log('\\ud800'); throw new Error('\\udc00')</script>"
    write_rows(folder / AWKWARD / "given\udcfe.jsonl", [{"id": "one", "response": page("\ud83d", head=logs)}])
    down = True

    def script(request):
        if request.model == GOOD:
            return Completion(f"```html\n{page()}\n```\ud800", reasoning="Hmm.")
        if "temperature" in request.body or "stream_options" in request.body:
            return Error(400, "Unsupported parameter: 'stream_options' is not supported with this model.")
        if request.prompt == "one":
            return "I cannot help with that."
        return Error(503, f"No capacity for {OTHER_KEY}") if down else page(works=False)

    with ModelServer(script) as server:
        shell = Shell(folder, OPENAI_BASE_URL=server.url, OPENAI_API_KEY=KEY, OTHER_KEY=OTHER_KEY)
        command = [
            *("run", "recipe=checks", "workers=2", "samples=2", f"models=[{GOOD},{FLAKY}]"),
            *(
                f"store={AWKWARD}/store",
                f"tasks={AWKWARD}/tasks \udcff.jsonl",
                f"responses={AWKWARD}/given\udcfe.jsonl",
            ),
            *("endpoints.default.retries=0", "endpoints.default.parameters.temperature=0.7"),
            *(f"endpoints.{FLAKY}.api_key_env=OTHER_KEY", f"endpoints.{FLAKY}.base_url={server.url}?key={PASSWORD}"),
            f"endpoints.{FLAKY}.parameters.temperature=null",
        ]
        store, runs = folder / AWKWARD / "store", []
        for _ in range(3):
            server.requests.clear()
            code, output = shell.run(*command)
            assert code in (0, 1), output
            samples = rows(store, "SELECT model, task_id, sample, outcome, score FROM samples ORDER BY ALL")
            runs.append(SimpleNamespace(code=code, output=output, samples=samples, asked=server.asked))
            down = False
    return SimpleNamespace(shell=shell, store=store, outage=runs[0], mended=runs[1], again=runs[2])


@pytest.mark.slow
def test_an_outage_is_our_fault_and_has_no_score(story):
    assert story.outage.code == 1
    assert [each for each in story.outage.samples if each[4] is None] == [
        (FLAKY, "two\ufffd", sample, "harness_fault", None) for sample in (0, 1)
    ]
    assert "HTTP 503" in story.outage.output


def test_the_repeat_mends_it_and_buys_only_what_is_missing(story):
    assert story.mended.code == 0, story.mended.output
    assert story.mended.samples == [
        *((FLAKY, "one", sample, "no_app", 0) for sample in (0, 1)),
        *((FLAKY, "two\ufffd", sample, "scored", 0) for sample in (0, 1)),
        ("given\ufffd", "one", 0, "scored", 100),
        *((GOOD, task, sample, "scored", 100) for task in ("one", "two\ufffd") for sample in (0, 1)),
    ]
    assert {(each.model, each.prompt) for each in story.mended.asked} == {(FLAKY, "two\ufffd")}
    assert len([each for each in story.outage.asked if each.model == GOOD]) == 4


def test_a_finished_run_does_nothing_again(story):
    assert (story.again.code, story.again.asked, story.again.samples) == (0, [], story.mended.samples)
    assert "9 of 9 samples are done" in story.again.output


def test_each_call_is_stored_as_it_was_made(story):
    columns = "text, reasoning, finish_reason, prompt_tokens, completion_tokens"
    assert rows(story.store, f"SELECT {columns}, count(*) FROM model_calls WHERE model = '{GOOD}' GROUP BY ALL") == [
        (f"```html\n{page()}\n```\ufffd", "Hmm.", "stop", 10, 20, 4)
    ]
    sent = {model: json.loads(each) for model, each in rows(story.store, "SELECT model, parameters FROM model_calls")}
    assert (sent[GOOD]["temperature"], sent[FLAKY].get("temperature")) == (0.7, None)


def test_a_workers_warning_is_shown_once(story):
    assert story.outage.output.count("refuses `stream_options`") == 1


def test_each_model_gets_its_own_key_and_none_is_kept(story):
    keys = {(each.model, each.headers["authorization"]) for each in story.outage.asked}
    assert keys == {(GOOD, f"Bearer {KEY}"), (FLAKY, f"Bearer {OTHER_KEY}")}
    kept = story.outage.output + "".join(
        str(pq.ParquetFile(each).read().to_pylist()) for each in story.store.glob("*/*.parquet")
    )
    assert "Hmm." in kept
    assert not [secret for secret in (KEY, OTHER_KEY, PASSWORD) if secret in kept]


def test_plain_duckdb_reads_the_folders(story, monkeypatch):
    monkeypatch.chdir(story.store)
    query = "SELECT model, task_id, sample, outcome, score FROM read_parquet('samples/*.parquet') ORDER BY ALL"
    assert duckdb.sql(query).fetchall() == story.mended.samples


def test_the_suggested_commands_run(story):
    commands = [shlex.split(line) for line in story.mended.output.splitlines() if line.startswith("  evalray ")]
    assert [each[1] for each in commands] == ["leaderboard", "explain", "view", "sql"]
    assert [story.shell.run(*each[1:])[0] for each in commands if each[1] != "view"] == [0, 0, 0]


def test_nothing_is_left_at_home_or_running(story):
    assert (list(story.shell.home.iterdir()), story.shell.processes()) == ([], [])
