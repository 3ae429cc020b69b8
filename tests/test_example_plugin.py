"""examples/plugin, installed with pip into an environment of its own and run as a user would."""

import ast
import site
import subprocess
import sys
import venv
from importlib.util import find_spec
from pathlib import Path

import pytest

from evalray.cli.main import main
from support.commands import CHECK, COMMAND, Shell, rows, write_rows
from support.model_server import ModelServer

PLUGIN = Path(__file__).parents[1] / "examples/plugin"
PAGE = """<!doctype html><html lang=en><title>Count</title><meta name=viewport content="width=device-width">
<main><h1 style="color: #0b5fff">Count</h1><p hidden style="color: green">Unseen</p>
<button style="color: white; background: {}" onclick="this.textContent++">0</button></main></html>"""
BUTTONS = {"careful": "#0B5FFF", "hasty": "color(srgb 0.6 0 0)"}


@pytest.fixture(scope="module")
def story(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plugin")
    venv.create(folder / "venv", symlinks=True)
    packages = next(folder.glob("venv/lib/*/site-packages"))
    (packages / "outer.pth").write_text(f"import site; site.addsitedir({site.getsitepackages()[0]!r})")
    subprocess.run([sys.executable, "-m", "pip", "install", "--no-deps", "--target", packages, PLUGIN], check=True)
    tasks = [
        {"id": "count", "prompt": "Count.", "test_cases": [CHECK], "palette": ["#0B5FFF"]},
        {"id": "bare", "prompt": "Count."},
    ]
    write_rows(folder / "tasks.jsonl", tasks)
    with ModelServer(lambda request: PAGE.format(BUTTONS[request.model])) as server:
        shell = Shell(folder, OPENAI_BASE_URL=server.url, PYTHONPATH="")
        words = ("run", "recipe=brand", "tasks=tasks.jsonl", "models=[careful,hasty]", "store=store", "workers=1")
        code, output = shell.run(COMMAND, *words, program=str(folder / "venv/bin/python"))
    assert code == 0, output
    return folder / "store", server.requests


def test_the_generator_gives_the_model_the_tasks_palette(story):
    asked = [request.prompt for request in story[1] if request.prompt.startswith("Count.")]
    assert len(asked) == 2 and all(prompt.endswith("greys: #0b5fff.") for prompt in asked)


def test_the_store_opens_without_the_plugin_and_has_its_finding_cost_and_rows(story, capsys):
    store = story[0]
    assert not find_spec("evalray_brand")
    assert rows(store, "SELECT model, task_id, outcome, rubric, score FROM samples ORDER BY ALL") == [
        ("careful", "bare", "unsupported", None, None),
        ("careful", "count", "scored", "brand+checks", 100),
        ("hasty", "bare", "unsupported", None, None),
        ("hasty", "count", "scored", "brand+checks", pytest.approx(80)),
    ]
    assert rows(store, "SELECT model, kind, detail, screenshot IS NOT NULL FROM findings") == [
        ("hasty", "off_brand_color", "#990000 is not in the palette", True)
    ]
    assert rows(store, "SELECT model, color, elements, on_brand FROM colors ORDER BY ALL") == [
        ("careful", "#0b5fff", 2, True),
        ("careful", "#ffffff", 1, True),
        ("hasty", "#0b5fff", 1, True),
        ("hasty", "#990000", 1, False),
        ("hasty", "#ffffff", 1, True),
    ]
    assert main(["explain", str(store), "hasty", "count"]) == 0
    assert "#990000 is not in the palette" in capsys.readouterr().out


def test_each_file_is_short_and_imports_only_the_public_modules():
    imported = set()
    for path in PLUGIN.glob("evalray_brand/*.py"):
        assert len(path.read_text().splitlines()) < 60, path
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                imported |= {node.module} if isinstance(node, ast.ImportFrom) else {alias.name for alias in node.names}
    ours = {name for name in imported if name.partition(".")[0] == "evalray"}
    assert ours == {"evalray.exploring", "evalray.generating", "evalray.judging", "evalray.recipes"}
