"""What the Ray that a run starts for itself consists of, and who can reach it."""

import json
import sys
from pathlib import Path

import pytest

from support.commands import Shell


@pytest.fixture(scope="module")
def seen(tmp_path_factory):
    shell = Shell(tmp_path_factory.mktemp("embedded"), RAY_AUTH_MODE="disabled")  # which Ray reads at import
    code, output = shell.run(str(Path(__file__).with_name("embedded.py")), "password=hunter2", program=sys.executable)
    assert code == 0, output
    return json.loads(next(line for line in output.splitlines() if line.startswith('{"listening"')))


def test_it_listens_on_loopback_behind_a_token(seen):
    assert (seen["listening"], seen["token_shown"]) == (["127.0.0.1"], False)
    assert "InvalidAuthToken" in seen["stranger"]


def test_no_other_user_can_read_or_replace_its_files(seen):
    assert (seen["folder_mode"], seen["open_files"]) == (0o711, [])


def test_it_has_no_dashboard_monitor_or_agent(seen):
    commands = "\n".join(seen["commands"])
    assert "gcs_server" in commands
    assert [
        word for word in ("dashboard.py", "monitor.py", "agent.py", "agent/main.py", "Agent") if word in commands
    ] == []


def test_it_logs_no_command_line_and_leaves_no_file(seen):
    assert (seen["logged"], seen["left"]) == ({"job": True, "argument": False}, False)
