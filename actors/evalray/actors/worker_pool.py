"""The workers that exist: started where nodes have cores, and retired or replaced as nodes come and go."""

import itertools
import math
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import ray
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from evalray.actors.capacity import spread
from evalray.actors.messages import WorkerConfig, WorkReport
from evalray.actors.worker import Worker
from evalray.core.outcomes import HarnessFault, Outcome, UsageError
from evalray.pipeline.plan import SampleId

_REFRESH_SECONDS = 2
_FAILED_STARTS = 3
_START_SECONDS = 180


@dataclass
class WorkerHandle:
    number: int  # never used again
    node: str
    actor: Any
    call: Any  # the start or the exchange in flight
    due: float  # when it must have been answered
    report: WorkReport | None = None  # the last one; None until it has started
    unsaved: dict[SampleId, Outcome] = field(default_factory=dict)
    stale: bool = False
    retiring: bool = False


class WorkerPool:
    def __init__(self, setup: WorkerConfig, max_workers: int, note: Callable[[str], None]) -> None:
        self.handles: dict[int, WorkerHandle] = {}
        self._setup = setup
        self._max_workers = max_workers
        self._note = note
        self._actor = ray.remote(Worker)
        self._numbers = itertools.count()
        self._hosts: dict[str, str] = {}  # of every node ever seen, in that order
        self._cores: dict[str, int] = {}  # of the living ones
        self._unfit: dict[str, str] = {}
        self._tried: set[str] = set()
        self._failed_starts: Counter[str] = Counter()
        self._refreshed_at = -math.inf
        self._scaled_at = time.monotonic()

    def refresh(self, *, force: bool = False) -> None:
        if not force and time.monotonic() - self._refreshed_at < _REFRESH_SECONDS:
            return
        nodes = [node for node in ray.nodes() if node["Alive"]]  # type: ignore[no-untyped-call]
        self._hosts |= {node["NodeID"]: f"{node['NodeManagerHostname']} ({node['NodeID'][:8]})" for node in nodes}
        cores = {node["NodeID"]: math.ceil(node["Resources"].get("CPU", 0)) for node in nodes}
        if self._refreshed_at > -math.inf:
            for node in self._cores.keys() ^ cores.keys():
                self._note(f"Node {self._hosts[node]} has {'joined' if node in cores else 'left'}.")
        self._cores = {node: cores[node] for node in self._hosts if node in cores}
        self._refreshed_at = time.monotonic()
        self._scale()

    def has_node(self, handle: WorkerHandle) -> bool:
        return handle.node in self._cores

    def _scale(self) -> None:
        fit = {node: cores for node, cores in self._cores.items() if cores and node not in self._unfit}
        if not fit:
            self._wait_for_nodes()
            return
        self._scaled_at = time.monotonic()
        self._tried |= fit.keys()
        places = spread(fit, min(self._setup.config.workers or sum(fit.values()), self._max_workers))
        for handle in self.handles.values():
            places[handle.node] -= 1
            handle.retiring = places[handle.node] < 0
        for node in places.elements():
            # No CPU is reserved, so `workers` may exceed the cores.
            actor = self._actor.options(num_cpus=0, scheduling_strategy=NodeAffinitySchedulingStrategy(node, False))
            worker: Any = actor.remote()
            due = time.monotonic() + max(_START_SECONDS, self._setup.config.cluster.patience)
            handle = WorkerHandle(next(self._numbers), node, worker, worker.start.remote(self._setup), due)
            self.handles[handle.number] = handle

    def _wait_for_nodes(self) -> None:
        """If a fit node has left, another may well take its place."""
        if self._unfit and self._tried <= self._unfit.keys():
            reasons = [f"{self._hosts[node]}: {why}" for node, why in self._unfit.items()]
            raise UsageError("\n".join(["No node is fit for this run.", *reasons]))
        seconds = self._setup.config.cluster.node_wait
        if time.monotonic() - self._scaled_at > seconds:
            raise HarnessFault(
                f"The cluster has had no fit node with a CPU for {seconds:g} s. Add one, then repeat the command."
            )
        self._note(f"The cluster has no fit node with a CPU. Waiting up to {seconds:g} s for one.")

    def kill(self, handle: WorkerHandle) -> None:
        ray.kill(handle.actor)
        del self.handles[handle.number]

    def replace(self, handle: WorkerHandle, cause: str, *, unfit: bool) -> None:
        """A node that is unfit, or where workers keep failing to start, gets no more."""
        self.kill(handle)
        self._failed_starts[handle.node] = 0 if handle.report else self._failed_starts[handle.node] + 1
        if (unfit or self._failed_starts[handle.node] >= _FAILED_STARTS) and handle.node not in self._unfit:
            self._unfit[handle.node] = cause
            if len(self._cores) > 1:
                self._note(f"Node {self._hosts[handle.node]} is left out: {cause}")
        for other in self.handles.values():
            other.stale = True
        self.refresh(force=True)
