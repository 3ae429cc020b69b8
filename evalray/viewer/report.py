"""The static report: one page that needs no script, no server and no other file."""

import base64
import io
from collections import defaultdict
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from PIL import Image

from evalray.analysis.across import notes, open_runs
from evalray.analysis.finding_kinds import kinds_shown
from evalray.analysis.runs import store_folders
from evalray.core.outcomes import UsageError
from evalray.formats.destination import drafted_file
from evalray.storage.store import Store
from evalray.viewer.run import Row, RunView, SampleKey, row_key
from evalray.viewer.standings import causes, standings

EXAMPLES = 24
_PICTURE = (560, 315)
_HERE = Path(__file__).parent
_STYLES = ("static/css/base.css", "static/css/plots.css", "templates/report.css")


def write_report(store: Store, out: Path, run_id: str | None = None) -> None:
    with drafted_file(out, "export report", store_folders(store)) as draft, open_runs(store, run_id) as reader:
        draft.write_text(_page(RunView(reader)), "utf-8")


def _page(run: RunView) -> str:
    progress = run.progress()
    if not progress["planned"]:
        raise UsageError(" ".join(["The store has no samples to report on.", *notes(run.reader)]))
    templates = Environment(
        loader=FileSystemLoader(_HERE / "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {"figure": _figure, "words": lambda name: name.replace("_", " ")}
    return templates.get_template("report.html").render(
        styles="".join((_HERE / name).read_text("utf-8") for name in _STYLES),
        run=None if run.reader.across else next(it for it in run.rows("runs") if it["run_id"] == progress["run_id"]),
        causes=causes(run, {}),
        progress=progress,
        examples=_examples(run),
        **standings(run, {}),
    )


def _figure(value: float | None, style: str = ".1f") -> str:
    return "\N{EN DASH}" if value is None else format(value, style)


def _examples(run: RunView) -> list[Row]:
    samples = run.rows("worst_samples", EXAMPLES)
    tasks = [each["task_id"] for each in samples]
    prompts = {each["task_id"]: each["prompt"] for each in run.rows("excerpts", tasks)}
    faults: dict[tuple[str, SampleKey], list[Row]] = defaultdict(list)
    minor = {name for name, kind in kinds_shown(run.reader).items() if kind.minor}
    for fault in sorted(run.rows("faults", tasks), key=lambda fault: fault["kind"] in minor):
        faults[row_key(fault)].append(fault)
    examples = []
    for sample in samples:
        own = faults[row_key(sample)]
        digest = next(filter(None, (each["screenshot"] for each in (*own, sample))), None)
        jpeg = run.reader.evidence(digest) if digest else None
        examples.append(sample | {"prompt": prompts.get(sample["task_id"]), "faults": own, "picture": _small(jpeg)})
    return examples


def _small(jpeg: bytes | None) -> str | None:
    if not jpeg:
        return None
    with Image.open(io.BytesIO(jpeg)) as picture:
        picture.thumbnail(_PICTURE)
        picture.save(file := io.BytesIO(), "JPEG", quality=75)
    return base64.b64encode(file.getvalue()).decode()
