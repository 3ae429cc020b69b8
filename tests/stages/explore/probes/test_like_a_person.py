"""The walk fills in forms, signs in, holds, uploads and uses a kit's dialogs. The pages are model-written."""

from evalray.stages.explore import Probes
from support.pages import WORKS, effects, found, page

REACT = "".join(
    f'<script src="https://unpkg.com/{name}@18.3.1/umd/{name}.production.min.js"></script>'
    for name in ("react", "react-dom")
)


def logged(exploration):
    return {line.text for line in exploration.trace.logs}


async def test_each_button_of_a_row_is_tried_though_one_handler_hears_them_all(explore):
    row = "<li>{} <button data-do=done>Done</button> <button data-do=up>Up</button> <button data-do=drop>Drop</button>"
    script = """list.onclick = ({ target }) => {
      const row = target.closest("li");
      if (target.dataset.do === "done") row.style.color = "green";
      if (target.dataset.do === "up") list.prepend(row);
      if (target.dataset.do === "drop") row.erase();
    }"""
    seen = await explore(page(f"<ul id=list>{''.join(map(row.format, 'ABCDE'))}</ul>", script), Probes())
    assert [(each.kind, "row.erase" in each.detail) for each in seen.trace.findings] == [("uncaught_error", True)]


async def test_a_press_is_held_and_a_picture_is_given(explore):
    body = '<button id="b">Hold to lock</button> <p id="state"></p> <input id="pick" type="file" accept="image/*">'
    script = """let timer;
    b.onpointerdown = () => (timer = setTimeout(() => console.log((state.textContent = "locked")), 2000));
    b.onpointerup = () => clearTimeout(timer);
    pick.onchange = async () => console.log((state.textContent = `${(await createImageBitmap(pick.files[0])).width} wide`));
    """
    seen = await explore(page(body, script), Probes())
    assert found(seen) == []
    assert {"locked", "256 wide"} <= logged(seen)


async def test_an_account_is_made_and_then_signed_in_to(explore):
    script = """
    const h = React.createElement, accounts = {};
    const field = (name, type) => h("label", null, name, h("input", { name, type, required: true }));
    const read = (event) => (event.preventDefault(), Object.fromEntries(new FormData(event.target)));
    function App() {
      const [view, show] = React.useState("in");
      const signIn = (given) => accounts[given.email] === given.password && show("home");
      const signUp = (given) => given.password === given.again && ((accounts[given.email] = given.password), show("in"));
      if (view === "home") return h("button", { onClick: () => alert(console.log("inside")) }, "Water the plants");
      return view === "in"
        ? h("form", { key: view, onSubmit: (event) => signIn(read(event)) },
            field("email", "email"), field("password", "password"), h("button", null, "Sign in"),
            h("button", { type: "button", onClick: () => show("up") }, "New here?"))
        : h("form", { key: view, onSubmit: (event) => signUp(read(event)) },
            field("name", "text"), field("email", "email"), field("password", "password"), field("again", "password"),
            h("button", null, "Create account"));
    }
    ReactDOM.createRoot(root).render(h(App));
    """
    seen = await explore(page(f'<div id="root"></div>{REACT}', script), Probes())
    assert found(seen) == []
    assert "inside" in logged(seen)
    assert seen.trace.measurements["moves"] <= 40


KIT = """
function layer(role, html) {
  const box = Object.assign(document.createElement("div"), { role, innerHTML: html });
  box.style = "position: fixed; top: 200px; padding: 20px; background: white; pointer-events: auto";
  const before = document.body.style.pointerEvents;
  const beneath = [...document.querySelectorAll("[role=dialog]")];
  for (const each of [document.body, ...beneath]) each.style.pointerEvents = "none";
  box.close = () => {
    box.remove();
    document.body.style.pointerEvents = before;
    for (const each of beneath) each.style.pointerEvents = "auto";
  };
  return document.body.appendChild(box);
}
plan.onclick = () => {
  const dialog = layer("dialog", `<form><input aria-label="Title"><button type="button" role="combobox" data-placeholder>Day</button>
    <select aria-hidden="true" tabindex="-1" style="width: 1px; height: 1px"><option>Monday<option>Friday</select>
    <button>Save</button><button type="button">Cancel</button></form>`);
  const [title, day, , , cancel] = dialog.firstChild.elements;
  day.onclick = () => {
    const list = layer("listbox", '<div role="option">Monday</div><div role="option">Friday</div>');
    list.onclick = ({ target }) => ((day.textContent = target.textContent), delete day.dataset.placeholder, list.close());
  };
  cancel.onclick = dialog.close;
  dialog.firstChild.onsubmit = () => {
    if (!title.value || "placeholder" in day.dataset) alert("Fill in both");
    else console.log("saved"), dialog.close();
    return false;
  };
};
"""


async def test_what_a_dialog_switches_off_is_not_blocked_and_its_custom_select_is_used(explore):
    blocked = '<button id="deaf" style="pointer-events: none" onclick="alert(1)">Print</button>'
    seen = await explore(page(f'<button id="plan">Plan a day</button>{WORKS}{blocked}', KIT), Probes())
    assert found(seen) == ["blocked_control button#deaf"]
    assert "saved" in logged(seen)
    assert not [step for step in seen.trace.steps if step.action == "select"]


async def test_a_link_that_stops_its_click_and_a_field_that_closes_on_blur(explore):
    body = """<p><a id="buy" href="https://example.com/tea" target="_blank" onclick="event.stopPropagation()">Buy</a></p>
    <button id="rename">Rename</button> <input id="title" aria-label="Title" hidden>"""
    script = """rename.onclick = () => ((title.hidden = false), title.focus());
    title.oninput = () => console.log("typed");
    title.onblur = () => (title.hidden = true);"""
    seen = await explore(page(body, script), Probes())
    assert (found(seen), effects(seen, "#buy")) == ([], {"window"})
    assert "typed" in logged(seen)


async def test_a_form_that_was_used_to_edit_is_filled_again_to_enable_its_create_button(explore):
    body = """<button id="edit">Edit</button> <button id="make">New</button>
    <dialog id="box"><form method="dialog"><input id="words" aria-label="Title"><button id="send"></button></form></dialog>"""
    script = """function show(value, label) {
      [words.value, send.textContent, send.disabled] = [value, label, !value];
      box.showModal();
    }
    edit.onclick = () => show("Tea", "Save");
    make.onclick = () => show("", "Create");
    words.oninput = () => (send.disabled = !words.value);
    send.onclick = () => console.log(send.textContent);"""
    assert {"Save", "Create"} <= logged(await explore(page(body, script), Probes()))


async def test_a_faint_ornament_that_takes_the_clicks_blocks_and_a_veil_does_not(explore):
    card = (
        '<div style="position: relative; width: 200px"><button class="{}" onclick="n.textContent++">{}</button>{}</div>'
    )
    cover = '<div style="position: absolute; inset: 0; {}"></div>'
    ornament = card.format("edit", "Edit", cover.format("opacity: .2; background: linear-gradient(red, transparent)"))
    veil = card.format("later", "Level two", cover.format("background: rgb(0 0 0 / 60%)"))
    assert found(await explore(page(WORKS + ornament * 3 + veil), Probes())) == ["blocked_control button.edit"]


async def test_our_own_words_are_no_missing_picture_and_no_broken_link(explore):
    body = '<input id="source" aria-label="Source"> <button id="add">Add</button> <p id="out"></p>'
    body += """<input aria-label="Photo URL" oninput="preview.src = value"><img id="preview" alt="">"""
    script = """add.onclick = () => source.value &&
      (out.innerHTML = `<img alt="" src="${source.value}"><a href="${source.value}">Open</a><img alt="" src="tea.png">`)"""
    seen = await explore(page(body, script), Probes())
    assert [(each.kind, "tea.png" in each.detail) for each in seen.trace.findings] == [("missing_asset", True)]


async def test_a_password_that_is_shown_is_still_a_password_and_a_curve_is_not_blocked(explore):
    body = """<form id="f"><label>Password <input id="secret" required></label><button>Join</button></form>
    <div style="position: relative"><svg width="200" height="200"><g role="button" aria-label="Edge" onclick="alert(1)">
    <path d="M5 5V195H195" fill="none" stroke="black"/></g></svg><p style="position: absolute; inset: 40px auto 40px 40px; width: 120px">Alone</p></div>"""
    script = "f.onsubmit = () => (alert(console.log(/\\d/.test(secret.value) ? 'strong' : 'weak')), false)"
    seen = await explore(page(body, script), Probes())
    assert (found(seen), logged(seen) & {"strong", "weak"}) == ([], {"strong"})


async def test_a_dead_icon_in_every_row_is_one_finding(explore):
    script = """const h = React.createElement;
    const row = (key) => h("li", { key }, key, h("button", { style: { width: 24, height: 24 } }));
    ReactDOM.createRoot(root).render(h("ul", null, ["Tea", "Milk", "Bread"].map(row)));"""
    seen = await explore(page(f'{WORKS}<div id="root"></div>{REACT}', script), Probes())
    assert sum(step.target == "button" for step in seen.trace.steps) > 1
    assert found(seen) == ["dead_control button"]


async def test_a_dead_icon_on_every_screen_is_one_finding(explore):
    script = """const h = React.createElement;
    const gear = () => h("button", { style: { width: 24, height: 24 } });
    const screens = { Orders: function Orders() { return gear() }, Stock: function Stock() { return gear() } };
    function App() {
      const [name, show] = React.useState("Orders");
      const tabs = Object.keys(screens).map((key) => h("button", { key, onClick: () => show(key) }, key));
      return h("div", null, h("nav", null, tabs), h("h2", null, name), h(screens[name]));
    }
    ReactDOM.createRoot(root).render(h(App));"""
    seen = await explore(page(f'<div id="root"></div>{REACT}', script), Probes())
    assert sum(step.target == "button" for step in seen.trace.steps) > 1
    assert found(seen) == ["dead_control button"]


async def test_a_wizard_is_taken_to_its_end_before_previous_is_pressed(explore):
    body = '<div id="part"></div><button id="prior" disabled>Previous</button><button id="onward">Next</button>'
    script = """const names = ["Title", "Amount", "Vendor", "Notes"];
    let at = 0;
    function show(step) {
      part.innerHTML = `<label>${names[(at = step)]} <input id="${names[at]}"></label>`;
      prior.disabled = !at;
    }
    prior.onclick = () => (console.log("back"), show(at - 1));
    onward.onclick = () => part.querySelector("input").value && (at < 3 ? show(at + 1) : console.log("done"));
    show(0);"""
    seen = await explore(page(body, script), Probes())
    assert [log.text for log in seen.trace.logs] == ["done", "back"]


async def test_a_kit_s_hidden_radio_button_is_chosen_by_its_label(explore):
    hidden = "position: absolute; width: 16px; height: 16px; clip: rect(0 0 0 0)"
    body = "".join(
        f'<p><button id="{name}" role="radio" style="{hidden}"></button><label for="{name}">A {name}</label></p>'
        for name in ("leak", "noise")
    )
    script = """leak.onclick = noise.onclick = ({ target }) => (onward.disabled = !(onward.title = target.id));
    onward.onclick = () => console.log((onward.textContent = "booked"));"""
    seen = await explore(page(f'{body}<button id="onward" disabled>Continue</button>', script), Probes())
    assert (found(seen), logged(seen)) == ([], {"booked"})
