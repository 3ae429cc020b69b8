"""A batch of samples over the graders: the deadline, the retries, and what becomes of a fault."""

import asyncio
import logging
from collections.abc import Sequence

from evalray.core.backoff import backoff
from evalray.core.outcomes import HarnessFault
from evalray.core.samples import Sample
from evalray.pipeline.config import Config
from evalray.pipeline.rewards.graders import Grader
from evalray.pipeline.rewards.scales import Grade, Scale
from evalray.pipeline.rewards.settings import RewardSettings
from evalray.pipeline.rewards.trainers import means_by_task

log = logging.getLogger(__name__)

_WAITING_ON_MODELS = 4  # samples to a browser, where they also wait for a model


class Batches:
    """Shared by all of a process's callers. A sample waits for a seat before its deadline starts."""

    def __init__(self, config: Config, settings: RewardSettings, scale: Scale, graders: Sequence[Grader]) -> None:
        self._scale = scale
        self._settings = settings
        self._graders = graders
        self._seats = asyncio.Queue[Grader]()
        # An agent holds its browser while it waits, and a judge does not.
        waits = _WAITING_ON_MODELS if config.called and "agent" not in config.role_models else 1
        for grader in [*graders] * config.browser.per_worker * waits:
            self._seats.put_nowait(grader)

    async def grade(self, samples: Sequence[Sample]) -> list[Grade]:
        tasks = [asyncio.create_task(self._one(sample)) for sample in samples]
        try:
            grades = await asyncio.gather(*tasks)
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)
        means = means_by_task(samples, grades)
        for sample, grade in zip(samples, grades, strict=True):
            if grade["fault"]:
                grade["score"] = self._in_place_of(grade, means.get(sample.task.id))
        return grades

    async def _one(self, sample: Sample) -> Grade:
        settings, tries = self._settings, 0
        while True:
            try:
                return await self._try(sample)
            except HarnessFault as fault:
                reason = str(fault)
            if (tries := tries + 1) > settings.retries:
                break
            await asyncio.sleep(backoff(tries - 1, first=0.25, longest=10))
        told = f"A completion could not be graded in {tries} {'try' if tries == 1 else 'tries'}: {reason}"
        if settings.on_fault == "raise":
            raise HarnessFault(
                f"{told}\nThis is not held against the answer. To go on under TRL, set reward.on_fault=mean."
            )
        log.warning("%s (reward.on_fault=%s)", told, settings.on_fault)
        return self._scale.blank(sample.task) | {"reason": reason}

    async def _try(self, sample: Sample) -> Grade:
        grader = await self._seats.get()
        try:
            async with asyncio.timeout(self._settings.deadline):
                return await grader.grade(sample)
        except TimeoutError:
            raise HarnessFault(f"it took longer than reward.deadline, {self._settings.deadline:g} s") from None
        finally:
            self._seats.put_nowait(grader)

    def _in_place_of(self, failed: Grade, mean: float | None) -> float | None:
        policy = self._settings.on_fault
        if policy != "mean":
            return None if isinstance(policy, str) else policy
        if mean is not None:
            return mean
        raise HarnessFault(f"No completion of a prompt could be graded, so there is no mean: {failed['reason']}")

    async def close(self) -> None:
        await asyncio.gather(*(grader.close() for grader in self._graders))
