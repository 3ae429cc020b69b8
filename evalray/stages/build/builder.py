"""Find the app in an answer, and build it if it needs that."""

import asyncio
import weakref

from pydantic import Field

from evalray.assets import Assets
from evalray.assets.asset import NotFound, Unavailable
from evalray.assets.trees import Tree
from evalray.core.outcomes import Outcome, Unscorable
from evalray.core.samples import Answer, App
from evalray.core.stages import Stage
from evalray.sandbox.runtime import node
from evalray.stages.build import template
from evalray.stages.build.plan import BuildPlan, plan
from evalray.stages.build.run import Build, BuildLimits, run_build
from evalray.stages.context import SampleContext
from evalray.stages.extract import find_app

# An actor has one event loop.
_SLOTS: weakref.WeakKeyDictionary[asyncio.AbstractEventLoop, asyncio.Semaphore] = weakref.WeakKeyDictionary()


class Builder(Stage):
    sandbox: bool = True  # false runs a project's build and server as the user, with their network and files
    seconds: float = Field(300, gt=0)  # of CPU time, or of doing nothing
    memory_mb: int = Field(4096, ge=128)
    at_once: int = Field(1, ge=1)  # builds on each worker

    @property
    def identity(self) -> object:
        return self.kinds, self.model_dump(exclude={"at_once"})

    async def __call__(self, answer: Answer, context: SampleContext) -> App:
        """Raises `Unscorable` with `no_app`, `build_failed` or `unsupported`."""
        found = find_app(answer)
        if isinstance(found, App):
            return found
        planned = plan(found, answer.text)
        tree = await _install(planned, context.assets)

        async def build() -> Build:
            async with _SLOTS.setdefault(asyncio.get_running_loop(), asyncio.Semaphore(self.at_once)):
                return await run_build(planned, tree, BuildLimits(self.sandbox, self.seconds, self.memory_mb))

        tools = (await asyncio.to_thread(node)).version, tree.key
        built = await context.cached("build", (self.identity, tools, planned), Build, build)
        if built.app is None:
            raise Unscorable(built.outcome, built.log)
        return built.app.model_copy(update={"cut_off": found.cut_off})

    async def prepare(self, answer: Answer, assets: Assets) -> tuple[App, dict[str, str]]:
        """Install the answer's packages without building it. Returns its files and those packages."""
        found = find_app(answer)
        if isinstance(found, App):
            return found, {}
        planned = plan(found, answer.text)
        await _install(planned, assets)
        return App(files=planned.sources), planned.packages

    async def prepare_templates(self, assets: Assets) -> None:
        await asyncio.gather(*(assets.install(template.versions()[kind]) for kind in ("react", "vue")))


async def _install(planned: BuildPlan, assets: Assets) -> Tree:
    try:
        return await assets.tree(planned.packages, planned.pins)
    except NotFound as missing:
        raise Unscorable(Outcome.BUILD_FAILED, str(missing)) from None
    except Unavailable as missing:
        raise Unscorable(Outcome.UNSUPPORTED, str(missing)) from None
