"""The CPU time to compile one form, and to make a private copy of a database and act on it.

python benchmarks/forms.py [TASKS]
"""

import asyncio
import contextlib
import os
import sys
from pathlib import Path

from evalray.assets import Assets, AssetSettings
from evalray.recipes.genui.catalog import open_environment, read_tasks
from evalray.recipes.genui.compiler import compile_form
from evalray.recipes.genui.database import Refusal
from evalray.recipes.genui.toolchain import load_toolchain

_FORM = Path(__file__).parents[1] / "tests/recipes/genui/forms/booking.tsx"
_REPEATS = 50


def _cpu_ms() -> float:
    """Ours and our children's, since esbuild is a process."""
    return 1000 * sum(os.times()[:4])


def main(location: str = "hotels:1000") -> None:
    toolchain, source = asyncio.run(load_toolchain(Assets(AssetSettings()))), _FORM.read_text("utf-8")
    start = _cpu_ms()
    apps = [compile_form(source, toolchain) for _ in range(_REPEATS)]
    print(f"a form: {(_cpu_ms() - start) / _REPEATS:.0f} ms, {sum(map(len, apps[0].files.values())) // 1000} kB")
    env, calls = (
        open_environment(location, 0),
        [task.scenario.reference for task in read_tasks(location, 0)],
    )
    start = _cpu_ms()
    for call in calls * _REPEATS:
        with contextlib.suppress(Refusal):
            env.domain.call(env.db, call.tool, call.arguments)
    print(f"a private copy and an action: {(_cpu_ms() - start) / len(calls) / _REPEATS:.2f} ms")


if __name__ == "__main__":
    main(*sys.argv[1:])
