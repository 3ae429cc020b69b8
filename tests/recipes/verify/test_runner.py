import json

import pytest

from evalray.recipes.verify.expectations import failure
from evalray.recipes.verify.language import Expect
from evalray.recipes.verify.records import WrittenTest, last_runs
from evalray.recipes.verify.reports import reports
from evalray.recipes.verify.runner import RunTests
from support.pages import page

SHOP = page(
    """<div><p>Tea</p><button onclick="say('Tea sold')">Sell</button></div>
    <div><p>Milk</p><button onclick="say('Milk sold')">Sell</button></div><div><p>Eggs</p></div>
    <p>All that we sell is grown within a day's walk of the shop.</p><p>We are open from dawn to dusk.</p>
    <p>Bring your own bag, and keep the receipt in case you change your mind.</p>
    <p>Buyer</p><input id="buyer"><p>Size</p>
    <button role="combobox" id="size" onclick="menu.hidden = false">Choose</button>
    <div role="listbox" id="menu" hidden>
    <div role="option" onclick="size.textContent = 'L'; menu.hidden = true">L</div></div>
    <div><input type="checkbox" id="gift"><p>Gift</p></div>
    <button onclick="say('Wait');
      setTimeout(() => say([buyer.value, size.textContent, gift.checked].join(' ')), 2000)">Order</button>
    <button onclick="toast.textContent = 'Jam was added'">Add jam</button><button disabled>Pay</button>
    <button onclick="ask.showModal()">Close shop</button>
    <dialog id="ask"><button onclick="say('Closed'); ask.close()">Close shop</button></dialog>
    <style>.card button { opacity: 0; position: relative; z-index: -1 } .card:hover button { opacity: 1; z-index: 1 }
    .line button { display: none } .line:hover button { display: inline }</style>
    <div class="card"><p>Rice</p><button onclick="say('Rice weighed')">Weigh</button></div>
    <div class="line"><span>Oats</span><button onclick="say('Oats packed')">Pack</button></div>
    <div onkeydown="this.innerHTML = this.innerHTML.replace('now=&quot;0', 'now=&quot;10'); say('Tip 10')">
    <span role="slider" tabindex="0" aria-label="Tip" aria-valuenow="0">o</span></div>
    <div id="pair"><p>North</p><p>South</p></div><button onclick="pair.append(pair.firstChild)">Swap</button>
    <p id="out"></p><p id="toast" role="status" style="position: fixed; top: 0; right: 0"></p>""",
    'const say = (text) => (localStorage.said = out.textContent = text); out.textContent = localStorage.said ?? "";',
)


def click(element):
    return {"do": "click", "element": element}


def shows(*texts, **more):
    return {"do": "expect", "shows": list(texts), **more}


FORM = {"do": "fill", "values": {"Buyer": "Al", "Size": "L", "Gift": True}}
CASES = {
    "a row": (
        "passed",
        click({"name": "sell", "row": "Milk"}),
        shows("Milk sold"),
        {"do": "reload"},
        shows("Milk sold"),
    ),
    "a fresh start": ("passed", {"do": "expect", "lacks": ["sold"]}),
    "a row without it": ("blocked", click({"name": "Sell", "row": "Eggs"}), shows("sold")),
    "a slow form": ("passed", FORM, click("Order"), shows("Al L true")),
    "a chosen moment": ("failed", click("Order"), {"do": "wait", "seconds": 0.7}, shows("false")),
    "a toast alone": ("failed", click("Add jam"), shows("Jam was added")),
    "a field alone": ("failed", {"do": "type", "element": "Buyer", "text": "Bo"}, shows("Bo")),
    "true before": ("open", click("Sell"), shows("Eggs")),
    "a dialog": ("passed", click("Close shop"), click("Close shop"), shows("Closed")),
    "a state": ("passed", shows("disabled", element="Pay")),
    "disabled": ("blocked", click("Pay"), shows("Paid")),
    "no sense": ("malformed", {"do": "type", "element": "Buyer"}, shows("Paid")),
    "faded until hovered": ("passed", click("Weigh"), shows("Rice weighed")),
    "absent until hovered": ("passed", click({"name": "Pack", "row": "Oats"}), shows("Oats packed")),
    "a slider made anew": ("passed", {"do": "slide", "element": "Tip", "value": 10}, shows("Tip 10")),
    "a swap": ("failed", FORM, click("Swap"), shows("North", "South", in_order=True)),
    "eyes": ("open", {"do": "look", "expected": "It is tidy.", "picture": True}),
}


@pytest.fixture(scope="module")
async def runs(explore):
    tests = {name: WrittenTest(requirement=name, steps=steps) for name, (_, *steps) in CASES.items()}
    return last_runs((await explore(SHOP, RunTests(tests=tests))).trace)


def test_each_test_ends_as_it_should(runs):
    assert {name: run.episode.ended for name, run in runs.items()} == {name: case[0] for name, case in CASES.items()}


def test_a_form_is_stored_as_single_actions_on_named_controls(runs):
    performed = json.loads(runs["a slow form"].episode.test)["performed"]
    assert [(step["do"], step["element"]["role"], step["element"].get("name")) for step in performed[:-1]] == [
        ("type", "textbox", None),
        ("click", "combobox", "Choose"),
        ("click", "option", "L"),
        ("click", "checkbox", None),
        ("click", "button", "Order"),
    ]
    assert runs["a row"].steps[1].target == 'button "Sell" in "Milk"'


def test_a_report_has_the_changes_and_tells_a_page_once(runs, blobs):
    first, second = reports({1: runs["a toast alone"], 2: runs["disabled"]}, blobs.__getitem__, 5000).values()
    assert '1. click button "Add jam" → + toast "Jam was added"' in first and '"Eggs"' in first
    assert 'NOT DONE: "it is disabled"' in second and "(as on page 1.2)" in second and '"Eggs"' not in second


def test_a_report_tells_a_shared_opening_once_and_a_new_order(runs, blobs):
    second = reports({1: runs["a slow form"], 2: runs["a swap"]}, blobs.__getitem__, 5000)[2]
    assert second.split("\n")[1:3] == ["1 to 4. As for requirement 1.", '5. click button "Swap" → the order changed']


def test_a_page_that_does_not_fit_keeps_what_changed_last(runs, blobs):
    [report] = reports({1: runs["a slow form"]}, blobs.__getitem__, 0).values()
    page_told = report.split("\n")[-1]
    assert '"Al L true"' in page_told and "more lines" in page_told and '"Tea"' not in page_told


def test_what_a_dialog_covers_is_no_change(runs, blobs):
    [report] = reports({1: runs["a dialog"]}, blobs.__getitem__, 5000).values()
    assert report.split("\n")[2].endswith('→ + "Closed"; - dialog')


@pytest.mark.parametrize(
    ("wanted", "text", "holds"),
    [
        ("8 glasses", "18 glasses", False),
        ("Total 8", "Total 8.5", False),
        ("5", "left: -5", False),
        ("paid", "Unpaid", False),
        ("$1,000", "$1,000,000", False),
        ("$25", "It is $25.00.", True),
        ("total: 3", "TOTAL:3 items", True),
        ("Tea 4", "Tea | 4", True),
        ("牛奶", "已添加牛奶了", True),
    ],
)
def test_texts_match_as_whole_words_and_numbers(wanted, text, holds):
    assert (failure(Expect(shows=wanted), text) is None) == holds
    assert (failure(Expect(lacks=wanted), text) is None) != holds


def test_an_order_can_be_expected():
    expect = Expect(shows=("a", "b"), in_order=True)
    assert (failure(expect, "b a b"), failure(expect, "b a")) == (None, "they are in another order")
