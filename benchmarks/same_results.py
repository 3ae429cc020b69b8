"""Whether a change kept the work: the outcomes, scores, verdicts, findings and coverage in two stores.

    python -m benchmarks.same_results BEFORE AFTER

Only the samples that both stores have are compared. The exit code is 1 if any differs.
"""

import argparse
from collections import Counter, defaultdict
from pathlib import Path

from evalray import api

_COLUMNS = {
    "samples": "outcome, round(score, 3)",
    "checks": "check_id, passed",
    "findings": "kind, element, detail",
    "coverage": "file, functions_run, statements_run",
}

Row = tuple[object, ...]


def _rows_by_sample(store: Path) -> dict[Row, Counter[Row]]:
    found: dict[Row, Counter[Row]] = defaultdict(Counter)
    for table, columns in _COLUMNS.items():
        for row in api.sql(store, f"SELECT model, task_id, sample, {columns} FROM {table}").to_pylist():
            model, task, sample, *cells = row.values()
            found[model, task, sample][table, *cells] += 1
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("stores", type=Path, nargs=2, metavar="STORE")
    before, after = map(_rows_by_sample, parser.parse_args().stores)
    if not (shared := sorted(before.keys() & after.keys(), key=str)):
        raise SystemExit("the stores have no sample in common")
    changed = [sample for sample in shared if before[sample] != after[sample]]
    for sample in changed:
        print(*sample)
        for sign, rows in (("-", before[sample] - after[sample]), ("+", after[sample] - before[sample])):
            for row in rows:
                print("   ", sign, *row)
    print(f"{len(shared) - len(changed)} of {len(shared)} samples are the same")
    raise SystemExit(bool(changed))


if __name__ == "__main__":
    main()
