"""Each law, on a small app and on its twin with one slip. In a page, «sound¦broken» marks the slip."""

import re

import pytest

from evalray.exploring import Laws, Reproduction
from evalray.stages.explore.laws.law import built_in_laws
from support.pages import page

TODO = """<form id=f><input id=t placeholder="Task"><button>Add</button></form><p>Total: <b id=n></b></p><ul id=l></ul>
<script>let items = LOAD ?? ["Buy milk", "Walk dog", "Pay rent"];
const draw = () => { SAVE; n.textContent = COUNT; l.innerHTML = items.map((item, i) => `<li><span>${item}</span>
  <button onclick="items[EDITED] = prompt('Name') || items[EDITED]; draw()">Edit</button>
  <button onclick="items.splice(DELETED, 1); REDRAW">Delete</button></li>`).join("") };
f.onsubmit = (e) => { e.preventDefault(); items.push(ADDED); t.value = ""; draw() }; draw()</script>"""
SHOP = """<input id=q type=search placeholder="Search"><select id=c><option>All<option>Fruit<option>Tools</select>
<button id=s>Sort by price</button><div id=l></div><script>
const items = [["Green Apple", "Fruit", 9], ["Steel Hammer", "Tools", 100], ["Ripe Banana", "Fruit", 95]];
const draw = () => l.innerHTML = items.filter(([name, kind]) => MATCHES && (c.value == "All" || KEPT)).map(
  ([name, kind, price]) => `<div><h3>${name}</h3><i>${kind}</i> <b>$${price}</b>
  <button onclick="alert('You chose ${CHOSEN}')">Choose</button></div>`).join("");
q.oninput = c.onchange = draw; s.onclick = () => { items.sort(ORDER); draw() }; draw()</script>"""
TIMER = """<p id=t>01:00</p><button id=go>Start</button><button id=halt>Pause</button><button id=back>Reset</button>
<p>Completed: <b id=n>0</b></p><script>let left = 60, timer, done = "0";
const draw = () => t.textContent = `0${Math.floor(left / 60)}:${String(left % 60).padStart(2, "0")}`;
const stop = () => { clearInterval(timer); timer = null };
const tick = () => { if (!--left) { stop(); left = 60; n.textContent = done = TALLY } draw() };
go.onclick = () => { STARTED setInterval(tick, 1000) }; halt.onclick = () => { PAUSED };
back.onclick = () => { STOPPED; left = 60; draw() }</script>"""
SIGN_UP = """<form id=f novalidate><p><label>Name * <input id=n></label></p><p><label>Email <input id=m type=email></label></p>
<button>Submit</button><p id=o></p></form><script>f.onsubmit = (e) => { e.preventDefault();
o.textContent = !n.value ? "Name is required" : INVALID ? "Please enter a valid email" : `Thank you, ${GREETED}!` }</script>"""
SOUND = {
    TODO: {
        "LOAD": "JSON.parse(localStorage.getItem('items'))",
        "SAVE": "if (!window.quiet) localStorage.items = JSON.stringify(items)",
        "COUNT": "items.length",
        "EDITED": "${i}",
        "DELETED": "${i}",
        "REDRAW": "draw()",
        "ADDED": "t.value",
    },
    SHOP: {
        "MATCHES": "name.toLowerCase().includes(q.value.toLowerCase())",
        "KEPT": "kind == c.value",
        "CHOSEN": "name",
        "ORDER": "(a, b) => a[2] - b[2]",
    },
    TIMER: {"TALLY": "+done + 1", "STARTED": "timer ??=", "PAUSED": "stop()", "STOPPED": "stop()"},
    SIGN_UP: {"INVALID": "!m.value.includes('@')", "GREETED": "n.value"},
}
SLIPS = [
    ("add", TODO, {"ADDED": "t.value, t.value"}, "it is there twice"),
    ("delete", TODO, {"DELETED": "1"}, '"Pay rent" is gone, and "Buy milk" is still there'),
    ("edit", TODO, {"EDITED": "0"}, '"Buy milk" changed'),
    ("count", TODO, {"COUNT": "items.length + 1"}, 'it says "Total: 5"'),
    ("edit", TODO, {"EDITED": "items.length"}, "a new item was added"),
    ("saving", TODO, {"LOAD": "null"}, "it is gone"),
    ("saving", TODO, {"REDRAW": "quiet = true; draw(); quiet = false"}, "the last change is lost"),
    ("search", SHOP, {"MATCHES": "(!q.value || name.toLowerCase().indexOf(q.value.toLowerCase()) > 0)"}, "it is gone"),
    ("search", SHOP, {"MATCHES": "name.includes(q.value)"}, "it is gone"),
    ("filter", SHOP, {"KEPT": "kind != c.value"}, "it is gone"),
    ("sort", SHOP, {"ORDER": "(a, b) => String(a[2]).localeCompare(b[2])"}, "they go 100, 9, 95"),
    ("own_row", SHOP, {"CHOSEN": "items[0][0]"}, 'it brings up "Green Apple"'),
    ("pause", TIMER, {"PAUSED": "stop(); left = 60"}, "it starts afresh"),
    ("speed", TIMER, {"STARTED": "timer ="}, "it goes faster"),
    ("reset", TIMER, {"STOPPED": ""}, "it runs on"),
    ("countdown", TIMER, {"TALLY": "done + 1"}, 'it says "Completed: 01"'),
    ("refuse", SIGN_UP, {"INVALID": "false"}, "Thank you"),
    ("accept", SIGN_UP, {"INVALID": "true"}, "Please enter a valid email"),
    ("value", SIGN_UP, {"GREETED": "m.value"}, "alex@example.com"),
]
PAGES = [
    (
        "pair",
        "<div><button onclick='n.textContent -= «1¦2»'>−</button> <b id=n>5</b> <button onclick='n.textContent++'>+</button></div>",
        '"5" became "6", then "4"',
    ),
    (
        "joined",
        "<button onclick='n.textContent = «+¦»n.textContent + 1'>Like</button><button onclick='n.textContent = «+¦»n.textContent + 1'>Add one</button><p>Likes: <b id=n>5</b></p>",
        'it says "Likes: 51"',
    ),
    (
        "toggle",
        "<button aria-expanded=false onclick='p.hidden = «!p.hidden¦false»; this.ariaExpanded = !p.hidden'>Details</button><p id=p hidden>More words</p>",
        "it stays as the first click left it",
    ),
    (
        "close",
        "<button onclick='d.showModal()'>Open</button><dialog id=d><p>Some words</p><button onclick='«d.close()¦this.blur()»'>Close</button></dialog>",
        "it stays open",
    ),
    (
        "tabs",
        "<div id=b><button class=active>Home</button><button>News</button><button>Help</button></div><h2 id=h>Home</h2><script>const tabs = [...b.children]; tabs.forEach((tab, i) => tab.onclick = () => { tabs.forEach((one) => one.className = one == tab ? 'active' : ''); h.textContent = tabs[«i¦(i + 1) % 3»].textContent })</script>",
        'it shows "Help"',
    ),
    (
        "tabs",
        "<div id=b><button class=active>Tea</button><button>Coffee</button><button>Juice</button></div><p id=p>Steep the leaves</p><script>const tabs = [...b.children], texts = ['Steep the leaves', 'Grind the beans', 'Press the fruit']; let last = 0; tabs.forEach((tab, i) => tab.onclick = () => { tabs.forEach((one) => one.className = one == tab ? 'active' : ''); p.textContent = texts[«i¦last»]; last = i })</script>",
        "it shows that of the tab before",
    ),
    (
        "edit",
        "<button onclick='«at = null;¦» t.value = ``; d.showModal()'>New task</button><ul id=l></ul><dialog id=d><input id=t placeholder=Task><button onclick='items[at ?? items.length] = t.value; d.close(); draw()'>Save</button></dialog><script>const items = ['Buy milk', 'Walk dog']; let at = null; const draw = () => l.innerHTML = items.map((item, i) => `<li><span>${item}</span> <button onclick='t.value = items[at = ${i}]; d.showModal()'>Edit</button></li>`).join(''); draw()</script>",
        'it replaces "Quillon Brook"',
    ),
    (
        "slider",
        "<label>Size <b id=a>20</b><input type=range value=20 oninput='«a¦b».textContent = value'></label><label>Speed <b id=b>70</b><input type=range value=70 oninput='b.textContent = value'></label>",
        'it says "Size 20"',
    ),
    (
        "sum",
        "<div id=l><label><input type=checkbox value=10> Paper $10</label><label><input type=checkbox value=40> Ink cartridge $40</label></div><p>Total <b id=t>$0</b></p><script>l.onchange = () => t.textContent = '$' + [...l.querySelectorAll(':checked')].reduce((sum, box) => «sum + ¦»+box.value, 0)</script>",
        "it changes by 30",
    ),
    (
        "undo",
        "<ul id=l></ul><button onclick='items = old; draw()'>Undo</button><script>let items = ['Buy milk', 'Walk dog', 'Pay rent', 'Call home'], old; const draw = () => l.innerHTML = items.map((item, i) => `<li>${item} <button onclick='old = «[...items]¦items»; items.splice(${i}, 1); draw()'>Delete</button></li>`).join(''); draw()</script>",
        "it is not",
    ),
    (
        "again",
        "<canvas id=c></canvas><div id=o hidden>Game Over <button onclick='«score = 0;¦» play()'>Restart</button></div><script>let score = 0; const pen = c.getContext('2d'), draw = () => { pen.clearRect(0, 0, 300, 150); pen.fillText('Score: ' + score, 9, 20) }; function play() { o.hidden = true; draw(); let left = 3; const timer = setInterval(() => { score++; draw(); if (!--left) { clearInterval(timer); o.hidden = false } }, 1000) } play()</script>",
        'it still says "Score: 3"',
    ),
    (
        "delete",
        "<ul id=l></ul><script>const items = ['买牛奶', '遛小狗', '交房租']; const draw = () => l.innerHTML = items.map((item, i) => `<li>${item} <button onclick='items.splice(«${i}¦0», 1); draw()'>删除</button></li>`).join(''); draw()</script>",
        '"买牛奶" is gone, and "遛小狗" is still there',
    ),
    (
        "search",
        "<input id=q placeholder='搜索'><div id=l></div><script>const items = ['苹果手机', '华为平板', '小米电视']; const draw = () => l.innerHTML = items.filter((item) => !q.value || «¦!»item.includes(q.value)).map((item) => `<div><h3>${item}</h3></div>`).join(''); q.oninput = draw; draw()</script>",
        "it is gone",
    ),
]
# The laws that take the steps which another one judges.
HELPERS = {"count": "add", "joined": "add", "value": "add", "accept": "add", "saving": "add delete", "undo": "delete"}


def filled(app, slip=None):
    for name, code in (SOUND[app] | (slip or {})).items():
        app = app.replace(name, code)
    return app


def twin(app, *, broken):
    return re.sub("«(.*?)¦(.*?)»", r"\2" if broken else r"\1", app)


BROKEN = [
    *((law, filled(app, slip), happened) for law, app, slip, happened in SLIPS),
    *((law, twin(app, broken=True), happened) for law, app, happened in PAGES),
]
INTACT = [*map(filled, SOUND), *(twin(app, broken=False) for _, app, _ in PAGES)]


def test_every_law_has_a_case():
    assert {law for law, _, _ in BROKEN} == set(built_in_laws())


@pytest.mark.parametrize(("law", "app", "happened"), BROKEN, ids=[law for law, _, _ in BROKEN])
async def test_a_slip_breaks_its_law(explore, law, app, happened):
    others = set(built_in_laws()) - {law, *HELPERS.get(law, "").split()}
    trace = (await explore(page(app), Laws(skip=tuple(others)))).trace
    reports = [Reproduction.model_validate_json(each.reproduction) for each in trace.findings if each.law == law]
    assert len(reports) == 1, (trace.findings, trace.logs)
    assert happened in reports[0].happened
    assert len(reports[0].steps) <= 6


@pytest.mark.parametrize("app", INTACT, ids=range(len(INTACT)))
async def test_a_sound_app_breaks_none(explore, app):
    trace = (await explore(page(app), Laws())).trace
    assert trace.measurements["laws_tried"] > 0
    assert not trace.findings
    assert not [log for log in trace.logs if log.kind == "limit"]
