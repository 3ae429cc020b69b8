"""No command replaces what it did not write, and none writes an export without rows."""

import os
from pathlib import Path

import pytest

from evalray.cli.main import main
from support.commands import write_rows, write_tasks

# Each command, and what it writes.
WRITES = [
    ("export store report out.html", "out.html"),
    ("export store sft out.jsonl", "out.jsonl"),
    ("export store sft out.jsonl", "out.jsonl.card.md"),
    ("export store dpo out", "out/train.jsonl"),
    ("export store sft out", "out/README.md"),
    ("export store apps out", "out/index.jsonl"),
    ("export store apps out", "out/apps/m/a/0/index.html"),
    ("dedupe tasks.jsonl out.jsonl", "out.jsonl"),
    ("dedupe tasks.jsonl out.csv --removed out.jsonl", "out.jsonl"),
]


@pytest.fixture(autouse=True)
def _inputs(run):
    run.add("a", 90)
    run.add("a", 20, model="poor")
    run.finish()
    write_tasks(Path("tasks.jsonl"), "a", "b")


def everything():
    return {
        path: os.readlink(path) if path.is_symlink() else path.is_dir() or path.read_bytes()  # noqa: PTH115
        for path in Path().rglob("*")
    }


@pytest.fixture
def refused(capsys):
    """Runs a command that must change nothing, and gives its complaint."""

    def refused(words, code=2):
        before = everything()
        assert (main(words.split()), everything()) == (code, before)
        return capsys.readouterr().err

    return refused


@pytest.mark.parametrize(("words", "name"), WRITES)
def test_only_a_command_s_own_unchanged_output_is_replaced(refused, words, name):
    path, named = Path(name), name.partition("/m/")[0]
    write_rows(path, [{"mine": 1}])
    assert named in refused(words)
    path.rename("mine")
    if named != name:
        Path(named).rename("my-apps")
    assert [main(words.split()) for _ in range(2)] == [0, 0]
    with path.open("a") as file:
        file.write("my note")
    assert f"{named} has been changed" in refused(words)


@pytest.mark.parametrize("words", ["export store sft out", "export store apps out"])
def test_a_file_added_to_exported_apps_is_kept(refused, words):
    assert main(["export", "store", "apps", "out"]) == 0
    write_rows(Path("out/apps/m/.notes"), [{}])
    assert "out/apps has been changed" in refused(words)


@pytest.mark.parametrize("target", ["tasks.jsonl", "absent.jsonl", "moved.jsonl"])
@pytest.mark.parametrize("command", ["export store report", "export store sft", "dedupe tasks.jsonl"])
def test_a_link_is_neither_followed_nor_replaced(refused, command, target):
    assert main([*command.split(), "out.jsonl"]) == 0
    Path("out.jsonl").rename("moved.jsonl")
    Path("out.jsonl").symlink_to(target)
    assert "out.jsonl" in refused(f"{command} out.jsonl")


@pytest.mark.parametrize(
    ("words", "reason"),
    [
        ("export store report made.jsonl", "made.jsonl exists"),
        ("export store sft made.jsonl", "made.jsonl exists"),
        ("dedupe tasks.jsonl new.jsonl --removed made.jsonl", "made.jsonl exists"),
        ("dedupe made.jsonl link/made.jsonl", "part of the input"),
        ("dedupe tasks.jsonl made.jsonl --benchmark made.jsonl", "part of the input"),
        ("export store report store/evalray.json", "evalray.json exists"),
        ("export store sft store/runs/new.parquet", "part of the input"),
    ],
)
def test_an_input_or_another_command_s_output_is_kept(refused, words, reason):
    assert main(["dedupe", "tasks.jsonl", "made.jsonl"]) == 0
    Path("link").symlink_to(".")
    assert reason in refused(words)


def test_an_audit_refuses_before_it_starts(refused):
    write_rows(Path("store/audit/defects.csv"), [{}])
    assert "defects.csv exists" in refused("audit tasks=tasks.jsonl store=store")


@pytest.mark.parametrize(
    ("words", "emptying", "reason"),
    [
        ("export store sft new/out", "--min-score 95", "2 left out: scored under 95"),
        ("export store sft out.parquet", "--min-score 95", "2 left out: scored under 95"),
        ("export store dpo out", "--margin 99", "no answer to its task scores 99 less"),
        ("export store apps out", "--min-score 95", "2 left out: scored under 95"),
        (
            "dedupe tasks.jsonl new/out.jsonl --removed new/gone.jsonl",
            "--benchmark tasks.jsonl",
            "overlaps a benchmark",
        ),
    ],
)
def test_an_export_without_rows_fails_and_keeps_the_earlier_one(refused, words, emptying, reason):
    assert reason in refused(f"{words} {emptying}", code=1)
    assert main(words.split()) == 0
    assert reason in refused(f"{words} {emptying}", code=1)
