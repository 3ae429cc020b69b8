"""Gives each task the tests of its Playwright file, as checks."""

import asyncio
import textwrap
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor

from evalray.assets import Assets
from evalray.browser.pool import BrowserPool
from evalray.browser.selector_engine import RELEASE
from evalray.browser.spec_runner import Listed, ListedTest, Message, RunnerStopped, SpecRunner
from evalray.core.checks import Check, SpecFile, SpecTest
from evalray.core.outcomes import HarnessFault, UsageError
from evalray.core.resources import resource
from evalray.core.samples import App
from evalray.core.tasks import Task
from evalray.formats.specs import SpecFolder
from evalray.models import Models
from evalray.pipeline.config import Config
from evalray.stages.explore import Explorer, ScriptedChecks

_MAX_TESTS = 1000  # in a file
_MAX_SOURCE = 4000
_LOAD_SECONDS = 20
_MEMORY_MB = 2048
_NAMED = 10


class SpecSource:
    """The folder that `tests=` names. Each file is loaded once, in the sandbox, to learn its tests."""

    def __init__(self, config: Config) -> None:
        if not any(isinstance(activity, ScriptedChecks) for activity in config.recipe.activities):
            raise UsageError(
                f"Recipe {config.recipe.name} runs no checks, so tests= would not count. Use recipe=checks."
            )
        self._config = config
        self._folder = SpecFolder(config.tests or "")
        self._read: dict[str, tuple[SpecFile, tuple[Check, ...]]] = {}

    def read(self, task_ids: Iterable[str]) -> None:
        if fresh := [name for name in dict.fromkeys(task_ids) if name in self._folder.specs and name not in self._read]:
            with ThreadPoolExecutor(1) as thread:  # the caller's own thread may run an event loop
                try:
                    thread.submit(asyncio.run, self._list(fresh)).result()
                except HarnessFault as fault:
                    raise UsageError(f"tests={self._config.tests} cannot be run: {fault}") from fault

    def with_tests(self, task: Task) -> Task:
        self.read([task.id])
        if task.id not in self._read:
            return task
        spec, checks = self._read[task.id]
        return task.model_copy(update={"spec": spec, "checks": (*task.checks, *checks)})

    def notes(self, task_ids: Sequence[str]) -> Iterator[str]:
        lacking = [name for name in task_ids if name not in self._read]
        if len(lacking) == len(task_ids):
            example = next(iter(self._folder.specs.values()))
            raise UsageError(
                f"No file in tests={self._config.tests} is named after a task. It has {example}, "
                f"and the task {lacking[0]!r} needs {lacking[0]}.spec.js."
            )
        if lacking:
            yield f"{len(lacking)} of {len(task_ids)} tasks have no file in tests=, such as {lacking[0]!r}."
        if unusable := [spec for spec, checks in self._read.values() if not checks]:
            yield f"{len(unusable)} test files give no verdict on any page:"
            for spec in unusable[:_NAMED]:
                yield "  {}: {}".format(*next(iter(spec.faults.items())))

    async def _list(self, task_ids: Sequence[str]) -> None:
        runner, assets = SpecRunner(seconds=_LOAD_SECONDS, memory_mb=_MEMORY_MB), Assets(self._config.assets)
        try:
            for name in task_ids:
                confined = self._config.recipe.build.sandbox
                spec = SpecFile(path=self._folder.specs[name], files=self._folder.files(name), sandbox=confined)
                await runner.start(assets, confined=confined, use={})
                self._read[name] = _as_checks(spec, await _listed(runner, spec))
        finally:
            await runner.close()


def with_specs(config: Config, tasks: Mapping[str, Task], notes: list[str]) -> Iterator[Task]:
    """Each task, with its tests. What the user should know of them is added to `notes`."""
    source, names = SpecSource(config), list(tasks)
    source.read(names)
    notes += source.notes(names)
    return (source.with_tests(tasks[name]) for name in names)


async def examine_runner(config: Config) -> str:
    """Installs the runner, and has it pass a test of ours in the sandbox."""
    files, pool = SpecFolder(config.tests or "").specs, BrowserPool(config.browser)
    source = resource(__name__, "health.spec.js").encode()
    spec = SpecFile(path="health.spec.js", files={"health.spec.js": source}, sandbox=config.recipe.build.sandbox)
    task = Task(id="health", spec=spec, checks=(Check(id="health", test=SpecTest(titles=("health",))),))
    try:
        explore = Explorer([ScriptedChecks()], pool, Assets(config.assets))
        seen, _ = await explore(App(files={"index.html": b"<button>Press</button>"}), task, Models())
    finally:
        await pool.close()
    if not any(check.passed for check in seen.trace.checks):
        said = [seen.reason, *(check.found for check in seen.trace.checks), *(line.text for line in seen.trace.logs)]
        raise HarnessFault(f"a test that must pass did not: {next(filter(None, said), '')}")
    return f"{RELEASE} runs a test; tests= has {len(files)} files"


async def _listed(runner: SpecRunner, spec: SpecFile) -> Listed:
    heard: list[Listed] = []

    def hear(message: Message) -> None:
        if isinstance(message, Listed):
            heard.append(message)

    try:
        await runner.job({"kind": "list", **spec.packed()}, hear)
    except RunnerStopped as stop:
        return Listed(kind="listed", error=str(stop) if stop.cause == "test" else "it passes a limit as it loads")
    return heard[0] if heard else Listed(kind="listed")


def _file_fault(listed: Listed) -> str | None:
    if listed.error:
        return " ".join(listed.error.split())[:300]
    if not listed.tests:
        return "it has no tests"
    if len(listed.tests) > _MAX_TESTS:
        return f"it has more than {_MAX_TESTS:,} tests"
    [(titles, count)] = Counter(test.titles for test in listed.tests).most_common(1)
    return f"{count} of its tests have the title {titles[-1]!r}" if count > 1 else None


def _as_checks(spec: SpecFile, listed: Listed) -> tuple[SpecFile, tuple[Check, ...]]:
    if fault := _file_fault(listed):
        return spec.model_copy(update={"faults": {spec.path: fault}}), ()
    tests = {" › ".join([spec.path, *test.titles]): test for test in listed.tests}  # noqa: RUF001 - as Playwright's
    checks = tuple(
        Check(id=name, name=test.titles[-1], test=SpecTest(titles=test.titles, source=_source(spec, test, listed)))
        for name, test in tests.items()
        if not test.fault
    )
    return spec.model_copy(update={"faults": {name: test.fault for name, test in tests.items() if test.fault}}), checks


def _source(spec: SpecFile, test: ListedTest, listed: Listed) -> str:
    """From its first line to the next test's."""
    if not test.line:
        return ""
    end = min((other.line - 1 for other in listed.tests if other.line and other.line > test.line), default=None)
    return textwrap.dedent("\n".join(spec.lines[test.line - 1 : end])).strip()[:_MAX_SOURCE]
