"""Build answers with plain npm, to confirm evalray's `build_failed`.

    python benchmarks/plain_npm.py RESPONSES TASK_ID...

The answer's own build script runs, so it gets a sandbox with no network and no home.
"""

import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from evalray.formats import Response, read_responses
from evalray.stages.extract import source_files

INSTALL = ["npm", "install", "--ignore-scripts", "--no-audit", "--no-fund", "--prefer-offline"]
SANDBOX = "bwrap --unshare-all --cap-drop ALL --die-with-parent --new-session --proc /proc --dev /dev --tmpfs /tmp"
SYSTEM = [word for path in ("/usr", "/bin", "/lib", "/lib64") for word in ("--ro-bind-try", path, path)]


def verdict(response: Response) -> str:
    with tempfile.TemporaryDirectory() as folder:
        for name, data in source_files(response.answer).items():
            if Path(name).name not in (".npmrc", "package-lock.json", "npm-shrinkwrap.json"):
                Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
                Path(folder, name).write_bytes(data)
        build = [*SANDBOX.split(), *SYSTEM, "--bind", folder, "/app", "--chdir", "/app", "npm", "run", "build"]
        bare = {"PATH": "/usr/local/bin:/usr/bin:/bin", "HOME": "/tmp", "NO_COLOR": "1"}
        for step, command, environment in (("install", INSTALL, None), ("build", build, bare)):
            done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
            if done.returncode:
                lines = [line for line in done.stderr.splitlines() if line.strip() and "warn" not in line]
                return f"{response.task_id}: {step} fails: {' / '.join(lines[:3])[:300]}"
    return f"{response.task_id}: builds"


if __name__ == "__main__":
    chosen = [each for each in read_responses(sys.argv[1]) if each.task_id in sys.argv[2:]]
    with ThreadPoolExecutor(3) as threads:
        for line in threads.map(verdict, chosen):
            print(line, flush=True)
