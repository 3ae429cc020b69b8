"""One sample through its stages. A stage whose result is in the store under its key is not run again."""

import asyncio
import time
import traceback
from collections import Counter
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import TypeVar

from evalray.browser import assets
from evalray.browser.pool import BrowserPool
from evalray.core.keys import content_key, digest
from evalray.core.outcomes import HarnessFault, Outcome, Unscorable, UsageError
from evalray.core.record import Record, well_formed
from evalray.core.samples import Answer, App, Sample
from evalray.core.tasks import Task
from evalray.core.traces import Trace, Verdict
from evalray.pipeline.config import Config
from evalray.stages.explore import explorer
from evalray.stages.explore.explorer import Exploration, Explorer
from evalray.stages.generate.extract import extract_app
from evalray.storage.packs import Packs
from evalray.storage.store import Store

_R = TypeVar("_R", bound=Record)
_JPEG = b"\xff\xd8"


@dataclass
class Result:
    """What is known of a sample. It fills up stage by stage, so a failure keeps what came before it."""

    sample: Sample
    rubric: str | None
    outcome: Outcome = Outcome.PENDING
    reason: str | None = None
    answer: Answer | None = None
    app: App | None = None
    browser: str | None = None
    trace: Trace | None = None
    verdict: Verdict | None = None
    seconds: float = 0

    @property
    def score(self) -> float | None:
        return self.verdict.score if self.verdict else 0.0 if self.outcome.blames_app else None


def page_identity(config: Config, browser: str) -> object:
    """All that decides how an app behaves, apart from the app."""
    activities = [each.identity for each in config.recipe.explore.values()]
    return (
        explorer.VERSION,
        assets.VERSION,
        config.assets.fetch_from_cdn,
        browser,
        config.browser.identity,
        activities,
    )


class Evaluation:
    def __init__(self, config: Config, store: Store, *, shares: int = 1) -> None:
        self.pool = BrowserPool(config.browser)
        self.busy: Counter[str] = Counter()  # samples in each stage
        self._config = config
        self._chats = config.chats(shares)
        self._explorer = Explorer(list(config.recipe.explore.values()), self.pool, assets.Assets(config.assets))
        self._stages = Packs(store.root / "stages")
        self._blobs = Packs(store.root / "blobs")
        self._apps = Packs(store.root / "apps")  # apart, because a page can equal its own DOM byte for byte
        self._running: dict[str, asyncio.Event] = {}

    async def __call__(self, sample: Sample) -> Result:
        started = time.monotonic()
        result = Result(sample, self._config.recipe.judge.rubric(sample.task, has_model=bool(self._config.judge)))
        try:
            await self._fill(result)
            result.outcome = Outcome.SCORED
        except Unscorable as end:
            result.outcome, result.reason = end.outcome, well_formed(end.reason)
        except (HarnessFault, UsageError) as fault:
            result.outcome, result.reason = Outcome.HARNESS_FAULT, well_formed(str(fault))
        except Exception:  # noqa: BLE001 - a bug of ours is shown as ours, and the other samples go on
            result.outcome, result.reason = Outcome.HARNESS_FAULT, well_formed(traceback.format_exc(limit=-4))
        result.seconds = time.monotonic() - started
        return result

    async def _fill(self, result: Result) -> None:
        sample = result.sample
        result.answer = sample.answer
        if result.rubric is None:
            raise Unscorable(Outcome.UNSUPPORTED, f"recipe {self._config.recipe.name} needs a task with test_cases")
        result.answer = sample.answer or await self._generate(sample)
        result.app = extract_app(result.answer)
        for body in result.app.files.values():
            self._apps.put(digest(body), "file", body)
        exploration = await self._explore(result.app, sample.task)
        result.trace, result.browser = exploration.trace, self.pool.executable.identity
        if exploration.failure:
            raise Unscorable(exploration.failure, exploration.reason or "")
        result.verdict = await self._judge(sample.task, exploration.trace)

    async def _generate(self, sample: Sample) -> Answer:
        generate, chat = self._config.recipe.generate, self._chats[sample.model]
        # Two names or two tasks that send the same request still get an answer each.
        inputs = (
            generate.version,
            generate.messages(sample.task),
            chat.identity,
            sample.model,
            sample.task.id,
        )
        return await self._once(
            "generate", (inputs, sample.index), Answer, lambda: generate(sample.task, chat), paid=True
        )

    async def _explore(self, app: App, task: Task) -> Exploration:
        async def explore() -> Exploration:
            exploration, blobs = await self._explorer(app, task)
            for name, blob in blobs.items():
                self._blobs.put(name, "screenshot" if blob.startswith(_JPEG) else "dom", blob)
            return exploration

        read = [each.reads(task) for each in self._explorer.activities]
        inputs = (page_identity(self._config, self.pool.executable.identity), app, read)
        return await self._once("explore", inputs, Exploration, explore)

    async def _judge(self, task: Task, trace: Trace) -> Verdict:
        judge = self._config.recipe.judge
        chat = self._chats[self._config.judge] if self._config.judge else None
        if chat is None:  # rules alone are quicker than a look-up
            return await judge(task, trace, self._evidence, None)
        inputs = (judge.question, self._config.judge, chat.identity, task, trace)
        verdict = await self._once(
            "judge", inputs, Verdict, lambda: judge(task, trace, self._evidence, chat), paid=True
        )
        return judge.weighed(task, verdict)

    def _evidence(self, name: str) -> bytes:
        if (blob := self._blobs.get(name)) is None:
            self._blobs.refresh()  # another worker may have explored the same app
        if blob is None and (blob := self._blobs.get(name)) is None:
            raise HarnessFault(f"the store's blobs/ folder lacks {name}")
        return blob

    async def _once(
        self,
        stage: str,
        inputs: object,
        kind: type[_R],
        run: Callable[[], Awaitable[_R]],
        *,
        paid: bool = False,
    ) -> _R:
        key = content_key(stage, inputs)
        while twin := self._running.get(key):
            await twin.wait()
        if stored := self._stages.get(key):
            return kind.model_validate_json(stored)
        self._running[key] = asyncio.Event()
        self.busy[stage] += 1
        try:
            value = await run()
            self._stages.put(key, stage, value.model_dump_json().encode())
        finally:
            self.busy[stage] -= 1
            self._running.pop(key).set()
        if paid:
            await asyncio.to_thread(self._stages.save, [key])
        return value

    async def save(self) -> None:
        """Evidence goes first, so that no stored stage cites any that is missing."""
        for packs, keys in [(each, each.unsaved()) for each in (self._apps, self._blobs, self._stages)]:
            await asyncio.to_thread(packs.save, keys)

    def refresh(self) -> None:
        """See the stages that other workers have finished, so that none is paid for twice."""
        self._stages.refresh()

    async def close(self) -> None:
        await self.pool.close()
        await asyncio.gather(*(chat.close() for chat in self._chats.values()))
