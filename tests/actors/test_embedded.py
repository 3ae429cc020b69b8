"""Who can reach the Ray that a run starts for itself."""

import json
import sys
from pathlib import Path

import pytest

from support.commands import Shell


@pytest.fixture(scope="module")
def seen(tmp_path_factory):
    shell = Shell(tmp_path_factory.mktemp("embedded"))
    code, output = shell.run(str(Path(__file__).with_name("embedded.py")), program=sys.executable)
    assert code == 0, output
    return json.loads(next(line for line in output.splitlines() if line.startswith('{"listening"')))


def test_it_listens_on_loopback_behind_a_token(seen):
    assert (seen["listening"], seen["token_shown"]) == (["127.0.0.1"], False)
    assert "InvalidAuthToken" in seen["stranger"]


def test_no_other_user_can_read_or_replace_its_files(seen):
    assert (seen["folder_mode"], seen["open_files"]) == (0o711, [])
