"""One run on a cluster that changes under it. The model holds back its answers to keep the run alive."""

import os
import threading
from types import SimpleNamespace

import pytest

from support.commands import eventually, finish, page, rows, write_tasks
from support.model_server import PING, ModelServer
from support.nodes import Nodes, kill, named

TASKS = [str(number) for number in range(6)]
RUN = ("run", "recipe=checks", "tasks=tasks.jsonl", "models=[m]", "store=store", "cluster.patience=10")


def other_browser(folder):
    (program := folder / "chromium-headless-shell").write_text("#!/bin/sh\necho Chromium 1.2.3.4\n")
    program.chmod(0o755)
    return f"{folder}{os.pathsep}{os.environ['PATH']}"


@pytest.fixture(scope="module")
def story(tmp_path_factory):
    answering = threading.Event()
    server = ModelServer(lambda request: (request.prompt == PING or answering.wait(300)) and page(request.prompt))
    with server, Nodes() as nodes:
        nodes.add(PATH=other_browser(tmp_path_factory.mktemp("programs")))
        first = nodes.add()
        shell = nodes.shell(OPENAI_BASE_URL=server.url, OPENAI_API_KEY="the-drivers-key", RAY_ADDRESS=nodes.address)
        write_tasks(shell.folder / "tasks.jsonl", *TASKS)
        stranger = nodes.shell(OPENAI_BASE_URL=server.url, RAY_AUTH_TOKEN="wrong")
        write_tasks(stranger.folder / "tasks.jsonl", *TASKS)
        refused = stranger.run(*RUN, f"cluster.address={nodes.address}")

        driver = shell.start(*RUN, "endpoints.m.timeout=300", "cluster.publish_assets=false")
        eventually(lambda: server.asked or driver.poll() is not None)
        assert server.asked, finish(driver)
        [frozen] = named(first, "ray::Worker")
        frozen.suspend()
        eventually(lambda: not frozen.is_running())
        second = nodes.add()
        eventually(lambda: named(second, "ray::Worker"))
        kill(named(first, "raylet"))
        answering.set()
        code, output = finish(driver)
        assert code == 0, output
        eventually(lambda: not nodes.leftovers())
        yield SimpleNamespace(store=shell.folder / "store", output=output, asked=server.asked, refused=refused)


@pytest.mark.slow
def test_each_sample_has_one_result_after_a_hung_worker_and_a_lost_node(story):
    for table in ("samples", "checks", "answers", "model_calls"):
        assert rows(story.store, f"SELECT task_id FROM {table} ORDER BY 1") == [(name,) for name in TASKS]
    assert rows(story.store, "SELECT DISTINCT score FROM samples") == [(100,)]
    assert "stopped answering" in story.output and "has joined" in story.output


def test_a_node_with_another_browser_is_left_out(story):
    assert "is left out: its browser is 1.2.3.4" in story.output


def test_the_drivers_key_reaches_other_nodes(story):
    assert {each.headers["authorization"] for each in story.asked} == {"Bearer the-drivers-key"}


def test_a_wrong_token_is_named(story):
    code, output = story.refused
    assert (code, "RAY_AUTH_TOKEN" in output, "Traceback" in output) == (2, True, False), output
