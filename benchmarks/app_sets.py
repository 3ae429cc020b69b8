"""The four sets of apps on which speed is measured. Each app is a task's row, with its `response` or its `zip`."""

import json
import random
import re
import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path
from typing import Any

from benchmarks.rated import find_prompt, read_set

Item = dict[str, Any]

_WANTS_A_CDN = re.compile(r"https?://(cdn|unpkg|esm|fonts)\S*")


@dataclass(frozen=True)
class Sources:
    data: Path  # holds htmlbench/, interactscience/ and rated/
    checkouts: Path | None = None  # the rated sets' repositories, as for benchmarks.rated
    webtestbench: Path | None = None  # holds zips/, and tasks.jsonl with an `id` and a `prompt` for each


def _lines(path: Path) -> list[Item]:
    return [json.loads(line) for line in path.read_text("utf-8").split("\n") if line]


def _name(*parts: str) -> str:
    """The peer makes a folder of it."""
    return re.sub(r"[^\w.-]", "_", "-".join(parts))


def small(sources: Sources) -> list[Item]:
    folder = sources.data / "htmlbench"
    tasks = {task["id"]: task for path in (folder / "tasks").glob("*.jsonl") for task in _lines(path)}
    answers = (row for row in _lines(folder / "responses.jsonl") if not _WANTS_A_CDN.search(row["response"]))
    return [tasks[row["id"]] | {"response": row["response"]} for row in answers]


def cdn(sources: Sources) -> list[Item]:
    return [
        {"id": _name(path.stem, row["id"]), "prompt": row["question"], "response": row["answer"]}
        for path in sorted((sources.data / "interactscience").glob("*.jsonl"))
        for row in _lines(path)
    ]


def games(sources: Sources) -> list[Item]:
    if not sources.checkouts:
        raise SystemExit("the set `games` needs --checkouts")
    items = []
    for row in (row for path in sorted((sources.data / "rated").glob("*.csv")) for row in read_set(path)):
        repository = sources.checkouts / row["repository"]
        page = repository / row["path"]
        name, prompt = _name(row["task_id"], row["model"]), find_prompt(page, repository)
        items.append({"id": name, "prompt": prompt, "response": page.read_text("utf-8")})
    return items


def projects(sources: Sources) -> list[Item]:
    if not (folder := sources.webtestbench):
        raise SystemExit("the set `projects` needs --webtestbench")
    return [task | {"zip": str(folder / "zips" / f"{task['id']}.zip")} for task in _lines(folder / "tasks.jsonl")]


SETS: dict[str, Callable[[Sources], list[Item]]] = {read.__name__: read for read in (small, cdn, games, projects)}


def sample(items: list[Item], count: int | None, seed: int) -> list[Item]:
    """A smaller sample is a part of a larger one with the same seed."""
    return random.Random(seed).sample(items, len(items))[:count]


def write_inputs(items: Sequence[Item], folder: Path) -> list[str]:
    """Returns the overrides that name them. Both evalray and the peer read items.jsonl."""
    (folder / "items.jsonl").write_text("".join(json.dumps(item) + "\n" for item in items))
    if "zip" not in items[0]:
        return [f"responses={folder / 'items.jsonl'}"]
    (folder / "apps").mkdir()
    for item in items:
        shutil.copy(item["zip"], folder / "apps")
    return [f"tasks={folder / 'items.jsonl'}", f"responses={folder / 'apps'}"]


def distinct_copies(items: Sequence[Item], count: int) -> list[Item]:
    """The pages over and over. Each gets a comment of its own, because identical apps are evaluated once."""
    return [
        item | {"id": f"{item['id']}-{at}", "response": item["response"].replace("<head>", f"<head><!-- {at} -->", 1)}
        for at, item in zip(range(count), cycle(items))
    ]
