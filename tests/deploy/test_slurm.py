"""deploy/slurm.sh, with stand-ins for Slurm, Ray and evalray."""

import os
import signal
import subprocess
from contextlib import suppress
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[2] / "deploy" / "slurm.sh"
PROGRAMS = {
    "scontrol": r"printf 'first\nsecond\n'",
    "srun": 'while [ "${1#--}" != "$1" ]; do shift; done; exec "$@"',
    "ray": """
        case "$*" in
        symmetric-run*)  # as Ray's own, it exits with 0 when a node does not start
            [ -z "$BROKEN" ] || exit 0
            while [ "$1" != -- ]; do shift; done; shift; exec "$@" ;;
        *--head*)
            cat "$HOME/ray_bootstrap_config.yaml" >head-config; echo "$RAY_AUTH_TOKEN" >>tokens
            [ "$BROKEN" != head ] ;;
        *)
            [ "$BROKEN" != nodes ] || exit 1
            echo "$RAY_AUTH_TOKEN" >>tokens; echo "$HOME" >node-home; exec sleep 60 ;;
        esac""",
    "evalray": r"""
        for _ in $(seq 600); do [ -s node-home ] || sleep 0.1; done
        printf '%s\n' "$@" >arguments; echo "$RAY_AUTH_TOKEN" >>tokens; exit "$CODE"
    """,
}


def submit(folder, *arguments, broken="", code=0):
    for name, body in PROGRAMS.items():
        (folder / name).write_text(f"#!/bin/sh\n{body}\n")
        (folder / name).chmod(0o755)
    slurm = {"SLURM_JOB_NODELIST": "first,second", "SLURM_JOB_NUM_NODES": "2", "SLURM_CPUS_PER_TASK": "4"}
    own = {"PATH": f"{folder}:{os.environ['PATH']}", "HOME": str(folder), "TMPDIR": str(folder)}
    environment = slurm | own | {"BROKEN": broken, "CODE": str(code)}
    job = subprocess.Popen(["bash", SCRIPT, *arguments], cwd=folder, env=environment, start_new_session=True)
    try:
        return job.wait(120)
    finally:
        with suppress(ProcessLookupError):
            os.killpg(job.pid, signal.SIGKILL)  # as Slurm does when a job ends


@pytest.mark.parametrize("broken", ["head", "nodes"])
def test_the_job_fails_when_ray_does_not_start(tmp_path, broken):
    assert submit(tmp_path, broken=broken) != 0
    assert not (tmp_path / "arguments").exists()


@pytest.mark.parametrize("code", [0, 1, 2])
def test_the_job_ends_with_the_code_of_the_run(tmp_path, code):
    assert submit(tmp_path, "models=[a, b]", "tasks=$HOME/*", code=code) == code
    sent = (tmp_path / "arguments").read_text().splitlines()
    assert sent == ["run", "cluster.address=first:6379", "models=[a, b]", "tasks=$HOME/*"]


def test_ray_has_one_token_and_asks_no_cloud_where_it_is(tmp_path):
    submit(tmp_path)
    tokens = (tmp_path / "tokens").read_text().split()
    assert (len(tokens), len(set(tokens))) == (3, 1)
    assert (tmp_path / "head-config").read_text() == "{}\n"
    assert (tmp_path / "node-home").read_text() == f"{tmp_path}\n"
    assert not list(tmp_path.rglob("ray_bootstrap_config.yaml"))
