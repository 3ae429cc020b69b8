"""Find the app in an answer, and build it if it needs that."""

import asyncio
import weakref
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Self

from pydantic import Field

from evalray.assets import Assets
from evalray.assets.asset import NotFound, Unavailable
from evalray.core.outcomes import Outcome, Unscorable
from evalray.core.samples import Answer, App, Launch
from evalray.core.stages import Stage
from evalray.core.tasks import Task
from evalray.sandbox.installed import Installed, install
from evalray.sandbox.runtime import node
from evalray.stages.build import template
from evalray.stages.build.plan import BuildPlan, plan
from evalray.stages.build.run import Build, BuildLimits, run_build
from evalray.stages.build.servers.hosting import app_at, host, host_built
from evalray.stages.build.servers.plan import ServerPlan, plan_built_server, plan_server
from evalray.stages.context import SampleContext
from evalray.stages.extract import Project, find_app

COMMANDS = ("install_command", "start_command")
# An actor has one event loop.
_SLOTS: weakref.WeakKeyDictionary[asyncio.AbstractEventLoop, asyncio.Semaphore] = weakref.WeakKeyDictionary()


class Builder(Stage):
    sandbox: bool = True  # `false` runs builds, servers and Playwright tests as you, with your network and files
    # A build's CPU time plus its idle time. Waiting for a busy machine does not count.
    seconds: float = Field(300, gt=0)
    memory_mb: int = Field(4096, ge=128)  # for all of a build's processes
    at_once: int = Field(1, ge=1)  # builds on each worker
    # A line for `sh` that prepares a back end, in place of what is recognised. A task's own wins.
    install_command: str | None = None
    start_command: str | None = None  # the same, to start it

    @property
    def identity(self) -> object:
        return self.kinds, self.model_dump(exclude={"at_once"}, exclude_none=True)

    def for_task(self, task: Task) -> Self:
        return self.model_copy(update=given) if (given := commands_of(task)) else self

    async def __call__(self, answer: Answer, context: SampleContext) -> App:
        """Raises `Unscorable` with `no_app`, `build_failed` or `unsupported`."""
        if answer.address:
            return await app_at(answer.address)
        if server := plan_server(answer, self.install_command, self.start_command):
            return _app_of(await self._host(server, answer.text, context), cut_off=server.cut_off)
        found = find_app(answer)
        if isinstance(found, App):
            return found
        planned = plan(found, answer.text)
        if server := plan_built_server(planned):
            return _app_of(await self._build_and_host(planned, server, context), cut_off=found.cut_off)
        return _app_of(await self._build(planned, context), cut_off=found.cut_off)

    async def _build(self, planned: BuildPlan, context: SampleContext, addons: Mapping[str, Path] = {}) -> Build:
        with _whose_fault():
            tree = await context.assets.tree(planned.packages, planned.pins)

        async def build() -> Build:
            async with self._slot():
                return await run_build(planned, tree, BuildLimits(self.sandbox, self.seconds, self.memory_mb), addons)

        tools = (await asyncio.to_thread(node)).version, tree.key
        return await context.cached("build", (self.identity, tools, planned), Build, build)

    async def _host(self, server: ServerPlan, text: str, context: SampleContext) -> Build:
        self._require_sandbox()
        front = await self._build(_front_end(server, text), context) if server.builds_front_end else Build()
        if server.builds_front_end and not front.app:
            return front
        with _whose_fault():
            installed = await install(server.launch, context.assets)
        proxies = front.proxies | {"/api/": front.proxies.get("/api/", "/api/")} if front.app else {}
        launch = self._launch(server.launch, installed).model_copy(update={"proxies": proxies})

        async def start() -> Build:
            async with self._slot():
                return await host(server, launch, installed, front.app)

        return await context.cached("build", (self.identity, server, launch, front.app), Build, start)

    async def _build_and_host(self, planned: BuildPlan, server: ServerPlan, context: SampleContext) -> Build:
        """For a framework whose build makes a server. That build may run the server's code and native packages."""
        self._require_sandbox()
        with _whose_fault():
            installed = await install(server.launch, context.assets)
        with_settings = planned.model_copy(update={"files": server.files})
        built = await self._build(with_settings, context, installed.addons)
        if not (client := built.app) or not client.backend:
            return built
        files = {planned.root + path: data for path, data in client.backend.files.items()}
        launch = self._launch(server.launch, installed)

        async def start() -> Build:
            async with self._slot():
                return await host_built(server.model_copy(update={"files": files}), launch, installed, client)

        return await context.cached("build", (self.identity, server.setup, launch, client), Build, start)

    def _require_sandbox(self) -> None:
        if not self.sandbox:
            reason = "a back end runs only in the sandbox, and recipe.build.sandbox is false"
            raise Unscorable(Outcome.UNSUPPORTED, reason)

    def _launch(self, own: Launch, installed: Installed) -> Launch:
        limits = {"seconds": min(self.seconds, own.seconds), "memory_mb": min(self.memory_mb, own.memory_mb)}
        substitutes = (*own.substitutes, *(installed.wheels.changes if installed.wheels else ()))
        return own.model_copy(update={**limits, "installed": installed.key, "substitutes": substitutes})

    def _slot(self) -> asyncio.Semaphore:
        return _SLOTS.setdefault(asyncio.get_running_loop(), asyncio.Semaphore(self.at_once))

    async def prepare(self, answer: Answer, assets: Assets) -> tuple[App, dict[str, str]]:
        """Install the answer's packages without building it. Returns its files and those packages."""
        with _whose_fault():
            if server := plan_server(answer, self.install_command, self.start_command):
                await install(server.launch, assets)
                if not server.builds_front_end:
                    return App(files=server.files), server.launch.packages
                planned = _front_end(server, answer.text)
            elif isinstance(found := find_app(answer), App):
                return found, {}
            else:
                planned = plan(found, answer.text)
                if server := plan_built_server(planned):
                    await install(server.launch, assets)
            await assets.tree(planned.packages, planned.pins)
        return App(files=planned.sources), planned.packages

    async def prepare_templates(self, assets: Assets) -> None:
        await asyncio.gather(*(assets.install(template.versions()[kind]) for kind in ("react", "vue")))


def commands_of(task: Task) -> dict[str, str]:
    return {name: line for name in COMMANDS if isinstance(line := task.metadata.get(name), str) and line.strip()}


def _front_end(server: ServerPlan, text: str) -> BuildPlan:
    project = Project(files=server.files, cut_off=server.cut_off, needs="its front end needs a build")
    return plan(project, text, has_server=True)


def _app_of(built: Build, *, cut_off: bool) -> App:
    if built.app is None:
        raise Unscorable(built.outcome, built.log)
    return built.app.model_copy(update={"cut_off": cut_off})


@contextmanager
def _whose_fault() -> Iterator[None]:
    """For a package that cannot be installed."""
    try:
        yield
    except NotFound as missing:
        raise Unscorable(Outcome.BUILD_FAILED, str(missing)) from None
    except Unavailable as missing:
        raise Unscorable(Outcome.UNSUPPORTED, str(missing)) from None
