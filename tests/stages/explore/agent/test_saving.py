import json

import pytest

from evalray.core.criteria import ProseTest
from evalray.core.tasks import Task
from evalray.formats.checks import parse_checks
from evalray.recipes.webuiproof import ProseTests
from evalray.stages.explore import ScriptedChecks
from support.agents import acting, reply
from support.pages import page
from support.scripted import failures

TASK = Task(id="task", prose_tests=(ProseTest(id="t1", objective="Use it."),))
YES = reply("finish", reason="It works.", steps=[1], answer="YES")
PAD = """<canvas id="pad" width="600" height="300"></canvas><script>
pad.onpointerup = (event) => pad.getContext("2d").fillRect(event.offsetX, event.offsetY, 200, 100)</script>"""
SUM = """<input placeholder="Price"><select title="Count"><option>1<option>2</select>
<button onclick="total.textContent = `$${document.querySelector(`input`).value * this.previousElementSibling.value}`">
Sum</button><table><tr><td>Total (net)<td id="total">none</table>"""


async def saved(play, body, *actions):
    return (await play(page(body), acting(*actions, then=YES), ProseTests(), task=TASK)).episode.saved_check


@pytest.mark.parametrize(
    ("body", "actions", "fault"),
    [
        (PAD, [("click", {"x": 100, "y": 150})], ("fillRect", "clearRect")),
        (SUM, [("type", "Price", "5"), ("select", "Count", "2"), ("click", "Sum")], (".value * ", ".value * 10 * ")),
    ],
)
@pytest.mark.slow
async def test_a_saved_check_tells_the_app_from_a_broken_copy(play, explore, body, actions, fault):
    task = Task(id="task", checks=parse_checks([json.loads(await saved(play, body, *actions))]))
    assert not failures(await explore(page(body), ScriptedChecks(), task=task))
    assert failures(await explore(page(body.replace(*fault)), ScriptedChecks(), task=task))


@pytest.mark.parametrize(
    ("body", "action"),
    [
        ("<button>Go</button>", "click"),
        ("<button>Go</button><script>setTimeout(() => document.body.append('Late'), 1400)</script>", "click"),
        ("<button ondblclick='this.textContent = `Gone`'>Go</button>", "double_click"),
    ],
    ids=["nothing changed", "the change came by itself", "checks have no such move"],
)
async def test_no_check_is_saved_that_would_prove_nothing(play, body, action):
    assert await saved(play, body, (action, "Go")) is None
