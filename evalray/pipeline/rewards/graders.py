"""One try at grading one sample, in this process."""

from typing import Protocol

from evalray.core.samples import Sample
from evalray.models.gate import LocalGate
from evalray.pipeline.config import Config
from evalray.pipeline.evaluation import Evaluation
from evalray.pipeline.result_cache import MemoryCache
from evalray.pipeline.rewards.scales import Grade, Scale


class Grader(Protocol):
    async def grade(self, sample: Sample) -> Grade:
        """Raises `HarnessFault` where the fault is not the answer's."""

    async def close(self) -> None: ...


class LocalGrader:
    def __init__(self, config: Config, scale: Scale) -> None:
        self._scale = scale
        self._gate = LocalGate(config.limits())
        self._evaluate = Evaluation(config, MemoryCache(), gate=self._gate)

    async def grade(self, sample: Sample) -> Grade:
        self._gate.resume()  # a stop ends the tries that are under way, and no later one
        return await self._scale.grade(sample, self._evaluate)

    async def close(self) -> None:
        await self._evaluate.close()
