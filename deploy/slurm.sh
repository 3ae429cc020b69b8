#!/bin/bash
# One run on the nodes of a Slurm job. docs/cluster.md says how far it has been tried.
#
#   sbatch deploy/slurm.sh tasks=tasks.jsonl models=my-model store=/shared/sweep
#
# The job ends with evalray's exit code, or fails if Ray does. Submit it again to resume.
# Every node needs evalray and Chromium on PATH. Slurm ends Ray's processes with the job.
#
#SBATCH --job-name=evalray
#SBATCH --nodes=4
#SBATCH --ntasks-per-node=1
#SBATCH --cpus-per-task=16
#SBATCH --mem-per-cpu=2G
#SBATCH --time=12:00:00
# Ray's ports are fixed, so two jobs cannot share a node.
#SBATCH --exclusive
# The run outlives any node but the first.
#SBATCH --no-kill
set -euo pipefail

RAY_AUTH_TOKEN=$(python3 -c 'import secrets; print(secrets.token_hex())')
export RAY_AUTH_TOKEN RAY_AUTH_MODE=token RAY_USAGE_STATS_ENABLED=0
export RAY_worker_niceness=0 # or any other program starves the pages towards their deadline
head=$(scontrol show hostnames "$SLURM_JOB_NODELIST" | sed -n 1p)

# Without this file in its home, Ray's head asks the clouds' metadata addresses where it is.
# It has no CPU, so no worker gets that home.
home=$(mktemp -d)
trap 'rm -rf "$home"' EXIT
echo '{}' >"$home/ray_bootstrap_config.yaml"
# Not `ray symmetric-run`, which exits with 0 when Ray does not start.
env PYTHONUSERBASE="${PYTHONUSERBASE:-$HOME/.local}" HOME="$home" \
  ray start --head --node-ip-address="$head" --port=6379 --num-cpus=0 --include-dashboard=false \
  --min-worker-port=0 --max-worker-port=0 --dashboard-agent-listen-port=0

evalray run "cluster.address=$head:6379" "$@" &
run=$!
# Nodes take work as they join. This step ends only when Ray has ended on all of them.
{
  srun --no-kill --kill-on-bad-exit=0 --wait=0 --cpus-per-task="$SLURM_CPUS_PER_TASK" \
    ray start --address="$head:6379" --num-cpus="$SLURM_CPUS_PER_TASK" --block ||
    { kill "$run" 2>/dev/null && echo "Ray has failed on every node, so the run is stopped." >&2; }
} &
wait "$run"
