"""An app's work is counted, so a costly one is cut short at the same step on every run."""

from string import ascii_lowercase

import pytest

from evalray.browser import budget
from evalray.stages.explore import Probes
from support.pages import found, page

BUTTONS = "".join(f'<button onclick="out.textContent = {number}">Show {number}</button>' for number in range(20))
HEAVY = page(
    f'{BUTTONS}<p id="out"></p><canvas id="c" width="200" height="100"></canvas>',
    """const pen = c.getContext("2d");
    (function frame(time = 0) {
      pen.clearRect(0, 0, 200, 100);
      for (let i = 0; i < 400; i++) pen.fillRect((i + time) % 200, i % 100, 2, 2);
      requestAnimationFrame(frame);
    })()""",
)


async def test_a_costly_app_ends_its_walk_early_and_is_not_accused(explore, monkeypatch):
    monkeypatch.setattr(budget, "_BUDGET", 60_000)
    first, second = [await explore(HEAVY, Probes()) for _ in range(2)]
    assert "the app used up its budget of work, so the walk ended early" in [log.text for log in first.trace.logs]
    assert first.trace.measurements["moves"] < 20
    assert found(first) == []
    assert first.trace.steps == second.trace.steps


@pytest.mark.parametrize(("controls", "tried"), [(11, 11), (20, 12)])
async def test_past_the_budget_untried_controls_get_a_few_more_moves(explore, monkeypatch, controls, tried):
    monkeypatch.setattr(budget, "_BUDGET", 0)
    names = ascii_lowercase[:controls]
    buttons = "".join(f"""<button class="{name}" onclick="out.append('{name}')">{name}</button>""" for name in names)
    seen = await explore(page(f'{buttons}<p id="out"></p>'), Probes())
    assert seen.trace.measurements["controls_tried"] == tried
