import json
import random
import sys
from pathlib import Path

import numpy as np
import pytest

from evalray.analysis.export.likeness import Benchmark, NearDuplicates
from evalray.analysis.export.meaning import originals
from evalray.core.outcomes import UsageError
from evalray.formats import read_tasks
from support.commands import CHECK, write_rows


def edited(text, every):
    return " ".join("other" if at % every == every - 1 else word for at, word in enumerate(text.split()))


def test_a_light_edit_is_a_repeat_and_a_heavy_one_is_not(prose):
    seen = NearDuplicates(0.8)
    texts = [prose(each) for each in range(40)] + [
        "".join(map(chr, random.Random(0).choices(range(0x4E00, 0x5E00), k=300)))
    ]
    assert {seen.original(str(at), text) for at, text in enumerate(texts)} == {None}
    assert [seen.original("", edited(each, 100).upper() + "!") for each in texts] == [str(at) for at in range(41)]
    assert seen.original("", texts[-1][:150] + "改" + texts[-1][150:]) == "40"
    assert {seen.original("", edited(each, 10)) for each in texts[:-1]} == {None}
    assert [seen.original(each, each) for each in ("", "a", "b", "?", "A")] == [None, None, None, "", "a"]


def test_a_short_prompt_does_not_overlap_by_chance(prose):
    benchmark = Benchmark([("long", f"Make a to-do app {prose(0, 50)}"), ("short", "Make a clock")])
    prompts = ("make a TO-DO app", "Make a clock.", f"Make a clock {prose(1, 30)}", prose(0, 30))
    assert [benchmark.overlap(each) for each in prompts] == [None, "short", None, "long"]


def test_a_paraphrase_of_a_removed_prompt_stays_unless_it_is_close_to_one_that_stayed():
    angles = np.radians([0, 20, 40, 41])
    assert originals(np.stack([np.cos(angles), np.sin(angles)], 1), 0.9) == [None, 0, None, 2]


@pytest.fixture
def tasks(prose):
    prompts = [f'=Say "hi",\r\n数 {prose(0)}', edited(prose(0), 100), prose(1), prose(2)]
    rows = [{"id": at, "prompt": each, "test_cases": [CHECK], "mine": f"n{at}"} for at, each in enumerate(prompts)]
    write_rows(Path("bench.jsonl"), rows[3:])
    return list(read_tasks(str(write_rows(Path("tasks.jsonl"), rows))))


@pytest.mark.parametrize("ending", ["jsonl", "json", "CSV", "tsv", "parquet"])
def test_the_tasks_that_stay_read_back_the_same(tasks, cli, ending):
    cli("dedupe", "tasks.jsonl", f"new/out.{ending}", "--benchmark", "bench.jsonl", "--removed", "removed.jsonl")
    assert list(read_tasks(f"new/out.{ending}")) == [tasks[0], tasks[2]]
    removed = [json.loads(line) for line in Path("removed.jsonl").read_text().splitlines()]
    assert [(each["id"], each["like"]) for each in removed] == [("1", "0"), ("3", "3")]


def test_a_folder_s_other_files_are_passed_over(cli):
    write_rows(Path("set/config.json"), [{"licence": "MIT"}])
    write_rows(Path("set/tasks.jsonl"), [{"id": "a", "prompt": "A clock"}])
    cli("dedupe", "set", "out.jsonl")
    assert [each.id for each in read_tasks("out.jsonl")] == ["a"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("./tasks.jsonl", "part of the input"),
        ("out.txt", "ends in"),
        ("out.jsonl --embeddings", r"evalray\[embeddings\]"),
    ],
)
def test_a_mistake_is_named(tasks, cli, monkeypatch, words, message):
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    with pytest.raises(UsageError, match=message):
        cli("dedupe", "tasks.jsonl", *words.split())
    assert (list(read_tasks("tasks.jsonl")), list(Path().glob("out*"))) == (tasks, [])
