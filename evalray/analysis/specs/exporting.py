"""`evalray export STORE tests FOLDER`, and the same for one finding."""

import asyncio
import json
from collections import Counter
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from contextlib import asynccontextmanager
from pathlib import Path

from evalray.analysis.export.names import safe_name, safe_names
from evalray.analysis.runs import run_settings
from evalray.analysis.specs.drafts import of_finding, of_written_test
from evalray.analysis.specs.trials import Spec, Trials
from evalray.analysis.specs.writing import Draft
from evalray.analysis.stored_apps import browser_of_run, sample_rows, stored_app
from evalray.analysis.story import Row
from evalray.core.outcomes import UsageError
from evalray.formats.destination import Destination
from evalray.pipeline.plan import SampleId
from evalray.storage.reader import Reader
from evalray.storage.store import Store

_SAMPLES = (
    "SELECT model, task_id, sample FROM findings UNION "
    "SELECT model, task_id, sample FROM episodes WHERE test IS NOT NULL ORDER BY ALL"
)


def export_tests(store: Store, run: str | None, out: Path, models: Sequence[str] = ()) -> Counter[str]:
    """Returns how many tests are off for each reason. Those that are on count under ""."""
    out = out.resolve()
    destination = Destination(out.parent, [out.name], "export", [store.root] if isinstance(store.root, Path) else [])
    with Reader(store, run) as reader:
        listed = [tuple(row.values()) for row in reader.query(_SAMPLES).to_pylist()]
        if not (samples := [sample for sample in listed if not models or sample[0] in models]):
            whose = f" for {', '.join(models)}" if models else ""
            raise UsageError(f"This run has no findings and no written tests{whose}, so nothing was written.")
        with destination.drafted() as draft:
            return asyncio.run(_write_all(reader, samples, draft / out.name))


def finding_spec(reader: Reader, sample: SampleId, number: int) -> Spec:
    """The test of the finding with this `number`. It is tried in a browser first, which takes some seconds."""
    if not (findings := [row for row in _findings(reader, sample) if row["number"] == number]):
        raise UsageError(f"This sample has no finding {number}.")

    async def tried() -> Spec:
        async with _trials(reader) as trials_of:
            return await trials_of(sample).spec(of_finding(findings[0], _steps(reader, sample)))

    return asyncio.run(tried())


async def _write_all(reader: Reader, samples: Sequence[SampleId], out: Path) -> Counter[str]:
    models, tasks = (safe_names({str(sample[at]) for sample in samples}) for at in (0, 1))
    counts: Counter[str] = Counter()
    async with _trials(reader) as trials_of:
        for sample in samples:
            (folder := out / models[sample[0]] / tasks[sample[1]] / str(sample[2])).mkdir(parents=True)
            trials = trials_of(sample)
            for name, draft in _drafts(reader, sample):
                spec = await trials.spec(draft)
                (folder / f"{safe_name(name)}.spec.js").write_text(spec.text, encoding="utf-8")
                counts[spec.lacking] += 1
    return counts


@asynccontextmanager
async def _trials(reader: Reader) -> AsyncIterator[Callable[[SampleId], Trials]]:
    confined = run_settings(reader)["recipe"].get("build", {}).get("sandbox", True)
    async with browser_of_run(reader) as (pool, assets):
        yield lambda sample: Trials(stored_app(reader, sample), pool, assets, confined)


def _steps(reader: Reader, sample: SampleId) -> dict[int, Row]:
    return {row["step"]: row for row in sample_rows(reader, "steps", sample)}


def _findings(reader: Reader, sample: SampleId) -> list[Row]:
    """Those of an older store have no numbers."""
    rows = sorted(sample_rows(reader, "findings", sample), key=lambda row: row["step"])
    return [row if row["number"] is not None else row | {"number": at} for at, row in enumerate(rows)]


def _drafts(reader: Reader, sample: SampleId) -> Iterator[tuple[str, Draft]]:
    steps = _steps(reader, sample)
    for finding in _findings(reader, sample):
        yield f"{finding['number']}-{finding['kind']}", of_finding(finding, steps)
    requirements = {row["criterion_id"]: row["criterion"] for row in sample_rows(reader, "rulings", sample)}
    runs = sorted(
        (row for row in sample_rows(reader, "episodes", sample) if row["test"]), key=lambda row: row["first_step"]
    )
    for name, last in {json.loads(row["test"])["requirement"]: row for row in runs}.items():
        yield f"requirement-{name}", of_written_test(last, requirements.get(name) or f"requirement {name}")
