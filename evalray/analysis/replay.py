"""A stored sample, used in a browser again with its run's settings and no model."""

import asyncio
import json
from collections.abc import Callable
from contextlib import suppress

from evalray.analysis.story import Row, Story
from evalray.core.checks import Check
from evalray.core.outcomes import UsageError
from evalray.core.samples import Answer, Sample
from evalray.core.tasks import Task
from evalray.pipeline.config import Config
from evalray.pipeline.evaluation import Evaluation
from evalray.pipeline.ledger import Ledger
from evalray.pipeline.overrides import load_config
from evalray.pipeline.plan import Plan
from evalray.pipeline.store_cache import StoreCache
from evalray.stages.build.builder import COMMANDS
from evalray.storage.store import Store

Contents = Callable[[str], bytes | None]  # by digest


def _sample(story: Story, contents: Contents) -> Sample:
    def stored(file: Row) -> bytes:
        if (data := contents(file["digest"])) is None:
            raise UsageError(f"This sample cannot be replayed: the store has lost its file {file['path']!r}.")
        return data

    if reason := story.why_no_replay():
        raise UsageError(f"This sample cannot be replayed: {reason}.")
    said = {name: story.details["answers"][0][name] for name in ("text", "finish_reason")}
    files = {} if said["text"] else {each["path"]: stored(each) for each in story.details["files"]}
    checks = map(Check.model_validate, json.loads(story.task["test_cases"] or "[]"))
    built = story.settings["recipe"].get("build", {})  # a store may name commands, which run only in the sandbox
    task = Task(
        id=story.task["task_id"],
        prompt=story.task["prompt"],
        has_interaction=story.task["has_interaction"],
        checks=tuple(check for check in checks if check.steps),  # the store does not hold Playwright files
        metadata={name: story.task.get(name) or built.get(name) for name in COMMANDS},
    )
    return Sample(
        model=story.sample["model"], task=task, index=story.sample["sample"], answer=Answer(**said, files=files)
    )


def _config(story: Story, *, visible: bool) -> Config:
    """The run's own recipe if it is one of ours and needs no model, and else the default one."""
    settings, recipe = story.settings, story.settings["recipe"]
    browser = settings["browser"] | {"visible": visible, "executable": None, "per_worker": 1}
    kept = {"seed": settings["seed"], "browser": browser, "assets": settings["assets"]}
    with suppress(UsageError):  # a recipe or a stage of the user's own
        usual = load_config([f"recipe={recipe['name']}"]).recipe
        if not any(stage.roles for stage in usual.parts()):
            own = {"explore": {name: recipe["explore"].get(name) for name in usual.explore}, "judge": recipe["judge"]}
            return load_config([f"recipe={usual.name}"], kept | {"recipe": own})
    return load_config([], kept)


def replay(story: Story, contents: Contents, store: Store, *, visible: bool) -> None:
    """Write the sample's new trace to an empty store."""
    sample, config = _sample(story, contents), _config(story, visible=visible)
    ledger = Ledger(store, "replay")

    async def evaluate() -> None:
        evaluation = Evaluation(config, StoreCache(store))
        try:
            result = await evaluation(sample)
            await evaluation.memory.save()
        finally:
            await evaluation.close()
        ledger.record([result])

    with store.writing():
        ledger.begin(config, Plan([sample]))
        asyncio.run(evaluate())
