import json
import random
from collections import defaultdict
from pathlib import Path

import pytest

from evalray.cli import dedupe, export
from evalray.cli.main import _parser
from evalray.core.keys import digest
from evalray.storage.packs import Packs
from support.stores import commit, started


def _prose(seed, words=300):
    chance = random.Random(seed)
    return " ".join("".join(chance.choices("abcdefghijklmnop", k=5)) for _ in range(words))


class MadeRun:
    def __init__(self):
        config = {"models": ["generated"], "recipe": {"name": "made", "generate": {"system_prompt": "Build it."}}}
        self.store = started("store", config=json.dumps(config))
        self.rows, self.prompts, self._packs = defaultdict(list), {}, Packs(self.store.backend, "apps")

    def keep(self, text):
        self._packs.put(name := digest(text.encode()), "file", text.encode())
        return name

    def add(self, task, score, text=None, *, model="m", files=None, rounds=(), tables=None, **sample):
        """`rounds` holds the text and score of each candidate, from the first answer on. The best is `text`."""
        text = f"<p>{_prose(f'{model} {task}')}" if text is None else text
        self.prompts.setdefault(task, f"Make {task}")
        names = [self.keep(each) for each, _ in rounds]
        best = rounds and [each for each, _ in rounds].index(text)
        files = {"index.html": text} if files is None else files
        own = {
            "samples": [{"outcome": "scored", "score": score, "rubric": "probe+checks"} | sample],
            "answers": [{"text": text}],
            "files": [{"path": path, "digest": self.keep(body)} for path, body in files.items()],
            "rounds": [
                {"round": at, "answer": names[at], "score": mark, "best": each == text, "accepted": at <= best}
                | {"outcome": "scored", "parent": names[at - 1] if at else None, "operator": "fix" if at else None}
                for at, (each, mark) in enumerate(rounds)
            ],
            "repairs": [{"repairer": "mender"}] * bool(rounds),
        }
        for table, some in (own | (tables or {})).items():
            self.rows[table] += [{"model": model, "task_id": task, "sample": 0} | each for each in some]

    def finish(self):
        self._packs.save(self._packs.unsaved())
        tasks = [{"task_id": task, "prompt": prompt} for task, prompt in self.prompts.items()]
        commit(self.store, "r", {**self.rows, "tasks": tasks})


@pytest.fixture
def prose():
    return _prose


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def run():
    return MadeRun()


@pytest.fixture
def cli():
    def cli(name, *words):
        arguments = vars(_parser(name).parse_args([name, *words]))
        assert {"export": export, "dedupe": dedupe}[arguments.pop("command")].command(**arguments) == 0

    return cli


@pytest.fixture
def exported(cli):
    """The rows, and the card's funnel, which must add up."""

    def exported(kind, *options):
        cli("export", "store", kind, "out", *options)
        rows = [json.loads(line) for line in next(Path("out").glob("*.jsonl")).read_text().splitlines()]
        table = Path("out/README.md").read_text().partition("|---|---:|\n")[2].partition("\n\n")[0]
        funnel = {line.split(" | ")[0][2:]: int(line.split(" | ")[1][:-2]) for line in table.splitlines()}
        entered, *rest = funnel.values()
        assert (sum(rest), rest[-1]) == (entered, len(rows))
        return rows, {name.removeprefix("left out: "): count for name, count in funnel.items()}

    return exported
