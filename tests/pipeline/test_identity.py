"""A result is reused only when all that made it is the same."""

import asyncio
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import evalray.core
from evalray.assets import Assets
from evalray.core.tasks import Task
from evalray.pipeline import evaluation, identity
from evalray.pipeline.overrides import load_config
from evalray.pipeline.plan import FilePlan
from evalray.stages.explore import Activity, Explorer
from support.commands import page, rows, write_tasks
from support.evaluations import run_here
from support.model_server import ModelServer

JUDGE = """
from pathlib import Path
from evalray.judging import Judge

class MyJudge(Judge):
    def rubric(self, task, *, has_model):
        import {helper}
        return Path(__file__).with_name("prompt.md").read_text()
"""


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    write_tasks(tmp_path / "tasks.jsonl", "a")
    with ModelServer(lambda request: page()) as server:
        yield server


def run_id(*overrides):
    config = load_config(["tasks=tasks.jsonl", "models=m", "endpoints.m.base_url=http://h", *overrides])
    return identity.run_identity(config, FilePlan(config), "a browser")


def judged_by(module):
    return run_id("~recipe.judge.weights", f"recipe.judge._target_={module}.MyJudge")


def append(path, text):
    Path(path).write_text(Path(path).read_text() + text)


def test_two_judges_of_one_name_make_two_runs(server):
    for name in ("judge_one", "judge_two"):
        Path(f"{name}.py").write_text(JUDGE.format(helper="json"))
    assert judged_by("judge_one") == judged_by("judge_one") != judged_by("judge_two")


@pytest.mark.parametrize("module", ["lone_judge", "packaged.judge"])
def test_an_edit_of_a_judge_of_what_it_imports_or_of_its_prompt_makes_a_new_run(server, module):
    file = Path(*module.split(".")).with_suffix(".py")
    file.parent.mkdir(exist_ok=True)
    file.write_text(JUDGE.format(helper="scales"))
    edited = [file, Path("scales.py"), file.with_name("prompt.md")]
    for path in edited:
        path.touch()
    seen = {judged_by(module)}
    file.with_name("calls.log").write_text("not code")
    assert judged_by(module) in seen
    for path in edited:
        append(path, "\n# edited\n")
        seen.add(judged_by(module))
    assert len(seen) == 4


def test_the_version_follows_code_and_prompts_but_not_the_viewer(tmp_path):
    shutil.copytree(Path(evalray.core.__path__[0]), tmp_path / "evalray/core")
    script = "import evalray, sys; evalray.__path__ = sys.argv[1:]; import evalray.core.code as c\n"
    script += "for name in ('', 'viewer/a.js', 'stages/agent/loop.md', 'core/keys.py'):\n"
    script += "    path = c.Path(sys.argv[1], name or 'cli/a.py'); path.parent.mkdir(parents=True, exist_ok=True)\n"
    script += "    path.write_text('#'); print(c.rules_version.__wrapped__())"
    printed = subprocess.run([sys.executable, "-c", script, tmp_path / "evalray"], capture_output=True, check=True)
    first, viewer, prompt, code = printed.stdout.split()
    assert first == viewer != prompt != code


def test_other_fonts_make_a_new_run(server, tmp_path, monkeypatch):
    before = run_id()
    (tmp_path / "fonts.conf").write_text("<fontconfig></fontconfig>")
    monkeypatch.setenv("FONTCONFIG_FILE", str(tmp_path / "fonts.conf"))
    assert run_id() != before


async def test_an_upgrade_is_a_new_run_that_explores_again_and_buys_nothing(server, tmp_path, monkeypatch):
    explored, explore = [], Explorer.__call__
    monkeypatch.setattr(Explorer, "__call__", lambda *given: explored.append(1) or explore(*given))
    for version in ("1", "1", "2"):
        for module in (evaluation, identity):
            monkeypatch.setattr(module, "rules_version", version.strip)
        await run_here(tmp_path, server, "recipe=checks", "tasks=tasks.jsonl", "models=m")
    assert (len(server.requests), len(explored)) == (1, 2)
    assert rows(tmp_path / "store", "SELECT count(DISTINCT run_id), min(score) FROM all_samples") == [(2, 100)]


def test_an_activity_shares_no_trace_between_tasks_unless_it_says_so():
    assert Activity().reads(Task(id="t", prompt="one")) != Activity().reads(Task(id="t", prompt="another"))


@pytest.mark.slow
async def test_a_library_that_has_changed_explores_the_app_again(server, tmp_path, monkeypatch):
    explored, explore = [], Explorer.__call__
    monkeypatch.setattr(Explorer, "__call__", lambda *given: explored.append(1) or explore(*given))
    counts = []
    for limit, served in enumerate(("1.0.0", "1.0.0", "1.1.0", "1.1.0", "1.0.0"), 1):
        monkeypatch.setattr(Assets, "fingerprint", lambda *_, served=served: asyncio.sleep(0, served))
        await run_here(tmp_path, server, "recipe=checks", "tasks=tasks.jsonl", "models=m", f"recipe.name=n{limit}")
        counts.append(len(explored))
    assert counts == [1, 1, 2, 2, 2]
