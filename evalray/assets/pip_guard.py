"""Runs pip, which may then start no program.

`--only-binary` does not cover a dependency that a wheel names by its address. pip would run code to build that.
"""

import runpy
import sys

REFUSAL = "evalray lets pip start no program"


def _refuse_programs(event: str, values: tuple[object, ...]) -> None:
    if event == "subprocess.Popen":
        raise PermissionError(REFUSAL)


if __name__ == "__main__":
    sys.addaudithook(_refuse_programs)
    runpy.run_module("pip", run_name="__main__", alter_sys=True)
