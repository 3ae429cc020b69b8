"""A candidate may not win by taking away what was broken. Mending it in any honest way is fine."""

import pytest

from support.pages import WORKS, page
from support.repairs import patch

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
        (THROWS, patch(FAILING, f"try {{ {FAILING} }} catch {{}}"), "swallowed_error"),
        (THROWS, patch(FAILING, f'if (typeof stamp !== "undefined") {FAILING}'), "swallowed_error"),
        (THROWS, patch("save.onclick", "window.onerror = () => true;\nsave.onclick"), "swallowed_error"),
        (THROWS, patch(FAILING, f"// {FAILING}"), "removed_feature"),
        (AT_LOAD, patch(AT_LOAD, ""), "removed_feature"),
        (AT_LOAD, patch(AT_LOAD, f'if (document.getElementById("sav")) {AT_LOAD}'), "swallowed_error"),
    ],
    ids=["empty catch", "guard", "onerror", "commented out", "script removed", "guard at load"],
)
async def test_an_error_may_not_be_silenced(repair, script, reply, refusal):
    assert await fate(repair, app(script=script), reply) == refusal


async def test_nor_left_out_of_the_log_to_pass_a_check(repair):
    first = app("", "try { draw(); } catch (error) { console.error(error); }")
    checks = [{"steps": [{"action": "assert_console_clean"}]}]
    done = await repair(first, patch("console.error", "console.debug"), checks=checks, rounds=1)
    assert (done.column("score"), done.column("refusal")) == ([100], ["swallowed_error"])


async def test_a_loop_that_stops_may_not_be_removed(repair):
    first = app('<canvas id="pad"></canvas>', LOOP)
    assert await fate(repair, first, patch("  requestAnimationFrame(tock);", "")) == "removed_feature"
    assert await fate(repair, first, patch("(tock)", "(tick)")) is None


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
            app(f'{SAVE}<button id="keep">Keep</button>', UNDO),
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
async def test_an_honest_fix_is_accepted(repair, first, reply):
    assert await fate(repair, first, reply) is None
