"""One sample through its recipe. Whatever is in the result cache is not done again."""

import asyncio
import contextlib
import time
import traceback
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from evalray.assets import Assets
from evalray.assets.cache import Cache
from evalray.browser.pool import BrowserPool
from evalray.core.attempts import Attempt
from evalray.core.code import rules_version
from evalray.core.keys import content_key
from evalray.core.outcomes import HarnessFault, Outcome, Unscorable, UsageError
from evalray.core.record import Record, well_formed
from evalray.core.repairs import RepairRow, RoundRow
from evalray.core.samples import App, ModelCall, Sample
from evalray.core.tables import TableRow
from evalray.core.tasks import Task
from evalray.models import Cached, Gate, ModelFault, Models
from evalray.models.limits import BUDGET_SPENT
from evalray.pipeline.config import Config
from evalray.pipeline.identity import page_identity
from evalray.pipeline.node_checks import WebGLCheck
from evalray.pipeline.plan import id_of
from evalray.pipeline.result_cache import ResultCache
from evalray.stages.explore import Activity
from evalray.stages.explore.explorer import Exploration, Explorer
from evalray.stages.generate.command import answer_by_command
from evalray.storage.backend import StoreError

_R = TypeVar("_R", bound=Record)


@dataclass(frozen=True)
class Result:
    sample: Sample
    rubric: str | None
    attempt: Attempt
    browser: str | None = None
    calls: Sequence[ModelCall] = ()
    rows: Sequence[TableRow] = ()
    seconds: float = 0

    @property
    def outcome(self) -> Outcome:
        return self.attempt.outcome


class _Explored(Exploration):
    served: str  # the fingerprint of the libraries that the page was given


class _Context:
    def __init__(self, evaluation: "Evaluation", models: Models) -> None:
        self._evaluation, self._results = evaluation, evaluation.memory
        self.models, self.assets = models, evaluation.assets
        self.cached: Cached = models.cached
        self.rows: list[TableRow] = []
        self.partial = Attempt(outcome=Outcome.HARNESS_FAULT)

    async def explore(self, app: App, task: Task, activities: Sequence[Activity]) -> Exploration:
        evaluation = self._evaluation
        made: list[_Explored] = []

        async def explore() -> _Explored:
            if evaluation.webgl_check:
                await evaluation.webgl_check(evaluation.pool, self.assets)
            models = self.models.apart()
            exploration, blobs = await Explorer(activities, evaluation.pool, self.assets)(app, task, models)
            for name, blob in blobs.items():
                self._results.keep_evidence(name, blob)
            served = await self.assets.fingerprint(app, exploration.trace.requests)
            made.append(_Explored(**dict(exploration) | {"calls": models.calls}, served=served))
            return made[0]

        parts = [part for activity in activities for part in activity.parts()]
        roles = [role for part in parts for role in (*part.roles, *filter(self.models.has, part.optional_roles))]
        called = [self.models.role(role).identity for role in roles]
        called += [self.models.named(name).identity for part in parts for name in part.named_models]
        done = [(activity.identity, activity.reads(task)) for activity in activities]
        inputs: object = evaluation.page_identity, done, called, app
        while True:  # which libraries a page loads is known only afterwards, so each change of them leads to a new key
            exploration = await self.cached("explore", inputs, _Explored, explore)
            if made or (served := await self.assets.fingerprint(app, exploration.trace.requests)) == exploration.served:
                break
            inputs = inputs, served
        self.models.calls.update(exploration.calls)
        if self.models.chats:  # a judge may look at the evidence, and must not hold up the event loop for it
            await self._results.recall(name for step in exploration.trace.steps for name in (step.screenshot, step.dom))
        return exploration

    def evidence(self, name: str) -> bytes:
        return self._results.evidence(name)

    def save_file(self, data: bytes) -> str:
        return self._results.keep_file(data)

    def add_row(self, row: TableRow) -> None:
        if type(row) not in self._evaluation.row_types:
            raise UsageError(f"No stage declares the table of this row. Add `tables = ({type(row).__name__},)` to one.")
        self.rows.append(row)


class Evaluation:
    def __init__(
        self,
        config: Config,
        memory: ResultCache,
        *,
        gate: Gate | None = None,
        webgl_check: WebGLCheck | None = None,
        cache: Cache | None = None,
    ) -> None:
        self.pool = BrowserPool(config.browser)
        self.memory = memory
        self._config = config
        self._gate = gate
        self.webgl_check = webgl_check
        self._chats = config.chats(gate)
        self.assets = Assets(config.assets, cache)
        self.page_identity = page_identity(config, self.pool.executable.identity)
        self.row_types = {RoundRow, RepairRow, *(row for stage in config.recipe.parts() for row in stage.tables)}

    def context(self, sample: Sample) -> _Context:
        return _Context(self, Models(self._chats, self._config.role_models, self._cached, id_of(sample)))

    async def _cached(
        self,
        stage: str,
        inputs: object,
        kind: type[_R],
        run: Callable[[], Awaitable[_R]],
        *,
        paid: bool = False,
        agreed: bool = False,
    ) -> _R:
        """Workers take turns at what they must agree on, so that only the first pays for it."""
        if stage != "call":  # a model's answer outlives our code, and nothing else does
            inputs = rules_version(), inputs
        turn = self._gate.acquire("lock", content_key(stage, inputs)) if agreed and self._gate else None
        async with turn or contextlib.nullcontext():
            return await self.memory.cached(stage, inputs, kind, run, paid=paid, agreed=agreed)

    async def preflight(self, name: str) -> None:
        with contextlib.suppress(ModelFault):  # the budget is spent already
            await self._chats[name].preflight()

    async def __call__(self, sample: Sample) -> Result:
        started, context, rubric = time.monotonic(), self.context(sample), self._config.rubric(sample.task)
        recipe = self._config.recipe
        try:
            if rubric is None and sample.task.spec and not sample.task.checks:
                raise Unscorable(Outcome.UNSUPPORTED, "no test in its task's Playwright file can pass on any page")
            if rubric is None:
                raise Unscorable(Outcome.UNSUPPORTED, f"recipe {recipe.name} needs a task with {recipe.judge.needs}")
            if not sample.answer and (line := self._config.commands.get(sample.model)):
                answer = await answer_by_command(line, self._config.command_seconds, sample, context.cached)
                attempt = await recipe(sample.model_copy(update={"answer": answer}), context)
            else:
                attempt = await recipe(sample, context)
            if attempt.verdict:
                for row in attempt.verdict.rows:
                    context.add_row(row)
        except Unscorable as end:
            attempt = Attempt(outcome=end.outcome, reason=well_formed(end.reason), answer=sample.answer)
        except StoreError:
            raise  # no other sample would fare better, and each might pay for an answer that cannot be kept
        except (HarnessFault, UsageError) as fault:
            attempt = context.partial.model_copy(update={"reason": well_formed(str(fault))})
            if BUDGET_SPENT in str(fault):  # by its words, which survive a stage that wraps the fault in its own
                attempt = attempt.model_copy(update={"outcome": Outcome.PENDING, "reason": BUDGET_SPENT})
        except Exception:  # noqa: BLE001 - a bug of ours is shown as ours, and the other samples go on
            attempt = Attempt(outcome=Outcome.HARNESS_FAULT, reason=well_formed(traceback.format_exc(limit=-4)))
        given = attempt.answer.files if attempt.answer and attempt.outcome is Outcome.BUILD_FAILED else {}
        for body in (*attempt.app.files.values(), *attempt.app.sources.values()) if attempt.app else given.values():
            context.save_file(body)
        browser = self.pool.executable.identity if attempt.trace else None
        calls = [call for calls in context.models.calls.values() for call in calls]
        return Result(sample, rubric, attempt, browser, calls, context.rows, time.monotonic() - started)

    async def close(self) -> None:
        await self.pool.close()
        await asyncio.gather(*(chat.close() for chat in self._chats.values()))
