"""Whether an exported test fails on an app with a planted fault, and passes on the intact one, under plain Playwright.

    PYTHONPATH=tests python -m benchmarks.exported_tests RESPONSES OUT [--apps N] [--seed N] [--workers N]

RESPONSES is a .jsonl file of single-page answers. Each app gets two of `evalray audit`'s defects, in turn, and all its
mutations. Few of those break a law, so the small pages of the laws' own tests are added. A fault that gives no new
finding has no test, and is left out. OUT keeps the stores and the tests, and a run resumes there. Run it without a
network, after `evalray assets`. It needs `openssl`.
"""

import argparse
import json
import random
import shutil
import subprocess
from collections import Counter, deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from laws.test_built_in import PAGES, SLIPS, filled, twin

from benchmarks import plain_playwright as plain
from evalray import api
from evalray.analysis.audit import _outcomes
from evalray.analysis.defects import DEFECTS
from evalray.analysis.mutations import mutations
from evalray.analysis.specs.exporting import finding_spec
from evalray.core.keys import content_key
from evalray.core.samples import Answer, App
from evalray.stages.extract import extract_app
from evalray.storage.reader import Reader
from evalray.storage.store import Store
from support.pages import page

_SIDES = ("broken", "intact")
_BATCH = 8  # faults in one run of Playwright


@dataclass(frozen=True)
class Fault:
    group: str
    name: str
    task_id: str
    app: App
    intact: App
    kind: str | None = None  # of the finding that names it; a mutation may have any

    @property
    def label(self) -> str:
        return f"{self.task_id} {self.name}".lower().replace("_", "-").replace(" ", "-")


def _page(app: App) -> bytes:
    return app.files[app.entry]


def _evaluate(folder: Path, answers: Sequence[tuple[str, str, App]], workers: int | None) -> Store:
    """Each answer is a model, a task and an app."""
    rows = [{"model": model, "id": task_id, "response": _page(app).decode()} for model, task_id, app in answers]
    (responses := folder.with_suffix(".jsonl")).write_text("".join(json.dumps(row) + "\n" for row in rows))
    settings = ["assets.offline=true", "recipe.explore.accessibility=null", *[f"workers={workers}"] * bool(workers)]
    api.run(*settings, responses=responses, store=folder)
    return Store(str(folder))


def _planted(apps: Mapping[str, App], intact: Store) -> Iterator[Fault]:
    defects, (outcomes, _) = deque(DEFECTS), _outcomes(intact)
    for task_id, app in apps.items():
        if not (seen := outcomes["intact", task_id, 0]).working:
            continue
        fitting = ((defect, planted) for defect in list(defects) if (planted := defect.plant(app, seen.measurements)))
        for defect, planted in islice(fitting, 2):
            defects.remove(defect)
            defects.append(defect)
            yield Fault("defects", defect.name, task_id, planted, app, defect.kind.name)
        for mutation in mutations(app, seen.lines_not_run) if seen.repeatable else ():
            yield Fault("mutations", mutation.name, task_id, mutation.app, app)


def _slips() -> Iterator[Fault]:
    pairs = [(law, filled(text, slip), filled(text)) for law, text, slip, _ in SLIPS]
    pairs += [(law, twin(text, broken=True), twin(text, broken=False)) for law, text, _ in PAGES]
    for number, (law, *texts) in enumerate(pairs):
        broken, intact = (App(files={"index.html": page(text).encode()}) for text in texts)
        yield Fault("broken laws", law, f"page{number}", broken, intact, "wrong_result")


def _new_finding(fault: Fault, intact: Store, broken: Store) -> tuple[int, str] | None:
    """The number and kind of the first that the intact app lacks. As in an audit, one that is reworded is not new."""
    query = "SELECT number, kind, element, detail FROM findings WHERE model = ? AND task_id = ? ORDER BY number"
    before = api.sql(intact.root, query, ["intact", fault.task_id]).to_pylist()
    after = api.sql(broken.root, query, [fault.name, fault.task_id]).to_pylist()
    grown = Counter(row["kind"] for row in after) - Counter(row["kind"] for row in before)
    known = {(row["kind"], row["element"]) for row in before}
    new = (row for row in after if row["kind"] in grown and (row["kind"], row["element"]) not in known)
    return next(((row["number"], row["kind"]) for row in new if fault.kind in (None, row["kind"])), None)


def _export(out: Path, found: Mapping[str, tuple[Fault, int, str]], broken: Store) -> None:
    (out / "exported").mkdir(exist_ok=True)
    with Reader(broken) as reader:
        for label, (fault, number, _) in found.items():
            if not (file := out / f"exported/{label}.spec.js").exists():
                file.write_text(finding_spec(reader, (fault.name, fault.task_id, 0), number).text)


def _run_plain(out: Path, faults: Sequence[Fault]) -> dict[str, plain.Verdict]:
    """By file. The report is kept for as long as the tests stay the same."""
    texts = [(out / f"exported/{fault.label}.spec.js").read_text() for fault in faults]
    if not (report := out / f"report-{content_key(texts)}.json").exists():
        _write_report(out, faults)
        (out / "report.json").rename(report)
    return {file: verdict for (file, _), verdict in plain.verdicts(report).items()}


def _write_report(out: Path, faults: Sequence[Fault]) -> None:
    """Each copy of a test gets its app's `baseURL` in a line at its end. A project for each would cost a worker."""
    shutil.rmtree(out / "tests", ignore_errors=True)
    pages = {}
    for side in _SIDES:
        (out / "tests" / side).mkdir(parents=True)
        for fault in faults:
            host, name = f"{fault.label}.{side}.test", f"{fault.label}.spec.js"
            pages[host] = _page(fault.app if side == "broken" else fault.intact)
            text = (out / "exported" / name).read_text() + f'test.use({{ baseURL: "https://{host}/" }});\n'
            (out / "tests" / side / name).write_text(text)
    with plain.serving(out, pages) as flags:
        subprocess.run(plain.command(out, 2, flags), cwd=out, check=True)


def _problem(broken: plain.Verdict | None, intact: plain.Verdict | None) -> str | None:
    if not broken or not intact:
        return "it is off"
    if broken.passed:
        return "it passes on the broken app"
    return None if intact.passed else f"it fails on the intact app: {' '.join(intact.error.split())[:200]}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("responses", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--apps", type=int, default=6)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--workers", type=int, help="evalray's")
    options = parser.parse_args()
    (out := options.out.resolve()).mkdir(parents=True, exist_ok=True)
    rows = [json.loads(line) for line in options.responses.read_text().split("\n") if line]
    random.Random(options.seed).shuffle(rows)
    apps = {row["id"]: extract_app(Answer(text=row["response"])) for row in rows[: options.apps]}

    intact = _evaluate(out / "intact", [("intact", *each) for each in apps.items()], options.workers)
    faults = [*_planted(apps, intact), *_slips()]
    broken = _evaluate(out / "broken", [(each.name, each.task_id, each.app) for each in faults], options.workers)
    found = {each.label: (each, *new) for each in faults if (new := _new_finding(each, intact, broken))}
    _export(out, found, broken)
    tried, verdicts = [fault for fault, *_ in found.values()], {}
    for start in range(0, len(tried), _BATCH):
        verdicts |= _run_plain(out, tried[start : start + _BATCH])

    right: Counter[str] = Counter()
    for label, (fault, _, kind) in found.items():
        problem = _problem(*(verdicts.get(f"{side}/{label}.spec.js") for side in _SIDES))
        right[fault.group] += not problem
        print(f"{label} ({kind}): {problem or 'right'}")
    tested = Counter(fault.group for fault, *_ in found.values())
    for group, count in Counter(fault.group for fault in faults).items():
        print(f"== {group}: {count} planted, {tested[group]} with a finding, {right[group]} with a test that is right")


if __name__ == "__main__":
    main()
