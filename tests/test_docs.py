"""The commands in the docs. Each is run on the examples, or has its settings checked if it needs more than those."""

import json
import re
import runpy
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from evalray.cli.main import _parser, main
from evalray.pipeline.overrides import load_config
from evalray.pipeline.sweeps import expand
from support.commands import COMMAND, Shell, rows, write_rows, write_tasks
from support.model_server import ModelServer

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
TUTORIAL = ROOT / "docs/tutorial.md"
DEMO = re.search(r"\$\(BIN\)/evalray (run .*)", (ROOT / "Makefile").read_text())[1]
NEEDS_MORE = re.compile(r"(?<![\w.])(models|agent|judge|repairer|cluster\S*)=")
READS_A_STORE = ("sql", "leaderboard", "compare", "explain", "export")


def commands():
    for page in PAGES:
        for block in re.findall(r"^```sh\n(.*?)^```", page.read_text(), re.M | re.S):
            for line in block.replace("\\\n", " ").splitlines():
                if page == TUTORIAL and not NEEDS_MORE.search(line):  # its own test runs these in order
                    continue
                words = shlex.split(line.partition(" > ")[0], comments=True)
                words = words[1:] if words[:1] == ["PYTHONPATH=."] else words
                if words[:1] == ["evalray"] and "recipe=brand" not in words:  # test_example_plugin.py installs that
                    yield pytest.param([word for word in words[1:] if word != "..."], id=f"{page.stem}: {line[8:60]}")


@pytest.fixture(scope="module")
def shell(tmp_path_factory):
    """After `make demo`."""
    folder = tmp_path_factory.mktemp("docs")
    (folder / "examples").symlink_to(ROOT / "examples")
    (folder / "endpoints.yaml").write_text("a: {retries: 1}")
    for name, code in re.findall(r"`(\w+\.py)`:\s+```python\n(.*?)```", (ROOT / "docs/extending.md").read_text(), re.S):
        (folder / name).write_text(code)
    shell = Shell(folder, PYTHONPATH=str(folder))
    code, output = shell.run(*shlex.split(DEMO))
    assert code == 0, output
    shutil.copytree(folder / "demo-store", folder / "tutorial/demo-store")  # before other commands add runs
    (folder / "tutorial/examples").symlink_to(ROOT / "examples")
    return shell


def on_the_examples(words):
    inputs = [word.partition("=")[2] for word in words if re.match("(tasks|responses)=", word)]
    needs_more = any(NEEDS_MORE.match(word) for word in words)
    return inputs and all(each.startswith("examples/") for each in inputs) and not needs_more


@pytest.mark.parametrize("words", list(commands()))
def test_a_command_works(shell, words, monkeypatch, capsys):
    monkeypatch.chdir(shell.folder)
    monkeypatch.syspath_prepend(shell.folder)
    arguments = vars(_parser(words[0]).parse_args(words))
    if words[0] == "run" and on_the_examples(words):
        code, output = shell.run(*words, *["store=demo-store"] * ("store=demo-store" not in words))
        assert code == 0, output
    elif words[0] in READS_A_STORE and not {"sft", "dpo"} & set(words):
        assert main([words[0], "demo-store", *words[2:]]) == 0, capsys.readouterr().err
    elif "overrides" in arguments:
        recipe = ["recipe=genui"] * (words[0] in ("form", "audit-reward"))
        for overrides in expand(arguments["overrides"]) if arguments.get("multirun") else [arguments["overrides"]]:
            config = load_config([*recipe, *overrides])
            if words[0] == "run":
                config.require_roles()


def test_the_tutorial_prints_what_it_shows(shell, monkeypatch, capsys):
    monkeypatch.chdir(shell.folder / "tutorial")
    environment = shell.environment | {"PATH": f"{Path(COMMAND).parent}:{shell.environment['PATH']}"}
    first, *blocks = re.findall(r"^```(sh|text)\n(.*?)\n```", TUTORIAL.read_text(), re.M | re.S)
    assert first == ("sh", f"evalray {DEMO}")  # which the fixture has run
    for language, block in blocks:
        if language == "text":
            printed = " ".join(capsys.readouterr().out.split())
            assert [line for line in block.splitlines() if " ".join(line.split()) not in printed] == [], printed
            continue
        for line in (line for line in block.splitlines() if not NEEDS_MORE.search(line)):
            program, *words = shlex.split(line)
            if program == "evalray" and words[0] in READS_A_STORE:
                assert main(words) == 0, capsys.readouterr().err
            else:
                subprocess.run(["sh", "-c", line], env=environment, check=True, timeout=400)
    ranked = rows(Path("demo-store"), "SELECT model FROM all_samples GROUP BY model ORDER BY avg(score)")
    assert ranked == [("hasty",), ("repaired",), ("careful",)]


def example(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / "docs" / page).read_text(), re.M | re.S)


@pytest.mark.slow
def test_the_examples_of_input_give_a_score_from_python(tmp_path):
    task, response = map(json.loads, example("inputs.md", "json"))
    write_rows(tmp_path / "tasks.jsonl", [task | {"test_cases": [json.loads(*example("checks.md", "json"))]}])
    counter = "<!doctype html><p id=count>0</p><button onclick='count.textContent++'>+</button></html>"
    answer = response["response"].replace("<!doctype html>...", counter)
    write_rows(tmp_path / "answers/a.jsonl", [response | {"response": answer}])
    (tmp_path / "run.py").write_text(f"{example('configuration.md', 'python')[0]}print(table['passed'].to_pylist())")
    code, output = Shell(tmp_path).run("run.py", program=sys.executable)
    assert code == 0 and "[True]" in output, output


@pytest.mark.slow
def test_the_example_generator_fills_its_table_through_the_example_endpoint(tmp_path):
    (tmp_path / "my_generator.py").write_text(example("extending.md", "python")[-1])
    write_tasks(tmp_path / "tasks.jsonl", "count")
    with ModelServer(lambda _: "Three words only") as server:
        endpoints = example("models.md", "yaml")[0].replace("http://localhost:8000/v1", server.url)
        (tmp_path / "endpoints.yaml").write_text(endpoints)
        words = ("run", "tasks=tasks.jsonl", "models=[Qwen/Qwen3-8B]", "endpoints=endpoints.yaml", "recipe=checks")
        generator = "recipe.generate._target_=my_generator.CountingGenerator"
        code, output = Shell(tmp_path, PYTHONPATH=".").run(*words, generator)
    assert code == 0, output
    assert rows(tmp_path / "evalray-store", "SELECT task_id, words FROM drafts") == [("count", 3)]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings], (
                target,
                anchor,
            )


def test_the_reference_is_current_and_explains_every_setting_and_column():
    generator = runpy.run_path(str(ROOT / "docs/reference/generate.py"))
    pages = generator["pages"]()
    assert generator["unexplained"](pages.values()) == []
    stale = [path.name for path, text in pages.items() if path.read_text() != text]
    assert stale == [], "run python docs/reference/generate.py"


def test_a_column_with_no_meaning_and_a_meaning_with_no_column_are_noticed():
    generator = runpy.run_path(str(ROOT / "docs/reference/generate.py"))
    rows = generator["column_rows"]({"model": "varchar", "a": "bigint", "new": "double"}, {"a": "A", "gone": "B"})
    assert [line.split()[0] for line in generator["unexplained"](map(" ".join, rows))] == ["`gone`", "`new`"]
