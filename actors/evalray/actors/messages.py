"""What the driver and a worker tell each other."""

from collections import Counter
from dataclasses import dataclass, field

from evalray.core.outcomes import Outcome, UsageError
from evalray.core.samples import Sample
from evalray.models.limits import GateMessage
from evalray.pipeline.config import Config
from evalray.pipeline.node_checks import NodeRequirements
from evalray.pipeline.plan import QueueName, SampleId
from evalray.storage.store import Store


@dataclass(frozen=True)
class WorkerConfig:
    config: Config
    store: Store
    variables: dict[str, str]  # the driver's credentials, which another node's environment lacks
    expected: NodeRequirements
    mirrored: bool  # whether libraries pass through the store


@dataclass(frozen=True)
class WorkRequest:
    capacity: dict[QueueName, int] = field(default_factory=dict)
    samples: list[Sample] = field(default_factory=list)
    preflight: list[str] = field(default_factory=list)  # models to try
    refresh: bool = False  # another worker was lost, and may have stored answers that this one has not seen
    stopping: bool = False


@dataclass
class WorkReport:
    """All but the first three fields are news since the last report."""

    unfinished: Counter[QueueName] = field(default_factory=Counter)
    pace: Counter[QueueName] = field(default_factory=Counter)  # samples that ended in the last moment
    stages: Counter[str] = field(default_factory=Counter)
    ended: dict[SampleId, Outcome] = field(default_factory=dict)  # saved or not
    returned: list[SampleId] = field(default_factory=list)  # never started
    saved: list[SampleId] = field(default_factory=list)
    parts: list[str] = field(default_factory=list)  # the files that hold the saved samples' rows
    limiter_messages: list[GateMessage] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    failure: UsageError | None = None  # of its store or its node; no result comes with one
