"""What the user asks of an export."""

from dataclasses import dataclass
from pathlib import Path

from evalray.analysis.export.likeness import Benchmark
from evalray.core.keys import content_key
from evalray.formats import read_tasks
from evalray.formats.locations import files_under, locate


@dataclass(frozen=True)
class ExportOptions:
    set: str = "refined"
    min_score: float | None = 80
    margin: float = 10
    similarity: float | None = 0.8
    benchmarks: tuple[str, ...] = ()
    models: tuple[str, ...] = ()
    role: str | None = None
    size: int | None = None
    equal_size: bool = False
    seed: int = 0
    accept_weak_gate: bool = False

    def lot(self, name: str) -> str:
        """A seeded order, in which a larger size keeps a smaller one's rows."""
        return content_key(self.seed, name)


def read_benchmarks(locations: tuple[str, ...]) -> Benchmark:
    return Benchmark((task.id, task.prompt or "") for each in locations for task in read_tasks(each))


def files_at(*locations: str) -> list[Path]:
    return [path for each in locations for path in files_under(locate(each))]
