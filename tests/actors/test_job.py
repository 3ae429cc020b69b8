"""One run, stopped in each way in turn. The model holds back its answers to keep the run alive."""

import os
import signal
import threading
from collections import Counter
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from support.commands import Shell, eventually, finish, page, rows, write_tasks
from support.model_server import PING, ModelServer

TASKS = [str(number) for number in range(10)]
RUN = ("run", "recipe=checks", "tasks=tasks.jsonl", "models=[m]", "workers=2", "store=store")


class Story:
    def __init__(self, folder: Path) -> None:
        write_tasks(folder / "tasks.jsonl", *TASKS)
        self.store = folder / "store"
        self.allowed = {name: threading.Event() for name in (*TASKS, PING)}
        self.allowed[PING].set()
        self.server = ModelServer(lambda request: self.allowed[request.prompt].wait(180) and page(request.prompt))
        self.shell = Shell(folder, OPENAI_BASE_URL=self.server.url)

    def start(self, *names: str):
        self.server.requests.clear()
        self.driver = self.shell.start(*RUN)
        eventually(lambda: self.server.asked)
        self.score(*names)
        self.temporary = Path(self.named("ray::Worker")[0].environ()["TMPDIR"])

    def score(self, *names: str) -> None:
        for name in names:
            self.allowed[name].set()
        eventually(lambda: set(names) <= self.scored())

    def scored(self) -> set[str]:
        return {name for (name,) in rows(self.store, "SELECT task_id FROM samples WHERE outcome = 'scored'")}

    def named(self, word: str):
        return [each for each in self.shell.processes() if word in each.name()]

    def assert_nothing_is_left(self) -> None:
        eventually(lambda: not self.shell.processes() and not self.temporary.exists(), 20)


@pytest.fixture
def story(tmp_path):
    story = Story(tmp_path)
    with story.server:
        yield story
    for each in story.shell.processes():
        each.kill()


@pytest.mark.slow
def test_no_sample_is_lost_or_done_twice(story):
    story.start("0", "1")
    code, output = story.shell.run(*RUN)
    assert (code, "Another run is writing" in output) == (2, True)
    os.killpg(story.driver.pid, signal.SIGINT)  # as a terminal does
    code, output = finish(story.driver)
    assert (code, "repeat the command" in output, "Traceback" in output) == (130, True, False)
    assert rows(story.store, "SELECT outcome, count(*) FROM samples GROUP BY 1 ORDER BY 1") == [
        ("pending", 8),
        ("scored", 2),
    ]
    story.assert_nothing_is_left()

    story.start("2", "3")
    story.driver.kill()
    finish(story.driver)
    story.assert_nothing_is_left()

    story.start("4", "5")
    assert Counter(each.prompt for each in story.server.asked).keys() <= set(TASKS[4:])
    browsers = story.named("chrom")
    assert browsers
    for browser in browsers:
        browser.kill()
    story.score("6")
    story.named("ray::Worker")[0].kill()
    story.score(*TASKS)
    code, output = finish(story.driver)
    assert code == 0, output
    story.assert_nothing_is_left()

    for table in ("samples", "checks", "answers", "model_calls"):
        assert rows(story.store, f"SELECT task_id FROM {table} ORDER BY 1") == [(name,) for name in TASKS]
    assert rows(story.store, "SELECT DISTINCT score FROM samples") == [(100,)]
    kinds = [
        kind for each in story.store.glob("stages/**/*.parquet") for kind in pq.read_table(each)["kind"].to_pylist()
    ]
    assert kinds.count("call") == len(TASKS)
