"""All that evalray takes from outside Ray's public interface, and why.

pyproject.toml allows only the releases of Ray on which this is tested. Each replacement lasts for one `ray.init`.
"""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from ray import _raylet
from ray._private import ray_constants, services, utils
from ray._private.node import Node
from ray.job_config import JobConfig

# A raylet must have its two agents, which take a second to start and serve only metrics, jobs and runtime
# environments. `cat` stands in for each, and ends with the raylet's pipe. The last of two flags counts.
_NO_AGENTS = (
    *(f"--{agent}_agent_command=/bin/sh -c 'exec cat'" for agent in ("dashboard", "runtime_env")),
    *(
        f"--{port}_port=-1"
        for port in ("metrics_agent", "metrics_export", "dashboard_agent_listen", "runtime_env_agent")
    ),
)


def cpu_quota() -> int:
    """The cores that a container's limit allows. Ray's public interface tells this only once Ray has started."""
    return int(utils.get_num_cpus())


def reload_authentication() -> None:
    """Ray reads RAY_AUTH_MODE when it is imported, and keeps the first token that it sees, even after a shutdown."""
    _raylet.Config.initialize("")  # type: ignore[attr-defined]
    _raylet.AuthenticationTokenLoader.instance().reset_cache()  # type: ignore[attr-defined]


@contextmanager
def driver_settings() -> Iterator[JobConfig]:
    """Goes around any `ray.init` of ours, and gives it its job's settings."""
    with (
        # Under `uv run`, Ray would copy the current folder for the workers. It reads the variable of this name when
        # it is imported, which the caller may have done already.
        _replaced(ray_constants, "RAY_ENABLE_UV_RUN_RUNTIME_ENV", False),
        # Ray would log our command line, which can hold a password, and fail on one that is not UTF-8.
        _replaced(utils, "get_entrypoint_name", lambda: "evalray"),
    ):
        # Workers import from where we do; Ray puts each path in front of the last. Unless the job is a
        # client's, it also puts the current folder first, where any stray file could shadow a library.
        yield JobConfig(_client_job=True, _py_driver_sys_path=sys.path[::-1])


@contextmanager
def minimal_node() -> Iterator[None]:
    """Goes around a `ray.init` that starts a node: it gets a control store and a raylet, on loopback."""
    start_process = services.start_ray_process

    def start_without_agents(command: list[str], kind: str, **options: Any) -> object:
        extra = _NO_AGENTS if kind == ray_constants.PROCESS_TYPE_RAYLET else ()
        return start_process([*command, *extra], kind, **options)

    with ExitStack() as replacements:
        # Ray reads RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER into this when it is imported. Setting the variable that early
        # would also keep the caller's own Ray, and one that we join, to loopback.
        replacements.enter_context(_replaced(ray_constants, "ENABLE_RAY_CLUSTER", False))
        # The dashboard's process starts even when the dashboard is off, and asks the clouds' metadata addresses
        # where it is. Only `ray start` can leave out the two monitors, and that costs another Python process.
        for process in ("start_api_server", "start_monitor", "start_log_monitor"):
            replacements.enter_context(_replaced(Node, process, lambda *_, **__: None))
        replacements.enter_context(_replaced(services, "start_ray_process", start_without_agents))
        yield


@contextmanager
def _replaced(owner: object, name: str, value: object) -> Iterator[None]:
    """Fails if Ray has dropped the name, so that no guarantee is lost in silence."""
    original = getattr(owner, name)
    setattr(owner, name, value)
    try:
        yield
    finally:
        setattr(owner, name, original)
