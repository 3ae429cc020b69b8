from typing import get_args

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evalray.core.checks import Anchor, Step, StepName
from evalray.core.outcomes import UsageError
from evalray.formats.checks import parse_checks
from evalray.formats.steps import parse_step

CLICK = {"action": "click", "selector": "a"}


@pytest.mark.parametrize(
    ("action", "written", "fields"),
    [
        ("wait", {"ms": "200", "_note": "x"}, {"ms": 200}),
        ("screenshot", {"label": "before"}, {}),
        ("contextmenu", {}, {"selector": "body"}),
        ("click_text", {"text_pattern": "Go|Start"}, {"text": "Go|Start"}),
        ("click_text", {"text": "1+1"}, {"text": r"1\+1"}),
        ("assert_text_contains", {"selector": "p", "text": "^$"}, {"selector": "p", "text": "^$"}),
        ("type", {"selector": "input", "text": 42}, {"selector": "input", "text": "42"}),
        ("type", {"selector": "input", "text": ""}, {"selector": "input"}),
        ("press_key", {"key": " ", "repeat": 3}, {"key": " ", "repeat": 3}),
        ("assert_js_value", {"expression": "x", "expected": None}, {"expression": "x"}),
        ("assert_count", {"selector": "p", "eq": 0}, {"selector": "p", "eq": 0}),
        (
            "assert_attribute",
            {"selector": "a", "attr": "aria-busy", "value": True},
            {"selector": "a", "name": "aria-busy", "expected": "true"},
        ),
        (
            "assert_style",
            {"selector": "a", "property": "color", "expected": "red"},
            {"selector": "a", "name": "color", "expected": "red"},
        ),
        ("scroll", {}, {"delta": (0, 300)}),
        ("scroll", {"direction": "Left", "amount": 40}, {"delta": (-40, 0)}),
        ("scroll", {"dy": 900}, {"delta": (0, 900)}),
        (
            "drag",
            {"from": [1, 2], "to": [0, 0]},
            {"start": Anchor(offset=(1, 2)), "end": Anchor(offset=(0, 0))},
        ),
        ("drag", {"selector": "a", "dx": 180, "dy": 0}, {"start": Anchor(selector="a"), "delta": (180, 0)}),
        (
            "drag",
            {"selector": "a", "from_pos": [1, 2], "to_pos": [3, 4]},
            {"start": Anchor(selector="a", offset=(1, 2)), "end": Anchor(selector="a", offset=(3, 4))},
        ),
        (
            "drag",
            {"from_selector": "a", "from_offset": {"x": 1, "y": 2}, "to_selector": "b"},
            {"start": Anchor(selector="a", offset=(1, 2)), "end": Anchor(selector="b")},
        ),
    ],
)
def test_each_spelling_becomes_the_canonical_step(action, written, fields):
    assert parse_step({"action": action, **written}) == Step(action=action, **fields)


@pytest.mark.parametrize(
    ("action", "written", "message"),
    [
        ("clik", {}, "Did you mean 'click'"),
        ("click", {"selecter": "a"}, "Did you mean 'selector'"),
        ("click", {"selector": " "}, "'selector' is missing"),
        ("click", {"selector": "a", "text": "Go"}, "the key 'text' is unknown"),
        ("wait", {"ms": "soon"}, "'ms' is 'soon'"),
        ("resize", {"width": 0, "height": 5}, "must be positive"),
        ("press_key", {"key": ""}, "'key' is empty"),
        ("click_text", {"text_pattern": "(Go"}, "not a regular expression"),
        ("click_text", {"text_pattern": "a", "text": "b"}, "not both"),
        ("assert_text_contains", {"selector": "p", "text": "score|"}, "matches every text"),
        ("assert_text_contains", {"selector": "p"}, "'text' or 'text_pattern' is missing"),
        ("assert_count", {"selector": "p"}, "cannot fail"),
        ("assert_count", {"selector": "p", "gte": 0}, "cannot fail"),
        ("assert_count", {"selector": "p", "gte": 3, "lte": 2}, "no count lies"),
        ("assert_js_value", {"expression": "x"}, "'expected' is missing"),
        ("assert_attribute", {"selector": "a", "attr": "href"}, "the text to compare with"),
        ("assert_semantic_html", {"tags": []}, "must list"),
        ("assert_screenshot_changed", {"threshold": 1}, "cannot fail"),
        ("assert_screenshot_changed", {}, "Put a 'screenshot' step before"),
        ("scroll", {"direction": "sideways"}, "not one of"),
        ("scroll", {"direction": "up", "dy": 5}, "not both"),
        ("drag", {"to": [1, 2]}, "no start"),
        ("drag", {"from": [1, 2]}, "needs one end"),
        ("drag", {"from": [1, 2, 3], "dx": 1}, "at most 2 items"),
    ],
)
def test_a_step_that_cannot_run_or_cannot_fail_is_refused(action, written, message):
    with pytest.raises(UsageError, match=f"check 'c': step 2: .*{message}"):
        parse_checks([{"id": "c", "steps": [CLICK, {"action": action, **written}]}])


@pytest.mark.parametrize(
    ("checks", "message"),
    [
        ([{"id": 1, "steps": [CLICK]}, {"id": "1", "steps": [CLICK]}], "checks 1 and 2 share the id '1'"),
        ([{"weight": 0, "steps": [CLICK]}], "every check has the weight 0"),
        ([{"weight": -1, "steps": [CLICK]}], "'weight' is -1"),
        ([{"wieght": 2, "steps": [CLICK]}], "Did you mean 'weight'"),
        ([{"steps": []}], "at least one step"),
        ([{"steps": [{"action": "wait", "ms": 1}, {"action": "screenshot"}]}], "none of its steps can fail"),
        (["Click the button"], "check 1: expected an object"),
    ],
)
def test_a_bad_list_of_checks_is_refused(checks, message):
    with pytest.raises(UsageError, match=message):
        parse_checks(checks)


VALUES = st.sampled_from(["", "a", "(", "5", 0, -1, 2, 0.5, float("nan"), True, None, [], [1, 2], ["a"], {"x": 1}])
KEYS = st.sampled_from(
    ["selector", "text", "text_pattern", "ms", "from", "to", "dx", "amount", "gte", "tags", "key", "timeout"]
)


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(st.sampled_from(get_args(StepName)), st.dictionaries(KEYS, VALUES, max_size=2))
def test_any_step_is_read_or_refused_under_its_action(action, keys):
    try:
        step = parse_step({"action": action, **keys})
    except UsageError as error:
        assert str(error).startswith(f"{action}: ")
    else:
        assert Step.model_validate_json(step.model_dump_json()) == step
