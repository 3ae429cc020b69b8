import json
from pathlib import Path

import pytest

from evalray.cli.main import main
from evalray.core.outcomes import UsageError
from evalray.models import Models
from evalray.pipeline import batch
from evalray.pipeline.overrides import load_config
from evalray.pipeline.plan import FilePlan
from support.commands import write_rows, write_tasks
from support.model_server import ModelServer

NAMES = ("a|b", "时钟", "long-" * 20)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_tasks(tmp_path / "tasks.jsonl", *NAMES)


def write(*overrides):
    return batch.write_batch(load_config(["tasks=tasks.jsonl", *overrides]), Path("in/b.jsonl"))


def requests_in(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def result(request):
    """As a server answers: under its own name for the model."""
    choice = {"message": {"content": request["body"]["messages"][-1]["content"]}, "finish_reason": "stop"}
    body = {"model": "served-2026", "choices": [choice]}
    return {"id": "batch_req", "custom_id": request["custom_id"], "response": {"status_code": 200, "body": body}}


def test_results_come_back_as_the_samples_that_were_asked_for(capsys):
    settings = ["tasks=tasks.jsonl", "models=[x,'ft:y/z']", "samples=2"]
    assert main(["batch", "b.jsonl", *settings]) == 0
    assert "evalray run tasks=tasks.jsonl responses=FOLDER" in capsys.readouterr().out
    failed, *others = requests = requests_in(Path("b.jsonl")) + requests_in(Path("b-2.jsonl"))
    assert max(len(each["custom_id"]) for each in requests) <= 64
    write_rows(Path("out/output.jsonl"), list(map(result, reversed(others))))
    write_rows(Path("out/error.jsonl"), [{"custom_id": failed["custom_id"], "error": {"message": "Late."}}])
    plan = FilePlan(load_config(["tasks=tasks.jsonl", "responses=out"]))
    assert sorted(plan.ids) == sorted(FilePlan(load_config(settings)).ids)
    assert plan.failed == {("x", NAMES[0], 0)}
    assert [each.answer.text == each.task.prompt for each in plan.samples()] == [True] * 11 + [False]


async def test_a_request_is_the_one_that_a_run_sends():
    with ModelServer(lambda _: "ok") as server:
        parameters = "parameters:{seed:7,temperature:0.5,max_tokens:99}"
        settings = [
            "models=x",
            "samples=2",
            f"+endpoints={{x:{{model:y,base_url:'{server.url}',stream:false,{parameters}}}}}",
        ]
        [file] = write(*settings)
        config = load_config(["tasks=tasks.jsonl", *settings])
        chats = config.chats()
        for sample in FilePlan(config).samples():
            subject = Models(chats, sample=("x", sample.task.id, sample.index)).subject
            await subject.complete(config.recipe.generate.messages(sample.task), role="generator")
        await chats["x"].close()
    bodies = [each["body"] for each in requests_in(file.path)]
    assert bodies == [each.body for each in server.requests]
    assert len({each["seed"] for each in bodies}) == 2


@pytest.mark.parametrize("limit", ["MAX_REQUESTS", "MAX_BYTES"])
def test_files_keep_within_the_limits_and_replace_an_earlier_set(monkeypatch, limit):
    two_lines = sum(map(len, write("models=x")[0].path.read_bytes().splitlines(keepends=True)[1:]))
    monkeypatch.setattr(batch, limit, 2 if limit == "MAX_REQUESTS" else two_lines)
    files = write("models=[x,y]")
    assert [(each.model, len(requests_in(each.path))) for each in files] == [("x", 2), ("x", 1), ("y", 2), ("y", 1)]
    write("models=x", "limit=1")
    assert list(Path("in").glob("*.jsonl")) == [Path("in/b.jsonl")]


def test_no_other_file_is_replaced():
    mine = write_rows(Path("in/b-2.jsonl"), [{"mine": 1}])
    with pytest.raises(UsageError, match=r"b-2.jsonl exists"):
        write("models=[x,y]")
    assert (list(Path("in").iterdir()), requests_in(mine)) == ([mine], [{"mine": 1}])


@pytest.mark.parametrize(
    ("overrides", "message"), [([], "needs tasks="), (["models=x", "recipe=iwebgen"], "one request")]
)
def test_what_cannot_be_batched_is_refused(overrides, message):
    with pytest.raises(UsageError, match=message):
        write(*overrides)


def test_a_log_without_ids_finds_its_tasks_by_their_prompts():
    turns = [{"role": "user", "content": NAMES[1]}, {"role": "assistant", "content": "page"}]
    write_rows(Path("m.jsonl"), [{"messages": turns}])
    [sample] = FilePlan(load_config(["tasks=tasks.jsonl", "responses=m.jsonl"])).samples()
    assert (sample.task.id, sample.answer.text) == (NAMES[1], "page")
