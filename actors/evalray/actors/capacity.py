"""How many workers go on each node, and how many samples each takes on. Pure logic."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping

from evalray.pipeline.config import Config
from evalray.pipeline.plan import QueueName


def spread(cores: Mapping[str, int], workers: int) -> Counter[str]:
    """Workers by node, in proportion to their cores. Every node gets one before any gets two."""
    placed: Counter[str] = Counter()
    for _ in range(workers if cores else 0):
        placed[min(cores, key=lambda node: placed[node] / cores[node])] += 1
    return placed


def queue_capacity(config: Config, queues: Iterable[QueueName], workers: int) -> dict[QueueName, int]:
    """Enough to keep the browsers and a worker's share of each model that the queue calls busy, and no more.

    Each queue has a capacity of its own, so that the samples of a slow model cannot use it all.
    """

    def share(name: str) -> int:
        return math.ceil(config.endpoint(name).concurrency / workers)

    return {queue: config.browser.per_worker + sum(map(share, config.called_for(queue))) for queue in queues}
