"""Confirming and shrinking, a law of one's own, and what the laws leave alone."""

import re
from pathlib import Path

import pytest

from evalray.core.outcomes import UsageError
from evalray.exploring import Law, Laws, Reproduction
from evalray.pipeline.overrides import load_config
from evalray.stages.explore.laws.law import built_in_laws
from support.pages import page

MANUAL = Path(__file__).parents[2] / "docs/laws.md"
STEPPER = "<div><button onclick='n.textContent -= STEP'>−</button> <b id=n>5</b> <button onclick='n.textContent++'>+</button></div>"
SEARCH = """<input id=q type=search><div id=l></div><script>const items = ["Green Apple", "Steel Hammer", "Ripe Banana"];
const draw = () => l.innerHTML = items.filter((item) => item.toLowerCase().includes(q.value.toLowerCase())).map((item) => `<div><h3>${item}</h3></div>`).join("");
q.oninput = () => { draw(); if (!q.value) { LATER } }; draw()</script>"""


def steps_of(finding):
    return [str(step) for step in Reproduction.model_validate_json(finding.reproduction).steps]


async def test_the_documented_law_runs_from_the_configuration(explore, tmp_path, monkeypatch):
    manual = MANUAL.read_text()
    (tmp_path / "my_laws.py").write_text(re.search(r"```python\n(.*?)```", manual, re.S)[1])
    monkeypatch.syspath_prepend(tmp_path)
    laws = load_config([re.search(r"`(\+recipe\.explore\.laws\.more\S+)`", manual)[1]]).recipe.explore["laws"]
    boxes = "<ul><li><label><input type=checkbox>One</label><li><label><input type=checkbox>Two</label></ul>"
    app = f"<button onclick='[...document.querySelectorAll(`input`)].slice(FROM).forEach((box) => box.checked = true)'>Select all</button>{boxes}"
    assert not (await explore(page(app.replace("FROM", "0")), laws)).trace.findings
    (finding,) = (await explore(page(app.replace("FROM", "1")), laws)).trace.findings
    assert (finding.law, steps_of(finding)) == ("select_all", ['Click "Select all"'])


async def test_a_report_keeps_only_the_steps_that_matter(explore):
    ways = "".join(f"<button onclick='this.append(`!`)'>{name}</button>" for name in ("Rome", "Oslo", "Lima"))
    app = f"{ways}<button onclick='s.hidden = false'>Stock</button><section id=s hidden>{STEPPER.replace('STEP', '2')}</section>"
    (finding,) = (await explore(page(app), Laws())).trace.findings
    assert steps_of(finding) == ['Click "Stock"', 'Click "+"', 'Click "−"']


@pytest.mark.parametrize(
    "app",
    [
        STEPPER.replace("STEP", "event.isTrusted ? 1 : 2"),
        STEPPER.replace("STEP", "1") + "<script>setInterval(() => n.textContent++, 15)</script>",
        "<form onsubmit='event.preventDefault(); i.src = u.value'><input id=u placeholder=Name><button>Add</button></form><img id=i>",
        SEARCH.replace("LATER", "setTimeout(() => l.style.visibility = '', 2400); l.style.visibility = 'hidden'"),
        "<label>Size <b>20</b><input type=range value=20></label>",
        SEARCH.replace("LATER", "l.lastChild.style.opacity = 0"),
        "<div id=b><button class=a>Red</button><button class=b>Green</button><button class=b>Blue</button></div><script>b.onclick = (e) => e.target.className = e.target.className == 'a' ? 'b' : 'a'</script>",
        "<select id=c onchange='[...l.children].forEach((row) => row.hidden = value != `All` && !row.textContent.includes(value))'><option>All<option>Fruit<option>Tools</select><div id=l><div><h3>Green <b>big</b> Apple</h3><i>Fruit</i></div><div><h3>Steel <b>old</b> Hammer</h3><i>Tools</i></div></div>",
        "<input type=search oninput='[...l.children].forEach((row) => row.hidden = !`rent`.includes(value.toLowerCase()))'><div id=l>"
        + "<div><h3>Rent</h3><p><span>July</span><span>Operations</span></p></div>" * 3
        + "</div>",
    ],
    ids=[
        "wrong only for scripted input",
        "changes by itself",
        "asks for a made-up address",
        "comes late",
        "a dead slider",
        "fades in when scrolled to",
        "chips",
        "a title in pieces",
        "details that are not searched",
    ],
)
async def test_what_a_person_would_not_meet_is_no_finding(explore, app):
    trace = (await explore(page(app), Laws())).trace
    assert trace.measurements["laws_tried"]
    assert not trace.findings


@pytest.mark.parametrize(
    "app",
    [
        "<button onclick='h.textContent = `Gardening`; n.textContent = 31'>Popular</button><h3 id=h>Cooking</h3><p><b id=n>3</b> replies</p>",
        "<button onclick='n.textContent = +n.textContent + 10'>Add 10</button><p>Stock: <b id=n>1</b></p>",
        "<div><button class=active>Week</button><button onclick='previousSibling.className = ``; className = `active`; n.textContent = 21'>Month</button></div><p>Visits: <b id=n>2</b></p>",
        "<button onclick='l.insertAdjacentHTML(`afterbegin`, `<li><h3>Pears</h3><p>21 left</p>`)'>Add</button><ul id=l><li><h3>Plums</h3><p>2 left</p><li><h3>Limes</h3><p>7 left</p></ul>",
    ],
    ids=["another item", "ten more", "another tab", "a new first row"],
)
async def test_a_number_that_happens_to_end_in_1_is_not_joined(explore, app):
    trace = (await explore(page(app), Laws(skip=tuple(set(built_in_laws()) - {"joined"})))).trace
    assert not trace.findings


async def test_a_count_is_joined_although_the_list_grows(explore):
    app = "<button onclick='l.innerHTML += `<li>Pears`; n.textContent += 1'>Add</button><p>Items: <b id=n>2</b></p><ul id=l><li>Plums<li>Limes</ul>"
    (finding,) = (await explore(page(app), Laws(skip=tuple(set(built_in_laws()) - {"joined"})))).trace.findings
    assert 'it says "Items: 21"' in finding.detail


async def test_an_error_in_a_users_law_is_not_hidden(explore):
    class Faulty(Law):
        def subjects(self, view):
            raise KeyError("mine")

    with pytest.raises(KeyError, match="mine"):
        await explore(page("Text"), Laws(more={"faulty": Faulty()}))


def test_an_unknown_law_cannot_be_skipped():
    with pytest.raises(UsageError, match="there is no law 'delet'"):
        load_config(["recipe.explore.laws.skip=[delet]"])
