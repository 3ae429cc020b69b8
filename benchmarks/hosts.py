"""A sweep on three hosts that share only a network and S3, which loses one, compared with the same sweep on one host.

    python -m benchmarks.hosts [OVERRIDES]

It needs Linux, root, iproute2 and SeaweedFS's `weed` on PATH. The npm registry is asked first, for the cache of the
driver's host. The rest runs with no route outside.
"""

import argparse
import json
import os
import secrets
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import botocore.session
from botocore.exceptions import BotoCoreError, ClientError

from benchmarks.namespaces import GATEWAY, Host, Network
from evalray import api

_ROOT = Path(__file__).parents[1]
_EXAMPLES = json.loads((_ROOT / "examples/tasks.json").read_text("utf-8"))
_TASKS = [
    task | {"id": f"{task['id']}-{copy}", "prompt": f"{task['id']}-{copy}: {task['prompt']}"}
    for copy in range(4)
    for task in _EXAMPLES
]
_MODELS = ("careful", "hasty", "mixed")
_SWEEP = ("tasks=tasks.json", f"models=[{','.join(_MODELS)}]")
_ANSWERS_BEFORE_LOSS = 8
_KEYS = {"AWS_ACCESS_KEY_ID": "benchmark", "AWS_SECRET_ACCESS_KEY": secrets.token_hex()}
_RAY = {
    "RAY_AUTH_MODE": "token",
    "RAY_AUTH_TOKEN": secrets.token_hex(),
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_worker_niceness": "0",
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # or Ray's processes look for a route to a public name server
}
# `ray`, given its address. With that last variable alone, it would refuse to join another host.
_RAY_COMMAND = """
import sys, ray._private.services, ray.scripts.scripts
address = sys.argv.pop(1)
ray._private.ray_constants.ENABLE_RAY_CLUSTER = True
ray._private.services.node_ip_address_from_perspective = lambda _: address
ray.scripts.scripts.main()
"""
_TIMES = {"samples": "seconds, finished_at", "model_calls": "seconds"}
_TABLES = ("samples", "answers", "files", "steps", "checks", "findings", "logs", "requests", "coverage", "model_calls")
_MISSING_FILES = (
    "SELECT screenshot FROM steps WHERE screenshot IS NOT NULL EXCEPT SELECT digest FROM screenshots "
    "UNION ALL (SELECT digest FROM files EXCEPT SELECT digest FROM contents)"
)


def _answer(model: str, task: str) -> str:
    """A bundled example with a script of its own, so that no two samples share an exploration."""
    example, _, copy = task.partition("-")
    if model == "mixed" and copy == "0":
        return "I cannot write that."
    author = _MODELS[int(copy) % 2] if model == "mixed" else model
    page = (_ROOT / "examples/answers" / author / f"{example}.html").read_text("utf-8")
    return f"```html\n{page}<script>document.title = '{model} {task}';</script>\n```"


class Models(ThreadingHTTPServer):
    """It counts requests for answers. After some of the doomed host's, it leaves that host's unanswered."""

    def __init__(self, doomed: str | None) -> None:
        super().__init__((GATEWAY, 0), _Handler)
        self.doomed = doomed
        self.answered: list[tuple[str, str, str]] = []  # host, model, task
        self.unanswered: list[tuple[str, str, str]] = []
        self.counting = threading.Lock()
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def reply(self, host: str, model: str, messages: str) -> str | None:
        task = next((task["id"] for task in _TASKS if task["id"] in messages), None)
        if task is None:
            return "OK"
        with self.counting:
            held = host == self.doomed and sum(asker == host for asker, *_ in self.answered) == _ANSWERS_BEFORE_LOSS
            (self.unanswered if held else self.answered).append((host, model, task))
        return None if held else _answer(model, task)


class _Handler(BaseHTTPRequestHandler):
    server: Models

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        text = self.server.reply(self.client_address[0], request["model"], json.dumps(request["messages"]))
        if text is None:
            threading.Event().wait()
        chunk = {
            "choices": [{"index": 0, "delta": {"content": text}, "finish_reason": "stop"}],
            "usage": {"prompt_tokens": 10, "completion_tokens": 20},
        }
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        self.wfile.write(f"data: {json.dumps(chunk)}\n\ndata: [DONE]\n\n".encode())

    def log_message(self, *_: object) -> None:
        """Only the counts matter."""


@contextmanager
def _s3(network: Network) -> Iterator[None]:
    """On a host of its own. It refuses a request that is not signed with the keys."""
    with Host("s3", network) as host, (host.home / "log").open("wb") as log:
        keys = dict(zip(("accessKey", "secretKey"), _KEYS.values(), strict=True))
        user = {"name": "benchmark", "credentials": [keys], "actions": ["Admin"]}
        (host.home / "s3.json").write_text(json.dumps({"identities": [user]}))
        options = "-dir=. -s3 -s3.config=s3.json -master.telemetry=false -master.volumeSizeLimitMB=64 -volume.max=100"
        server = host.start("weed", "server", f"-ip={host.address}", *options.split(), log=log)
        os.environ.update(_KEYS, AWS_ENDPOINT_URL=f"http://{host.address}:8333", AWS_REGION="us-east-1")
        client = botocore.session.Session().create_client("s3", "us-east-1")
        while server.poll() is None:
            with suppress(BotoCoreError, ClientError):
                client.create_bucket(Bucket="sweeps")
                break
            time.sleep(1)
        else:
            raise SystemExit(f"SeaweedFS did not start: {(host.home / 'log').read_text()[-2000:]}")
        yield


def _sweep(host: Host, models: Models, cache: Path, *overrides: str) -> subprocess.Popen[bytes]:
    """This host alone gets the input, the libraries and the keys."""
    (host.home / "tasks.json").write_text(json.dumps(_TASKS))
    shutil.copytree(cache, host.home / ".cache", symlinks=True, dirs_exist_ok=True)
    variables = {name: os.environ[name] for name in (*_KEYS, "AWS_ENDPOINT_URL", "AWS_REGION")} | _RAY
    variables["OPENAI_BASE_URL"] = f"http://{GATEWAY}:{models.server_port}/v1"
    return host.start("evalray", "run", *_SWEEP, *overrides, variables=variables)


def _on_one_host(network: Network, cache: Path, overrides: list[str]) -> Models:
    with Host("alone", network) as host:
        models = Models(doomed=None)
        if code := _sweep(host, models, cache, "store=s3://sweeps/one", *overrides).wait():
            raise SystemExit(f"The run on one host ended with {code}.")
    return models


def _scored_on(host: Host, models: Models) -> int:
    scored = api.sql("s3://sweeps/three", "SELECT model, task_id FROM samples WHERE outcome = 'scored'").to_pylist()
    return sum((host.address, row["model"], row["task_id"]) in models.answered for row in scored)


def _on_three_hosts(network: Network, cache: Path, overrides: list[str]) -> Models:
    with ExitStack() as running:
        head, second, doomed = (running.enter_context(Host(name, network)) for name in ("head", "second", "third"))
        address = f"{head.address}:6379"
        for host in (head, second, doomed):
            role = ("--head", "--include-dashboard=false") if host is head else (f"--address={address}",)
            sizes = ("--num-cpus=1", f"--object-store-memory={100 << 20}")
            host.run(sys.executable, "-c", _RAY_COMMAND, host.address, "start", *role, *sizes, variables=_RAY)
        models = Models(doomed.address)
        driver = _sweep(head, models, cache, "store=s3://sweeps/three", f"cluster.address={address}", *overrides)
        while driver.poll() is None and not (models.unanswered and _scored_on(doomed, models)):
            time.sleep(1)
        doomed.lose()
        lost_at = time.monotonic()
        print(f"Lost a host when {_scored_on(doomed, models)} of its {_ANSWERS_BEFORE_LOSS} answers were scored.")
        if code := driver.wait():
            raise SystemExit(f"The run on three hosts ended with {code}.")
        print(f"The run ended {time.monotonic() - lost_at:.0f} s later.")
    return models


def _rows(store: str) -> Counter[str]:
    selects = {table: f"SELECT * EXCLUDE (run_id, {_TIMES.get(table, '')}) FROM {table}" for table in _TABLES}
    return Counter(f"{table} {row}" for table, select in selects.items() for row in api.sql(store, select).to_pylist())


def _compare(one: Models, three: Models) -> bool:
    expected, found = _rows("s3://sweeps/one"), _rows("s3://sweeps/three")
    lost, extra = expected - found, found - expected
    missing = api.sql("s3://sweeps/three", _MISSING_FILES).num_rows
    again = len(three.answered) - len({(model, task) for _, model, task in three.answered})
    for sign, rows in (("-", lost), ("+", extra)):
        for row in rows:
            print(sign, row)
    print(f"One host: {expected.total()} rows, {len(one.answered)} requests for answers.")
    print(f"Three hosts: {lost.total()} rows lost, {extra.total()} extra, {missing} cited files missing.")
    print(f"Answers by host: {dict(Counter(host for host, *_ in three.answered))}, of which {again} were given twice.")
    print(f"Requests that were under way on the lost host: {len(three.unanswered)}.")
    return bool(three.unanswered) and not (lost or extra or missing or again)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("overrides", nargs="*")
    parser.add_argument("--cache", type=Path, help=argparse.SUPPRESS)  # given when it calls itself
    arguments = parser.parse_args()
    os.environ["PATH"] = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    if os.geteuid() or not (weed := shutil.which("weed")):
        parser.error("run it as root, with SeaweedFS's `weed` on PATH")
    if not arguments.cache:
        with tempfile.TemporaryDirectory() as cache:
            warming = ["evalray", "assets", f"tasks={_ROOT}/examples/tasks.json", _SWEEP[1], *arguments.overrides]
            subprocess.run(warming, env=os.environ | {"XDG_CACHE_HOME": cache}, check=True)
            again = [sys.executable, "-m", "benchmarks.hosts", f"--cache={cache}", *arguments.overrides]
            raise SystemExit(subprocess.call(["unshare", "--net", *again]))
    network = Network(("s3", "alone", "head", "second", "third"), (_ROOT, Path(sys.prefix), Path(weed).parent))
    with _s3(network):
        one = _on_one_host(network, arguments.cache, arguments.overrides)
        three = _on_three_hosts(network, arguments.cache, arguments.overrides)
        raise SystemExit(not _compare(one, three))


if __name__ == "__main__":
    main()
