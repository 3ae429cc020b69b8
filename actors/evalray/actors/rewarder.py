"""Grading on the Ray cluster that the trainer has joined."""

import os
from contextlib import suppress
from typing import Any

import ray
from ray.exceptions import RayError, RayTaskError

from evalray.core.outcomes import HarnessFault, UsageError
from evalray.core.samples import Sample
from evalray.models.address import worker_environment
from evalray.pipeline.config import Config
from evalray.pipeline.rewards.graders import LocalGrader
from evalray.pipeline.rewards.scales import Grade, Scale


class _Actor:
    def __init__(self, config: Config, scale: Scale, variables: dict[str, str]) -> None:
        os.environ.update(variables)
        self._settings = config, scale
        self._grader: LocalGrader | None = None

    async def grade(self, sample: Sample) -> Grade:
        # Made here, so that a node without a browser says so, and does not merely die.
        self._grader = self._grader or LocalGrader(*self._settings)
        return await self._grader.grade(sample)


class RemoteGrader:
    """One actor, which is replaced if it dies. Its browsers end with it."""

    def __init__(self, config: Config, scale: Scale) -> None:
        self._config = config
        self._scale = scale
        self._actor: Any = None

    async def grade(self, sample: Sample) -> Grade:
        if not ray.is_initialized():
            raise UsageError("workers= grades on the trainer's Ray. Call ray.init() first, or leave workers out.")
        actor, call = self._actor or self._start(), None
        self._actor = actor
        try:
            call = actor.grade.remote(sample)
            result: Grade = await call
        except RayError as error:
            if isinstance(error, RayTaskError) and isinstance(error.cause, HarnessFault | UsageError):
                raise error.cause from None
            if self._actor is actor:
                await self.close()
            raise HarnessFault(f"a Ray actor failed: {error}") from None
        except BaseException:
            if call is not None:
                ray.cancel(call)
            raise
        return result

    def _start(self) -> Any:
        variables = worker_environment(map(self._config.endpoint, self._config.called))
        # No CPU is reserved: the trainer's placement groups may hold them all.
        actor = ray.remote(_Actor).options(num_cpus=0, scheduling_strategy="SPREAD")
        return actor.remote(self._config, self._scale, variables)

    async def close(self) -> None:
        actor, self._actor = self._actor, None
        if actor is not None and ray.is_initialized():
            with suppress(RayError, ValueError):  # it belonged to a cluster that is gone
                ray.kill(actor)
