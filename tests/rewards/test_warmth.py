import json
import sys
from pathlib import Path

import pytest

from support.commands import Shell, eventually

HERE = Path(__file__).parent


@pytest.mark.parametrize(("where", "calls"), [("in_process", 6), ("on_ray", 3)])
@pytest.mark.slow
def test_browsers_stay_warm_for_any_caller_and_end_with_the_trainer(tmp_path, where, calls):
    shell = Shell(tmp_path, PYTHONPATH=str(HERE.parent))
    code, output = shell.run(str(HERE / "trainer.py"), where, program=sys.executable)
    assert code == 0, output
    assert json.loads(output.splitlines()[-1]) == {"scores": [1] * calls, "warm": True}
    assert "Traceback" not in output
    eventually(lambda: not shell.processes())
