import pytest

from evalray.stages.explore import ScriptedChecks
from support.scripted import failures, holds, run, step, task_of, wait

SOUND = """<!doctype html><html lang="en"><main><h1 id="it" title="yes" style="color: red; --gap: 1px">Total: 12</h1>
<img alt=""><li>a<li>b<p id="note" hidden>Note</p></main>
<script>state = 1;
setInterval(() => (document.body.style.background = ++state % 2 ? "white" : "black"), 250)</script>"""
BROKEN = """<!doctype html><body style="color: white"><h2 id="it" title="no">Error: NaN</h2><img><p id="note">Note</p>
<div style="width: 2000px; height: 1px"></div><script>state = 0; console.error("broken")</script>"""
# Each passes on the sound page. Beside it, what it expects and what it finds on the broken one.
CASES = {
    "value": (holds("state", 1), "1", "0"),
    "contains": (step("assert_text_contains", "#it", text=r"total: \d+"), r"/total: \d+/", '"Error: NaN"'),
    "not contains": (step("assert_text_not_contains", "body", text="nan"), "not match /nan/", "Error: NaN"),
    "at least": (step("assert_count", "li", gte=2), "at least 2 of li", "0"),
    "at most": (step("assert_count", "h2", lte=0), "at most 0 of h2", "1"),
    "exactly": (step("assert_count", "li", eq=2), "exactly 2 of li", "0"),
    "visible": (step("assert_visible", "h1"), "a visible h1", "0 matches"),
    "not visible": (step("assert_not_visible", "#note"), "no visible #note", 'p#note "Note"'),
    "attribute": (step("assert_attribute", "#it", attr="title", expected="yes"), '"yes"', '"no"'),
    "style": (step("assert_style", "#it", property="color", expected="rgb(255, 0, 0)"), "255, 0, 0", "255, 255, 255"),
    "variable": (step("assert_style", "#it", property="--gap", expected="1px"), '"1px"', '""'),
    "not blank": (step("assert_screenshot_not_blank"), "at least 10", "a variance of 0.0"),
    "changed": (step("assert_screenshot_changed"), "at least 0.0500", "a difference of 0.0000"),
    "semantic": (step("assert_semantic_html", tags=["main", "p"]), "each of main, p", "no main"),
    "a11y": (step("assert_a11y_basic"), "alt on every img", "an img has no alt; there is no h1; html has no lang"),
    "width": (step("assert_no_horizontal_scroll"), "no wider than 1280 px", "2008 px"),
    "console": (step("assert_console_clean"), "no error", "broken"),
}
TASK = task_of({name: [step("screenshot"), case[0]] for name, case in CASES.items()})


async def test_each_assertion_passes_on_a_sound_page(explore):
    exploration = await explore(SOUND, ScriptedChecks(), task=TASK)
    assert len(exploration.trace.checks) == len(CASES)
    assert failures(exploration) == {}


@pytest.fixture(scope="module")
async def broken(explore):
    return (await explore(BROKEN, ScriptedChecks(), task=TASK)).trace


@pytest.mark.parametrize("name", CASES)
def test_each_assertion_fails_with_its_evidence(broken, blobs, name):
    assertion, expected, found = CASES[name]
    [result] = [check for check in broken.checks if check.check_id == name]
    assert (result.passed, result.failed_at, result.action) == (False, 2, assertion["action"])
    assert expected in result.expected
    assert found in result.found
    assert blobs[result.screenshot].startswith(b"\xff\xd8")
    cited = broken.steps[result.step]
    assert (cited.episode, cited.screenshot) == (name, result.screenshot)
    assert b"Error: NaN" in blobs[cited.dom]


async def test_a_check_stops_at_its_first_failure(explore):
    task = task_of({"one": [holds("false"), run("console.log('went on')"), holds("false")]})
    trace = (await explore("<p>", ScriptedChecks(), task=task)).trace
    assert (trace.checks[0].failed_at, trace.logs) == (1, ())


@pytest.mark.parametrize("form", ["{}", "Promise.resolve({})"], ids=["read", "awaited"])
async def test_values_are_compared_as_json(explore, form):
    equal = [("true", True), ("1", 1.0), ("-0", 0), ("null", None), ("undefined", None), ("({a: [1]})", {"a": [1]})]
    unequal = [("1", True), ("0", False), ("true", 1), ("'1'", 1), ("[1]", [True]), ("NaN", None), ("'x'", True)]
    checks = {f"{source} is {wanted}": [holds(form.format(source), wanted)] for source, wanted in equal + unequal}
    failed = failures(await explore("<p>", ScriptedChecks(), task=task_of(checks)))
    assert list(failed) == [f"{source} is {wanted}" for source, wanted in unequal]


async def test_what_soils_the_console(explore):
    causes = {
        "error": "console.error('a', 1)",
        "assert": "console.assert(false, 'b')",
        "exception": "setTimeout(() => { throw new Error('c') })",
        "rejection": "void Promise.reject(new Error('d'))",
        "after a flood": "for (let i = 0; i < 999; i++) console.log(i), console.assert(true); console.error('e')",
        "warning": "console.warn('f'); console.log('g')",
        "handled late": "const late = Promise.reject(1); setTimeout(() => late.catch(() => {}), 10)",
    }
    checks = {name: [run(cause), wait(50), step("assert_console_clean")] for name, cause in causes.items()}
    checks["at once"] = [run(causes["rejection"]), step("assert_console_clean")]
    assert failures(await explore("<p>", ScriptedChecks(), task=task_of(checks))) == {
        "error": "a 1",
        "assert": "b",
        "exception": "Error: c",
        "rejection": "Error: d",
        "after a flood": "e",
        "at once": "Error: d",
    }
