"""Fill the asset cache for a run that will have no registry."""

import asyncio
import contextlib
from collections.abc import Iterator
from typing import Protocol, runtime_checkable

from evalray.assets import Assets
from evalray.browser import selector_engine, spec_runner
from evalray.core.outcomes import Unscorable
from evalray.core.samples import Answer
from evalray.core.tasks import Task
from evalray.pipeline.config import Config
from evalray.pipeline.plan import FilePlan
from evalray.stages.explore import Activity

_AT_ONCE = 4


@runtime_checkable
class _HasTools(Protocol):
    """Any stage of a recipe may be one."""

    async def warm(self, assets: Assets) -> None: ...


def _answers(config: Config) -> Iterator[tuple[Task, Answer]]:
    """Answers that are still to be generated cannot be looked at, so they add nothing."""
    samples = FilePlan(config.model_copy(update={"tests": None})).samples() if config.responses else ()
    return ((sample.task, sample.answer) for sample in samples if sample.answer)


async def warm_cache(config: Config, assets: Assets | None = None) -> dict[str, str]:
    """Returns where each address is answered from. A project's dependency, as "name@range", is "installed"."""
    assets, recipe = assets or Assets(config.assets), config.recipe
    sources: dict[str, str] = {}
    await selector_engine.source(assets)
    if config.tests:
        await spec_runner.install(assets)
        sources |= {f"{name}@{release}": "installed" for name, release in spec_runner.PACKAGES.items()}
    for stage in recipe.parts():
        if isinstance(stage, _HasTools):
            await stage.warm(assets)
        for package, version, path in stage.tools() if isinstance(stage, Activity) else ():
            await assets.tool(package, version, path)
            sources[f"{package}@{version}/{path}"] = "package"
    if config.models or recipe.repair:
        await recipe.build.prepare_templates(assets)

    async def work(answers: Iterator[tuple[Task, Answer]]) -> None:
        for task, answer in answers:
            with contextlib.suppress(Unscorable):
                app, packages = await recipe.build.for_task(task).prepare(answer, assets)
                sources.update({f"{name}@{wanted}": "installed" for name, wanted in packages.items()})
                sources.update({url: asset.source for url, asset in await assets.prefetch(app)})

    answers = _answers(config)
    await asyncio.gather(*(work(answers) for _ in range(_AT_ONCE)))
    return dict(sorted(sources.items()))
