"""The CPU time of evalray's build of a project, over that of its own `npm run build`. Linux only.

    python -m benchmarks.builds PROJECT... [--rounds 3]

Both use the same installed packages, and take turns. The project's own script gets a sandbox with no network.
"""

import argparse
import asyncio
import ctypes
import os
import subprocess
import tempfile
from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path
from statistics import median
from types import SimpleNamespace
from typing import cast

from benchmarks.plain_npm import SANDBOX, SYSTEM
from evalray.assets import Assets, AssetSettings
from evalray.assets.trees import SCRATCH_FOLDERS
from evalray.formats.targets import read_target
from evalray.stages.build import Builder
from evalray.stages.build.plan import plan
from evalray.stages.build.run import Build
from evalray.stages.context import SampleContext
from evalray.stages.extract import Project, find_app

_PR_SET_CHILD_SUBREAPER = 36


def cpu_seconds() -> float:
    """Of this process and all that it started. A sandbox's first process outlives its parent, and so comes to us."""
    with suppress(ChildProcessError):
        while True:
            os.wait()
    return sum(os.times()[:4])


def own_build(files: dict[str, bytes], packages: Path) -> float:
    with tempfile.TemporaryDirectory() as folder:
        for name, data in files.items():
            Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
            Path(folder, name).write_bytes(data)
        mounts = ["--bind", folder, "/app", "--ro-bind", str(packages), "/app/node_modules"]
        mounts += [word for name in SCRATCH_FOLDERS for word in ("--tmpfs", f"/app/node_modules/{name}")]
        mounts += ["--symlink", "/app/node_modules/vite/bin/vite.js", "/programs/vite"]  # npm made no links
        command = [*SANDBOX.split(), *SYSTEM, *mounts, "--chdir", "/app", "npm", "run", "build"]
        bare = {"PATH": "/programs:/usr/local/bin:/usr/bin:/bin", "HOME": "/tmp", "npm_config_update_notifier": "false"}
        began = cpu_seconds()
        subprocess.run(command, env=bare, check=True, stdout=subprocess.DEVNULL)
        return cpu_seconds() - began


async def _stored(stage: str, inputs: object, kind: type, run: Callable[[], Awaitable[Build]]) -> Build:
    result = await run()
    result.model_dump_json()
    return result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("projects", nargs="+", help="Vite projects, as folders or .zip files")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1)
    context = cast("SampleContext", SimpleNamespace(assets=Assets(AssetSettings()), cached=_stored))
    with asyncio.Runner() as runner:
        for project in options.projects:
            answer = read_target(project, ())
            if not isinstance(found := find_app(answer), Project):
                raise SystemExit(f"{project} needs no build")
            planned = plan(found)
            began = cpu_seconds()
            tree = runner.run(context.assets.tree(planned.packages, planned.pins))
            print(f"{project}: packages {tree.key[:8]} ready in {cpu_seconds() - began:.1f} s", flush=True)
            ours, own = [], []
            for _ in range(options.rounds):
                began = cpu_seconds()
                runner.run(Builder()(answer, context))
                ours.append(cpu_seconds() - began)
                own.append(own_build(planned.files, tree.folder / "node_modules"))
            ratio = median(ours) / median(own)
            print(f"  evalray {median(ours):.1f} s, its own {median(own):.1f} s, {ratio:.2f} times", flush=True)


if __name__ == "__main__":
    main()
