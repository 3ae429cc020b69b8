from dataclasses import dataclass

import pytest

from evalray.core.samples import Answer, Sample
from evalray.core.tasks import Task
from evalray.formats.checks import parse_checks
from evalray.pipeline.evaluation import Evaluation, Result
from evalray.pipeline.overrides import load_config
from evalray.pipeline.result_cache import MemoryCache
from support.model_server import ModelServer, in_turn
from support.repairs import CHECKS, QUICK


@dataclass
class Repaired:
    result: Result
    requests: list

    @property
    def rounds(self):
        return [each for each in self.result.rows if each.table == "rounds"]

    @property
    def ending(self):
        assert self.result.outcome.final, self.result.attempt.reason
        [row] = [each for each in self.result.rows if each.table == "repairs"]
        return row

    def column(self, name):
        """Without round 0."""
        assert self.ending
        return [getattr(each, name) for each in self.rounds[1:]]


@pytest.fixture(scope="session")
def memory():
    """Shared, so that an app which many tests use is explored once."""
    return MemoryCache()


@pytest.fixture
def repair(pool, memory, request):
    """`await repair(first, *replies, **settings of the loop)`, with one candidate a round unless told otherwise.

    Within a test, a request that was made before gets its stored reply, unless `sample` differs.
    """

    async def repair(
        first,
        *replies,
        checks=CHECKS,
        prompt="Four counters.",
        overrides=(),
        script=None,
        sample="",
        pool=pool,
        **settings,
    ):
        loop = [
            f"recipe.repair.{name}={value}" for name, value in ({"candidates": 1, "held_out": 0} | settings).items()
        ]
        answer = Answer(files=first) if isinstance(first, dict) else Answer(text=first)
        task = Task(id="task", prompt=prompt, checks=parse_checks(checks))
        planned = Sample(model=request.node.nodeid + sample, task=task, answer=answer)
        with ModelServer(script or in_turn(*replies)) as server:
            served = (f"endpoints.default.base_url={server.url}", "endpoints.default.retries=0")
            evaluate = Evaluation(
                load_config([*QUICK, *served, "endpoints.default.parameters.max_tokens=9000", *loop, *overrides]),
                memory,
            )
            own, evaluate.pool = evaluate.pool, pool
            result = await evaluate(planned)
            evaluate.pool = own
            await evaluate.close()
        return Repaired(result, server.requests)

    return repair
