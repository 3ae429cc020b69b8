"""Score small apps that are known to be sound or broken, and say which verdicts are right.

    python -m benchmarks.misjudged CASES.jsonl --store STORE [--only ID]... [--set OVERRIDE]...

A row has `id`, `prompt`, `response`, `sound` and `why`. A sound app must score 90 or more, with no finding but
accessibility. A broken one must have another finding, and it must be of the kind that `why` names, if it names one.
Whether a finding's words name the fault is for the reader to say, so they are printed. Exits with 1 if a row is wrong.
"""

import argparse
import json
import re
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from evalray import api
from evalray.stages.explore.detectors import built_in_kinds

Row = dict[str, Any]

_SOUND_SCORE, _LOW_SCORE = 90, 70
_FINDINGS = """
SELECT task_id, kind, detail FROM findings WHERE kind <> 'accessibility'
UNION ALL SELECT task_id, kind, detail FROM consequences
"""


def evaluate(cases: Sequence[Row], store: str, overrides: Sequence[str]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        responses = Path(folder, "cases.jsonl")
        rows = ({name: case[name] for name in ("id", "prompt", "response")} for case in cases)
        responses.write_text("".join(f"{json.dumps(row)}\n" for row in rows))
        api.run(*overrides, store=store, responses=responses)


def what_is_wrong(case: Row, sample: Row, kinds: set[str]) -> str | None:
    score = sample["score"]
    if score is None:
        return f"it has no score: {sample['reason']}"
    if case["sound"]:
        return "it is accused" if kinds else f"it is under {_SOUND_SCORE}" if score < _SOUND_SCORE else None
    if not kinds:
        return "it has no finding"
    named = set(re.findall(r"\w+", case["why"].rpartition(":")[2])) & built_in_kinds().keys()
    if named - kinds:
        return f"it has no {min(named - kinds)}"
    return f"it is not under {_LOW_SCORE}" if "low score" in case["why"] and score >= _LOW_SCORE else None


def report(cases: Sequence[Row], store: str) -> int:
    """Returns the number of wrong rows."""
    samples = {row["task_id"]: row for row in api.sql(store, "SELECT task_id, score, reason FROM samples").to_pylist()}
    findings = api.sql(store, _FINDINGS).to_pylist()
    wrong = 0
    for case in cases:
        sample = samples[case["id"]]
        found = [finding for finding in findings if finding["task_id"] == case["id"]]
        fault = what_is_wrong(case, sample, {finding["kind"] for finding in found})
        wrong += fault is not None
        score = "-" if sample["score"] is None else f"{sample['score']:.0f}"
        print(
            f"{'WRONG' if fault else 'right'} {score:>4}  {case['id']}" + (f": {fault}. {case['why']}" if fault else "")
        )
        for finding in found:
            print(f"{'':14}{finding['kind']}: {finding['detail'][:110]}")
    print(f"{len(cases) - wrong} of {len(cases)} are right")
    return wrong


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("cases", type=Path)
    parser.add_argument("--store", required=True)
    parser.add_argument("--only", action="append", default=[], metavar="ID")
    parser.add_argument("--set", action="append", default=[], dest="overrides", help="a setting of the run")
    options = parser.parse_args()
    cases = [json.loads(line) for line in options.cases.read_text("utf-8").splitlines()]
    if unknown := set(options.only) - {case["id"] for case in cases}:
        raise SystemExit(f"{options.cases} has no row {min(unknown)!r}")
    cases = [case for case in cases if case["id"] in options.only or not options.only]
    evaluate(cases, options.store, options.overrides)
    raise SystemExit(bool(report(cases, options.store)))


if __name__ == "__main__":
    main()
