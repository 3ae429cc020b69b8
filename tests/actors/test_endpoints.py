"""Three workers share two slots and a budget, beside a model that hangs and one that is refused."""

import shutil
import threading
import time
from contextlib import ExitStack
from types import SimpleNamespace

import pytest

from support.commands import Shell, eventually, finish, page, rows, write_tasks
from support.model_server import PING, Completion, Error, ModelServer
from support.nodes import kill

TASKS = [str(number) for number in range(8)]
OUTCOMES = "SELECT model, outcome, count(*) FROM samples GROUP BY ALL ORDER BY ALL"


class Script:
    """Each answer costs 1, and a ping nothing."""

    def __init__(self):
        self.running, self.most, self.slow_may_answer = [], 0, threading.Event()

    def __call__(self, request):
        if request.model == "refused":
            return Error(429, "No credit", "insufficient_quota")
        if request.prompt == PING:
            return Completion("OK", completion_tokens=0)
        if request.model == "slow":
            self.slow_may_answer.wait(180)
        else:
            self.running.append(request)
            time.sleep(0.1)
            self.most = max(self.most, len(self.running))
            self.running.pop()
        return Completion(page() if request.prompt == "0" else "No.", completion_tokens=100)


@pytest.fixture(scope="module")
def story(tmp_path_factory):
    folder, script = tmp_path_factory.mktemp("endpoints"), Script()
    store, story = folder / "store", SimpleNamespace(script=script)
    write_tasks(folder / "tasks.jsonl", *TASKS)
    with ModelServer(script) as server, ModelServer(script) as other, ExitStack() as ending:
        shell = Shell(folder, OPENAI_BASE_URL=server.url)
        ending.callback(lambda: kill(shell.processes()))
        command = [
            *("run", "recipe=checks", "tasks=tasks.jsonl", "models=[slow,a,b,refused]", "store=store"),
            "endpoints.default={concurrency:2,input_price:0,output_price:10000,timeout:300,parameters:{max_tokens:100}}",
            f"endpoints.slow.base_url={other.url}",
        ]
        driver = shell.start(*command, "workers=3", "budget=19")
        eventually(lambda: server.asked and {("a", "no_app", 7), ("b", "no_app", 7)} <= set(rows(store, OUTCOMES)))
        script.slow_may_answer.set()
        story.capped = (*finish(driver), rows(store, OUTCOMES), len(server.asked + other.asked))
        story.refused = [each.prompt for each in server.requests if each.model == "refused"]

        shutil.move(store / "stages", folder / "stages")
        (store / "stages").symlink_to(folder / "unmounted")
        story.broken = (*shell.run(*command, "workers=1", "budget=20"), rows(store, OUTCOMES))
        (store / "stages").unlink()
        shutil.move(folder / "stages", store / "stages")

        story.raised = (*shell.run(*command, "workers=1", "budget=22"), len(server.asked + other.asked))
        story.spent = rows(store, "SELECT sum(cost) FROM spending")
    return story


@pytest.mark.slow
def test_two_names_on_one_server_keep_its_limit_across_the_workers(story):
    assert story.script.most == 2


def test_a_spent_quota_stops_that_model_alone_and_before_any_real_request(story):
    _, output, outcomes, _ = story.capped
    assert story.refused == [PING]
    assert ("refused", "harness_fault", 8) in outcomes and "Add credit" in output


def test_a_budget_stops_new_calls_and_leaves_the_rest_pending(story):
    code, output, outcomes, calls = story.capped
    assert (code, calls, "Raise budget=" in output) == (1, 19, True), output
    assert [each for each in outcomes if each[1] == "pending"] == [("slow", "pending", 5)]


def test_a_workers_failing_store_stops_the_run_and_writes_no_fault(story):
    code, output, outcomes = story.broken
    assert (code, "cannot be written to" in output, "Traceback" in output) == (2, True, False), output
    assert ("slow", "pending", 5) in outcomes


def test_a_resumed_run_counts_what_it_has_spent(story):
    _, output, calls = story.raised
    assert (calls, story.spent) == (22, [(22,)])
    assert "generator" in output
