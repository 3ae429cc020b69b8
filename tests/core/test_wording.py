"""Whether a task wants interaction, where it does not say."""

import pytest

from evalray.core.tasks import Task
from evalray.formats.checks import parse_checks

ANIMATION = "An animation of a moon that circles a planet."


@pytest.mark.parametrize(
    ("prompt", "wanted"),
    [
        (ANIMATION, False),
        ("Draw an SVG pelican on a bicycle.", False),
        ("A ball bouncing inside a spinning hexagon, with gravity.", False),
        ("A lava lamp. No interaction is needed.", False),
        ("用Canvas创建一个平滑的太阳系动画", False),
        ("一个熔岩灯，无需交互", False),
        ("Snow over a night sky.", False),
        ("A meter that shows how loud the microphone is.", False),
        ("You are an expert. Write a program that shows a ball bouncing in a box.", False),
        ("Simulate a double pendulum, with air drag.", False),
        ("Animate a wheel in a magnetic field. It should play in a loop while the camera zooms in.", False),
        ("Write a program that shows my shopping list.", True),
        ("A simulation of a pendulum that can be paused.", True),
        ("A cloth simulation. Drag to tear it.", True),
        ("A chart with zoom.", True),
        ("Record the microphone.", True),
        ("An animation of a moon, with a slider for its speed.", True),
        ("Animated snow that follows the mouse.", True),
        ("A drawing app.", True),
        ("A chart whose years can be selected.", True),
        ("A tally counter.", True),
        ("A shopping list with animated rows.", True),
        ("A to-do list. Animate its rows.", True),
        ("A piano with no buttons: use the keyboard.", True),
        ("烟花动画，点击发射", True),
        ("一个记账本", True),
        (None, True),
    ],
)
def test_only_a_thing_to_look_at_needs_no_interaction(prompt, wanted):
    task = Task(id="task", prompt=prompt)
    assert task.has_interaction is wanted
    assert Task.model_validate_json(task.model_dump_json()) == task


def test_the_rest_of_the_task_outweighs_its_prompt():
    def checks(action):
        return parse_checks([{"id": "check", "steps": [{"action": action, "selector": "canvas"}]}])

    assert Task(id="task", prompt=ANIMATION, has_interaction=True).has_interaction
    assert not Task(id="task", prompt="A counter with a button.", has_interaction=False).has_interaction
    assert Task(id="task", prompt=ANIMATION, criteria=("A click pauses it",)).has_interaction
    assert Task(id="task", prompt=ANIMATION, checks=checks("click")).has_interaction
    assert not Task(id="task", prompt=ANIMATION, checks=checks("assert_visible")).has_interaction
