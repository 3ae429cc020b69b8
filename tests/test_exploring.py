"""The activity in docs/extending.md."""

import re
from pathlib import Path

MANUAL = Path(__file__).parents[1] / "docs/extending.md"


async def test_the_documented_activity_runs(explore):
    names = {}
    exec(re.search(r"`my_activity.py`:\s+```python\n(.*?)```", MANUAL.read_text(), re.S)[1], names)
    page = "<button onclick='this.after(1)'>Add</button><button>Idle</button>"
    trace = (await explore(page, names["ClickEveryButton"]())).trace
    assert [(step.target, step.effect) for step in trace.steps] == [('button "Add"', "dom"), ('button "Idle"', "")]
    assert trace.measurements["buttons_with_effect"] == 1
