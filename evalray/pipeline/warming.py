"""Fill the asset cache for a run that will have no registry."""

import asyncio
import contextlib
from collections.abc import Iterator

from evalray.browser.assets import Assets
from evalray.core.outcomes import Unscorable
from evalray.core.samples import App
from evalray.pipeline.config import Config
from evalray.pipeline.plan import FilePlan
from evalray.stages.generate.extract import extract_app

_AT_ONCE = 4


def _apps(config: Config) -> Iterator[App]:
    """Answers that are still to be generated cannot be looked at, so they add nothing."""
    for sample in FilePlan(config).samples() if config.responses else ():
        if sample.answer:
            with contextlib.suppress(Unscorable):
                yield extract_app(sample.answer)


async def warm_cache(config: Config) -> dict[str, str]:
    assets = Assets(config.assets)
    sources: dict[str, str] = {}
    for activity in config.recipe.explore.values():
        for package, version, path in activity.tools():
            await assets.tool(package, version, path)
            sources[f"{package}@{version}/{path}"] = "package"

    async def work(apps: Iterator[App]) -> None:
        for app in apps:
            sources.update({url: asset.source for url, asset in await assets.prefetch(app)})

    apps = _apps(config)
    await asyncio.gather(*(work(apps) for _ in range(_AT_ONCE)))
    return dict(sorted(sources.items()))
