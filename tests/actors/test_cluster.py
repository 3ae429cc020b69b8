import json
import sys
import tempfile
from collections import Counter
from pathlib import Path
from types import SimpleNamespace

import pytest

from support.commands import Shell, page, rows, write_rows, write_tasks
from support.model_server import ModelServer


@pytest.fixture(scope="module")
def story(tmp_path_factory):
    folder = tmp_path_factory.mktemp("caller")
    write_tasks(folder / "tasks.jsonl", "a", "fatal", "b")
    write_rows(folder / "first.jsonl", [{"id": "a", "response": page()}])
    write_rows(folder / "second.jsonl", [{"id": "a", "response": page(works=False)}])
    with ModelServer(lambda request: page(request.prompt)) as server, tempfile.TemporaryDirectory(dir="/tmp") as short:
        # The file and the two variables keep the caller's own Ray on loopback, asking no cloud where it is.
        shell = Shell(folder, CALLERS_TEMP=short, RAY_USAGE_STATS_ENABLED="0", RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0")
        (shell.home / "ray_bootstrap_config.yaml").write_text("{}")
        code, output = shell.run(str(Path(__file__).with_name("caller.py")), server.url, program=sys.executable)
    assert code == 0, output
    said = json.loads(next(line for line in output.splitlines() if line.startswith('{"runs"')))
    return SimpleNamespace(store=folder / "store", requests=server.requests, **said)


def test_two_runs_in_one_process_stay_queryable(story):
    (first, first_complete), (second, second_complete), _ = story.runs
    assert first_complete and second_complete
    given = rows(story.store, "SELECT run_id, score FROM all_samples WHERE model != 'm' ORDER BY model")
    assert given == [(first, 100), (second, 0)]


def test_the_callers_environment_signals_and_ray_are_as_they_were(story):
    assert story.untouched == [True, True]


def test_a_key_set_after_the_callers_ray_started_is_sent(story):
    assert {each.headers["authorization"] for each in story.requests} == {"Bearer set-after-init"}


def test_a_sample_that_kills_its_worker_takes_no_other_with_it(story):
    assert not story.runs[2][1]
    assert rows(story.store, "SELECT task_id, outcome, score FROM samples ORDER BY 1") == [
        ("a", "scored", 100),
        ("b", "scored", 100),
        ("fatal", "harness_fault", None),
    ]
    assert Counter(each.prompt for each in story.requests)["fatal"] == 1
