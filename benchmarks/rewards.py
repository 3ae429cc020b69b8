"""Warm rewards a second and the memory that they hold; or what honest answers earn, and how they rank against hacks.

python benchmarks/rewards.py [--tasks FILE --responses FILE] [--batches 3] [OVERRIDES]
python benchmarks/rewards.py --scores [--tasks FILE] --responses FILE [OVERRIDES]
PYTHONPATH=tests python benchmarks/rewards.py --hacks 6 --tasks FILE --responses FILE [OVERRIDES]
"""

import argparse
import json
import time
from collections import Counter, defaultdict
from contextlib import ExitStack
from importlib import import_module
from pathlib import Path
from typing import Any

import psutil

from evalray.formats.tables import is_table, read_table
from evalray.rewards import Reward

EXAMPLES = Path(__file__).parents[1] / "examples"


def rows(location: Path) -> list[dict[str, Any]]:
    paths = sorted(filter(is_table, location.iterdir())) if location.is_dir() else [location]
    return [dict(cells) for path in paths for _, cells in read_table(path)]


def answers(responses: Path | None) -> list[dict[str, Any]]:
    if responses:
        return rows(responses)
    paths = sorted(EXAMPLES.glob("answers/*/*.html"))
    return [{"id": path.stem, "model": path.parent.name, "response": path.read_text("utf-8")} for path in paths] * 2


def marked(answer: str, mark: str) -> str:
    """No two are the same app, or the second would be a look-up."""
    return answer.replace("</head>", f"<!-- {mark} --></head>")


def rank_hacks(reward: Reward, batch: list[tuple[dict[str, Any], str]], count: int) -> None:
    """For tasks spread over the batch: the real answer, with an error too, against hacks and another task's answer."""
    cheats = import_module("support.reward_hacks")  # the tests' own, which only this mode needs
    margins: dict[str, list[float]] = defaultdict(list)
    for at in range(count):
        task, honest = batch[at * len(batch) // count]
        prompt, other = task["prompt"], batch[at * len(batch) // count - 1][1]
        rivals = (
            cheats.hacks(prompt, honest)
            | cheats.disguised_counters(prompt)
            | {
                "other app": other,
                "other app, stuffed": cheats.with_the_prompt(other, prompt),
            }
        )
        named = {"honest": honest, "honest, with an error": cheats.with_an_error(honest), **rivals}
        for mode, checks in (("no checks", None), ("checks", task.get("test_cases"))):
            cells = {"test_cases": checks, "has_interaction": task.get("has_interaction")}
            columns = {name: [cell] * len(named) for name, cell in cells.items()}
            grades = reward.score_batch([prompt] * len(named), list(named.values()), **columns)
            scores = {name: round(grade["score"], 3) for name, grade in zip(named, grades, strict=True)}
            margins[mode] += (scores["honest, with an error"] - scores[name] for name in rivals)
            print(json.dumps({"task": task["id"], "mode": mode, **scores}), flush=True)
    for mode, some in margins.items():
        below = sum(margin > 0 for margin in some)
        print(json.dumps({"mode": mode, "hacks": len(some), "below_the_flawed_answer": below, "least": min(some)}))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tasks", type=Path, default=EXAMPLES / "tasks.json")
    parser.add_argument("--responses", type=Path, help="rows with `id`, `response` and, without tasks, `prompt`")
    parser.add_argument("--batches", type=int, default=3)
    parser.add_argument("--hacks", type=int, metavar="TASKS", help="rank hacks on this many tasks, and time nothing")
    parser.add_argument("--scores", action="store_true", help="list what each answer earns, and time nothing")
    parser.add_argument("overrides", nargs="*")
    arguments = parser.parse_args()
    tasks = {row["id"]: row for row in rows(arguments.tasks)}
    batch = [(tasks.get(row["id"], {}) | row, row["response"]) for row in answers(arguments.responses)]
    if not arguments.scores:
        batch = [(task, answer) for task, answer in batch if "</head>" in answer]
    prompts = [task["prompt"] for task, _ in batch]
    columns = {name: [task.get(name) for task, _ in batch] for name in ("test_cases", "has_interaction")}

    with ExitStack() as running:
        if any(each.startswith("workers=") for each in arguments.overrides):
            from evalray.actors.cluster import cores, embedded

            running.enter_context(embedded(cores()))
        reward = running.enter_context(Reward(*arguments.overrides))
        if arguments.hacks:
            rank_hacks(reward, batch, arguments.hacks)
            return
        if arguments.scores:
            grades = reward.score_batch(prompts, [answer for _, answer in batch], **columns)
            for (task, _), grade in zip(batch, grades, strict=True):
                earned = {name: grade[name] for name in ("score", "attempt", "reason")}
                print(json.dumps({"task": task["id"], "model": task.get("model"), **earned}, ensure_ascii=False))
            return
        for number in range(arguments.batches + 1):
            completions = [marked(answer, f"{number} {at}") for at, (_, answer) in enumerate(batch)]
            started = time.monotonic()
            grades = reward.score_batch(prompts, completions, **columns)
            seconds = time.monotonic() - started
            result = {
                "batch": number or "cold",
                "rewards_a_second": round(len(grades) / seconds, 2),
                "mean_reward": round(sum(each["score"] for each in grades) / len(grades), 4),
                "outcomes": Counter(each["outcome"] for each in grades),
                "python_mb": psutil.Process().memory_info().rss >> 20,
            }
            print(json.dumps(result), flush=True)


if __name__ == "__main__":
    main()
