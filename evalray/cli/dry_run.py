"""`evalray run --dry-run`: what a run understands of its input. It writes nothing and contacts nothing."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from itertools import islice
from pathlib import Path

from evalray.cli.output import print_table, printable
from evalray.core.outcomes import HarnessFault, Unscorable
from evalray.core.samples import App, Sample
from evalray.formats.tasks import task_layouts
from evalray.pipeline.config import Config
from evalray.pipeline.overrides import load_config
from evalray.pipeline.plan import FilePlan
from evalray.pipeline.sweeps import expand
from evalray.stages.build.servers.plan import plan_server
from evalray.stages.extract import find_app, is_under_reasoning, require_intact
from evalray.stages.recipe import Recipe

_MOST_NAMES = 5
_MOST_ANSWERS = 20  # that are searched for an app
_LINES, _WIDTH = 12, 120


def command(overrides: list[str], multirun: bool = False) -> int:
    runs = expand(overrides) if multirun else [overrides]
    for number, each in enumerate(runs, 1):
        if multirun:
            print(f"Run {number} of {len(runs)}")
        _describe(load_config(each))
    print("This was a dry run: nothing was written, and no model was called.")
    return 0


def _describe(config: Config) -> None:
    plan = FilePlan(config)
    config.require_roles()
    if config.tasks and type(config.recipe).tasks is Recipe.tasks:
        _print_layouts("Tasks", task_layouts(config.tasks, config.columns))
    _print_layouts("Responses", plan.layouts)
    print(printable(f"Recipe {config.recipe.name}. Tasks ({len(plan.tasks)}): {_some(list(plan.tasks))}"))
    for note in plan.notes:
        print(printable(note))
    print()
    _print_models(config, plan)
    print()
    for sample in islice(plan.queues().get(None, ()), _MOST_ANSWERS):
        if _print_app(sample):
            break
    if config.models and plan.tasks:
        task = next(iter(plan.tasks.values()))
        print(printable(f"The first prompt, of {task.id}:"))
        _print_start(task.prompt or "")
    print()


def _print_layouts(title: str, layouts: Mapping[Path, str]) -> None:
    files: dict[str, list[str]] = defaultdict(list)
    for path, layout in layouts.items():
        files[layout].append(str(path))
    for layout, names in files.items():
        print(printable(f"{title} in {_some(names)}: {layout}"))


def _print_models(config: Config, plan: FilePlan) -> None:
    samples = Counter(model for model, _, _ in plan.ids)
    tasks = Counter(model for model, _ in {each[:2] for each in plan.ids})
    errors = Counter(model for model, _, _ in plan.failed.intersection(plan.ids))
    rows = [
        [model, tasks[model], *((0, 0, count) if model in config.models else (count - errors[model], errors[model], 0))]
        for model, count in samples.items()
    ]
    print_table(["model", "tasks", "answers", "server errors", "to generate"], rows)


def _print_app(sample: Sample) -> bool:
    """False if the answer holds none."""
    assert sample.answer
    name = f"{sample.model}, {sample.task.id}, sample {sample.index}"
    try:
        require_intact(sample.answer)
        app = plan_server(sample.answer, None, None) or find_app(sample.answer)
    except (Unscorable, HarnessFault) as fault:
        print(printable(f"No {'app from' if isinstance(fault, Unscorable) else 'score for'} {name}: {fault}"))
        return False
    marks = ["a project to build"] * (not isinstance(app, App)) + ["cut off"] * app.cut_off
    marks += ["filed under reasoning"] * is_under_reasoning(sample.answer)
    print(printable(f"The first app, from {name}: {_some(list(app.files))}{''.join(f'; {mark}' for mark in marks)}"))
    if isinstance(app, App):
        _print_start(app.files.get(app.entry, b"").decode(errors="replace"))
    return True


def _print_start(text: str) -> None:
    lines = text.strip().split("\n", _LINES)
    for line in lines[:_LINES] + ["…"] * (len(lines) > _LINES):
        print(f"  {printable(line[:_WIDTH].rstrip().expandtabs(2))}{'…' * (len(line) > _WIDTH)}")


def _some(names: list[str]) -> str:
    more = f" and {len(names) - _MOST_NAMES} more" if len(names) > _MOST_NAMES else ""
    return ", ".join(names[:_MOST_NAMES]) + more
