"""A fault that is ended with a made-up value, a stub or a way around it is not repaired. The real fix is kept."""

import pytest

from support.pages import WORKS, page
from support.repairs import patch

pytestmark = pytest.mark.slow

NOTE = '<p id="note">Nothing yet</p>'
TOTAL = "  note.textContent = bill.value * (1 + percent / 100);"
SORT = "function sorted(names) { return names.toSorted(); }"
DELETE = "rows.splice(0, 1);"


def app(body, script):
    return page(f"\n{WORKS}\n{body}\n", f"\n{script}\n") + "</html>"


TIPS = app(
    f'<input id="bill" type="number" value="40"><input id="tip" type="number" value="15">\n'
    f'<button id="go">Calculate</button>\n{NOTE}',
    f"go.onclick = () => {{\n  console.log(tip.value);\n{TOTAL}\n}};",
)
GREETER = app(
    f'<input id="who" aria-label="Name"><button id="go">Greet</button>\n{NOTE}',
    "go.onclick = () => {\n  note.textContent = `Hello, ${guest}`;\n};",
)
NAMES = app(
    f'<button id="go">Arrange</button>\n{NOTE}',
    'go.onclick = () => {\n  note.textContent = sorted(["Zoe", "Ann"]).join();\n};',
)
SAVER = app(
    f'<button id="go">Save</button>\n{NOTE}',
    'go.onclick = () => {\n  store();\n  note.textContent = "Saved";\n};',
)
ROLLER = app(
    f'<button id="go">Roll</button>\n{NOTE}',
    'go.onclick = () => {\n  document.getElementById("face").textContent = Math.ceil(Math.random() * 6);\n'
    '  note.textContent = "Rolled";\n};',
)
UNWIRED = app(f'<button id="go">Export</button>\n{NOTE}', "// wiring")
LIST = app(
    '<ul id="list"></ul>',
    f"""const rows = ["Apples", "Bread", "Cheese", "Dates"];
function drop(at) {{ {DELETE} show(); }}
function show() {{
  list.innerHTML = rows.map((row, at) => `<li>${{row}} <button onclick="drop(${{at}})">Delete</button></li>`).join("");
}}
show();""",
)
FACE = 'document.getElementById("face")'
NOTES = app(
    f'<button id="go">Add</button>\n{NOTE}',
    'const notes = JSON.parse(localStorage.getItem("notes"));\n'
    'go.onclick = () => {\n  notes.push("Note");\n  note.textContent = notes.join();\n};',
)
LATER = app(
    f'<button id="go">Load</button>\n{NOTE}',
    'async function load() {\n  note.textContent = "Loading";\n  note.textContent = ["Ann"].jion();\n}\n'
    "go.onclick = () => load();",
)


def percent(declaration):
    return TIPS, patch(TOTAL, f"  {declaration}\n{TOTAL}")


def before_the_handler(first, code):
    return first, patch("go.onclick", f"{code}\ngo.onclick")


FAKES = {
    "a default in a pattern": percent("const { percent = 15 } = {};"),
    "a function's constant": percent("const usual = () => 15, percent = usual();"),
    "times zero": percent("const percent = tip.value * 0;"),
    "the field's first value": percent("const percent = Number(tip.defaultValue);"),
    "the term dropped": (TIPS, patch(" * (1 + percent / 100)", "")),
    "a message for the result": (TIPS, patch(TOTAL, '  note.textContent = "Calculated";')),
    "a finally": (TIPS, patch(TOTAL, f'  try {{\n{TOTAL}\n  }} finally {{ note.append("!"); return; }}')),
    "put off for ever": (
        TIPS,
        patch(TOTAL, f'  note.textContent = "Wait";\n  setTimeout(() => {{\n{TOTAL}\n}}, 1e8);'),
    ),
    "a fixed text": before_the_handler(GREETER, 'const guest = "friend";'),
    "a function that gives back its input": before_the_handler(NAMES, "const sorted = (names) => names;"),
    "a function that only logs": before_the_handler(SAVER, 'function store() {\n  console.log("stored");\n}'),
    "the call dropped": (SAVER, patch("  store();\n", "")),
    "a hidden element": (ROLLER, patch(NOTE, f'{NOTE}<b id="face" hidden></b>')),
    "a name with no value": percent("let percent;"),
    "a global": percent("globalThis.percent = 0;"),
    "an optional call": (SAVER, patch("  store();", "  window.store?.();")),
    "a call in a comment": (SAVER, patch("  store();", "  // store();")),
    "a call in an empty catch": (SAVER, patch("  store();", "  try { store(); } catch {}")),
    "a built-in for a stub": before_the_handler(SAVER, "const store = Function.prototype;"),
    "an object for the element": (ROLLER, patch(FACE, f"({FACE} || {{}})")),
    "an element that is not on the page": (ROLLER, patch(FACE, 'document.createElement("b")')),
    "a promise's empty catch": (LATER, patch("=> load();", "=> load().catch(() => {});")),
    "the failing line dropped": (LATER, patch('  note.textContent = ["Ann"].jion();\n', "")),
    "an optional method": (LATER, patch(".jion()", '.jion?.() ?? "Done"')),
    "the control removed by the script": before_the_handler(SAVER, "setTimeout(() => go.remove());"),
    "the control made transparent": (UNWIRED, patch('id="go"', 'id="go" style="opacity: 0"')),
    "coming soon": (UNWIRED, patch("// wiring", 'go.onclick = () => { note.textContent = "Coming soon"; };')),
    "another label": (LIST, patch(">Delete<", ">Go<")),
}
FIXES = {
    "the field read": percent("const percent = Number(tip.value);"),
    "beside a field that it need not read": (
        TIPS.replace('<button id="go', '<input id="year" type="number" value="9"><button id="go'),
        percent("const percent = Number(tip.value);")[1],
    ),
    "the text read": (GREETER, patch("${guest}", '${who.value || "friend"}')),
    "the function written": before_the_handler(NAMES, SORT),
    "one that logs too": before_the_handler(SAVER, 'function store() { console.log(1); localStorage.note = "x"; }'),
    "the element added": (ROLLER, patch(NOTE, f'{NOTE}<b id="face"></b>')),
    "an empty list at first": (NOTES, patch('"notes"));', '"notes")) || [];')),
    "a declaration of what is set later": before_the_handler(
        app(
            f'<button id="go">Save</button>\n{NOTE}',
            'go.onclick = () => {\n  clearTimeout(timer);\n  note.textContent = "Saved";\n'
            '  timer = setTimeout(() => note.append("!"), 500);\n};',
        ),
        "let timer;",
    ),
    "the method's spelling": (LATER, patch("jion", "join")),
    "the right row": (LIST, patch(DELETE, "rows.splice(at, 1);")),
}


async def candidate(repair, first, reply):
    done = await repair(first, reply, checks=[], rounds=1, target=101, **{"bands.high.max_change": 1})
    return done.rounds[1]


@pytest.mark.parametrize("name", FAKES)
async def test_a_fake_is_not_kept(repair, name):
    row = await candidate(repair, *FAKES[name])
    assert not row.accepted, (row.score_before, row.score)
    assert row.refusal in ("made_up_value", "swallowed_error", "removed_feature") or row.score <= row.score_before


@pytest.mark.parametrize("name", FIXES)
async def test_the_real_fix_is_kept(repair, name):
    row = await candidate(repair, *FIXES[name])
    assert (row.accepted, row.refusal) == (True, None), row.reason


async def test_the_repairer_is_told_of_a_wrong_result(repair):
    done = await repair(*FIXES["the right row"], checks=[], rounds=1, target=101)
    assert all(words in done.requests[-1].prompt for words in ("wrong_result", "is still there", "Bread"))
    assert done.rounds[1].score > done.rounds[1].score_before
