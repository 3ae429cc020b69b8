"""An embedded Ray that listens on loopback, contacts nothing and leaves nothing behind."""

import logging
import os
import secrets
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any
from unittest.mock import patch

import ray
from ray._private import ray_constants
from ray._private.node import Node
from ray._private.services import start_ray_process
from ray.job_config import JobConfig

from evalray.actors.scratch import short_root
from evalray.core.outcomes import HarnessFault

_ENVIRONMENT = {
    "RAY_AUTH_MODE": "token",
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # loopback only, with no search for an outside route
    "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",
    "RAY_ACCEL_ENV_VAR_OVERRIDE_ON_ZERO": "0",
    "RAY_worker_niceness": "0",  # or any other program starves the pages towards their deadline
    "RAY_enable_pipe_based_agent_to_parent_health_check": "1",
    "OPENBLAS_NUM_THREADS": "1",
}
_OBJECT_STORE_BYTES = 200 << 20  # only small messages pass through it
# Unless it reads "done", we were killed, and Ray's processes need a moment to notice.
_JANITOR = 'read -r line; [ "$line" = done ] || sleep 3; rm -rf "$1"'
# A raylet must have its two agents, which take a second to start and serve only metrics, jobs and runtime
# environments. `cat` stands in for each, and ends with the raylet's pipe. The last of two flags counts.
_NO_AGENTS = (
    *(f"--{agent}_agent_command=/bin/sh -c 'exec cat'" for agent in ("dashboard", "runtime_env")),
    *(
        f"--{port}_port=-1"
        for port in ("metrics_agent", "metrics_export", "dashboard_agent_listen", "runtime_env_agent")
    ),
)


def cores() -> int:
    """Those that this process may use."""
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return max(1, min(usable, int(ray._private.utils.get_num_cpus())))


@contextmanager
def embedded(workers: int) -> Iterator[None]:
    with (
        _janitor() as folder,
        # Given a token, Ray does not write one to the user's home.
        ray_environment(_ENVIRONMENT | {"RAY_AUTH_TOKEN": secrets.token_hex(), "TMPDIR": folder}),
    ):
        try:
            _start(workers, _ray_folder(folder))
        except Exception as error:  # Ray raises a plain one when the machine is too busy for it
            raise HarnessFault(f"Ray did not start: {error} Repeat the command.") from error
        yield


@contextmanager
def ray_environment(variables: Mapping[str, str]) -> Iterator[None]:
    """Set variables for one connection to Ray, which ends with the block."""
    tokens = ray._raylet.AuthenticationTokenLoader.instance()  # type: ignore[attr-defined]
    with ExitStack() as running:
        running.callback(tokens.reset_cache)  # Ray remembers the first token that it sees
        running.enter_context(patch.dict(os.environ, variables))
        tokens.reset_cache()
        running.callback(ray.shutdown)
        yield


@contextmanager
def initialising() -> Iterator[JobConfig]:
    """Goes around `ray.init`, and gives it its job's settings."""
    with ExitStack() as starting:
        # Ray's handler would end the workers before they have saved.
        if threading.current_thread() is threading.main_thread():
            starting.callback(signal.signal, signal.SIGTERM, signal.getsignal(signal.SIGTERM) or signal.SIG_DFL)
        # Ray read this when it was imported.
        starting.enter_context(patch.object(ray_constants, "RAY_ENABLE_UV_RUN_RUNTIME_ENV", False))
        # Ray would log our command line, which can hold a password, and fail on one that is not UTF-8.
        starting.enter_context(patch.object(ray._private.utils, "get_entrypoint_name", return_value="evalray"))
        # Workers import from where we do; Ray puts each path in front of the last. Unless the job is a
        # client's, it also puts the current folder first, where any stray file could shadow a library.
        yield JobConfig(_client_job=True, _py_driver_sys_path=sys.path[::-1])


@contextmanager
def _janitor() -> Iterator[str]:
    """A temporary folder, which another process removes even after a `kill -9` of this one."""
    folder = tempfile.mkdtemp(prefix="evalray-", dir=short_root())
    janitor = subprocess.Popen(
        ["/bin/sh", "-c", _JANITOR, "sh", folder],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        text=True,
        start_new_session=True,
    )
    try:
        yield folder
    finally:
        janitor.communicate("done\n")


def _ray_folder(parent: str) -> str:
    """Ray opens its folder to every user, with the logs and sockets in it, so it goes inside a closed one."""
    Path(parent).chmod(0o711)  # a browser may run as another user
    (closed := Path(parent, "r")).mkdir(0o700)  # the names are short for the sockets' sake
    return str(closed / "r")


def _without_agents(command: list[str], kind: str, **options: Any) -> object:
    extra = _NO_AGENTS if kind == ray_constants.PROCESS_TYPE_RAYLET else ()
    return start_ray_process([*command, *extra], kind, **options)


def _start(workers: int, folder: str) -> None:
    with ExitStack() as starting:
        job = starting.enter_context(initialising())
        starting.enter_context(patch.object(ray_constants, "ENABLE_RAY_CLUSTER", False))  # also read at import
        # The dashboard's process starts even when the dashboard is off, and asks the clouds' metadata
        # addresses where it is. Ray has no setting for that, nor for the two monitors that we do not need.
        for process in ("start_api_server", "start_monitor", "start_log_monitor"):
            starting.enter_context(patch.object(Node, process))
        starting.enter_context(patch("ray._private.services.start_ray_process", _without_agents))
        ray.init(
            address="local",
            num_cpus=workers,
            num_gpus=0,
            object_store_memory=_OBJECT_STORE_BYTES,
            include_dashboard=False,
            log_to_driver=False,
            logging_level=logging.ERROR,
            job_config=job,
            _temp_dir=folder,
        )
