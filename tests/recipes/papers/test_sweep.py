import pytest

from evalray.recipes.papers import ControlSweep
from support.pages import SPINNER, page

SLIDER = '<input id="s" type="range">'
DRAWS = """<canvas id="c"></canvas><script>
const draw = () => { const pen = c.getContext("2d"); pen.reset(); pen.fillRect(0, 0, s.value, 20); };
draw();</script>"""
TICKING = '<p id="t"></p><script>let n = 0; setInterval(() => t.textContent = n++, 100)</script>'


def verdicts(exploration):
    """For each control, by its name less its words: whether the DOM mutated, and whether it caused anything."""
    assert exploration.failure is None
    found = {}
    for step in exploration.trace.steps:
        if step.action != "load" and (step.mutated is not None or step.episode in found):
            name, mutated, responded = found.get(step.episode, (step.target.partition(" ")[0], False, False))
            found[step.episode] = name, mutated or bool(step.mutated), responded or bool(step.effect)
    return {name: (mutated, responded) for name, mutated, responded in found.values()}


@pytest.mark.parametrize(
    ("body", "script", "expected"),
    [
        (DRAWS, "s.oninput = draw", (False, True)),
        (SPINNER, "s.oninput = () => speed = s.value / 100", (False, True)),
        (SPINNER, "let unused; s.oninput = () => unused = s.value", (False, False)),
        (TICKING, "", (True, False)),
        (TICKING + "<p id=o></p>", "s.oninput = () => o.textContent = s.value", (True, True)),
    ],
    ids=["only a canvas", "a running canvas", "dead beside a canvas", "dead beside a ticker", "a readout"],
)
async def test_a_slider_by_both_rules(explore, body, script, expected):
    exploration = await explore(page(SLIDER + body, script), ControlSweep())
    assert verdicts(exploration) == {"input#s": expected}
    counts = [exploration.trace.measurements[f"sweep_{name}"] for name in ("controls", "mutating", "responding")]
    assert counts == [1, *expected]


async def test_a_control_that_needs_another_is_given_its_chance(explore):
    body = f'{SLIDER}<button id="run">Run</button><button id="reset">Reset</button><button id="dead">Save</button>'
    script = "run.onclick = () => o.textContent = s.value; reset.onclick = () => o.textContent = ''"
    found = verdicts(await explore(page(body + '<p id="o"></p>', script), ControlSweep()))
    assert {name: responded for name, (_, responded) in found.items()} == {
        "input#s": True,
        "button#run": True,
        "button#reset": True,
        "button#dead": False,
    }


async def test_every_module_is_probed_even_when_not_every_control_can_be(explore):
    script = """const show = (name) => {
      m.innerHTML = `<h2>${name}</h2><input type="range" class="${name}"><p></p>` + "<button>More</button>".repeat(9);
      if (name != "Results") m.children[1].oninput = (event) => m.children[2].textContent = event.target.value;
    };
    for (const tab of document.querySelectorAll("nav button")) tab.onclick = () => show(tab.textContent);"""
    tabs = "".join(f'<button id="{name}">{name}</button>' for name in ("Method", "Simulation", "Results"))
    exploration = await explore(page(f'<nav>{tabs}</nav><main id="m"></main>', script), ControlSweep(controls=6))
    found = verdicts(exploration)
    assert [found[f"input.{name}"][1] for name in ("Method", "Simulation", "Results")] == [True, True, False]
    assert exploration.trace.measurements["sweep_untried"] == 27


async def test_a_slider_whose_effect_shows_in_another_module_responds(explore):
    script = """let kept = 50;
    one.onclick = () => m.innerHTML = `<h2>Set</h2>Mass <input type="range" oninput="kept = this.value">`;
    two.onclick = () => m.innerHTML = `<h2>Results</h2>${kept}`;"""
    body = '<button id="one">Set</button><button id="two">Results</button><main id="m"></main>'
    steps = (await explore(page(body, script), ControlSweep())).trace.steps
    assert [each.effect for each in steps if each.target == 'input "Mass"'] == ["", "dom"]
