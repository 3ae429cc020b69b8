"""An embedded Ray that listens on loopback, contacts nothing and leaves nothing behind."""

import logging
import os
import secrets
import signal
import subprocess
import tempfile
import threading
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path

import ray
from ray.job_config import JobConfig

from evalray.actors import ray_internals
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


def cores() -> int:
    """Those that this process may use."""
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return max(1, min(usable, ray_internals.cpu_quota()))


@contextmanager
def embedded(workers: int) -> Iterator[None]:
    with _janitor() as folder:
        # Given a token, Ray does not write one to the user's home.
        own = {"RAY_AUTH_TOKEN": secrets.token_hex(), "RAY_TMPDIR": _closed_folder(folder), "TMPDIR": folder}
        with ray_environment(_ENVIRONMENT | own):
            try:
                _start(workers)
            except Exception as error:  # Ray raises a plain one when the machine is too busy for it
                raise HarnessFault(f"Ray did not start: {error} Repeat the command.") from error
            yield


@contextmanager
def ray_environment(variables: Mapping[str, str]) -> Iterator[None]:
    """Set variables for one connection to Ray, which ends with the block."""
    with ExitStack() as running:
        running.callback(ray_internals.reload_authentication)
        running.callback(_restore_environment, dict(os.environ))  # Ray sets some too
        os.environ.update(variables)
        ray_internals.reload_authentication()
        running.callback(ray.shutdown)
        yield


def _restore_environment(before: Mapping[str, str]) -> None:
    for name in os.environ.keys() - before.keys():
        del os.environ[name]
    os.environ.update(before)


@contextmanager
def initialising() -> Iterator[JobConfig]:
    """Goes around `ray.init`, and gives it its job's settings."""
    with ExitStack() as starting:
        # Ray's handler would end the workers before they have saved.
        if threading.current_thread() is threading.main_thread():
            starting.callback(signal.signal, signal.SIGTERM, signal.getsignal(signal.SIGTERM) or signal.SIG_DFL)
        yield starting.enter_context(ray_internals.driver_settings())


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


def _closed_folder(parent: str) -> str:
    """Ray opens its folder to every user, with the logs and sockets in it, so it goes inside a closed one."""
    Path(parent).chmod(0o711)  # a browser may run as another user
    (closed := Path(parent, "r")).mkdir(0o700)  # the name is short for the sockets' sake
    return str(closed)


def _start(workers: int) -> None:
    with initialising() as job, ray_internals.minimal_node():
        ray.init(
            address="local",
            num_cpus=workers,
            num_gpus=0,
            object_store_memory=_OBJECT_STORE_BYTES,
            include_dashboard=False,
            log_to_driver=False,
            logging_level=logging.ERROR,
            job_config=job,
        )
