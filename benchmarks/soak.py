"""Many distinct small apps through real browsers, with the memory and the process count in each third of the run.

    python -m benchmarks.soak [--apps 2000] [OVERRIDES]

The apps are the bundled examples, each copy with a title and a script of its own. Linux only.
"""

import argparse
import json
import statistics
import sys
import tempfile
from pathlib import Path

from benchmarks.meter import measure
from evalray import api

_EXAMPLES = Path(__file__).parents[1] / "examples"
_COUNTS = "SELECT outcome, count(*) AS samples FROM samples GROUP BY 1"


def _write_inputs(path: Path, apps: int) -> None:
    tasks = {task["id"]: task for task in json.loads((_EXAMPLES / "tasks.json").read_text("utf-8"))}
    pages = sorted(_EXAMPLES.glob("answers/*/*.html"))
    with path.open("w") as file:
        for number in range(apps):
            page = pages[number % len(pages)]
            own = f"{page.read_text('utf-8')}<script>document.title = 'App {number}';</script>"
            print(json.dumps(tasks[page.stem] | {"id": str(number), "response": own}), file=file)


def _thirds(values: list[int]) -> str:
    parts = [values[len(values) * at // 3 : len(values) * (at + 1) // 3] for at in range(3)]
    return ", ".join(f"{statistics.median(part):.0f} (peak {max(part):.0f})" for part in parts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--apps", type=int, default=2000)
    parser.add_argument("overrides", nargs="*", default=["recipe=checks"])
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        _write_inputs(folder / "apps.jsonl", arguments.apps)
        command = [str(Path(sys.executable).with_name("evalray")), "run", "responses=apps.jsonl", "store=store"]
        reading = measure([*command, *arguments.overrides], folder)
        distinct = api.sql(folder / "store", "SELECT count(DISTINCT digest) FROM files")[0][0]
        print(f"{distinct} distinct apps in {reading.wall:.0f} s: {api.sql(folder / 'store', _COUNTS).to_pylist()}")
    print(f"median MB by thirds: {_thirds(reading.memory)}")
    print(f"median processes by thirds: {_thirds(reading.processes)}")


if __name__ == "__main__":
    main()
