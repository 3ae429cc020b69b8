"""Start the embedded Ray with one worker, and print what it runs and what another user of the machine could reach."""

import json
import os
import stat
import subprocess
import sys
from pathlib import Path

import psutil
import ray

from evalray.actors.cluster import embedded

STRANGER = "import sys; from ray._raylet import GcsClient; GcsClient(address=sys.argv[1]).get_all_node_info(timeout=30)"


def is_open(path):
    return all(folder.stat().st_mode & (stat.S_IXGRP | stat.S_IXOTH) for folder in path.parents)


with embedded(1):
    ray.get(ray.remote(lambda: None).remote())
    processes, folder = [psutil.Process(), *psutil.Process().children(recursive=True)], Path(os.environ["TMPDIR"])
    sockets = [connection for process in processes for connection in process.net_connections()]
    stranger = subprocess.run(
        [sys.executable, "-c", STRANGER, ray.get_runtime_context().gcs_address],
        env=os.environ | {"RAY_AUTH_TOKEN": "another", "RAY_py_gcs_connect_timeout_s": "1"},
        capture_output=True,
        text=True,
    )
    logs = b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())
    seen = {
        "listening": sorted({each.laddr.ip.removeprefix("::ffff:") for each in sockets if each.status == "LISTEN"}),
        "stranger": stranger.stdout + stranger.stderr,
        "token_shown": any(os.environ["RAY_AUTH_TOKEN"] in " ".join(process.cmdline()) for process in processes),
        "folder_mode": stat.S_IMODE(folder.stat().st_mode),
        "open_files": [str(path) for path in folder.rglob("*") if not path.is_dir() and is_open(path)],
        "commands": [" ".join(process.cmdline()[:3]) for process in processes],
        "logged": {"job": b"evalray" in logs, "argument": sys.argv[1].encode() in logs},
    }
print(json.dumps(seen | {"left": folder.exists()}))
