import json
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from evalray.core.outcomes import UsageError
from support.commands import write_rows


@pytest.fixture
def mixed(run, prose):
    run.add("good", 90, f"<think>Hm.</think>\n<p>\u2028{prose(1)}", model="generated")
    run.add("good", 85, f"<p>Almost {prose(1)}")
    run.add("good", 0, "I cannot.", model="refuser", outcome="no_app", files={})
    run.add("mended", 95, prose(3), rounds=[(prose(2), 30), (prose(3), 95), (prose(4), 94)])
    run.add("poor", 79.9)
    run.add("degraded", 99, degraded=True)
    run.add("cut", 99, cut_off=True)
    run.add("fault", None, outcome="harness_fault")
    run.add("files", 88, "", files={"index.html": "<script src=a.js></script>", "a.js": prose(5)})
    run.add("unasked", 99)
    run.prompts["unasked"] = None
    run.finish()


def test_the_refined_set_holds_the_best_checkpoints_that_pass(mixed, exported, prose):
    (files, good, mended), funnel = exported("sft")
    assert good["messages"] == [
        {"role": "system", "content": "Build it."},
        {"role": "user", "content": "Make good"},
        {"role": "assistant", "content": f"<p>\u2028{prose(1)}"},
    ]
    assert (mended["id"], mended["score"], mended["repairer"]) == ("m/mended/0", 95, "mender")
    assert [each["content"] for each in mended["messages"]] == ["Make mended", prose(3)]
    assert [tuple(each.values()) for each in mended["lineage"]] == [(0, "first", 30), (1, "fix", 95)]
    assert all(each in files["messages"][-1]["content"] for each in ("a.js", prose(5)))
    assert (len(funnel), funnel["samples in the run"], funnel["nearly repeats another answer"]) == (9, 10, 1)


@pytest.mark.slow
def test_raw_and_filtered_hold_first_answers_and_can_be_of_equal_size(mixed, exported, prose):
    raw = {row["id"]: row for row in exported("sft", "--set", "raw", "--keep-duplicates")[0]}
    assert (len(raw), raw["m/mended/0"]["score"], raw["m/mended/0"]["messages"][-1]["content"]) == (8, 30, prose(2))
    assert [row["task_id"] for row in exported("sft", "--set", "filtered")[0]] == ["files", "good"]
    assert [len(exported("sft", "--set", each, "--equal-size")[0]) for each in ("raw", "refined")] == [2, 2]
    small, large = ({row["id"] for row in exported("sft", "--set", "raw", "--size", each)[0]} for each in "24")
    assert small < large


def test_a_pair_sets_the_best_against_its_own_first_answer_or_another_models(mixed, exported, prose):
    (good, mended), funnel = exported("dpo")
    assert (good["model"], good["rejected_model"], good["rejected"][0]["content"]) == (
        "generated",
        "refuser",
        "I cannot.",
    )
    assert [mended[each][0]["content"] for each in ("prompt", "chosen", "rejected")] == [
        "Make mended",
        prose(3),
        prose(2),
    ]
    assert funnel["no answer to its task scores 10 less"] == 1
    assert [row["task_id"] for row in exported("dpo", "--margin", "70")[0]] == ["good"]


def test_an_export_repeats_exactly_in_either_format_and_replaces_only_its_own_files(mixed, exported, cli):
    rows, _ = exported("sft")
    before = {each.name: each.read_bytes() for each in Path("out").iterdir()}
    Path("out/notes.txt").write_text("mine")
    cli("export", "store", "sft", "out", "--format", "parquet")
    assert pq.read_table("out/train.parquet").to_pylist() == rows
    cli("export", "store", "sft", "out")
    assert {each.name: each.read_bytes() for each in Path("out").iterdir()} == before | {"notes.txt": b"mine"}
    cli("export", "store", "sft", "one.jsonl")
    assert (Path("one.jsonl").read_bytes(), Path("one.jsonl.card.md").is_file()) == (before["train.jsonl"], True)


def test_a_folder_s_earlier_export_owns_only_what_it_wrote(mixed, cli):
    cli("export", "store", "sft", "out")
    write_rows(Path("out/apps/mine.jsonl"), [{}])
    cli("export", "store", "dpo", "out")
    with pytest.raises(UsageError, match="apps exists"):
        cli("export", "store", "apps", "out")
    assert Path("out/apps/mine.jsonl").is_file()


def test_reasoning_that_never_ends_is_no_answer(run, exported):
    run.add("a", 90)
    run.add("a", 0, "<think>\nFirst I will", model="thinker", outcome="no_app", files={})
    run.add("a", 20, model="poor")
    run.finish()
    assert [row["rejected_model"] for row in exported("dpo")[0]] == ["poor"]
    assert exported("sft", "--set", "raw")[1]["the answer is empty"] == 1
    assert "min score" not in Path("out/README.md").read_text()


@pytest.mark.parametrize("weak", ["probe+visual", "look"])
def test_a_score_without_checks_or_a_judge_must_be_accepted(run, exported, weak):
    run.add("weak", 99, rubric=weak)
    run.add("judged", 85, rubric="probe+criteria+visual")
    run.finish()
    assert [row["task_id"] for row in exported("sft")[0]] == ["judged"]
    with pytest.raises(UsageError, match="--accept-weak-gate"):
        exported("sft", "--min-score", "90")
    assert "weaker gate" not in Path("out/README.md").read_text()
    assert len(exported("sft", "--accept-weak-gate")[0]) == 2
    assert "weaker gate was accepted: 1 of the 2 rows" in Path("out/README.md").read_text()


def test_prompts_that_overlap_a_benchmark_are_left_out(run, exported, prose):
    run.prompts |= {"leaked": f"{prose(7, 60)}. Please: {prose(6, 40).upper()}!", "own": prose(7, 60)}
    for task in run.prompts:
        run.add(task, 90, model="a|<b>")
    run.finish()
    write_rows(Path("bench.jsonl"), [{"id": "b", "prompt": prose(6, 40)}])
    rows, funnel = exported("sft", "--benchmark", "bench.jsonl")
    assert ([row["task_id"] for row in rows], funnel["the prompt overlaps a benchmark"]) == (["own"], 1)
    assert r"| a\|\<b\> | probe+checks | 1 |" in Path("out/README.md").read_text()


def test_successful_episodes_are_examples_for_each_role(run, exported, prose):
    for task, success in (("won", True), ("lost", False)):
        talks = [
            {"role": role, "round": 1, "messages": json.dumps([{"role": "assistant", "content": prose(task)}])}
            for role in ("tool_agent", "coder")
        ]
        forms = [{"round": 1, "submission": "{}"}]
        run.add(
            task,
            100 * success,
            tables={"genui_conversations": talks, "genui_forms": forms, "genui_episodes": [{"success": success}]},
        )
    run.finish()
    assert [row["id"] for row in exported("sft")[0]] == ["m/won/0/coder/1", "m/won/0/tool_agent/1"]
    assert [row["messages"][0]["content"] for row in exported("sft", "--role", "coder")[0]] == [prose("won")]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("sft project", "README.md exists"),
        ("sft tasks.jsonl", "tasks.jsonl exists"),
        ("apps tasks.jsonl", "is a file"),
        ("sft tasks.jsonl/below", "cannot be written"),
        ("sft out.jsonl --format parquet", "does not fit"),
        ("sft out --model other", "no model 'other'"),
        ("sft out --run other", "no run 'other'"),
        ("sft out --role coder", "has none"),
        ("sft out --benchmark absent.jsonl", "absent.jsonl"),
        ("sft out --size 0", "at least 1"),
        ("apps out --set raw", "does not apply to apps"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_written(run, cli, words, message):
    run.add("a", 90)
    run.finish()
    for name in ("project/README.md", "tasks.jsonl"):
        write_rows(Path(name), [{}])
    with pytest.raises(UsageError, match=message):
        cli("export", "store", *words.split())
    assert sorted(each.name for each in Path().iterdir()) == ["project", "store", "tasks.jsonl"]
    assert Path("project/README.md").read_text() == Path("tasks.jsonl").read_text() == "{}\n"


@pytest.mark.parametrize("seed", ["0", "1", "2", "3"])
def test_of_two_alike_that_score_the_same_the_one_that_does_more_stays(run, exported, prose, seed):
    moves = [{"step": at, "target": name, "effect": "dom"} for at, name in enumerate(("#bill", "#tip"))]
    run.add("a", 100, f"{prose('a')} const percent = tip.value;", model="real")
    run.add("a", 100, f"{prose('a')} const percent = 0;", model="fake")
    run.add("b", 100, f"{prose('b')} const percent = tip.value;", model="real", tables={"steps": moves})
    run.add("b", 100, f"{prose('b')} const percent = 15;", model="fake", tables={"steps": moves[:1]})
    run.finish()
    rows, _ = exported("sft", "--seed", seed)
    assert [row["model"] for row in rows] == ["real", "real"]


def test_a_repair_that_lost_held_out_checks_is_left_out(run, exported):
    for task, after in (("kept", 50), ("lost", 0)):
        repairs = [{"repairer": "mender", "held_out_before": 50, "held_out": after}]
        run.add(task, 90, task, rounds=[("first", 40), (task, 90)], tables={"repairs": repairs})
    run.finish()
    rows, funnel = exported("sft")
    assert ([row["task_id"] for row in rows], funnel["its repair lost checks that the repairer did not see"]) == (
        ["kept"],
        1,
    )
