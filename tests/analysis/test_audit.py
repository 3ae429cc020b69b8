import csv

import pytest

from evalray.analysis.audit import needs_motion
from evalray.analysis.defects import DEFECTS
from evalray.core.checks import Check, Step
from evalray.core.samples import App
from support.commands import CHECK, Shell, write_rows
from support.pages import SPINNER, WORKS, page

SHOT, CHANGED = {"action": "screenshot"}, {"action": "assert_screenshot_changed"}
WAIT, CLICK = {"action": "wait", "ms": 9}, {"action": "click", "selector": "a"}


@pytest.mark.parametrize(
    ("steps", "expected"),
    [([SHOT, CHANGED], True), ([CLICK, SHOT, WAIT, CHANGED], True), ([SHOT, CLICK, CHANGED], False), ([SHOT], False)],
)
def test_a_check_needs_motion_when_nothing_is_done_between_its_screenshots(steps, expected):
    assert needs_motion(Check(id="c", steps=tuple(Step(**each) for each in steps))) is expected


def test_a_defect_that_would_break_nothing_is_not_planted():
    still, measured = App(files={"index.html": b"<h1>Text</h1>"}), {"responses": 0, "controls_tried": 0, "loops": 0}
    planted = [each.name for each in DEFECTS if each.plant(still, measured)]
    assert planted == ["404 link", "login wall", "NaN", "overflow", "blank page"]


def test_the_command_catches_every_defect_and_lists_weak_checks(tmp_path):
    checks = [
        CHECK
        | {
            "steps": [CLICK | {"selector": "#works"}, {"action": "assert_text_contains", "selector": "#n", "text": "1"}]
        },
        {"id": "vacuous", "steps": [{"action": "assert_no_horizontal_scroll"}]},
        {"id": "words", "steps": [{"action": "assert_text_contains", "selector": "body", "text": "counter"}]},
        {"id": "moves", "steps": [SHOT, CHANGED]},
    ]
    good = {"id": "good", "prompt": "A counter", "test_cases": checks, "response": page(WORKS + SPINNER)}
    write_rows(
        tmp_path / "m.jsonl", [good, {"id": "dead", "prompt": "A form", "response": page("<button>Go</button>")}]
    )
    code, output = Shell(tmp_path).run("audit", "responses=m.jsonl", "store=store")
    assert code == 0, output
    assert "1 of 2 apps that work" in output

    def listed(name):
        return list(csv.DictReader((tmp_path / "store/audit" / name).read_text().splitlines()))

    defects = listed("defects.csv")
    assert [row["defect"] for row in defects] == [each.name for each in DEFECTS]
    assert all(row["named"] == "true" and float(row["score"]) < float(row["intact_score"]) for row in defects)
    assert {(row["check_id"], row["passed_by"]) for row in listed("weak_checks.csv")} == {
        ("vacuous", "a blank page"),
        ("vacuous", "a keyword-stuffed page"),
        ("words", "a keyword-stuffed page"),
        ("moves", "only a moving page"),
    }
