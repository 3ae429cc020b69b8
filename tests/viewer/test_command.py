"""`evalray view`."""

import json
import shutil
import signal
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from http.client import IncompleteRead
from urllib.request import ProxyHandler, build_opener

import pytest

from evalray.cli.main import main
from evalray.viewer import workbench
from evalray.viewer.server import serving
from support.commands import Shell, finish


def test_it_prints_its_address_and_ends_cleanly(store, tmp_path):
    process = Shell(tmp_path).start("view", str(store.root))
    try:
        address = process.stdout.readline().strip()
        with build_opener(ProxyHandler({})).open(address.replace("/?", "/api/ballot?")) as response:
            assert json.load(response)["file"] == str(tmp_path / "store-votes.jsonl")
    finally:
        process.send_signal(signal.SIGINT)
        code, output = finish(process)
    assert code == 0
    assert "Traceback" not in output


def test_it_ends_cleanly_during_a_query(store, tmp_path, monkeypatch):
    begun, shown = threading.Event(), workbench.shown
    monkeypatch.setattr(workbench, "shown", lambda *given: begun.set() or shown(*given))
    body = json.dumps({"query": "SELECT sleep_ms(1000)"}).encode()
    with ThreadPoolExecutor(1) as client:
        with serving(store, tmp_path / "votes.jsonl") as address:
            asked = client.submit(build_opener(ProxyHandler({})).open, address.replace("/?", "/api/sql?"), body)
            assert begun.wait(60)
        assert json.load(asked.result())["rows"] == [[None]]


def test_it_ends_during_an_endless_download_which_then_fails(store, tmp_path):
    body = json.dumps({"query": "FROM range(1000000000000)"}).encode()
    with serving(store, tmp_path / "votes.jsonl") as address:
        download = build_opener(ProxyHandler({})).open(address.replace("/?", "/api/csv?"), body)
        assert download.read(100_000).startswith(b"range\n0\n1\n")
    with download, pytest.raises(IncompleteRead):
        download.read()


def test_it_refuses_a_taken_port_a_wrong_file_and_a_folder_that_is_no_store(store, tmp_path, capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        for arguments, reason in [
            ([store.root, "--port", taken.getsockname()[1]], "Choose another with --port"),
            ([store.root, "--port", 70000], "Choose another with --port"),
            ([store.root, "--votes", "votes.csv"], "a .jsonl file"),
            ([tmp_path], "not an evalray store"),
        ]:
            assert main(["view", *map(str, arguments)]) == 2
            assert reason in capsys.readouterr().err


def test_it_names_a_damaged_file_and_does_not_start(store, tmp_path):
    damaged = shutil.copytree(store.root, tmp_path / "store") / "samples" / "run.parquet"
    damaged.write_bytes(damaged.read_bytes()[:100])
    code, output = Shell(tmp_path).run("view", "store")
    assert (code, "samples/run.parquet" in output) == (2, True), output
