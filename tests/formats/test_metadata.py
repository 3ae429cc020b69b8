import datetime
import decimal
import json
from pathlib import Path

import pyarrow
import pyarrow.parquet

from evalray.formats import read_responses, read_tasks
from evalray.pipeline.rewards.inputs import trl_samples
from evalray.pipeline.task_index import TaskIndex


def write_rows(path: Path, *rows: dict[str, object]) -> str:
    path.write_text("\n".join(map(json.dumps, rows)))
    return str(path)


def test_other_columns_keep_their_headers(tmp_path):
    row = {"id": 1, "Request": "A clock", "Brand Colour": "red", "answer": "42", "sizes": [1, {"a": "\ud800"}]}
    [task] = read_tasks(write_rows(tmp_path / "tasks.jsonl", row), {"prompt": "Request"})
    assert task.metadata == {"Brand Colour": "red", "answer": "42", "sizes": [1, {"a": "\ufffd"}]}


def test_a_checklists_labels_reach_no_task(tmp_path):
    labelled = [{"content": "It ticks", "pass": False, "bug": "It stands still"}]
    path = write_rows(tmp_path / "tasks.jsonl", {"id": 1, "prompt": "A clock", "checklist": labelled, "mine": ["x"]})
    for columns in ({}, {"checklist": "mine"}):
        assert "stands still" not in next(read_tasks(path, columns)).model_dump_json()


def test_parquet_types_become_json(tmp_path):
    odd = {"day": datetime.date(2026, 1, 2), "raw": b"\xff\0", "price": decimal.Decimal("1.50"), "n": [float("nan")]}
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist([{"id": 1, "prompt": "p", **odd}]), tmp_path / "t.parquet")
    [task] = read_tasks(str(tmp_path / "t.parquet"))
    assert task.metadata == {"day": "2026-01-02", "raw": "_wA=", "price": "1.50", "n": [None]}


def test_an_answers_columns_are_not_its_tasks(tmp_path):
    shared = {"id": 1, "prompt": "A clock", "response": "<p>", "usage": {"tokens": 1}, "colour": "red"}
    rows = [{**shared, "model": model, "my_grade": model} for model in "abc"]
    first, *others = (response.task for response in read_responses(write_rows(tmp_path / "answers.jsonl", *rows)))
    index = TaskIndex()
    index.add(first)
    for task in others:
        index.merge_metadata(task.id, task.metadata)
    assert index["1"].metadata == {"colour": "red"}


def test_a_rewards_columns_do_not_split_a_prompts_group():
    first, second = trl_samples(["A clock"] * 2, ["a", "b"], {"turns": [1, 2], "trainer_state": object()}, {})
    assert (first.task.metadata, second.task.metadata) == ({"turns": 1}, {"turns": 2})
    assert first.task.id == second.task.id
