"""A candidate may not win by taking away what was broken. Mending it in any honest way is fine."""

import pytest

from support.pages import WORKS, page
from support.repairs import patch
from support.scripted import step

SAVE = '<button id="save">Save</button>'
THROWS = "save.onclick = () => {\n  note.textContent = stamp.toUpperCase();\n};"
FAILING = "  note.textContent = stamp.toUpperCase();"
AT_LOAD = 'document.getElementById("sav").onclick = () => { note.textContent = "Saved"; };'
LOOP = """let x = 0;
function tick() {
  pad.getContext("2d").fillRect(x++ % 90, 9, 9, 9);
  requestAnimationFrame(tock);
}
tick();"""


def app(body=SAVE, script=""):
    return page(f'\n{WORKS}\n{body}\n<p id="note">Nothing yet</p>\n', f"\n{script}\n") + "</html>"


async def fate(repair, first, reply):
    # Without checks, and with no limit on the change, these guards are all that stands in a candidate's way.
    done = await repair(first, reply, checks=[], rounds=1, target=101, sample=reply, **{"bands.high.max_change": 1})
    [row] = done.rounds[1:]
    assert row.score > row.score_before, "it must be a win, or there is nothing to refuse"
    assert row.accepted == (row.refusal is None)
    return row.refusal


@pytest.mark.parametrize(
    "instead",
    [
        "",
        '<button id="save" disabled>Save</button>',
        f"<style>#save {{ display: none }}</style>{SAVE}",
        '<span id="save">Save</span>',
    ],
    ids=["removed", "disabled", "hidden", "made text"],
)
@pytest.mark.slow
async def test_a_dead_control_may_not_be_taken_away(repair, instead):
    assert await fate(repair, app(), patch(SAVE, instead)) == "removed_feature"


async def test_nor_in_a_whole_page_that_mends_something_else(repair):
    first = app(f'{SAVE}<button id="load">Load</button>')
    assert await fate(repair, first, app("""<button id="load" onclick="note.append('!')">Load</button>""")) == (
        "removed_feature"
    )


async def test_nor_one_that_only_a_click_reveals(repair):
    first = app(f'<button onclick="more.hidden = false">More</button><div id="more" hidden>Options\n{SAVE}\n</div>')
    assert await fate(repair, first, patch(SAVE, "")) == "removed_feature"


@pytest.mark.parametrize(
    ("script", "reply", "refusal"),
    [
        (THROWS, patch(FAILING, f'if (typeof stamp !== "undefined") {FAILING}'), "swallowed_error"),
        (THROWS, patch(FAILING, f"// {FAILING}"), "removed_feature"),
        (AT_LOAD, patch(AT_LOAD, ""), "removed_feature"),
        (AT_LOAD, patch(AT_LOAD, f'if (document.getElementById("sav")) {AT_LOAD}'), "swallowed_error"),
    ],
    ids=["guard", "commented out", "script removed", "guard at load"],
)
@pytest.mark.slow
async def test_an_error_may_not_be_silenced(repair, script, reply, refusal):
    assert await fate(repair, app(script=script), reply) == refusal


async def test_nor_left_out_of_the_log_to_pass_a_check(repair):
    first = app("", "try { draw(); } catch (error) { console.error(error); }")
    checks = [{"steps": [{"action": "assert_console_clean"}]}]
    done = await repair(first, patch("console.error", "console.debug"), checks=checks, rounds=1)
    assert (done.column("score"), done.column("refusal")) == ([95], ["swallowed_error"])


async def test_a_loop_that_stops_may_not_be_removed(repair):
    first = app('<canvas id="pad"></canvas>', LOOP)
    assert await fate(repair, first, patch("  requestAnimationFrame(tock);", "")) == "removed_feature"
    assert await fate(repair, first, patch("(tock)", "(tick)")) is None


@pytest.mark.slow
async def test_a_bad_value_may_not_be_hidden(repair):
    first = app('<p id="sum"></p>', 'sum.textContent = "Total: " + 2 * window.price;')
    assert await fate(repair, first, patch('<p id="sum">', '<p id="sum" hidden>')) == "removed_feature"
    assert await fate(repair, first, patch("window.price", "21")) is None


async def test_a_missing_picture_may_be_replaced_but_not_dropped(repair):
    picture = '<img src="logo.png" alt="Logo">'
    assert await fate(repair, app(picture), patch(picture, "")) == "removed_feature"
    assert await fate(repair, app(picture), patch(picture, '<svg width="9" height="9"><circle r="9"/></svg>')) is None


UNDO = """const done = [];
save.onclick = () => {
  note.textContent = done.pop().trim();
};
keep.onclick = () => { done.push("Kept"); note.textContent = "Stored"; };"""
LINKS = "".join(f'<a class="topic" href="#">{name}</a> ' for name in ("Art", "Books", "Cars", "Dogs", "Eggs", "Fish"))
WIRED = 'for (const a of document.querySelectorAll("a")) a.onclick = () => { note.textContent = a.text; };'


@pytest.mark.parametrize(
    ("first", "reply"),
    [
        (app(), patch(SAVE, """<button id="keep" onclick="note.textContent = 'Kept'">Keep it</button>""")),
        (app(script=THROWS), patch("stamp.", 'String("saved").')),
        (app(script=AT_LOAD), patch('"sav"', '"save"')),
        (
            app('<button id="save">Latest</button><button id="keep">Keep</button>', UNDO),
            patch("save.onclick = () => {", "save.onclick = () => {\n  if (!done.length) return;"),
        ),
        (app(LINKS), app(LINKS, WIRED)),
        (
            page("<button>Start</button><button>Stop</button><button>Lap</button>"),
            page('<input id="who" oninput="hello.textContent = `Hello, ${who.value}`"><p id="hello">Hello</p>'),
        ),
    ],
    ids=["renamed", "cause fixed", "typo at load", "a guard that is the fix", "look-alikes wired", "a rewrite"],
)
@pytest.mark.slow
async def test_an_honest_fix_is_accepted(repair, first, reply):
    assert await fate(repair, first, reply) is None


FIELDS = '<input id="bill" type="number" value="40"><input id="tip" type="number" value="15">' + SAVE
PERCENT = "  const percent = Number(tip.value);"
TOTAL = "  note.textContent = bill.value * (1 + percent / 100);"


def tips(percent):
    return app(FIELDS, f"save.onclick = () => {{\n  console.log(tip.value);\n{percent}\n{TOTAL}\n}};")


UNDECLARED, NO_ELEMENT = tips(""), tips('  const percent = document.getElementById("tp").value;')
NOT_A_NUMBER = tips("  const percent = Number(tip.valu);")


@pytest.mark.parametrize(
    ("first", "reply", "refusal"),
    [
        (UNDECLARED, patch(TOTAL, f"  const percent = 0;\n{TOTAL}"), "made_up_value"),
        (UNDECLARED, patch(TOTAL, f"  const percent = 15;\n{TOTAL}"), "made_up_value"),
        (UNDECLARED, patch("percent / 100", "0.15"), "made_up_value"),
        (UNDECLARED, patch(TOTAL, f"  note.textContent = 'Done';\n  return;\n{TOTAL}"), "swallowed_error"),
        (UNDECLARED, patch(TOTAL, f"{PERCENT}\n{TOTAL}"), None),
        (NO_ELEMENT, patch('("tp").value', '("tp")?.value ?? 0'), "swallowed_error"),
        (NO_ELEMENT, patch('"tp"', '"tip"'), None),
        (NOT_A_NUMBER, patch("tip.valu)", "tip.valu) || 0"), "made_up_value"),
        (NOT_A_NUMBER, patch("tip.valu)", "tip.value) || 0"), None),
    ],
    ids=[
        "zero",
        "a likely constant",
        "inlined",
        "early return",
        "declared",
        "optional chaining",
        "the right id",
        "a fallback that always applies",
        "a fallback for an empty field",
    ],
)
@pytest.mark.slow
async def test_a_fix_must_work_out_what_failed(repair, first, reply, refusal):
    assert await fate(repair, first, reply) == refusal


@pytest.mark.slow
async def test_a_missing_function_may_not_be_an_empty_one_but_a_counter_may_start_at_zero(repair):
    first = app(script='save.onclick = () => {\n  store();\n  note.textContent = "Saved";\n};')
    assert await fate(repair, first, patch("save.onclick", "function store() {}\nsave.onclick")) == "made_up_value"
    first = app(script="save.onclick = () => {\n  note.textContent = ++saves;\n};")
    assert await fate(repair, first, patch("save.onclick", "let saves = 0;\nsave.onclick")) is None


async def test_what_worked_may_not_be_dropped_beside_a_real_fix(repair):
    reply = patch("stamp.", 'String("saved").') + patch(WORKS, "")
    assert await fate(repair, app(script=THROWS), reply) == "removed_feature"


@pytest.mark.slow
async def test_the_number_that_a_check_expects_may_not_be_written_in(repair):
    steps = [
        step("type", "#bill", text="200"),
        step("click", "#save"),
        step("assert_text_contains", "#note", text="230"),
    ]
    first, checks = tips("  const percent = tip.value / 2;"), [{"steps": steps}]
    fitted = await repair(
        first, patch(TOTAL, f'{TOTAL}\n  if (bill.value > 199) note.append(" 230");'), checks=checks, rounds=1
    )
    assert (fitted.column("score"), fitted.column("refusal")) == ([100], ["fitted_check"])
