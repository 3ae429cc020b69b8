"""An embedded Ray that listens on loopback and contacts nothing."""

import logging
import os
import secrets
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from unittest.mock import patch

import psutil
import ray
from ray._private import ray_constants
from ray._private.node import Node

_ENVIRONMENT = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # loopback only, with no search for an outside route
    "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",
    "RAY_ACCEL_ENV_VAR_OVERRIDE_ON_ZERO": "0",
    "OPENBLAS_NUM_THREADS": "1",
}
_OBJECT_STORE_BYTES = 200 << 20  # only small messages pass through it


def cores() -> int:
    """Those of the cluster that the caller has joined, or else those that this process may use."""
    if ray.is_initialized():
        return max(1, int(ray.cluster_resources().get("CPU", 1)))
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else psutil.cpu_count() or 1
    return max(1, min(usable, int(ray._private.utils.get_num_cpus())))


@contextmanager
def cluster(workers: int) -> Iterator[None]:
    """Use the Ray that the caller has started, or else start one for the length of the block."""
    if ray.is_initialized():
        yield
        return
    # Short, because the paths of Ray's sockets go below it and are limited to 107 bytes.
    short = len(tempfile.gettempdir()) <= 20
    folder = tempfile.mkdtemp(prefix="evalray-", dir=None if short else "/tmp")
    # Given a token, Ray does not write one to the user's home.
    environment = patch.dict(os.environ, _ENVIRONMENT, RAY_AUTH_MODE="token", RAY_AUTH_TOKEN=secrets.token_hex())
    environment.start()
    try:
        with ExitStack() as starting:
            # Ray read these two when it was imported.
            starting.enter_context(patch.object(ray_constants, "ENABLE_RAY_CLUSTER", False))
            starting.enter_context(patch.object(ray_constants, "RAY_ENABLE_UV_RUN_RUNTIME_ENV", False))
            # The dashboard's process starts even when the dashboard is off, and asks the clouds' metadata
            # addresses where it is. Ray has no setting for that, nor for the two monitors that we do not need.
            for process in ("start_api_server", "start_monitor", "start_log_monitor"):
                starting.enter_context(patch.object(Node, process))
            ray.init(
                address="local",
                num_cpus=workers,
                num_gpus=0,
                object_store_memory=_OBJECT_STORE_BYTES,
                include_dashboard=False,
                log_to_driver=False,
                logging_level=logging.ERROR,
                _temp_dir=folder,
            )
        yield
    finally:
        ray.shutdown()
        environment.stop()
        shutil.rmtree(folder, ignore_errors=True)
