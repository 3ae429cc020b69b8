import csv

import pytest

from evalray.analysis.audit import needs_motion
from evalray.analysis.defects import DEFECTS
from evalray.analysis.mutations import mutations
from evalray.core.checks import Check, Step
from evalray.core.samples import App
from support.commands import CHECK, Shell, write_rows
from support.pages import SPINNER, WORKS, page

SHOT, CHANGED = {"action": "screenshot"}, {"action": "assert_screenshot_changed"}
WAIT, CLICK = {"action": "wait", "ms": 9}, {"action": "click", "selector": "a"}
ROWS = '<ul id="list"></ul>'
DELETE = """
const items = ["Buy milk", "Walk dog", "Pay rent"];
const row = (item, i) => `<li><span>${item}</span> <button onclick="take(${i})">Delete</button></li>`;
const draw = () => (list.innerHTML = items.map(row).join(""));
const take = (i) => (items.splice(i, 1), (window.unused = i > 9), draw());
draw();"""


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


@pytest.mark.parametrize(
    ("path", "wrapped"),
    [("index.html", "<h1>名单</h1><script>{}</script>"), ("app.js", "{}"), ("App.tsx", "type A = 1;{}")],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_logic_bugs_are_planted_only_in_lines_of_functions_that_ran(path, wrapped, newline):
    code = "start(a[0] < 1);\nfunction f(i) {\nif (i > 0) return a[i];\nsave();\n}\nfunction g() { x = b[0] == 1; }"
    text = wrapped.format(code).replace("\n", newline)
    planted = list(mutations(App(files={path: text.encode()}), {path: {6}}))
    assert [(each.name, each.line, each.app.files[path].decode()) for each in planted] == [
        ("flipped comparison", 3, text.replace("i > 0", "i <= 0")),
        ("dropped statement", 4, text.replace("save();", ";")),
        ("index off by one", 3, text.replace("a[i]", "a[i + 1]")),
    ]


@pytest.mark.slow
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
    good = {"id": "good", "prompt": "A counter", "test_cases": checks, "response": page(WORKS + SPINNER + ROWS, DELETE)}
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
    bugs = {row["edit"]: (row["changes_behaviour"], row["new_findings"]) for row in listed("logic_bugs.csv")}
    assert bugs["index off by one"] == ("true", "wrong_result")
    assert bugs["flipped comparison"] == ("false", "")
    assert {(row["check_id"], row["passed_by"]) for row in listed("weak_checks.csv")} == {
        ("vacuous", "a blank page"),
        ("vacuous", "a keyword-stuffed page"),
        ("words", "a keyword-stuffed page"),
        ("moves", "only a moving page"),
    }
