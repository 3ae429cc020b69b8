"""InteractScience's Playwright tests: agreement with the published verdicts, and speed beside plain Playwright.

    python -m benchmarks.interactscience CHECKOUT OUT [--model MODEL] [--no-cdn] [--files N] [--plain WORKERS...]

CHECKOUT is open-compass/InteractScience at c21ea8d. OUT keeps the store and Playwright's reports. A run resumes
there, so time it in a new folder. Run it without a network, after `evalray assets` with the answers and `tests=`. It
needs `perf` and `openssl`.

No CDN answered in the authors' run, as the first lines of the output show. So compare with them under `--no-cdn`.
"""

import argparse
import html
import json
import os
import random
import re
import shutil
import statistics
import sys
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from benchmarks import plain_playwright as plain
from benchmarks.meter import measure
from evalray import api
from evalray.core.tasks import Task
from evalray.pipeline.overrides import load_config
from evalray.pipeline.specs import SpecSource

Test = tuple[str, str]  # its file and title
_PAGE = re.compile(r"```html\s*\n(.*?)\s*```", re.S)
_OUTSIDE = re.compile(r"""(?<=["'])https?://(?!www\.w3\.org)[^/"']+""")


def _timed(name: str, command: Sequence[str], folder: Path) -> tuple[float, float]:
    """Wall and CPU seconds. `perf` counts the command's own processes, all of them, on a busy machine too."""
    wall = measure(["perf", "stat", "-x,", "-e", "task-clock", "-o", "cpu.csv", *command], folder, sampled=False).wall
    cpu = float((folder / "cpu.csv").read_text().splitlines()[-1].split(",")[0]) / 1000
    print(f"{name}: {wall:.1f} s, {cpu:.1f} CPU s, at a load of {os.getloadavg()[0]:.1f}", flush=True)
    return wall, cpu


def _lay_out(options: argparse.Namespace) -> dict[str, str]:
    """Writes the tests, the answers, and their pages as the authors extract them. Returns the answers by test file."""
    lines = (options.checkout / f"eval/interactscience_lm_{options.model}.jsonl").read_text().split("\n")
    rows = sorted(map(json.loads, filter(None, lines)), key=lambda row: row["id"])
    random.Random(options.seed).shuffle(rows)
    rows = rows[: options.files]
    for name in ("tests", "pages"):
        (options.out / name).mkdir(parents=True, exist_ok=True)
    for row in rows:
        if options.no_cdn:
            row["answer"] = _OUTSIDE.sub("https://cdn.invalid", row["answer"])
        shutil.copy(options.checkout / f"PFT_tests/{row['id']}.spec.js", options.out / "tests")
        if page := _PAGE.search(row["answer"]):
            (options.out / f"pages/{row['id']}.html").write_text(html.unescape(page[1]))
    (options.out / "answers.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    return {f"{row['id']}.spec.js": row["answer"] for row in rows}


def _ours(store: Path, tests: Collection[Test]) -> dict[Test, tuple[bool, str]]:
    """An answer that has no page, hangs or crashes scores 0, and so fails each test that some page could pass."""
    rows = api.sql(store, "SELECT task_id, name, passed, found FROM checks").to_pylist()
    found = {(f"{row['task_id']}.spec.js", row["name"]): (row["passed"], row["found"] or "") for row in rows}
    failed = api.sql(store, "SELECT task_id, reason FROM samples WHERE outcome != 'scored' AND score = 0").to_pylist()
    reasons = {f"{row['task_id']}.spec.js": row["reason"] for row in failed}
    return {test: (False, reasons[test[0]]) for test in tests if test[0] in reasons} | found


def _runnable(out: Path) -> list[Test]:
    """Those that evalray does not refuse from their text alone."""
    source = SpecSource(load_config([f"tests={out / 'tests'}", "recipe=checks"]))
    tasks = [Task(id=file.name.removesuffix(".spec.js")) for file in (out / "tests").iterdir()]
    source.read(task.id for task in tasks)
    return [(f"{task.id}.spec.js", check.name) for task in tasks for check in source.with_tests(task).checks]


def _agreement(name: str, ours: Mapping[Test, tuple[bool, str]], theirs: Mapping[Test, plain.Verdict]) -> None:
    pairs = Counter((passed, theirs[test].passed) for test, (passed, _) in ours.items())
    same = pairs[True, True] + pairs[False, False]
    print(
        f"== {same} of {len(ours)} verdicts ({same / len(ours):.1%}) equal {name}: {pairs[True, True]} pass in both, "
        f"{pairs[True, False]} only in evalray and {pairs[False, True]} only there"
    )
    for test, (passed, found) in sorted(ours.items()):
        if passed != theirs[test].passed:
            error = " ".join((found or theirs[test].error).split())
            print(f"    {': '.join(test)} fails {'there' if passed else 'in evalray'}: {error[:200]}")


def _without_verdict(store: Path, tests: Sequence[Test], published: Mapping[Test, plain.Verdict]) -> None:
    unscored = api.sql(store, "SELECT task_id, outcome FROM samples WHERE outcome = 'harness_fault'").to_pylist()
    outcomes = {f"{row['task_id']}.spec.js": row["outcome"] for row in unscored}
    causes = Counter((outcomes.get(file, "test_fault"), published[file, title].passed) for file, title in tests)
    for (cause, passed), count in sorted(causes.items()):
        print(f"{count} tests have no verdict ({cause}), and are published as {'passed' if passed else 'failed'}")


def _cdn_delay(answers: Mapping[str, str], published: Mapping[Test, plain.Verdict]) -> None:
    """A run in which every CDN timed out shows here."""
    for name, wanted in (("with", True), ("without", False)):
        files = {file for file, answer in answers.items() if bool(_OUTSIDE.search(answer)) == wanted}
        if times := [each.seconds for (file, _), each in published.items() if each.passed and file in files]:
            print(
                f"{len(times)} published passes on pages {name} an outside address: "
                f"at least {min(times):.1f} s, median {statistics.median(times):.1f} s"
            )


def _plain(out: Path, workers: int, places: Sequence[str]) -> tuple[float, float]:
    with plain.serving(out) as flags:
        return _timed(f"plain Playwright, {workers} workers", [*plain.command(out, workers, flags), *places], out)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("checkout", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--model", default="gpt-oss-20b")
    parser.add_argument("--no-cdn", action="store_true", help="give each outside address a host that does not exist")
    parser.add_argument("--files", type=int, help="take a sample of this many")
    parser.add_argument("--seed", type=int, default=0, help="the sample's")
    parser.add_argument("--workers", type=int, help="evalray's")
    parser.add_argument("--plain", type=int, nargs="+", default=[], metavar="WORKERS", help="the best is used")
    options = parser.parse_args()
    answers, out = _lay_out(options), options.out.resolve()
    report = options.checkout / f"results/lm_results/PFT_test_results/{options.model}_component_results.json"
    published = {test: verdict for test, verdict in plain.verdicts(report).items() if test[0] in answers}
    _cdn_delay(answers, published)

    run = ["run", "responses=answers.jsonl", "tests=tests", "recipe=checks", "store=store", "assets.offline=true"]
    run += [f"workers={options.workers}"] if options.workers else []
    wall, cpu = _timed(f"evalray, {len(answers)} files", [str(Path(sys.executable).with_name("evalray")), *run], out)
    ours = _ours(out / "store", _runnable(out))
    _without_verdict(out / "store", [test for test in published if test not in ours], published)
    _agreement("the published ones", ours, published)

    # Plain Playwright is spared the tests that evalray does not run.
    places, times = [f"/{file}:{published[file, title].line}" for file, title in ours], []
    for workers in options.plain:
        times.append(_plain(out, workers, places))
        kept = (out / "report.json").rename(out / f"report-{workers}.json")
        _agreement("plain Playwright's", ours, plain.verdicts(kept))
    if times:
        best_wall, its_cpu = min(times)
        print(f"== evalray is {best_wall / wall:.1f} times as fast, and takes {its_cpu / cpu:.1f} times less CPU")


if __name__ == "__main__":
    main()
