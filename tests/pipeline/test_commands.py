"""A command in place of a model. The recipe is cut short, so that no browser is needed."""

import pytest

from evalray.core.attempts import Attempt
from evalray.core.outcomes import Outcome, UsageError
from evalray.core.samples import Sample
from evalray.core.tasks import Task
from evalray.pipeline.evaluation import Evaluation
from evalray.pipeline.identity import run_identity
from evalray.pipeline.overrides import load_config
from evalray.pipeline.plan import Plan
from evalray.pipeline.store_cache import StoreCache
from evalray.pipeline.sweeps import expand
from evalray.stages.extract import find_app
from evalray.stages.recipe import Recipe
from evalray.storage.store import Store
from support.commands import eventually

PROMPT = 'A "tea" timer; $(touch planted) `touch planted` é'


@pytest.fixture
def run(tmp_path, monkeypatch):
    async def evaluate(self, task, context, answer):
        return Attempt(outcome=Outcome.SCORED, answer=answer, app=find_app(answer))

    monkeypatch.setattr(Recipe, "evaluate", evaluate)
    monkeypatch.setenv("OWN", str(tmp_path))
    store = Store.create(str(tmp_path / "store"))

    async def run(line, *overrides, index=0):
        evaluation = Evaluation(load_config(["models=a", f"commands.a={line}", *overrides]), StoreCache(store))
        with store.writing():
            result = await evaluation(Sample(model="a", task=Task(id="t", prompt=PROMPT), index=index))
            await evaluation.memory.save()
        return result.attempt

    return run


async def test_what_it_leaves_in_a_fresh_folder_is_the_answer_and_is_not_made_again(run, tmp_path):
    line = 'ls -A >>"$OWN/runs"; echo $TASK_ID$SAMPLE >>"$OWN/runs"; cat >index.html; printf %s "$PROMPT" >"a,b.txt"'
    answers = [(await run(line, index=index)).answer for index in (0, 1, 0)]
    assert all(answer.files == dict.fromkeys(("a,b.txt", "index.html"), PROMPT.encode()) for answer in answers)
    assert (tmp_path / "runs").read_text() == "t0\nt1\n"


@pytest.mark.parametrize(
    ("line", "outcome", "told"),
    [
        ("echo '<p>half' >index.html; echo crashed >&2; exit 7", "harness_fault", "status 7: crashed"),
        ("no-such-agent", "harness_fault", "not found"),
        ("echo {} >.agent.json; echo You have hit your usage limit", "harness_fault", "usage limit"),
        ("echo I would rather not", "no_app", "holds no page"),
        ("echo '<html><p>Log in</p></html>'", "scored", ""),
    ],
)
async def test_its_own_failure_is_not_its_zero(run, line, outcome, told):
    attempt = await run(line)
    assert attempt.outcome == outcome and told in (attempt.reason or "")


async def test_at_the_time_limit_it_is_ended_and_what_it_has_written_counts(run, tmp_path):
    attempt = await run('echo "<p>so far</p>" >index.html; sleep 60 & echo $! >"$OWN/pid"; wait', "command_seconds=2")
    assert attempt.app.cut_off
    status = f"/proc/{int((tmp_path / 'pid').read_text())}/cmdline"
    eventually(lambda: not _read(status), 20)
    assert (await run("sleep 60", "command_seconds=0.1")).outcome == "harness_fault"


async def test_it_leaves_no_server_running_and_no_key_in_what_is_stored(run, tmp_path, monkeypatch):
    monkeypatch.setenv("AGENT_API_KEY", "planted-0123456789")
    stray = "setsid sh -c 'echo $$ >$OWN/pid; exec sleep 60' & until [ -s $OWN/pid ]; do sleep 0.1; done"
    attempt = await run(f'echo "<p>$AGENT_API_KEY" >index.html; {stray}')
    assert attempt.answer.files == {"index.html": b"<p>REDACTED\n"}
    eventually(lambda: not _read(f"/proc/{int((tmp_path / 'pid').read_text())}/cmdline"), 20)
    assert (await run("echo bad --token planted-9876543210; exit 1")).reason.endswith("bad --token REDACTED")


def _read(path):
    try:
        with open(path) as file:  # noqa: PTH123
            return file.read()
    except OSError:
        return ""


def test_a_command_names_the_run_needs_no_endpoint_and_is_not_stored():
    sweep = expand(["models=a,b", "commands.a=x --tools 1,2", "commands.b=KEY=planted y"])
    configs = [load_config(overrides) for overrides in (*sweep, ["models=a", "commands.a=z"])]
    assert configs[0].commands == {"a": "x --tools 1,2", "b": "KEY=planted y"}
    assert len({run_identity(config, Plan([]), "") for config in configs}) == 3
    assert configs[1].called == configs[1].called_for("b") == [] and "planted" not in configs[1].storable()
    with pytest.raises(UsageError, match=r"models=\[a\]"):
        load_config(["commands.a=x"])
